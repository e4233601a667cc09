"""The newest points: listed at once, then confirmed or withdrawn."""

import numpy as np
import pytest

from tests.changes.making import cut_near, daily, nearly_all, noise, scanned
from tui_mcmc.changes.detect import checked, detect


def ending(*factors, length=60):
    rows = 100 + noise(length + len(factors), 40)
    rows[:, length:] *= factors
    return rows


@pytest.mark.parametrize("factor", [0.5, 1.2, 10])
@pytest.mark.parametrize("points", [1, 2, 3, 5])
def test_a_new_level_is_listed_from_its_first_point_and_is_provisional_for_two(factor, points):
    charts = scanned(ending(*[factor] * points))
    assert nearly_all(cut_near(chart, [60], 0) for chart in charts)
    changes = [chart.changes[-1] for chart in charts]
    assert nearly_all(change.provisional == (points <= 2) for change in changes)
    assert np.mean([c.level_after.low < 100 * factor < c.level_after.high for c in changes]) > 0.8
    assert points > 2 or nearly_all(
        not chart.outliers and "outlier" not in str(chart.notes) for chart in charts
    )


@pytest.mark.parametrize("factors", [(3, 1), (3, 3, 1), (3, 1, 1, 1)])
def test_a_point_that_comes_back_withdraws_it(factors):
    assert nearly_all(not chart.changes for chart in scanned(ending(*factors)))


@pytest.mark.parametrize(("factors", "listed"), [((2,), False), ((6,), True), ((2, 2), True), ((0.5,), True)])
def test_it_must_outdo_the_charts_own_spikes(factors, listed):
    rows = ending(*factors)
    rows[:, [9, 22, 41]] *= 2
    assert nearly_all(bool(chart.changes) == listed for chart in scanned(rows))


def test_an_old_change_is_no_spike_to_outdo():
    rows = ending(1.3, length=90)
    rows[:, 25:55] *= 3
    assert nearly_all(cut_near(chart, [25, 55, 90], 0) for chart in scanned(rows))


def test_exact_values_and_small_counts():
    size, rare = np.r_[np.full(40, 5120.0), 5121], np.r_[np.eye(40)[13], 1]
    assert [len(chart.changes) for chart in scanned([size, rare, size[:-1], np.arange(41.0)])] == [1, 0, 0, 0]


def test_one_chart_alone_gets_the_same_change_past_its_blanks_and_draws_it():
    values = np.r_[ending()[0] - 200, np.nan, 40, np.nan]
    alone = checked(daily(values))
    assert alone.result.changes == detect([daily(values)])[0].changes
    assert cut_near(alone.result, [61], 0) and alone.level[61] == pytest.approx(40)


def test_a_slowdown_soon_after_a_greater_speed_up():
    assert nearly_all(cut_near(chart, [60, 64], 0) for chart in scanned(ending(0.2, 0.2, 0.2, 0.2, 0.5)))
