"""The arena's figures, on samplers for which they can be worked out by hand."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from tests.arena import known
from tui_mcmc import compare

RUNS, DIALS, DRAWS = 40, 5, 250
SAMPLERS = [known.independent, known.ar1, known.biased, known.too_wide, known.overconfident, known.stuck]
# The variance of the errors has 39 × 5 degrees of freedom.
FOUR_SE = 4 * (2 / ((RUNS - 1) * DIALS)) ** 0.5


@pytest.fixture(scope="module")
def found():
    target = compare("normal", SAMPLERS, dials=DIALS, runs=RUNS, draws=DRAWS, warmup=10).to_dict()["targets"][
        0
    ]
    pairs = {(pair["contender"], pair["metric"]): pair for pair in target["pairs"]}
    return {sampler["name"]: sampler for sampler in target["samplers"]} | pairs


def test_independent_draws_are_worth_their_number(found):
    own = found["independent"]
    assert 1000 / own["ess_empirical"] == pytest.approx(1, abs=FOUR_SE)
    assert own["ess_estimated"] == pytest.approx(1000, rel=0.1)
    assert own["multivariate_ess"]["mean"] == pytest.approx(1000, rel=0.1)
    assert own["min_ess"]["mean"] < own["ess_estimated"]
    for name in ("rmse", "rmse_squares"):
        assert 1000 * np.mean([run[name] ** 2 for run in own["runs"]]) == pytest.approx(1, abs=FOUR_SE)
    assert not (own["biased"] or own["biased_squares"] or own["overconfident"])


def test_an_ar1_chain_is_worth_a_ninth(found):
    own = found["ar1"]
    assert 1000 / 9 / own["ess_empirical"] == pytest.approx(1, abs=FOUR_SE)
    assert own["ess_estimated"] == pytest.approx(1000 / 9, rel=0.25)
    assert own["multivariate_ess"]["mean"] is None and "draws a chain" in own["multivariate_ess"]["reason"]
    pair = found["ar1", "rmse"]
    assert pair["verdict"] == "worse"
    assert pair["mean_log_ratio"] == pytest.approx(np.log(3), abs=4 * pair["mean_log_ratio_se"])


def test_bias_hides_from_the_variance_and_is_exposed_beside_it(found):
    own = found["biased"]
    assert 1000 / own["ess_empirical"] == pytest.approx(1, abs=FOUR_SE)
    assert own["ess_with_bias"] == pytest.approx(1 / (0.2**2 + 1 / 1000), rel=0.1)
    assert own["biased"] and not own["overconfident"]


def test_right_means_do_not_hide_wrong_widths(found):
    assert found["too_wide"]["biased_squares"] and not found["too_wide"]["biased"]


def test_overconfidence_is_exposed(found):
    own = found["overconfident"]
    assert own["overconfident"] and own["ess_estimated"] > 30 * own["ess_empirical"]


def test_a_stuck_sampler_claims_nothing_and_loses(found):
    own = found["stuck"]
    assert (own["stuck"], own["ess_estimated"]) == (RUNS, None) and own["ess_empirical"] < 10
    assert found["stuck", "ess_per_eval"]["p_better"] == 0


def test_cost_counts_warm_up_and_keeps_scores_and_gradients_apart(found):
    scored, sloped = found["independent"]["runs"][0], found["ar1"]["runs"][0]
    assert (scored["scores"], scored["gradients"], scored["evals"]) == (1040, 0, 1040)
    assert (sloped["scores"], sloped["gradients"], sloped["evals"]) == (0, 1040, 2080)
    assert sloped["chain_evals"] == [520] * 4


def test_mean_se_and_sd_are_those_of_the_runs(found):
    errors = [run["rmse"] for run in found["ar1"]["runs"]]
    sd = np.std(errors, ddof=1)
    assert found["ar1"]["metrics"]["rmse"] == pytest.approx(
        {"mean": np.mean(errors), "se": sd / RUNS**0.5, "sd": sd}
    )


def test_twins_have_their_own_draws_and_seldom_a_winner():
    """Under 5% each, so 6 or more of 25 has a chance of 0.1%."""
    pairs = [
        compare("normal", [known.independent] * 2, runs=8, dials=2, draws=8, warmup=0, seed=seed)
        .problems[0]
        .pairs[0]["rmse"]
        for seed in range(25)
    ]
    assert sum(pair.verdict != "too close to call" for pair in pairs) < 6
    assert all(pair.mean_log_ratio != 0 for pair in pairs)


@pytest.mark.parametrize(
    ("sampler", "cause"),
    [
        (known.yields_nan, "at step 2 it yielded NaN"),
        (known.wrong_shape, "it yielded shape (2,). Yield (walkers, dials), which is (4, 2)"),
        (known.yields_a_pair, "Yield positions alone"),
        (known.ends, "it ended before step 2"),
        (known.returns, "it is not a generator"),
        (known.scores_one_walker, "the target was given shape (2,)"),
        (known.exits, "SystemExit"),
        (known.explodes, "too large"),
    ],
)
def test_a_broken_sampler_fails_with_its_cause_and_loses_on_every_metric(sampler, cause):
    result = compare("normal", [known.independent, sampler], dials=2, runs=3, draws=20, warmup=5)
    target = result.to_dict()["targets"][0]
    runs = target["samplers"][1]["runs"]
    assert len(runs) == 3 and all(cause in run["failure"] and run["rmse"] is None for run in runs)
    assert {pair["p_better"] for pair in target["pairs"]} == {0}
    assert cause in str(result)


@pytest.mark.parametrize(
    ("samplers", "headline"),
    [
        ([known.independent, known.on_the_peak], "on_the_peak is biased, though its means beat"),
        ([known.independent, known.ends], "ends finished no run, so it loses to independent."),
        ([known.exits, known.ends], "Neither exits nor ends finished a run."),
        ([known.independent, partial(known.ar1, memory=0.99)], "independent beats ar1 in 100%"),
    ],
)
def test_the_headline_does_not_flatter(samplers, headline):
    assert (
        compare("normal", samplers, runs=6, draws=50, warmup=0)
        .problems[0]
        .sentences()[0]
        .startswith(headline)
    )


def test_failed_runs_are_counted_against_a_sampler_that_is_otherwise_better():
    problem = compare("normal", [known.biased, known.flaky], runs=20, draws=100, warmup=0).problems[0]
    failed = problem.samplers[1].failures.total()
    assert 0 < failed < 20 and problem.pairs[0]["rmse"].p_better == pytest.approx(1 - failed / 20)


def test_a_failure_names_the_file_and_keeps_its_folder_private():
    found = compare("normal", [known.ends, known.flaky], runs=8, draws=20, warmup=0)
    causes = [cause for one in found.problems[0].samplers for cause in one.failures]
    assert len(causes) == 2 and all(cause.startswith("known.py") for cause in causes)
    assert str(Path(known.__file__).parent) not in json.dumps(found.to_dict())
