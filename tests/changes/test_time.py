"""Cycles are found in time and named by the calendar; growth is judged; answers agree with the chart."""

import numpy as np
import pytest

from tests.changes.making import after, cut_near, daily, nearly_all, noise, scanned
from tui_mcmc.changes.detect import checked, detail, detect
from tui_mcmc.changes.parts import parts
from tui_mcmc.core.series import Series, Timeline

ROWS = np.arange(120)


def dated(rows, offsets, unit):
    timeline = Timeline("time", np.datetime64("2026-06-01", "us") + offsets * np.timedelta64(1, unit))
    return [Series("chart", row, timeline) for row in rows]


def wave(times, period):
    return np.sin(2 * np.pi * times / period)


def test_a_yearly_cycle_is_followed_on_uneven_dates():
    days = np.sort(np.random.default_rng(1).choice(24 * 365, 130, replace=False))
    charts = detect(dated(noise(130, 30) + 5 * wave(days, 365.25) - 4 * after(70, 130), days, "D"))
    assert nearly_all(cut_near(chart, [70]) and "a yearly cycle" in chart.notes[-1] for chart in charts)


def test_three_turns_of_a_calendar_cycle_are_enough():
    days = 7 * np.arange(156)
    for series in dated(noise(156, 10) / 3 + 3 * wave(days, 365.25) + days / 180, days, "D"):
        found = parts(series)
        assert {cycle.name for cycle in found.cycles} == {"yearly"}
        assert np.abs(found.seasonal - 3 * wave(days, 365.25)).mean() < 0.3


def test_a_cycle_whose_height_goes_with_the_level():
    months, level = np.arange(240), np.linspace(100, 240, 240)
    rows = level * (1 + 0.3 * wave(months, 12)) * (1 + 0.01 * noise(240, 20))
    times = (np.datetime64("2000-01") + months).astype("M8[us]")
    charts = detect([Series("chart", row, Timeline("month", times)) for row in rows])
    assert nearly_all(
        not c.changes and "log scale" in c.notes[-2] and "yearly" in c.notes[-1] for c in charts
    )


def test_a_shop_is_judged_by_its_open_hours():
    hours = np.arange(336)
    busy = np.where((hours % 24 > 7) & (hours % 24 < 19), 70 + 30 * np.sin((hours % 24 - 7) / 12 * np.pi), 0)
    rows = np.random.default_rng(2).poisson(busy * (1 + 0.4 * after(192, 336)), (20, 336)) * 1.0
    charts = detect(dated(rows, hours, "h"))
    assert nearly_all(cut_near(chart, [200], 14) for chart in charts)
    ratios = [c.headline.level_after.median / c.headline.level_before.median for c in charts]
    assert np.median(ratios) == pytest.approx(1.4, abs=0.03)


@pytest.mark.parametrize("days", [3.5, 7])
@pytest.mark.parametrize("spread", [0, 1])
def test_a_square_wave_is_steady(days, spread):
    ticks = np.arange(int(288 * days))
    rows = 20 + 60 * (ticks % 288 // 108 == 1) + spread * noise(len(ticks), 10)
    assert nearly_all(chart.verdict == "steady" for chart in detect(dated(rows, 5 * ticks, "m")))


def test_a_first_weekend_is_no_change():
    hours = np.arange(24 * 10)
    rush = 12 * (np.abs(hours % 24 - 9) < 4) * (hours // 24 % 7 < 5)
    assert nearly_all(not chart.changes for chart in detect(dated(5 + rush + noise(240, 20), hours, "h")))


@pytest.mark.parametrize(("steps", "apart", "height"), [(20, 10, 10), (6, 30, 10), (30, 30, 5)])
def test_an_even_staircase_is_no_cycle(steps, apart, height):
    n = (steps + 1) * apart
    charts = scanned(noise(n, 10) + height * (np.arange(n) // apart))
    assert np.mean([len(chart.changes) for chart in charts]) == pytest.approx(steps, rel=0.05)


def test_steps_every_nine_rows_are_steps():
    rng = np.random.default_rng(3)
    lengths, heights = rng.integers(8, 11, 41), rng.uniform(10, 20, (10, 41)) * rng.choice([-1, 1], (10, 41))
    charts = scanned(np.repeat(heights.cumsum(axis=1), lengths, axis=1) + noise(lengths.sum(), 10))
    assert nearly_all(cut_near(chart, lengths.cumsum()[:-1]) for chart in charts)


@pytest.mark.parametrize(("faster", "row"), [(190, 70), (140, 60), (200, 110)])
def test_a_turn_in_a_total_is_a_change_in_growth(faster, row):
    charts = scanned(np.random.default_rng(4).poisson(np.where(after(row), faster, 100), (30, 120)).cumsum(1))
    assert nearly_all(cut_near(c, [row], 3) and c.changes[0].growth_unit == "day" for c in charts)
    growths = [chart.headline.growth for chart in charts if chart.changes and chart.headline.growth]
    assert np.median(growths, axis=0) == pytest.approx((100, faster), rel=0.03)


def test_a_crash_has_a_start_and_an_end_and_its_walkers_agree():
    rows = (np.where(after(50) & ~after(70), -3, 1) + noise(charts=30) / 2).cumsum(axis=1)
    assert nearly_all(cut_near(chart, [50, 70], 3) for chart in scanned(rows))
    assert checked(daily(rows[0])).result.converged


def test_random_walks_seldom_turn():
    assert np.mean([bool(chart.changes) for chart in scanned(noise(200, 400).cumsum(axis=1))]) < 0.05


def test_the_first_few_points_can_be_a_level():
    assert nearly_all(cut_near(chart, [5], 0) for chart in scanned(200 + noise(50) - 60 * ~after(5, 50)))


def test_three_equal_values_leave_the_level_in_doubt():
    [chart] = scanned([np.r_[100 + noise(40)[0], 120, 120, 120]])
    level = chart.changes[0].level_after
    assert level.median == pytest.approx(120) and 1 < level.high - level.low < 10


def test_a_dip_that_takes_two_rows_has_its_own_level():
    dip = np.interp(np.arange(600), [299, 301, 420, 422], [92, 26, 26, 90])
    for values in dip + noise(600, 5):
        found = detail(daily(values))
        assert [round(change.level_after.median) for change in found.result.changes] == [26, 90]
        assert values.min() <= found.level.min()


def test_waves_of_counts_are_not_steady():
    days = np.arange(900)
    waves = 20 + sum(
        top * np.exp(-(((days - at) / 25) ** 2)) for at, top in ((150, 900), (450, 9000), (700, 500))
    )
    rows = np.random.default_rng(5).negative_binomial(20, 20 / (20 + waves), (10, 900))
    assert all(chart.verdict != "steady" or chart.review for chart in scanned(rows))
