"""Benchmarks that share a machine, whose speed varies by more than the slowdown."""

import numpy as np
import pytest

from tui_mcmc import scan
from tui_mcmc.changes.detect import checked
from tui_mcmc.changes.pace import _middle_of_the_others


def suite(seed, charts=4, machine=0.2):
    rng = np.random.default_rng(seed)
    speed = np.r_[rng.uniform(-machine, machine, 59), 0]
    return np.arange(1, charts + 1)[:, None] * np.exp(speed + rng.normal(0, 0.015, (charts, 60)))


def provisional(rows):
    return [any(change.provisional for change in chart.changes) for chart in scan(rows).charts]


@pytest.mark.parametrize("charts", [3, 8])
def test_the_others_show_a_slowdown_that_the_machine_hides_and_are_not_blamed(charts):
    for seed in range(3):
        rows = suite(seed, charts)
        rows[1, -1] *= 1.25
        assert provisional(rows) == [chart == 1 for chart in range(charts)]
        assert provisional(rows[1:2]) == [False]


def test_it_is_measured_at_an_even_pace_and_drawn_alike():
    rows = suite(0)
    rows[1, -1] *= 1.25
    result = scan(rows)
    [change] = result.charts[1].changes
    assert change.level_after.median / change.level_before.median == pytest.approx(1.25, abs=0.06)
    assert checked(result.series[1]).result.changes == (change,)


def test_a_slowdown_of_all_is_not_put_down_to_the_machine():
    rows = suite(1)
    rows[:, -1] *= 2
    assert all(provisional(rows))


def test_a_chart_that_stays_while_the_others_change_has_not_changed():
    rows = suite(2)
    rows[1:, -1] *= 2
    assert provisional(rows) == [False, True, True, True]


def test_unrelated_charts_have_no_pace():
    assert all(chart.pace is None for chart in scan(suite(3, 40, machine=0)).series)


def test_the_middle_of_the_others_is_their_median():
    rng = np.random.default_rng(4)
    moves = np.where(rng.random((9, 30)) < 0.2, np.nan, rng.normal(size=(9, 30)))
    medians = [np.nanmedian(np.delete(moves, row, 0), axis=0) for row in range(9)]
    assert np.mean(_middle_of_the_others(moves), axis=0) == pytest.approx(np.array(medians))
