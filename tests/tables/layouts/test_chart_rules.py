"""The rules of reading, held over seeded tables that are written in many ways."""

import json
import re
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.layouts.charts import read_charts

GERMAN = ["Januar", "Februar", "März", "April", "Mai", "Juni", "Juli"]
DATES = {
    **{
        form: lambda day, form=form: day.strftime(form)
        for form in (
            *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y%m%d", "%b %d, %Y @ %H:%M:%S.000"),
            *("%b-%d", "%d-%b", "%m/%d", "%a %b %d %H:%M:%S %Y +0000", "%d/%b/%Y:%H:%M:%S +0000"),
            "%Y. %m. %d.",
        )
    },
    "german": lambda day: f"{day.day}. {GERMAN[day.month - 1]} {day.year}",
    "finnish": lambda day: f"{day.day}. kuuta {day.year}",
    "unix": lambda day: str((day - datetime(1970, 1, 1)).days * 86_400),
}
NUMBERS = {
    "plain": str,
    "english": "{:,}".format,
    "german": lambda n: f"{n:,}".replace(",", "."),
    "cents": lambda n: f"{n:,.2f}".translate(str.maketrans(",.", ".,")),
    "accounts": " ${:,.2f} ".format,
    "dashboard": lambda n: f"{n} ms" if n < 1000 else f"{n / 1000:g} s",
}


def ruled(frame, joint, rule):
    rows = [list(frame.columns), *frame.to_numpy().tolist()]
    sizes = [max(len(row[place]) for row in rows) + 1 for place in range(len(rows[0]))]
    header, *lines = (joint.join(map(str.ljust, row, sizes)) for row in rows)
    return "\n".join([header, rule.join("-" * size for size in sizes), *lines])


WRITERS = {
    "commas": lambda frame: frame.to_csv(index=False),
    "numbered": lambda frame: frame.to_csv(),
    "semicolons": lambda frame: frame.to_csv(index=False, sep=";"),
    "tabs": lambda frame: frame.to_csv(index=False, sep="\t"),
    "R": lambda frame: frame.to_csv(sep=" ", quoting=1, index_label=False),
    "psql": lambda frame: ruled(frame, " | ", "-+-") + f"\n({len(frame)} rows)\n\n",
    "sqlite": lambda frame: ruled(frame, "  ", "  "),
}


def pick(rng, choices):
    return list(choices)[rng.integers(len(choices))]


def a_table(rng):
    """Two charts that cross 1,000, where a thousands mark first shows."""
    days = [datetime(2026, 1, 1) + timedelta(int(day)) for day in rng.integers(90) + np.arange(40)]
    return days, {name: rng.integers(940, 990, 40) + 300 * (np.arange(40) > 20) for name in ("web", "db")}


def test_a_table_written_in_any_way_gives_the_same_charts_or_a_refusal(saved):
    refused = 0
    for seed in range(80):
        rng = np.random.default_rng(seed)
        days, charts = a_table(rng)
        way = date, number, writer, order, long = [
            pick(rng, choices) for choices in (DATES, NUMBERS, WRITERS, (1, 1, -1), (False, True))
        ]
        cells = {name: [NUMBERS[number](int(n)) for n in values] for name, values in charts.items()}
        frame = pd.DataFrame({"date": list(map(DATES[date], days)), **cells})[::order]
        frame = frame.melt("date", var_name="host") if long else frame.reset_index(drop=True)
        try:
            read = read_charts(saved(WRITERS[writer](frame)))
        except InputError:
            refused += 1
        else:
            assert [chart.name for chart in read] == list(charts), way
            for chart in read:
                assert chart.fault or np.allclose(chart.values, charts[chart.name]), way
                assert not chart.words, way
            refused += any(chart.fault for chart in read)
    assert refused < 30


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records", "list"])
@pytest.mark.parametrize("indexed", [False, True])
def test_every_json_layout_of_pandas(saved, orient, indexed):
    days, charts = a_table(np.random.default_rng(0))
    frame = pd.DataFrame({"date": days, **charts})[::-1]
    if orient == "list":
        text = json.dumps(frame.to_dict("list"), default=str)
    else:
        frame = frame.set_index("date") if indexed and orient != "records" else frame.reset_index(drop=True)
        text = frame.to_json(orient=orient, date_format="iso", indent=2 * indexed)
    assert {c.name: c.values.tolist() for c in read_charts(saved(text))} == {
        name: list(values) for name, values in charts.items()
    }


LABELS = [
    ["1.1", "1.10", "1.100", "01.1"],
    ["12345678901234567890", "12345678901234567891"],
    ["yes", "y", "true", "1"],
    ["NA", "None", "null", "-"],
    ["1e3", "1000", "007", "7"],
]


@pytest.mark.parametrize("labels", LABELS)
def test_labels_stay_text(saved, labels):
    rng = np.random.default_rng(0)
    rows = [(day, label, rng.normal()) for day in range(12) for label in labels]
    frame = pd.DataFrame(rows, columns=["day", "host", "v"])
    frame.to_excel(workbook := saved("", "hosts.xlsx"), index=False)
    texts = [frame.to_csv(index=False), frame.to_json(orient="records", lines=True)]
    if labels is LABELS[1]:
        texts.append(re.sub(r'"(\d+)"', r"\1", texts[1]))
    for path in [workbook, *(saved(text, f"{n}.txt") for n, text in enumerate(texts))]:
        assert [chart.name for chart in read_charts(path, ["host"])] == labels


def test_names_that_differ_in_case_or_spaces_never_make_two_charts_unremarked(saved):
    days = [f"2026-06-{day:02}" for day in range(1, 13)]
    for seed, twin in enumerate(["new york", "New York ", "New  York", "NewYork", "NEW\u00a0YORK"]):
        block = np.random.default_rng(seed).normal(size=(12, 3))
        wide = pd.DataFrame(block, pd.Index(days, name="day"), ["New York", "Bath", twin])
        files = [saved(wide.iloc[:, [n]].to_csv(), f"{n}/{name}.csv") for n, name in enumerate(wide)]
        tables = wide, wide.T.rename_axis("town"), wide.rename_axis(columns="town").stack().rename("v")
        for source in [files, *(saved(table.to_csv(), f"{n}.csv") for n, table in enumerate(tables))]:
            charts = [chart for chart in read_charts(source) if chart.name != "Bath"]
            assert len(charts) == 1 or all("almost this name" in " ".join(chart.notes) for chart in charts)


def test_every_row_and_column_is_in_the_answer_or_in_its_notes(saved):
    for seed in range(15):
        rng = np.random.default_rng(seed)
        days, charts = a_table(rng)
        header = ["id", "date", "commit", "owner", *charts]
        lines = [
            f"{n},{day:%F},{rng.integers(2**28):07x},team {n},{web},{db}"
            for n, (day, web, db) in enumerate(zip(days, *charts.values(), strict=True))
        ]
        for _ in range(rng.integers(8)):
            extra = [",".join(header), lines[-1], f"{len(lines)},,abcdef0,me,5,5"]
            lines.insert(rng.integers(1, len(lines)), pick(rng, extra))
        lines += ["Total,,,,9,9", "Source: the till"][: rng.integers(3)]
        read = read_charts(saved("\n".join([",".join(header), *lines])))
        web = next(chart for chart in read if chart.name == "web")
        notes = " ".join(web.notes)
        counted = sum(map(int, re.findall(r"(?:Left out|Dropped) (\d+)", notes))) + notes.count("out line")
        assert len(web.values) + counted == len(lines)
        named = {chart.name for chart in read} | {web.origin.time, web.origin.label}
        assert all(name in named or f'"{name}"' in notes for name in header)
