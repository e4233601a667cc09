import numpy as np
import pytest
from scipy import linalg, special, stats

from tests.scenarios.checking import assert_calibrated, assert_mean, series
from tui_mcmc.scenarios.checked import check
from tui_mcmc.scenarios.exact import survey
from tui_mcmc.scenarios.trend import Trend
from tui_mcmc.scenarios.trend.noises import Noises


def test_the_trend_against_generalised_least_squares():
    """Dense covariance matrices, summed over the same memories, on times with gaps."""
    rng = np.random.default_rng(3)
    t = np.delete(np.arange(45.0), [5, 6, 7, 30])
    lags = abs(t[:, None] - t)
    y = 3 + 0.2 * t + np.linalg.cholesky(0.7**lags) @ rng.standard_normal(len(t))
    trend, design = Trend(series(y, t)), np.column_stack([t, np.ones_like(t)])
    phis = Noises(t).phi
    prior = np.append(1, np.gradient(phis[1:]) / np.gradient(phis[1:]).sum())
    logs, means, variances = [], [], []
    for phi in phis:
        inverse = linalg.inv(phi**lags)
        gram = design.T @ inverse @ design
        best = linalg.solve(gram, design.T @ inverse @ y)
        misfit = (y - design @ best) @ inverse @ (y - design @ best)
        logs.append(
            (np.linalg.slogdet(inverse)[1] - np.log(linalg.det(gram)) - (len(t) - 2) * np.log(misfit)) / 2
        )
        means.append(best[0])
        variances.append(misfit / (len(t) - 4) * linalg.inv(gram)[0, 0])
    weights = special.softmax(logs + np.log(prior))
    mean = weights @ means
    sd = np.sqrt(weights @ (np.array(variances) + (means - mean) ** 2))
    assert_mean(trend, "slope", mean)
    slope = check(trend, 1).to_dict()["slope"]
    assert slope["mean"] == pytest.approx(mean, abs=5 * sd / 140)
    assert slope["sd"] == pytest.approx(sd, rel=0.05)


def test_trend_intervals_hold_the_truth_when_the_noise_has_memory():
    rng, t, ranks = np.random.default_rng(5), np.arange(100.0), []
    root = np.linalg.cholesky(0.7 ** abs(t[:, None] - t))
    for _ in range(60):
        trend = Trend(series(0.1 * t + root @ rng.standard_normal(100)))
        positions, weights = survey(trend)
        ranks.append(weights[trend.guesses(positions)[:, 0] < 0.1].sum())
    assert_calibrated(ranks)


def test_a_slow_wander_under_the_scatter_is_not_taken_for_a_short_memory():
    """AR(1) alone would doubt the slope about a third as much as one who knew the noise."""
    rng, t, doubts = np.random.default_rng(5), np.arange(300.0), []
    root = np.linalg.cholesky(0.3 * 0.97 ** abs(t[:, None] - t) + 0.7 * np.eye(300))
    for _ in range(10):
        trend = Trend(series(root @ rng.standard_normal(300)))
        positions, weights = survey(trend)
        doubts.append(np.cov(trend.guesses(positions)[:, 0], aweights=weights, ddof=0) ** 0.5)
    design = linalg.solve(root, np.column_stack([t, np.ones_like(t)]))
    assert 0.8 < np.mean(doubts) / linalg.inv(design.T @ design)[0, 0] ** 0.5 < 2.5


@pytest.mark.parametrize(("unit", "per", "slope"), [("D", "day", 0.1), ("M", "year", 1.2), ("m", "hour", 6)])
def test_the_slope_is_in_the_datas_units(unit, per, slope):
    times = (np.datetime64("2020-01", unit) + np.arange(120).astype(f"m8[{unit}]")).astype("M8[us]")
    trend = Trend(series(0.1 * np.arange(120) + np.random.default_rng(1).normal(0, 0.1, 120), times))
    assert (trend.clock.per, trend.origin[0]) == (per, pytest.approx(slope, rel=0.02))


def test_the_order_of_replicates_does_not_matter():
    dose = np.repeat([1.0, 2, 3, 4], 10)
    response = 0.5 * dose + np.random.default_rng(0).normal(0, 0.5, 40)
    fit, ordered = stats.linregress(dose, response), np.sort(response.reshape(4, 10)).ravel()
    for values in (response, ordered):
        trend = Trend(series(values, dose))
        assert (trend.origin[0], trend._fit.doubt[0]) == pytest.approx((fit.slope, fit.stderr))


@pytest.mark.parametrize("rows", [[50], [50, 51, 55, 58]])
def test_a_wild_value_is_left_out_and_named(rows):
    values = 0.05 * np.arange(60) + np.random.default_rng(0).standard_normal(60)
    spoilt, blank = (
        Trend(series(np.where(np.isin(np.arange(60), rows), odd, values))) for odd in (-9999, np.nan)
    )
    assert spoilt.origin == pytest.approx(blank.origin)
    assert "−9,999 at 50" in spoilt.notes[0]


@pytest.mark.parametrize(
    "values",
    [
        np.arange(120) % 15 == 0,
        np.random.default_rng(0).lognormal(0, 2, 200),
        np.random.default_rng(0).normal(500, 9, 100) * (np.arange(100) < 92),
    ],
)
def test_rare_events_long_tails_and_a_shutdown_are_the_data(values):
    assert not Trend(series(1.0 * values)).notes


def test_points_on_a_line_have_no_memory():
    found = check(Trend(series(2 * np.arange(30.0))), 1).to_dict()
    assert found["slope"]["median"] == pytest.approx(2)
    assert found["memory"]["median"] == 0
