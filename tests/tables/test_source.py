"""The same four rows, in every form that people save them in."""

import gzip
import io
import json
import sys
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables import limits
from tui_mcmc.tables.layouts.charts import read_charts, read_series

DAYS = ["2026-06-11", "2026-06-12", "2026-06-13", "2026-06-14"]
SALES = [1200.5, 1310.25, -990, 12000.125]
BODY = "".join(f"{day},{sale}\n" for day, sale in zip(DAYS, SALES, strict=True))
CLEAN = "date,coût\n" + BODY
FRAME = pl.DataFrame({"date": map(date.fromisoformat, DAYS), "coût": map(float, SALES)})


def check(series, name="coût"):
    assert series.name == name
    assert series.values.tolist() == SALES
    assert [series.timeline.label(row) for row in range(4)] == DAYS


FORMS = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",", "    "),
    "spaces": CLEAN.replace(",", " , "),
    "quoted": '"' + CLEAN.replace(",", '", "').replace("\n", '"\n"')[:-1],
    "title": "Sales, by day, 2026\n\n" + CLEAN,
    "year as a title": "2026,\n" + CLEAN,
    "details": "Source,Till\nExported,2026-07-01\n\n" + CLEAN,
    "comments": "# by day; in euros\n" + CLEAN.replace("\n2026-06-13", "\n# late\n2026-06-13"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "units": "date,coût\n,EUR\n" + BODY,
    "full units": "date,coût\nyyyy-mm-dd,(kg)\n" + BODY,
    "groups above": "Details,Values\n" + CLEAN,
    "total": CLEAN + "Total,13520.875\n",
    "footnote": CLEAN + "\nSource: the till\n",
    "empty rows": CLEAN.replace("\n2026-06-13", "\n,\n  \n\n2026-06-13") + ",\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "joined by cat": CLEAN.replace("2026-06-13", "date,coût\n2026-06-13"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "row numbers": ",date,coût\n" + "".join(f"{n},{line}\n" for n, line in enumerate(BODY.split())),
    "header on two lines": 'date,"coût\n"\n' + BODY,
    "stray quotes": "date,coût,disk\n" + BODY.replace("\n", ',5" drive\n'),
    "line breaks in cells": "date,coût,remark\n" + BODY.replace("\n", ',"so, a\n""b"""\n'),
    "gzip": gzip.compress(CLEAN.encode()),
    "json lines with a remark": "// by day\r" + FRAME.write_ndjson().replace("\n", "\r"),
    "json lines": FRAME.write_ndjson(),
    "json": json.dumps(json.loads(FRAME.write_json()), indent=2),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(saved, form):
    check(read_series(saved(FORMS[form])))


def test_no_header(saved):
    check(read_series(saved(BODY)), "column 2")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("3\n1\n2\n", [3, 1, 2]),
        ("flow\n3\n\n2\n\n\n", [3, np.nan, 2]),
        ("flow\nN/A\n3\n2\n", [np.nan, 3, 2]),
        ("NaN\n3\n2\n", [np.nan, 3, 2]),
        ("flow\n3,5\n1,25\n2\n", [3.5, 1.25, 2]),
        ("3,5\n1,25\n2\n", [3.5, 1.25, 2]),
        ("daily flow\n3,5\n4,25\n5,5\n", [3.5, 4.25, 5.5]),
        ("flow\n1,200.5\n950\n", [1200.5, 950]),
        ("Nile\n\nflow\n3\n1\n2\n", [3, 1, 2]),
        ("1,7\n2,9\n3,8\n", [7, 9, 8]),
        ("0,1\n1,9\n2,8\n", [1, 9, 8]),
        ("# made by savetxt\n1e0 7.5\n2e0 9\n3e0 8\n", [7.5, 9, 8]),
        ("2026-06-01 12:00 7.5\n2026-06-01 11:00 9\n", [9, 7.5]),
        ('{"t": 1, "cpu": {"user": 7.5}}\n{"t": 2, "cpu": {"user": 9}}\n', [7.5, 9]),
        ("1 7.5\n2 9\n3 8\n", [7.5, 9, 8]),
        (",0\n0,7.5\n1,9\n2,8\n", [7.5, 9, 8]),
        ("3 1 2 5 4 1.5\n", [3, 1, 2, 5, 4, 1.5]),
    ],
)
def test_bare_columns(saved, text, values):
    np.testing.assert_array_equal(read_series(saved(text)).values, values)


def test_parquet_is_known_by_its_content(saved):
    FRAME.write_parquet(path := saved("", "sales[1]"))
    check(read_series(path))


def test_a_workbook_with_a_cover_a_title_and_a_total(saved):
    with xlsxwriter.Workbook(path := saved("", "sales.xlsx")) as book:
        book.add_worksheet("Blank")
        book.add_worksheet("Cover").write("A1", "Quarterly report")
        sheet = book.add_worksheet("Sales")
        sheet.write("B2", "Sales by day")
        sheet.write_row("B4", FRAME.columns)
        sheet.write_column("B5", FRAME["date"], book.add_format({"num_format": "dd/mm/yy"}))
        sheet.write_column("C5", SALES)
        sheet.write_row("B9", ["Total", sum(SALES)])
    check(series := read_series(path))
    assert 'sheet "Sales"' in series.notes[0]
    assert "row 9" in series.notes[2]


def test_a_workbook_keeps_every_digit(saved):
    values = [1.2345678901234e-12, 2.5e-11, 1e9 + 0.123456, 1.2, 950]
    with xlsxwriter.Workbook(path := saved("", "small.xlsx")) as book:
        book.add_worksheet().write_column("A1", ["size", *values])
    assert read_series(path).values.tolist() == values


def test_frames():
    check(read_series(FRAME))
    check(read_series(FRAME.lazy()))
    check(read_series(pd.DataFrame({"date": DAYS, "coût": pd.array(SALES, "Float64")})))
    check(read_series(pd.Series(SALES, pd.to_datetime(DAYS).tz_localize("Asia/Tokyo"), name="coût")))
    check(read_series(pd.Series(SALES, pd.PeriodIndex(DAYS, freq="D"), name="coût")))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    check(read_series("-"))


def test_a_real_file_wins_over_an_example(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_series("nile").timeline.label(28) == "1899"
    saved(CLEAN, "nile")
    check(read_series("nile"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        (" \n\n", "it is empty"),
        ("date,value\n", "no rows of data"),
        ("date,value\n2026-06-01,\n", "no numbers"),
        (bytes(range(256)), "binary"),
        (bytes(500), "binary"),
        (b"PAR1 cut short", "cannot be read as a table"),
        (b"PK\x03\x04 cut short", "cannot be read as a table"),
        ('{"value": 1}\n{"value": \n', "line 2: this is not a JSON record"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cannot be read as a table"),
        (CLEAN.replace("1310.25", "1,310.25"), "line 3: it has more cells than the 2 columns"),
        ("Title\n\n" + CLEAN.replace("-990", "12 kg"), 'line 6, column "coût": "12 kg" is not a number'),
        ('v,remark\n1,"a\nb"\n2,c\nx,d\n4,e\n5,f\n', 'line 5, column "v"'),
        ("v\noops\n1\n2\n3\n", 'line 2, column "v"'),
        ("v\nabout 3\n1\n2\n", 'line 2, column "v"'),
        ("v\n1\n\x1b[2J\n2\n3\n", r'"\\x1b\[2J"'),
        ("a,b\nx,y\nz,w\n", 'no column holds values.*"a", "b"'),
        ("3,5\n1,25\n7,5\n", "several columns hold numbers"),
        ("a,b\n5,1\n3,9\n4,2\n", 'Give --value.*"a", "b"'),
    ],
    ids=lambda case: ascii(case)[:24],
)
def test_bad_files_name_the_place_and_the_cause(saved, content, message):
    with pytest.raises(InputError, match=f"data.csv.*{message}"):
        read_series(saved(content))


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_series(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="a folder"):
        read_series(tmp_path)


def test_limits(saved, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 10)
    monkeypatch.setattr(limits, "MOST_CELLS", 7)
    FRAME.write_parquet(parquet := saved("", "big.parquet"))
    for path in (saved(CLEAN), parquet):
        with pytest.raises(InputError, match="over the limit"):
            read_series(path)


PIECES = [
    *',;\t"\n\n\n #-.{',
    "1",
    "2.5",
    "1,200",
    "a",
    "time",
    "Total",
    "2026-06-01",
    "1/2/26",
    "NA",
    "inf",
    "5%",
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_gives_charts_or_a_message(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces))
    try:
        charts = read_charts(path)
    except InputError as error:
        assert "any.csv" in str(error)
    else:
        for chart in charts:
            assert chart.fault or np.isfinite(chart.values).any()
            assert len(chart.values) == len(chart.timeline.times)
