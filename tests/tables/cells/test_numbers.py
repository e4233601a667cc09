import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.layouts.charts import read_series


def table(cells, separator):
    return f"t{separator}v\n" + "".join(f'{t}{separator}"{cell}"\n' for t, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("separator", "cells", "values"),
    [
        (",", ["1.200", "3.450"], [1.2, 3.45]),
        (",", ["1,200", "3,450"], [1200, 3450]),
        (",", ["1,5", "3,450"], [1.5, 3.45]),
        (",", ["950", "1.200"], [950, 1200]),
        (",", ["950", "1.234", "2.5"], [950, 1.234, 2.5]),
        (",", ["800 ms", "1.5 s", "0", "2 mins"], [800, 1500, 0, 120_000]),
        (";", ["512 KiB", "1,5 MiB"], [512, 1536]),
        (",", ["950", "1.25 K"], [950, 1250]),
        (",", [" $1,200.50 ", " $-   ", "undefined"], [1200.5, 0, np.nan]),
        (",", ["0:01:30", "1 days 00:00:00.5", "0:00:02"], [90, 86_400.5, 2]),
        (";", ["950", "1.200"], [950, 1200]),
        (";", ["1.200", "1.200.000"], [1200, 1_200_000]),
        (";", ["1.200", "3,5"], [1200, 3.5]),
        (";", ["1.200", "0.500"], [1.2, 0.5]),
        (";", ["1,200", "3,450"], [1.2, 3.45]),
        (";", ["1\u202f200,5", "3"], [1200.5, 3]),
        ("\t", ["1'200.5", "12,34,567"], [1200.5, 1_234_567]),
        (",", ["−5", "(6)", "7-", "+8", "９", " 1e3 "], [-5, -6, -7, 8, 9, 1000]),
        (",", ["$1,200.50", "-$3", "($4)", "$ 5"], [1200.5, -3, -4, 5]),
        (";", ["1,5 €", "2 €"], [1.5, 2]),
        (",", ["12%", "7.5 %", "0"], [12, 7.5, 0]),
        (",", ["35ms", "40 ms"], [35, 40]),
        (",", ["Yes", "no", "TRUE"], [1, 0, 1]),
        (",", ["1", "", "N/A", "#DIV/0!", "null", "-", "inf", "NaN"], [1] + [np.nan] * 7),
        (",", ["1,000", "inf", "NaN"], [1000, np.nan, np.nan]),
    ],
)
def test_spellings(saved, separator, cells, values):
    np.testing.assert_array_equal(read_series(saved(table(cells, separator))).values, values)


@pytest.mark.parametrize(
    ("separator", "cells", "message"),
    [
        (";", ["1.200", "3.456"], "line 2.*decimal mark or a thousands mark"),
        ("\t", ["1,200", "3,456"], "line 2.*decimal mark or a thousands mark"),
        (",", ["1.5", "2.5", "3,5"], 'line 4.*"3,5" is not a number'),
        (",", ["35ms", "40ms", "2kg"], 'line 4.*"2kg" is not a number'),
        ("\t", ["952", "1.203"], "line 3.*decimal mark or a thousands mark"),
        (";", ["952", "1,203"], "line 3.*decimal mark or a thousands mark"),
        (",", ["$5", "$6", "€7"], 'line 4.*"€7" is not a number'),
        (",", ["5%", "6%", "0.07"], 'line 4.*"0.07" is not a number'),
        (",", ["5", "6", "<0.1"], 'line 4.*"<0.1" is not a number'),
        (",", ["5", "6", "no"], 'line 4.*"no" is not a number'),
    ],
)
def test_doubt_is_never_settled_silently(saved, separator, cells, message):
    with pytest.raises(InputError, match=message):
        read_series(saved(table(cells, separator)))


def test_another_column_settles_the_decimal_mark(saved):
    path = saved("Menge;Preis\n1.200;3,5\n1.345;4,25\n1.100;4\n")
    assert read_series(path, value="menge").values.tolist() == [1200, 1345, 1100]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(-(10**12), 10**12), min_size=2, max_size=9), st.sampled_from([",.", ".,", " ,"]))
def test_grouped_numbers_come_back(tmp_path_factory, cents, marks):
    path = tmp_path_factory.getbasetemp() / "grouped.csv"
    path.write_text(table([f"{n / 100:,.2f}".translate(str.maketrans(",.", marks)) for n in cents], ";"))
    assert read_series(path).values.tolist() == [n / 100 for n in cents]
