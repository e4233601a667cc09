"""What other tools write by default, and files that would grow out of proportion."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from tui_mcmc import scan
from tui_mcmc.core.errors import InputError
from tui_mcmc.tables import limits, source
from tui_mcmc.tables.layouts.charts import read_charts, read_series
from tui_mcmc.tables.named import read_as

RNG = np.random.default_rng(0)
DAYS = pd.date_range("2026-03-01", periods=40, name="date")
WIDE = pd.DataFrame({"db": RNG.integers(45, 55, 40), "web": RNG.integers(100, 200, 40)}, DAYS)
LONG = WIDE.rename_axis(columns="host").unstack().rename("sales").to_frame()


def values(charts):
    return {chart.name: chart.values.tolist() for chart in charts}


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_stacked_headers_and_merged_names(saved, ending):
    def read(frame):
        path = saved("", f"data.{ending}")
        (frame.to_csv if ending == "csv" else frame.to_excel)(path)
        return values(read_charts(path))

    assert read(LONG) == WIDE.to_dict("list")
    assert read(LONG.unstack("host")) == WIDE.add_prefix("sales / ").to_dict("list")


def test_a_pivot_table_names_each_chart_once(saved):
    frame = LONG.reset_index()
    frame["host"] = frame["host"].mask(frame["host"].duplicated())
    assert values(read_charts(saved(frame.to_csv(index=False)))) == WIDE.to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        "v\n3\n1\n2\n(3 rows)\n",
        " v \n---\n 3\n 1\n 2\n(3 rows)\n\n",
        "+---+---+\n| t | v |\n+---+---+\n| 1 | 3 |\n| 2 | 1 |\n| 3 | 2 |\n+---+---+\n3 rows in set\n",
        "┌───┬───┐\n│ t │ v │\n├───┼───┤\n│ 1 │ 3 │\n│ 2 │ 1 │\n│ 3 │ 2 │\n└───┴───┘\n",
        "| t | v |\n|--:|---:|\n| 1 | 3 |\n| 2 | 1 |\n| 3 | 2 |\n",
        "t    who    v\n---  -----  ---\n1    a b    3\n2           1\n3    c      2\n",
        '"who" "v"\n"1" "a b" 3\n"2" NA 1\n"3" "c" 2\n',
        "# Free form\n\nDate,v\n,6,Grand total\n20260301,3\n20260302,1\n20260303,2\n",
    ],
)
def test_printed_tables(saved, text):
    assert values([read_series(saved(text))]) == {"v": [3, 1, 2]}


@pytest.mark.parametrize("second", ["\n# New\nday,New users\n", "day,New users\n", "\n# April\nday,Users\n"])
def test_a_second_table_is_refused(saved, second):
    first, other = ("".join(f"{day},{n + day % 3}\n" for day in range(30)) for n in (100, 5))
    with pytest.raises(InputError, match=r"line 3.: a second table starts here"):
        read_charts(saved("day,Users\n" + first + second + other))


@pytest.mark.parametrize("name", ["time", "X", "t"])
def test_a_measurement_named_like_a_time_is_a_chart(name):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        took = rng.normal(100 + 50 * (np.arange(60) > 30), 2).round()
        frame = {name: took, "mem": rng.normal(size=60), "commit": [f"{n:07}" for n in range(60)]}
        chart, _ = read_charts(frame)
        assert (chart.values.tolist(), chart.origin.time, chart.labels[7]) == (list(took), None, "0000007")


def test_labels_follow_their_rows():
    frame = LONG.reset_index().assign(sha=lambda rows: "abc" + rows["sales"].astype(str).str.zfill(4))
    for chart in read_charts(frame.sample(frac=1, random_state=0)):
        assert chart.labels.tolist() == [f"abc{value:04}" for value in WIDE[chart.name]]
        assert chart.origin.to_dict() == {"time": "date", "value": "sales", "name": ["host"], "label": "sha"}


def test_times_that_cannot_be_read_must_run_forward(saved):
    frame = WIDE.set_index(DAYS.strftime("%b-%d"))
    assert read_series(saved(frame.to_csv()), value="db").values.tolist() == WIDE["db"].tolist()
    with pytest.raises(InputError, match=r'"date".*may not be oldest first'):
        read_charts(path := saved(frame[::-1].to_csv()))
    assert read_series(path, "row", "db").values.tolist() == WIDE["db"].tolist()[::-1]


def test_commits_tell_charts_apart_where_there_is_no_time():
    frame = LONG.reset_index().assign(commit=lambda rows: rows.pop("date").dt.strftime("abc%m%d"), runs=5)
    assert values(read_charts(frame))["web / sales"] == WIDE["web"].tolist()
    with pytest.raises(InputError, match="several charts"):
        read_series(frame, value="sales")


def test_a_column_of_units():
    frame = LONG.reset_index().assign(unit="ns").astype({"sales": float})
    frame.loc[50:, ["sales", "unit"]] = [2.0, "us"]
    assert values(read_charts(frame))["web"][-1] == read_series(frame[40:], value="sales").values[-1] == 2000


@pytest.mark.parametrize("layout", [lambda wide: wide, lambda wide: wide.stack(), lambda wide: wide.T])
def test_an_old_word_is_missing_but_the_newest_is_a_fault(saved, layout):
    frame = WIDE.astype(str)
    frame.iloc[5, 0] = frame.iloc[-1, 1] = "timeout"
    db, web = read_charts(saved(layout(frame[::-1].rename_axis(columns="host")).to_csv()))
    assert np.flatnonzero(np.isnan(db.values)).tolist() == [5] and '"timeout"' in db.notes[-1]
    assert '"timeout" is not a number' in web.fault and not web.words


def test_a_column_of_words_is_told_from_a_chart_that_cannot_be_read():
    frame = WIDE.assign(who="me", late=["timeout"] * 30 + ["5"] * 10, took=[f"1m{n}s" for n in range(40)])
    assert {c.name: c.words for c in read_charts(frame) if c.fault} == {
        "who": True,
        "late": False,
        "took": False,
    }


def test_sheets(saved):
    with pd.ExcelWriter(path := saved("", "book.xlsx"), engine="xlsxwriter") as book:
        WIDE[["db"]].to_excel(book, sheet_name="Data")
        WIDE.to_excel(book, sheet_name="Old")
        book.sheets["Old"].hide()
    assert list(values(read_charts(path))) == ["db"]
    assert [chart.name for chart in scan(path, sheet="old").charts] == ["db", "web"]
    with pytest.raises(InputError, match=r'no sheet "New". Give --sheet one of "Data", "Old"'):
        read_charts(read_as(path, "New", None))
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        for name in WIDE:
            WIDE[[name]].to_excel(book, sheet_name=name)
    with pytest.raises(InputError, match="several sheets"):
        read_charts(path)


def test_a_workbook_with_durations_and_errors(saved):
    with xlsxwriter.Workbook(first := saved("", "first.xlsx")) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["took", "size"])
        sheet.write_column("A2", [0.5, 1.25, 0.25], book.add_format({"num_format": "[h]:mm:ss"}))
        sheet.write_column("B2", [5, 3])
        sheet.write_formula("B4", "=1", None, "#REF!")
    with zipfile.ZipFile(first) as parts, zipfile.ZipFile(path := saved("", "book.xlsx"), "w") as book:
        for part in parts.namelist():
            book.writestr(part, parts.read(part).replace(b"#REF!", b"#SPILL!"))
    took, size = read_charts(path)
    np.testing.assert_array_equal([took.values / 3600, size.values], [[12, 30, 6], [5, 3, np.nan]])


def test_nanoseconds_are_kept():
    took = np.array([250, 900, 310], "m8[ns]")
    for frame in (pd.DataFrame({"took": took}), pl.DataFrame({"took": took})):
        np.testing.assert_allclose(read_series(frame).values, [250e-9, 900e-9, 310e-9])


def test_an_encoding_is_named_or_given(saved):
    path = saved(WIDE[["db"]].to_csv(header=["Продажи"]).encode("cp1251"))
    assert "Windows-1252 was assumed" in read_series(path).notes[0]
    assert values(read_charts(read_as([path, saved("v\n1\n", "other.csv")], None, "cp1251"))).keys() == {
        "data",
        "other",
    }
    series = read_series(read_as(path, None, "cp1251"))
    assert (series.name, series.notes) == ("Продажи", ())
    for encoding, message in (("utf-8", "not text in 'utf-8'"), ("hex", "no encoding 'hex'")):
        with pytest.raises(InputError, match=message):
            read_series(read_as(path, None, encoding))


def test_what_would_grow_out_of_proportion_is_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_ALLOWED", 50_000)
    monkeypatch.setattr(limits, "MOST_POINTS", 500)
    monkeypatch.setattr(source, "PART_ROWS", 100)
    with xlsxwriter.Workbook(stray := saved("", "stray.xlsx")) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["v", 1, 2, 3])
        sheet.write("ZZ900", " ")
    pl.DataFrame({"v": RNG.normal(size=600)}).write_parquet(tall := saved("", "tall.parquet"))
    cases = {
        stray: "as far as ZZ900",
        tall: "600 points are over the limit",
        saved(gzip.compress(b"0\n" * 500_000), "bomb.gz"): "200 times its size",
        saved("".join(f'{{"k{n}": 1}}\n' for n in range(400)), "sparse.jsonl"): "400 different keys",
        saved("a," * 2_000 + "\n1,2" * 400, "ragged.csv"): "most have far fewer",
    }
    for path, message in cases.items():
        with pytest.raises(InputError, match=message):
            read_charts(path)
