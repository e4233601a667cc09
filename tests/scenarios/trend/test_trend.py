"""Seasons, steps, shapes and forecasts, on series whose truth is known."""

import numpy as np
import pytest

from tui_mcmc.core.series import Series, Timeline
from tui_mcmc.scenarios.checked import check
from tui_mcmc.scenarios.trend import Trend
from tui_mcmc.scenarios.trend.course import Course
from tui_mcmc.scenarios.trend.forecast import Forecast
from tui_mcmc.scenarios.trend.noises import Noises
from tui_mcmc.scenarios.trend.terms import LevelStep, Wave, choose, columns

T = np.arange(120.0)
NOISE = np.random.default_rng(0).standard_normal(120)


def dated(values, unit="D"):
    times = np.datetime64("2025-01", unit) + np.arange(len(values)).astype(f"m8[{unit}]")
    return Series("y", values, Timeline("date", times.astype("M8[us]")))


def test_every_kind_of_noise_against_its_dense_covariance():
    t = np.delete(np.arange(70.0), [5, 6, 7, 30])
    noises, x = Noises(t), np.random.default_rng(1).standard_normal((len(t), 3))
    weighed = noises.weigh(x)
    for kind, (phi, white) in enumerate(zip(noises.phi, noises.white, strict=True)):
        slow = (1 - white) * phi ** abs(t[:, None] - t)
        inverse = np.linalg.inv(slow + white * np.eye(len(t)))
        assert weighed.gram[kind] == pytest.approx(x.T @ inverse @ x)
        assert weighed.base[kind] - np.log(noises._prior[kind]) == pytest.approx(
            np.linalg.slogdet(inverse)[1] / 2
        )
        assert weighed.carried[kind] == pytest.approx(slow[-1] @ inverse @ x)
        assert weighed.carried_doubt[kind] ** 2 == pytest.approx(
            1 - white - slow[-1] @ inverse @ slow[-1], abs=1e-9
        )


def test_only_terms_that_are_there_are_kept():
    there, not_there = [Wave("weekly", 1 / 7, 0), LevelStep(70)], [Wave("other", 1 / 11, 0), LevelStep(30)]
    assert choose(T, 0.1 * T + columns(there, T) @ [2, 6] + NOISE, there + not_there)[0] == there


def test_a_fall_under_a_season_is_that_of_least_squares_with_the_season():
    years = T[:42] / 12
    season = np.column_stack([np.sin(2 * np.pi * years), np.cos(2 * np.pi * years)])
    values = 40 - 2 * years + season @ [12, 7] + NOISE[:42]
    answer = check(Trend(dated(values, "M")), 1)
    found, plain = (
        answer.to_dict(),
        np.linalg.lstsq(np.column_stack([years, 1 + 0 * years, season]), values)[0],
    )
    assert found["slope"]["median"] == pytest.approx(plain[0], abs=0.1) and found["slope"]["high"] < -1
    assert found["seasons"] == [{"name": "yearly", "swing": pytest.approx(2 * np.hypot(12, 7), rel=0.06)}]
    assert "a yearly cycle" in str(answer)


def test_a_disk_that_was_cleaned_fills_on_its_day():
    trend = Trend(dated(40 + 0.5 * T - 30 * (T >= 70) + NOISE / 10), reaches=100)
    found = check(trend, 1).to_dict()
    assert found["slope"]["median"] == pytest.approx(0.5, abs=0.003)
    [step] = found["steps"]
    assert (step["at"], step["size"]["median"]) == ("2025-03-12", pytest.approx(-30, abs=0.2))
    assert "2025-06-28" <= found["reaches"]["low"] <= found["reaches"]["high"] <= "2025-07-03"  # day 180
    assert trend.picture.future.high[-1] > 100 and trend.picture.points[0][-1] < 0.7


@pytest.mark.parametrize(
    ("values", "shape"),
    [
        (20 + 0.1 * T + NOISE, "line"),
        ((20 + 0.5 * T) * (1 + NOISE / 20), "line"),
        (10 * 1.03**T * np.exp(NOISE / 20), "percentage"),
        (30 + 0.5 * np.maximum(T - 84, 0) + NOISE, "bent"),
        (100 / (1 + np.exp(6 - T / 10)) + NOISE, "bent"),
    ],
)
def test_shapes(values, shape):
    trend = Trend(dated(values))
    assert ("bent" if trend.stretches else "percentage" if trend.shape.logs else "line") == shape


def test_growth_is_a_percentage_and_the_slope_stays_in_the_datas_units():
    values = 100 * 1.01**T * np.exp(NOISE / 50)
    found = check(Trend(dated(values)), 1).to_dict()
    assert found["growth"]["median"] == pytest.approx(np.expm1(np.polyfit(T, np.log(values), 1)[0]), abs=5e-5)
    assert found["slope"]["low"] < np.polyfit(T, values, 1)[0] < found["slope"]["high"]


def test_after_a_bend_the_forecast_follows_the_last_stretch():
    trend = Trend(dated(30 + 0.5 * np.maximum(T - 84, 0) + NOISE / 5), reaches=80)
    assert trend.reaching.interval[0] == pytest.approx(184, abs=3)


@pytest.mark.parametrize("slope", [0.1, 0.002])
def test_first_passages_match_a_day_by_day_simulation(slope):
    """The gentler slope takes long steps, each of which stands for many days."""
    rng, t = np.random.default_rng(2), np.arange(1500.0)
    values = slope * t + rng.standard_normal(len(t))
    goal, days = slope * 1500 + 12, np.arange(1500, 1500 + 14 / slope)
    fit = np.polyval(np.polyfit(t, values, 1), days)
    first = days[(fit + rng.standard_normal((300, len(days))) >= goal).argmax(1)]
    times = Forecast(Course(dated(values), plain=True), goal).reaching().times
    assert np.median(times) == pytest.approx(np.median(first), abs=0.25 / slope)


@pytest.mark.parametrize(
    ("values", "goal", "words"),
    [
        (50 - 0.1 * T + NOISE, 100, "probably never"),
        (50 + 0.003 * T + NOISE, 58, "perhaps never"),
        (50 + 0.5 * T + NOISE / 100, 99.9, "already reached 99.9, at 2025-04-11"),
    ],
)
def test_never_and_already(values, goal, words):
    answer = check(Trend(dated(values), reaches=goal), 1)
    assert words in str(answer) and (answer.to_dict()["reaches"]["high"] is None) == ("never" in words)


def test_a_series_that_has_bent_may_bend_again():
    bent, sharper = (slope * np.minimum(T - 60, 0) + T + 0.5 * NOISE for slope in (0.5, 1))
    widths = [
        np.ptp(Forecast(Course(dated(y)), 180).reaching().interval) for y in (bent, T + 0.5 * NOISE, sharper)
    ]
    assert widths[1] < 5 and 30 < widths[0] < widths[2]


def test_a_regular_clean_up_is_one_cycle_about_the_net_growth():
    trend = Trend(dated(40 + 3 * (T % 10) + 0.1 * T + 0.5 * NOISE))
    assert len(trend.seasons) == 1 and trend.origin[0] == pytest.approx(0.1, abs=0.005)
