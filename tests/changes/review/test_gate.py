"""What a gate relies on: nothing is dropped unseen, and what could not be read does not pass."""

import re

import numpy as np
import polars as pl
import pytest

from tests.changes.making import after, cut_near, daily, noise
from tui_mcmc import scan
from tui_mcmc.changes.detect import checked, detail, detect
from tui_mcmc.changes.measure import convergence as checking


def table(every=1, **columns):
    rows = len(next(iter(columns.values())))
    return pl.DataFrame({"day": np.datetime64("2026-01-01") + every * np.arange(rows), **columns})


def counted(notes):
    found = (re.match(r"Left out as too .*: ([\d,]+) change", note) for note in notes)
    return sum(int(match[1].replace(",", "")) for match in found if match)


@pytest.mark.parametrize("seed", range(20))
def test_every_chart_and_change_is_in_the_answer_or_counted(seed):
    rng = np.random.default_rng(seed)
    columns, kinds = {}, {}
    for name in "abcde":
        kind = kinds[name] = rng.choice(["chart"] * 4 + ["words", "short", "garbled"]) if columns else "chart"
        steps = rng.choice([-1, 1], 150) * rng.uniform(8, 40, 150) * (rng.random(150) < 0.015)
        cells = (500 + steps.cumsum() + rng.normal(size=150)).round(2).astype(str).tolist()
        columns[name] = {
            "chart": cells,
            "words": [f"run {'abc'[row % 3]}{'z' * row}" for row in range(150)],
            "short": cells[:5] + [None] * 145,
            "garbled": cells[:130] + ["timeout"] * 20,
        }[kind]
    since, least = rng.choice([None, "20d", "70d", "2026-04-01"]), rng.choice([None, "20", "5%", "100"])
    whole, result = scan(table(**columns)), scan(table(**columns), since=since, min_shift=least)

    assert [chart.name for chart in result.charts] == list(columns)
    assert sum(result.counts.values()) == len(columns)
    for full, chart in zip(whole.charts, result.charts, strict=True):
        assert set(chart.changes) <= set(full.changes)
        assert len(full.changes) - len(chart.changes) == chart.left_out == counted(chart.notes)
        assert (chart.verdict == "skipped") == (kinds[chart.name] != "chart")
    assert counted(result.notes) == sum(chart.left_out for chart in result.charts)
    changed = any(chart.changes for chart in result.charts)
    assert result.exit_status == (1 if changed else 2 if "garbled" in kinds.values() else 0)


def test_a_gate_that_judged_nothing_does_not_pass():
    assert scan(table(ms=[1.0, 2, 3, 2, 1])).exit_status == 2


@pytest.mark.parametrize(
    ("steps", "apart", "sizes"), [(150, 40, (12, 25)), (300, 30, (6, 9)), (450, 25, (12, 25))]
)
def test_no_cap_drops_a_change(steps, apart, sizes):
    rng = np.random.default_rng(steps)
    lengths = rng.integers(apart * 2 // 3, apart * 4 // 3, steps + 1)
    levels = (rng.uniform(*sizes, steps + 1) * rng.choice([-1, 1], steps + 1)).cumsum()
    values = np.repeat(levels, lengths) + rng.normal(size=lengths.sum())
    values[rng.integers(len(values), size=5)] = np.nan
    [chart] = detect([daily(values)])
    assert cut_near(chart, lengths.cumsum()[:-1])
    assert "Only" not in (chart.review or "")


def test_a_crowded_chart_is_drawn_and_checked_whole(monkeypatch):
    monkeypatch.setattr(checking, "WORTH", 200)
    monkeypatch.setattr(checking, "WALKERS", 8)
    monkeypatch.setattr(checking, "SWEEPS", 60)
    rng = np.random.default_rng(0)
    levels = np.repeat((rng.uniform(12, 25, 81) * rng.choice([-1, 1], 81)).cumsum(), rng.integers(16, 24, 81))
    series = daily(levels + rng.normal(size=len(levels)))
    drawn = detail(series)
    assert drawn.result == detect([series])[0] and len(drawn.result.changes) == 80
    assert np.abs(drawn.level - levels).mean() < 0.4
    assert drawn.position.sum() == pytest.approx(80, abs=0.5)
    assert checked(series).result.converged


@pytest.mark.parametrize(("every", "span", "runs"), [(4, "7d", 1), (7, "7d", 1), (1, "1d", 1), (1, "7d", 7)])
def test_a_change_cannot_slip_between_two_runs_of_a_gate(every, span, runs):
    data = table(every, ms=(100 + noise(80)[0]) * (1 + after(40, 80)))
    statuses = [scan(data[:rows], since=span).exit_status for rows in range(40, 60, runs)]
    assert statuses[0] == statuses[-1] == 0 and 1 in statuses


@pytest.mark.parametrize("points", [3, 4, 6])
def test_a_fresh_level_is_read_from_all_its_points(points):
    rows = np.c_[100 + noise(40, 200), 200 + 10 * noise(points, 200, seed=1)]
    charts = [chart for chart in detect([daily(row) for row in rows]) if cut_near(chart, [40], 0)]
    levels = [chart.changes[0].level_after for chart in charts]
    assert len(levels) > 150
    assert np.mean([level.low < 200 < level.high for level in levels]) > 0.9


@pytest.mark.parametrize(
    "typos", [["2062-03-01"], ["2027-03-01", "2206-03-01"], ["2026-08-01", "1970-01-01"]]
)
@pytest.mark.parametrize("layout", ["wide", "long"])
def test_a_mistyped_date_does_not_move_the_present(typos, layout):
    data = table(web=10 + noise(60)[0] / 5 + 5 * after(54, 60), db=10 + noise(60)[1] / 5)
    stray = data.tail(len(typos)).with_columns(day=pl.Series(typos).str.to_date())
    if layout == "long":
        data, stray = data.unpivot(index="day"), stray.drop("web").unpivot(index="day")
    result = scan(pl.concat([data, stray]), since="7d")
    assert result.exit_status == 1 and "counts back from 2026-03-01" in result.notes[0]
    assert not any(chart.stopped for chart in result.charts)


@pytest.mark.parametrize("layout", ["wide", "long", "numbered", "files"])
def test_a_chart_that_has_stopped_is_for_review(layout, tmp_path):
    row, (a, b, c, d) = np.arange(60), noise(60, 4)
    silent = {"gone": (a, row >= 54), "late": (b, row >= 59), "weekly": (c, row % 7 != 4), "on": (d, row < 0)}
    data = table(**{name: np.where(blank, np.nan, v) for name, (v, blank) in silent.items()}).fill_nan(None)
    if layout == "long":
        data = data.unpivot(index="day").drop_nulls()
    elif layout == "numbered":
        data = data.drop("day")
    elif layout == "files":
        for name in silent:
            data.select("day", name).drop_nulls().write_csv(tmp_path / f"{name}.csv")
        data = list(tmp_path.iterdir())
    result = scan(data)
    assert [chart.name for chart in result.charts if chart.stopped and chart.group == "needs a look"] == [
        "gone"
    ]
    assert result.exit_status == 0


def test_unrelated_numbered_charts_have_not_stopped():
    assert not any(chart.stopped for chart in scan(["nile", "coal"]).charts)
    assert not any(chart.stopped for chart in scan([noise(50)[0], noise(90)[0]]).charts)


@pytest.mark.parametrize(("spread", "status"), [(0.1, 0), (10, 0), (150, 1)])
def test_a_share_is_of_the_value_and_not_of_the_spread(spread, status):
    data = table(ms=1000 + noise()[0] * np.where(after(60), spread, 1))
    assert scan(data).changed and scan(data, min_shift="5%").exit_status == status
