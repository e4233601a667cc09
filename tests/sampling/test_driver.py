import numpy as np
import pytest

from tui_mcmc.core.errors import InputError
from tui_mcmc.sampling import driver
from tui_mcmc.sampling.budget import Budget
from tui_mcmc.sampling.driver import sample, sampling
from tui_mcmc.sampling.kernels.metropolis import metropolis
from tui_mcmc.sampling.method import Method
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets import grounds


def run(target, sampler, walkers=32, seed=0, **goal):
    rng = np.random.default_rng(seed)
    return sample(target, rng.uniform(-2, 2, (walkers, len(target.names))), rng, sampler, **goal)


def test_the_checked_answer_is_worth_what_was_asked():
    found = run(grounds.correlated(2).target, "adaptive", walkers=256, ess=20_000)
    assert found.converged and found.diagnostics.worst_ess >= 20_000 and found.diagnostics.worst_rhat < 1.01
    assert np.abs(found.draws.mean(axis=(0, 1))).max() < 5 / 20_000**0.5
    assert found.steps == found.warmup + len(found.draws)


@pytest.mark.parametrize("seed", range(3))
def test_hmc_copes_with_far_badly_scaled_almost_collinear_dials(seed):
    mean, sd = np.array([-6000, 0.02, 50]), np.array([3000, 0.0007, 1])
    precision = np.linalg.inv([[1, -0.99999, 0], [-0.99999, 1, 0], [0, 0, 1]])

    def both(x):
        z = (x - mean) / sd
        return -0.5 * np.vecdot(z, z @ precision), -z @ precision / sd

    found = run(Target(tuple("abc"), lambda x: both(x)[0], both), "hmc", seed=seed)
    assert found.converged and found.steps < 1500
    assert (np.abs(found.draws.mean(axis=(0, 1)) - mean) < 5 * found.diagnostics.mcse).all()
    assert found.draws.std(axis=(0, 1)) == pytest.approx(sd, rel=0.1)


def test_a_strained_sampler_is_warmed_up_once_more_for_longer():
    told = []

    def always_strained(target, start, rng, warmup):
        told.append(warmup)
        return (step._replace(strained=True) for step in metropolis(target, start, rng))

    assert run(grounds.normal(1).target, always_strained, warmup=50).converged
    assert told == [50, 200]


def test_hundreds_of_dials_are_all_checked():
    found = run(grounds.stretched(200).target, "hmc")
    assert found.converged and found.diagnostics.passes(1000).sum() == 200


def test_two_far_hills_are_not_converged():
    found = run(grounds.hills(gap=20).target, "hmc", max_steps=1000)
    assert not found.converged and found.diagnostics.worst_rhat > 1.2
    assert "The budget of 1,000 steps a walker ran out." in found.notes


def test_a_funnel_is_not_converged():
    found = run(grounds.funnel(2).target, "hmc", max_steps=800)
    assert not found.converged and found.too_divergent


def test_a_walker_on_a_negligible_hill_joins_the_others():
    target = Target(("x",), lambda x: np.logaddexp(-50 * x[:, 0] ** 2, -100 - 50 * (x[:, 0] - 30) ** 2))
    start = np.random.default_rng(0).normal(0, 0.1, (32, 1))
    start[0] = 30
    found = sample(target, start, np.random.default_rng(0))
    assert found.converged and found.draws.max() < 1


def test_a_sampler_that_never_moves_is_stuck():
    found = run(grounds.normal(2).target, "metropolis:step_size=1e9", warmup=0, max_steps=200)
    assert not found.converged and found.diagnostics.stuck.all() and "32 walkers never moved." in found.notes


def test_what_is_watched_is_what_is_judged():
    found = run(grounds.normal(2).target, metropolis, watch=lambda draws: draws.sum(axis=2, keepdims=True))
    assert found.converged and found.diagnostics.rhat.shape == (1,)


def test_an_ensemble_is_one_chain():
    assert run(grounds.normal(1).target, "ensemble", walkers=64, max_steps=400).ensemble == 16


def test_an_impossible_start_is_shown():
    with pytest.raises(InputError, match="The start x = "):
        run(Target(("x",), lambda x: np.where(x[:, 0] > 0, 0.0, -np.inf)), "adaptive")


@pytest.fixture
def clock(monkeypatch):
    """A clock on which each score takes a millisecond."""
    now = [0.0]
    monkeypatch.setattr(driver.clock, "now", lambda: now[0])

    def score(x):
        now[0] += 0.001
        return -0.5 * x[:, 0] ** 2

    return Target(("x",), score)


def test_stopping_early_keeps_the_same_draws(clock):
    rng = np.random.default_rng(0)
    stream = sampling(clock, rng.uniform(-2, 2, (32, 1)), rng)
    early = next(progress for progress in stream if not progress.warming)
    assert not early.finished and not early.converged and len(early.draws)
    assert (early.draws == run(clock, "adaptive").draws[: len(early.draws)]).all()


def test_seconds_fix_the_count_from_the_warm_up(clock):
    found = run(clock, "adaptive", seconds=1.2, warmup=200)
    assert len(found.draws) == pytest.approx(850, abs=2)


@pytest.mark.parametrize("seconds", [1.2, 1e9])
def test_a_second_warm_up_does_not_wait_on_the_clock(clock, seconds):
    """The first walk diverges, and by then over a third of the smaller budget has gone."""

    def wild_until_told(target, start, rng, warmup, gentle=False):
        walk = metropolis(target, start, rng, step_size=2.4)
        return (step._replace(diverged=np.full(len(start), not gentle)) for step in walk)

    method = Method("wild", "Wild", wild_until_told, cautions=({"gentle": True},))
    found = run(clock, method, warmup=400, budget=Budget(seconds))
    assert found.warmup == 400 + 32 + 600 and not found.divergences


def test_the_budget_runs_out(clock):
    found = run(clock, "adaptive", budget=Budget(0.1))
    assert not found.converged and found.notes == ("The 0.1-second budget ran out.",)


def test_memory_is_bounded_by_thinning_evenly():
    goal = {"warmup": 0, "max_steps": 3000, "ess": 1e9}
    whole, thinned = (
        sample(
            grounds.normal(1).target, np.zeros((2, 1)), np.random.default_rng(0), "metropolis", **goal, **room
        )
        for room in ({}, {"room": 0})
    )
    assert np.array_equal(thinned.draws, whole.draws[::16])
