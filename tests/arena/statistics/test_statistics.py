from itertools import product

import numpy as np
import pytest
from scipy import stats

from tui_mcmc.arena.statistics.calibration import calibration
from tui_mcmc.arena.statistics.deadlines import clock_errors
from tui_mcmc.arena.statistics.metrics import METRICS, Spread
from tui_mcmc.arena.statistics.multivariate import multivariate_ess
from tui_mcmc.arena.statistics.pairs import FALSE_WINS, pair
from tui_mcmc.arena.statistics.record import Record
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.arena.statistics.waiting import waits
from tui_mcmc.arena.words import chance
from tui_mcmc.sampling.targets import grounds

ONE = np.ones(1)


def runs_of(values, batch=1):
    """Runs whose evals and seconds are both `values`."""
    records = (Record(run, run // batch, value, ONE, ONE, value * ONE, 0) for run, value in enumerate(values))
    return SamplerRuns("", "", batch, records=tuple(records))


@pytest.mark.parametrize("seed", range(5))
def test_the_chance_is_over_all_pairings_and_swapping_only_flips_it(seed):
    rng = np.random.default_rng(seed)
    ours, theirs = (rng.integers(1, 9, rng.integers(2, 30)).astype(float) for _ in range(2))
    forth, back = (
        pair(runs_of(a), runs_of(b), METRICS["evals"]) for a, b in ((ours, theirs), (theirs, ours))
    )
    assert forth.p_better == pytest.approx(
        stats.mannwhitneyu(theirs, ours).statistic / ours.size / theirs.size
    )
    assert forth.mean_log_ratio == pytest.approx(np.log(np.divide.outer(ours, theirs)).mean())
    assert (back.p_better, back.low, back.within) == pytest.approx(
        (1 - forth.p_better, 1 - forth.high, forth.within)
    )
    assert back.mean_log_ratio == -forth.mean_log_ratio
    assert np.sort(back.log_ratios()) == pytest.approx(np.sort(-forth.log_ratios()))


@pytest.mark.parametrize(("runs", "gap", "sd"), [(20, 0.7, 1), (6, 3, 1), (20, 0, 5)])
def test_the_chances_interval_counts_runs_and_holds_the_truth(runs, gap, sd):
    rng, trials, truth = np.random.default_rng(0), 200, stats.norm.cdf(gap / np.hypot(1, sd))
    sides = ((runs_of(rng.lognormal(*shape, runs)) for shape in ((0, 1), (gap, sd))) for _ in range(trials))
    pairs = [pair(*both, METRICS["evals"]) for both in sides]
    assert sum(not one.low < truth < one.high for one in pairs) <= stats.binom.ppf(0.999, trials, 0.05)
    assert np.mean([one.high - one.low for one in pairs]) < 2 / runs**0.5


@pytest.mark.parametrize(
    ("runs", "said", "verdict"),
    [(3, "100% (45–100%)", "too close to call"), (40, "100% (94–100%)", "better")],
)
def test_a_clean_sweep_is_neither_certain_nor_over_100_per_cent(runs, said, verdict):
    swept = pair(runs_of(np.ones(runs)), runs_of(np.full(runs, 2.0)), METRICS["evals"])
    assert (chance(swept), swept.verdict) == (said, verdict)


def test_runs_that_agree_exactly_have_no_spread():
    assert Spread.of([0.5**0.5] * 20).sd == 0


@pytest.mark.parametrize(("metric", "runs", "batch"), [("evals", 4, 1), ("evals", 15, 1), ("seconds", 20, 4)])
def test_a_twin_wins_no_more_often_than_stated(metric, runs, batch):
    """The runs of a batch share their luck with the stopwatch."""
    rng, trials = np.random.default_rng(0), 400
    twins = (
        (runs_of(rng.lognormal(size=runs // batch).repeat(batch), batch) for _ in "ab") for _ in range(trials)
    )
    wins = sum(pair(*both, METRICS[metric]).verdict != "too close to call" for both in twins)
    assert wins <= stats.binom.ppf(0.999, trials, FALSE_WINS)


def test_a_sampler_better_by_one_sd_nearly_always_wins_in_forty_runs():
    rng = np.random.default_rng(0)
    sides = ((runs_of(rng.lognormal(gap, 1, 40)) for gap in (0, 1)) for _ in range(60))
    assert sum(pair(*both, METRICS["evals"]).verdict == "better" for both in sides) >= 55


def test_seconds_are_compared_only_between_runs_made_alike():
    alone, stacked = runs_of(np.arange(1.0, 9)), runs_of(np.arange(1.0, 9), batch=4)
    assert pair(alone, stacked, METRICS["seconds"]).verdict == "not compared"
    assert pair(alone, stacked, METRICS["evals"]).p_better == 0.5


@pytest.mark.parametrize("shared", [0, 0.9])
def test_the_measured_ess_has_an_honest_interval_and_seldom_accuses(shared):
    rng, trials = np.random.default_rng(0), 400
    errors = shared**0.5 * rng.standard_normal((trials, 12, 1)) + (1 - shared) ** 0.5 * rng.standard_normal(
        (trials, 12, 8)
    )
    found = [calibration(own / 10, own / 10, np.full(12, 100.0), 0) for own in errors]
    assert sum(not one.low < 100 < one.high for one in found) <= stats.binom.ppf(0.999, trials, 0.05)
    assert np.median([one.high / one.low for one in found]) < (6 if shared else 2.5)
    assert sum(one.biased or one.overconfident for one in found) <= stats.binom.ppf(0.999, trials, 0.01)


def test_a_claim_twice_too_high_and_a_bias_of_half_a_runs_error_are_nearly_always_caught():
    errors = np.random.default_rng(0).normal(0, 0.1, (100, 40, 8))
    assert sum(calibration(own, own, np.full(40, 200.0), 0).overconfident for own in errors) >= 95
    assert sum(calibration(own + 0.05, own, np.full(40, 100.0), 0).biased for own in errors) >= 95


def test_the_interval_allows_for_far_tails_that_no_run_reached():
    rng, trials, funnel, misses = np.random.default_rng(0), 150, grounds.funnel(), 0
    for _ in range(trials):
        errors, squares = (
            x.reshape(12, 500, -1).mean(axis=1) for x in funnel.truth.standardised(funnel.draw(6000, rng))
        )
        found = calibration(errors, squares, np.full(12, 500.0), 0, funnel.truth.kurtosis)
        misses += not found.low < 500 < found.high
    assert misses <= stats.binom.ppf(0.999, trials, 0.05)


def test_a_references_own_error_is_not_taken_for_bias():
    errors = 0.01 + np.random.default_rng(0).normal(0, 0.005, (100, 3))
    assert [calibration(errors, errors, 4e4 * ONE, own).biased for own in (0, 0.01)] == [True, False]


def test_multivariate_ess_is_the_geometric_mean_along_the_hidden_axes():
    rng, memory = np.random.default_rng(0), np.array([0.0, 0.6])
    draws = rng.standard_normal((4000, 8, 2))
    for row in range(1, len(draws)):
        draws[row] += memory * draws[row - 1]
    ess, needed = multivariate_ess(draws @ [[1, 5], [2, -1]], 1, 8000)
    assert ess == pytest.approx(32_000 / 2, rel=5 / (8 * 4000**0.5) ** 0.5)
    # As many draws as are said to be needed are enough, and one fewer is not.
    found = [multivariate_ess(draws[:steps], 1, 2 * steps)[0] for steps in (needed - 1, needed)]
    assert np.isfinite(found).tolist() == [False, True]


def test_the_wait_matches_enumeration_and_is_marked_when_thin():
    costs = np.array([3.0, 1, 4, 1, 5, 9, 2])
    slowest = [max(chains) for chains in product(costs, repeat=4)]
    assert (waits(costs)[1].mean, waits(costs)[1].sd) == pytest.approx((np.mean(slowest), np.std(slowest)))
    assert [wait.thin for wait in waits(np.arange(160.0))] == [False] * 3 + [True] * 3


def test_only_a_count_fixed_beforehand_escapes_the_clock():
    """AR(1) at 0.9, where a step costs 10 from x > 0: a late deadline finds it there 10 times in 11."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((1200, 400))
    for row in range(1, len(x)):
        x[row] = 0.9 * x[row - 1] + 0.19**0.5 * x[row]
    cost = np.where(x > 0, 10.0, 1.0)
    spent = cost.cumsum(axis=0) - cost
    last, pooled, means, fixed = clock_errors((x[200:] > 0) * 1.0, spent[200:], cost[:100].mean(axis=0)).T
    assert last[-1] == pytest.approx(10 / 11 - 0.5, abs=0.03)
    assert pooled[1] < -0.1 and means[1] > 0.04
    assert np.abs(fixed).max() < 0.02
