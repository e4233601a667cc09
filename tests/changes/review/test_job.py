"""A CI history, as a gate reads it: which way is worse, which commit, and which charts moved as one."""

import numpy as np
import polars as pl
import pytest

from tests.changes.making import after, noise
from tui_mcmc import scan
from tui_mcmc.api.mark import mark_change
from tui_mcmc.changes.review.together import _at_least
from tui_mcmc.core.errors import InputError


def history(rows=120, **factors):
    charts = zip(factors.items(), noise(rows, len(factors)), strict=True)
    columns = {name: (100 + row) * factor for (name, factor), row in charts}
    return pl.DataFrame({"day": np.datetime64("2026-01-01") + np.arange(rows), **columns})


UP, DOWN = 1 + after(70) / 2, 1 - after(70) / 2


@pytest.mark.parametrize(
    ("worse", "expected", "status"),
    [
        ((), [None, None], 1),
        ("up", [False, True], 1),
        (["*rate*=down", "up"], [False, False], 0),
        (["TIME[a]=up"], [False, None], 1),
        (["*=down", "time*=up"], [False, False], 0),
    ],
)
def test_only_a_change_for_the_worse_fails_the_gate(worse, expected, status):
    result = scan(history(**{"time[a]": DOWN, "hit rate": UP}), worse=worse)
    assert [chart["changes"][0]["worse"] for chart in result.to_dict()["charts"]] == expected
    assert result.exit_status == status


@pytest.mark.parametrize("worse", ["sideways", "=up", "typo=up", ["up", "down"]])
def test_a_slip_in_worse_is_refused(worse):
    with pytest.raises(InputError, match="--worse"):
        scan(history(ms=UP), worse=worse)


def test_labels_and_events_reach_the_json_and_the_table_of_changes(tmp_path):
    table = history(a=UP, b=DOWN, c=UP * (1 + after(30)), d=1, e=1 + after(100))
    table = table.with_columns(build=pl.int_range(120) + 1000).unpivot(index=["day", "build"])
    result = scan(table.reverse(), label="build", out=tmp_path / "changes.csv", per_change=True)
    [event] = result.to_dict()["together"]
    assert (event["at"], event["label"], sorted(event["charts"])) == ("2026-03-12", "1070", ["a", "b", "c"])
    assert "between 1069 and 1070" in str(result.charts[-1])
    rows = pl.read_csv(tmp_path / "changes.csv").sort("name", "index")
    assert rows["label"].to_list() == [1070, 1070, 1030, 1070, 1100]
    assert rows["together"].is_not_null().to_list() == [True, True, False, True, False]


def test_a_crowd_of_unrelated_changes_is_no_event():
    rows = noise(120, 300) + 20 * (np.arange(120) >= np.random.default_rng(3).integers(5, 115, (300, 1)))
    assert len(scan(rows).together) <= 1
    rows[:30, 60:] += 50
    assert any(event.at == "60" and len(event.charts) >= 30 for event in scan(rows).together)


def test_the_poisson_tail():
    from scipy.stats import poisson

    assert _at_least(7, 2.5) == pytest.approx(poisson.sf(6, 2.5))


@pytest.mark.parametrize(("mark", "later"), [("dismissed", 1), ("accepted", 0)])
def test_a_change_dismissed_as_a_blip_comes_back_if_it_lasts(tmp_path, mark, later):
    table, path = history(ms=UP), tmp_path / "ci.csv"
    statuses = []
    for rows in (71, 72, 80):
        table[:rows].write_csv(path)
        if rows == 71:
            assert scan(path).exit_status == 1
            mark_change(str(path), "ms", mark, None, None)
        statuses.append(scan(path).exit_status)
    assert statuses == [0, 0, later]


def test_an_old_doubt_does_not_bury_a_sure_new_change():
    from dataclasses import replace

    [chart] = scan(history(ms=(1 + 2 * after(30)) * (1 + after(100) / 10))).charts
    old = replace(chart.changes[0], probability=0.6, doubt="Unsure.")
    chart = replace(chart, changes=(old, chart.changes[1]), review=old.doubt)
    assert chart.headline.index == 100 and chart.group == "changed"
