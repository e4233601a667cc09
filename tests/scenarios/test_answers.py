"""The walker and the grid against closed forms and plain enumeration."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, linalg, special, stats

from tui_mcmc.changes.model.priors import MEMORY_LOG_PRIOR
from tui_mcmc.changes.model.segments import Segments
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.series import Series, Timeline
from tui_mcmc.draws.diagnostics import diagnose
from tui_mcmc.scenarios.ab import ABTest
from tui_mcmc.scenarios.ab.days import like_for_like
from tui_mcmc.scenarios.ab.rates import Rates
from tui_mcmc.scenarios.catalogue import SCENARIOS
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.checked import check
from tui_mcmc.scenarios.coin import Coin
from tui_mcmc.scenarios.counts import Count, beta_moments
from tui_mcmc.scenarios.exact import exact, survey
from tui_mcmc.scenarios.trend import Trend
from tui_mcmc.scenarios.trend.noises import Noises
from tui_mcmc.walk.walk import Settings, Walk


def series(values, times=None):
    return Series(
        "y",
        np.asarray(values, float),
        Timeline.counting(len(values)) if times is None else Timeline("t", times),
    )


def assert_mean(scenario, name, truth, seed=1):
    """The animated walker's mean is within five of its own standard errors."""
    walk = Walk(scenario, Settings(seed, walkers=32))
    walk.take(1500)
    chains = walk.footprints.chains(name)[100:]
    judged = diagnose(chains)
    assert judged.worst_ess > 300  # or a walker that sticks would widen its own tolerance
    assert abs(chains.mean() - truth) < 5 * judged.mcse[0]


def assert_calibrated(ranks):
    """The truth's ranks in its posteriors are uniform: intervals too narrow or too wide both fail."""
    scores = stats.norm.ppf(np.clip(ranks, 1e-4, 1 - 1e-4))
    low, high = stats.chi2.interval(0.999, len(scores))
    assert low < scores @ scores < high
    assert abs(scores.mean()) < 4 / len(scores) ** 0.5


def test_the_coin_is_a_beta():
    coin = Coin(Count(61, 100))
    assert_mean(coin, "bias", 62 / 102)
    assert_mean(coin.with_next_prior(), "bias", (62 + 50) / 202)
    bias = check(coin, 1).to_dict()["bias"]
    assert [bias["low"], bias["high"]] == pytest.approx(stats.beta(62, 40).interval(0.95), abs=0.005)


def test_the_coins_score_is_fit_times_prior():
    coin, bias = Coin(Count(7, 20)).with_next_prior(), np.array([[0.3], [0.55]])
    fit, prior = coin.parts(bias)
    assert fit == pytest.approx(stats.binom.logpmf(7, 20, bias[:, 0]))
    assert prior == pytest.approx(stats.beta.logpdf(bias[:, 0], 51, 51))
    assert coin.score(bias) == pytest.approx(fit + prior)


def test_kerrichs_coin_looks_fair():
    found = check(Coin(Count(5067, 10_000)), 1).to_dict()
    assert found["p_loaded"] == pytest.approx(0.030, abs=0.001)
    assert [found["bias"]["low"], found["bias"]["high"]] == pytest.approx([0.4969, 0.5165], abs=0.0005)


def test_counting_footprints_near_fair_gives_the_chance_of_a_loaded_coin():
    coin = Coin(Count(61, 100))
    said = coin.answer(exact(coin).quantities)[2].removeprefix("Chance it is loaded: ")
    assert int(said[:-1]) == pytest.approx(100 / (1 + 101 * stats.binom.pmf(61, 100, 0.5)), abs=1)


@pytest.mark.parametrize(
    ("a", "b", "chance", "within"),
    [
        ((8502, 44700), (8279, 45489), 0.00078, 1e-5),
        ((20034, 44700), (20119, 45489), 0.0372, 1e-4),
        ((400, 1000), (0, 1), 0.360, 1e-3),
        ((0, 1000), (0, 10), 0.989, 1e-3),
    ],
)
def test_published_ab_tests(a, b, chance, within):
    checked = check(ABTest(Rates([Count(*a), Count(*b)])), 1)
    assert checked.to_dict()["p_b_better"] == pytest.approx(chance, abs=within)
    assert np.mean(checked.footprints["difference"] > 0) == pytest.approx(
        chance, abs=5 * (chance / 2e4) ** 0.5
    )
    assert checked.converged
    assert checked.run.diagnostics.worst_ess >= 20_000


def test_the_ab_test_is_two_betas():
    test, (a, b) = ABTest(Rates([Count(12, 240), Count(20, 238)])), (stats.beta(13, 229), stats.beta(21, 219))
    assert_mean(test, "lift", b.mean() * 241 / 12 - 1)
    loss = integrate.quad(lambda x: b.cdf(x) * a.sf(x), 0, 0.3)[0]
    assert check(test, 1).to_dict()["expected_loss"]["b"] == pytest.approx(loss, rel=1e-3)


def test_ab_wording_at_the_edges():
    empty = check(ABTest(Rates([Count(0, 200), Count(20, 200)])), 1)
    assert str(empty).startswith("B is better")
    assert empty.to_dict()["lift"]["mean"] is None
    assert empty.to_dict()["difference"]["mean"] == pytest.approx(20 / 202, abs=0.002)
    thin = str(check(ABTest(Rates([Count(0, 1000), Count(0, 10)])), 1))
    assert thin.startswith("Too little data")
    assert "prior: uniform" in thin
    assert "too uneven" in ABTest(Rates([Count(500, 10_000), Count(460, 9200)])).notes[0]
    assert not ABTest(Rates([Count(120, 2400), Count(150, 2380)])).notes


@pytest.mark.parametrize("text", ["12/9", "-1/5", "0/0", "1.5/3", "half", "1/2/3", "1/" + "9" * 12])
def test_impossible_counts_are_refused(text):
    with pytest.raises(InputError, match="Arm A"):
        Count.parse(text, "Arm A", "conversions/visitors")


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


def test_the_change_point_against_enumeration():
    scenario = ChangePoint.invent(3)
    values = scenario.series.values
    segments, rows = Segments.of(values), np.arange(3, len(values) - 2)
    before, after = segments.flat(0, rows), segments.flat(rows, len(values))
    weights = special.softmax(before.evidence + after.evidence + MEMORY_LOG_PRIOR[:, None])
    positions, shares = survey(scenario)
    by_row = np.bincount(np.rint(scenario.guesses(positions)[:, 0]).astype(int), shares)
    assert by_row[rows] == pytest.approx(weights.sum(0), abs=1e-3)
    for name, half in (("level before", before), ("level after", after)):
        assert_mean(scenario, name, segments.centre + segments.scale * (weights * half.mean).sum())
    assert_mean(scenario, "change", weights.sum(0) @ rows)


def test_the_footprints_say_when_there_is_probably_no_change():
    rng = np.random.default_rng(0)
    quiet = [ChangePoint(series(rng.standard_normal(120))) for _ in range(12)]
    assert sum(s.answer(exact(s).quantities)[0] == "Probably no change" for s in quiet) >= 9
    stepped = [ChangePoint(series(rng.standard_normal(120) + 2 * (np.arange(120) > 50))) for _ in range(4)]
    assert not any(s.answer(exact(s).quantities)[0] == "Probably no change" for s in stepped)


def test_a_long_series_is_shown_around_its_change():
    values = np.random.default_rng(0).standard_normal(200_000) + 2 * (np.arange(200_000) >= 123_456)
    scenario = ChangePoint(series(values))
    assert 123_000 < scenario.axes[0].low < 123_456 < scenario.axes[0].high < 124_000
    assert np.median(exact(scenario).quantities["change"]) == pytest.approx(123_456, abs=5)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.sampled_from([ChangePoint, Trend]), st.integers(0, 999), st.integers(-9, 6), st.sampled_from([0, 1e9])
)
def test_the_default_step_suits_any_units(kind, seed, power, offset):
    made = kind.invent(seed).series
    walk = Walk(kind(Series("y", (made.values + offset) * 10.0**power, made.timeline)), Settings(seed, 4))
    walk.take(500)
    assert 0.1 < walk.taken / walk.tried < 0.7


@pytest.mark.parametrize("kind", list(SCENARIOS.values())[:4])
def test_the_exact_interval_holds_the_hidden_truth(kind):
    made = [kind.invent(seed) for seed in range(20)]
    name = made[0].shown[0].name
    ties = np.random.default_rng(0).random(len(made))  # a change's row is a whole number
    drawn = [exact(s).quantities[name] - s.truth[name] for s in made]
    assert_calibrated([np.mean(d < 0) + tie * np.mean(d == 0) for d, tie in zip(drawn, ties, strict=True)])


@pytest.mark.parametrize("seed", range(4))
def test_the_shapes_grid_has_their_known_moments(seed):
    shapes = SCENARIOS["shapes"].invent(seed)
    positions, weights = survey(shapes)
    east = shapes._ground.draw(100_000, np.random.default_rng(0))[:, 0]
    for power in (1, 2):
        error = (east**power).std() / len(east) ** 0.5
        assert weights @ positions[:, 0] ** power == pytest.approx((east**power).mean(), abs=5 * error)


def test_a_count_keeps_its_own_limits():
    for hits, tries in [(3, 2), (-1, 5), (0, 0), (1, 10**9), (1.5, 3)]:
        with pytest.raises(InputError):
            Count(hits, tries)


def test_within_days_a_steady_split_is_the_plain_count():
    hits, tries = np.array([[5, 30, 0], [9, 70, 2]]), np.array([[100, 300, 10], [200, 600, 20]])
    np.testing.assert_allclose(like_for_like(hits, tries), [hits.sum(1), tries.sum(1)])


def test_within_days_the_interval_holds_the_truth_as_the_split_moves():
    rng, tries = np.random.default_rng(0), np.array([[1900, 1500, 1000, 200], [100, 500, 1000, 1800]])
    rates, misses = np.array([0.2, 0.12, 0.1, 0.05]) + np.array([[0], [0.02]]), []
    for _ in range(2000):
        hits, worth = like_for_like(rng.binomial(tries, rates), tries)
        (a, b), doubt = beta_moments(hits + 1, worth - hits + 1)
        misses.append((b - a - 0.02) / np.hypot(*doubt))
    assert (np.mean(misses), np.std(misses)) == pytest.approx((0, 1), abs=0.1)
