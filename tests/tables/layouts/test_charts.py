import string

import numpy as np
import polars as pl
import pytest

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.workers import Workers
from tui_mcmc.tables import limits, source
from tui_mcmc.tables.layouts.charts import read_charts, read_series

DAYS = np.datetime64("2026-06-01") + np.arange(30).astype("m8[D]")
BLOCK = np.random.default_rng(0).normal(size=(3, 30))
WIDE = pl.DataFrame({"day": DAYS, "web": BLOCK[0], "db": BLOCK[1], "cache": BLOCK[2]})
LONG = WIDE.unpivot(index="day", variable_name="host")


def check(charts, names=("web", "db", "cache")):
    assert [chart.name for chart in charts] == list(names)
    np.testing.assert_array_equal([chart.values for chart in charts], BLOCK)
    assert {chart.timeline.label(-1) for chart in charts} == {"2026-06-30"}


def test_repairs_are_made_and_counted(saved):
    rows = [f"{day},{n}" for n, day in enumerate(DAYS)]
    rows[3], rows[4] = f"{DAYS[3]},", f"{DAYS[4]},N/A"
    rows = [*rows[:10], *rows[13:], rows[20], rows[21], f"{DAYS[22]},99", ",5"]
    series = read_series(saved("day,v\n" + "\n".join(np.random.default_rng(1).permutation(rows))))
    assert sorted(series.values[5:]) == [*range(5, 10), *range(13, 30), 99]
    np.testing.assert_array_equal(series.values[:5], [0, 1, 2, np.nan, np.nan])
    for repair in (
        "Sorted",
        "2 missing",
        "3 absent days",
        "2 repeated rows",
        "Kept 1 row",
        "1 row with no time",
    ):
        assert repair in " ".join(series.notes)


def test_a_clean_file_has_no_notes():
    assert read_series(WIDE, value="DB").notes == ()
    months = np.arange("2020-01", "2024-01", dtype="M8[M]").astype("M8[D]")
    assert read_series({"month": months, "v": np.ones(48)}).notes == ()
    assert "1 absent month" in read_series({"month": np.delete(months, 5), "v": np.ones(47)}).notes[0]


def test_replicates_are_all_kept():
    series = read_series({"dose": [1, 1, 1, 2, 2, 2], "cured": [4, 4, 5, 7, 8, 8]}, time="dose")
    assert series.values.tolist() == [4, 4, 5, 7, 8, 8]


@pytest.mark.parametrize(
    ("columns", "time", "value"),
    [
        ({"flow": [5, 3, 4], "Year": [1901, 1900, 1902]}, "Year", "flow"),
        ({"run": [1, 2, 3], "time": [5, 3, 4]}, "run", "time"),
        ({"depth": [1, 2, 5], "heat": [9, 7, 8]}, "depth", "heat"),
        ({"id": [7, 8, 9], "day": DAYS[:3], "v": [1, 2, 3], "empty": [None] * 3}, "day", "v"),
        ({"index": [0, 1, 2], "year": [1900, 1901, 1902], "v": [5, 3, 4]}, "year", "v"),
        ({"who": ["x", "y", "z"], "v": [1, 2, 3]}, "row", "v"),
    ],
)
def test_columns_are_picked_when_one_choice_makes_sense(columns, time, value):
    series = read_series(columns)
    assert (series.timeline.name, series.name) == (time, value)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (WIDE, {}, 'Give --value one of "web", "db", "cache"'),
        (WIDE, {"value": "wbe"}, 'no column "wbe".*"day", "web"'),
        (WIDE, {"value": "db", "time": "db"}, "both --time and --value"),
        (LONG, {}, 'several charts, named by "host"'),
        (LONG, {"time": "host"}, '"web" is not a time'),
        (
            {"sent": DAYS, "paid": DAYS + np.timedelta64(1, "D"), "v": BLOCK[0]},
            {},
            'Give --time one of "sent", "paid"',
        ),
    ],
)
def test_otherwise_the_columns_are_listed(frame, options, message):
    with pytest.raises(InputError, match=message):
        read_series(frame, **options)


@pytest.mark.parametrize("time", ["week", "start"])
def test_a_financial_year_gives_way_to_a_finer_time(saved, time):
    cells = range(1, 31) if time == "week" else [f"2026-06-{day:02}" for day in range(1, 31)]
    rows = [f"FY{25 + n // 15},{cell},{n % 4}" for n, cell in enumerate(cells)]
    assert read_series(saved("\n".join([f"fiscal,{time},sales", *rows]))).timeline.name == time


def test_remarks_and_totals_are_not_charts(saved):
    rows = [f"2026-06-{day:02},{day % 5},{'holiday' * (day == 2)}" for day in range(1, 31)]
    remarked = saved("\n".join(["date,sales,remark", *rows]))
    assert read_series(remarked).name == read_charts(remarked)[0].name == "sales"
    with pytest.raises(InputError, match="several columns"):  # one that is unclear is still a column
        read_series(saved("day;units;price\n" + "".join(f"{day};{day % 3};1.20{day}\n" for day in range(9))))
    months = ",".join(f"2026-{month:02}" for month in range(1, 9))
    sideways = read_charts(saved(f"shop,{months},Total\nYork,1,2,3,4,5,6,7,8,36\nBath,1,1,1,1,1,1,1,1,8\n"))
    assert sideways[0].values.tolist() == list(range(1, 9))


def test_a_series_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MOST_POINTS", 29)
    with pytest.raises(InputError, match="30 points are over the limit of 29"):
        read_series(WIDE, value="db")


def test_wide_long_and_sideways_tables_give_the_same_charts(saved):
    sideways = LONG.pivot("day", index="host")
    for frame in (
        WIDE,
        WIDE.reverse(),
        LONG,
        LONG.sort("day", descending=True, maintain_order=True),
        sideways,
    ):
        check(charts := read_charts(saved(frame.write_csv())))
        assert len({id(chart.timeline) for chart in charts}) == 1
        frame.write_parquet(path := saved("", "data.parquet"))
        check(read_charts([path]))


def test_a_huge_parquet_file_is_read_in_parts(saved, monkeypatch):
    monkeypatch.setattr(source, "PART_ROWS", 20)
    for frame in (WIDE, LONG, LONG.sort("day", maintain_order=True)):
        frame.write_parquet(path := saved("", "data.parquet"))
        check(read_charts(path))
    LONG.with_columns(pl.col("value").cast(str).replace(str(BLOCK[2, 4]), "1 oops")).write_parquet(path)
    assert [bool(chart.fault) for chart in read_charts(path, ["host"])] == [False, False, True]
    assert "row 65," in read_charts(path, ["host"])[2].fault


def test_several_keys_and_several_values():
    frame = LONG.with_columns(site=7, other=pl.col("value") + 1)
    check(read_charts(frame, ["site", "host"], value="value"), ["7 / web", "7 / db", "7 / cache"])
    assert [c.name for c in read_charts(frame.drop("site"), "host")[:2]] == ["web / value", "web / other"]


def test_a_chart_called_t_is_not_the_time():
    rng = np.random.default_rng(0)
    for block in (rng.normal(size=(26, 50)), rng.poisson(3, (26, 50))):
        charts = read_charts(dict(zip(string.ascii_lowercase, block, strict=True)))
        np.testing.assert_array_equal([chart.values for chart in charts], block)


def test_a_long_table_with_numbered_times():
    frame = LONG.select("host", t=pl.col("day").rank("dense") / 10, value="value")
    assert [(chart.name, chart.timeline.label(-1)) for chart in read_charts(frame)][1] == ("db", "3")


def test_a_name_that_may_be_mistyped_is_pointed_out(saved):
    text = LONG.write_csv().replace(",web,", ",WEB,", 1).replace(",db,", ", db ,", 1)
    mistyped, web, db, _ = read_charts(saved(text))
    assert ('"web"' in mistyped.notes[-1], '"WEB"' in web.notes[-1], len(db.values)) == (True, True, 30)


def test_charts_whose_times_never_coincide_are_not_run_together():
    frame = LONG.with_columns(pl.col("day").cast(pl.Datetime) + pl.duration(seconds=pl.int_range(pl.len())))
    for table in (frame, frame.drop("day")):
        with pytest.raises(InputError, match='"host" may name several charts'):
            read_charts(table)
        np.testing.assert_array_equal([chart.values for chart in read_charts(table, ["host"])], BLOCK)


def test_charts_differ_in_length():
    assert [len(chart.values) for chart in read_charts(LONG[5:-10], ["host"])] == [25, 30, 20]


def test_numbered_charts_in_a_long_table_are_not_mistaken_for_values():
    frame = LONG.with_columns(pl.col("host").rank("dense"))
    check(read_charts(frame), "321")
    with pytest.raises(InputError, match="Give --name"):
        read_charts(frame.select("day", "value", "host"))
    with pytest.raises(InputError, match="several charts"):
        read_series(frame, value="value")
    check(read_charts(frame, ["host"]), "321")


@pytest.mark.parametrize("frame", [WIDE, LONG])
def test_one_bad_chart_does_not_stop_the_rest(saved, frame):
    web, db, cache = read_charts(saved(frame.write_csv().replace(str(BLOCK[1, 4]), "<0.1")))
    assert '"<0.1" is not a number' in db.fault
    assert f"line {6 if frame is WIDE else 36}," in db.fault
    np.testing.assert_array_equal([web.values, cache.values], BLOCK[::2])


def test_charts_with_one_name_are_told_apart(saved):
    assert [chart.name for chart in read_charts(saved("a,a,a (2)\n5,3,4\n1,9,2\n7,1,8\n"))] == [
        "a",
        "a (2)",
        "a (2) (2)",
    ]


def test_many_files(saved):
    paths = [saved(WIDE.select("day", value=name).write_csv(), f"{name}.csv") for name in WIDE.columns[1:]]
    *charts, empty = read_charts([*paths, saved("", "empty.csv")])
    check(charts)
    assert "it is empty" in empty.fault
    with pytest.raises(InputError, match="no such file"):
        read_charts([*paths, paths[0].with_name("mistyped.csv")])


def test_arrays_are_copied_and_may_be_ragged():
    block = np.array([[1, np.inf, 3], [np.nan] * 3])
    first, second = read_charts(block)
    assert np.isinf(block[0, 1]) and np.isnan(first.values[1])
    assert "no numbers" in second.fault
    assert [len(chart.values) for chart in read_charts([[1, 2, 3], [4, 5]])] == [3, 2]
    with pytest.raises(InputError, match="two axes"):
        read_charts(np.zeros((2, 2, 2)))


def test_workers_share_out_many_files_and_keep_their_order(saved, monkeypatch):
    monkeypatch.setattr("tui_mcmc.tables.layouts.charts.FILES_A_TASK", 1)
    paths = [saved(WIDE.select("day", value=name).write_csv(), f"{name}.csv") for name in WIDE.columns[1:]]
    with Workers(2) as workers:
        asked = []
        stream = workers.stream
        monkeypatch.setattr(workers, "stream", lambda *task: asked.append(task) or stream(*task))
        first, *charts = read_charts([saved("", "empty.csv"), *paths], workers=workers)
    check(charts)
    assert asked and "it is empty" in first.fault
