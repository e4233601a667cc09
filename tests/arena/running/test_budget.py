from functools import partial
from itertools import count

import numpy as np
import pytest
from typer.testing import CliRunner

from tests.arena import known
from tui_mcmc import compare
from tui_mcmc.arena.running import walk
from tui_mcmc.cli.main import cli


def runs_of(result, key, sampler=0):
    return [getattr(record, key) for record in result.problems[0].samplers[sampler].records]


@pytest.fixture
def now(monkeypatch):
    """The arena's stopwatch, which moves only when a sampler adds to it."""
    now = [0.0]
    monkeypatch.setattr(walk, "perf_counter", lambda: now[0])
    return now


def test_a_budget_in_evals_buys_cheap_samplers_more_draws():
    result = compare("normal", [known.independent, known.ar1], runs=2, evals=8000)
    assert runs_of(result, "evals", 0) == runs_of(result, "evals", 1) == [8000, 8000]
    assert runs_of(result, "draws", 0) + runs_of(result, "draws", 1) == pytest.approx(
        [1200, 1200, 600, 600], rel=0.05
    )


def test_samplers_whose_steps_grow_cheap_once_tuned_spend_their_budget():
    result = compare("ill-conditioned", ["nuts", "hmc"], dials=3, chains=2, runs=6, batch=6, evals=16_000)
    assert [np.mean(runs_of(result, "evals", one)) for one in (0, 1)] == pytest.approx([16_000] * 2, rel=0.1)
    assert result.problems[0].pairs[0]["rmse"].reason is None


@pytest.mark.parametrize("warmup", [None, 0, 100])
def test_a_step_is_priced_once_tuning_has_stopped(now, warmup):
    def tunes_slowly(target, start, rng, warmup):
        for number in count():
            now[0] += 4 if number < warmup else 1
            yield rng.standard_normal(start.shape)

    assert runs_of(
        compare("normal", tunes_slowly, runs=1, seconds=1000, warmup=warmup), "seconds"
    ) == pytest.approx([1000])


def test_runs_share_an_array_only_as_far_as_each_has_room_for_its_budget(monkeypatch):
    for module in ("contest", "budget"):
        monkeypatch.setattr(f"tui_mcmc.arena.running.{module}.BUDGETED_VALUES", 5000)
    result = compare("normal", "metropolis", dials=2, runs=8, batch=8, evals=1000)
    assert runs_of(result, "evals") == [1000] * 8


@pytest.mark.parametrize(("later", "missed"), [(0.75, True), (0.9, False), (1.1, False), (1.25, True)])
def test_the_count_is_fixed_beforehand_and_a_miss_of_a_tenth_names_no_winner(now, tmp_path, later, missed):
    """The pilot ends before step 130, so the change is not seen coming."""

    def steady(target, start, rng):
        for position in known.biased(target, start, rng):
            now[0] += 1
            yield position

    def changes(target, start, rng):
        for number in count():
            now[0] += 1 if number < 130 else later
            yield rng.standard_normal(start.shape)

    path = tmp_path / "a.json"
    result = compare("normal", [steady, changes], runs=6, seconds=300, warmup=100, out=path)
    assert runs_of(result, "draws", 1) == runs_of(result, "draws", 0)
    for found in (result, compare(path)):
        (target,) = found.to_dict()["targets"]
        assert [one["missed_budget"] for one in target["samplers"]] == [False, missed]
        assert all(pair["verdict"] == "not compared" for pair in target["pairs"]) == missed
    report = CliRunner().invoke(cli, ["arena", str(path), "--report"]).stdout
    assert ("No winner" in report, "changes beats" in report, "✓ better" in report) == (
        missed,
        not missed,
        not missed,
    )


def test_the_count_does_not_depend_on_the_steps_just_before_the_draws(now):
    def lingers(target, start, rng, first=10**9):
        for number in count():
            now[0] += rng.integers(1, 10) if number >= first else 1
            yield rng.standard_normal(start.shape)

    options = {"runs": 3, "seconds": 600, "warmup": 100}
    even = compare("normal", lingers, **options)
    uneven = compare("normal", partial(lingers, first=runs_of(even, "warmup")[0] - 10), **options)
    assert runs_of(uneven, "draws") == runs_of(even, "draws")


def test_a_failed_trial_fails_no_run():
    failed = [
        compare("normal", known.flaky, runs=24, evals=400, seed=seed).problems[0].samplers[0].failures.total()
        for seed in range(6)
    ]
    assert min(failed) > 0 and max(failed) < 24
    assert "it ended before step 2" in str(compare("normal", known.ends, runs=1, evals=400))


def test_a_budget_too_small_for_a_fair_warm_up_says_so():
    assert "independent could afford only 40 steps" in str(
        compare("normal", known.independent, runs=1, evals=400)
    )
