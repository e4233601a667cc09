"""The accuracy table, and what every sampler promises about its record of a step."""

from itertools import islice, pairwise

import numpy as np
import pytest

from tui_mcmc.draws.diagnostics import ess_mean
from tui_mcmc.draws.findings import bfmi
from tui_mcmc.sampling.adaptation.metric import Metric
from tui_mcmc.sampling.catalogue import SAMPLERS, choose
from tui_mcmc.sampling.kernels import tempering
from tui_mcmc.sampling.kernels.leapfrog import Trajectory, at_rest
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets import grounds

every_sampler = pytest.mark.parametrize("name", SAMPLERS)
TABLE = {
    "normal": grounds.normal(3),
    "correlated": grounds.correlated(2),
    "banana": grounds.banana(bend=0.3, width=1),
    "student": grounds.student(1, freedom=12),
    "hills": grounds.hills(gap=3),
}
# About 60% of the least that each reaches on these grounds.
LEAST_ESS = {
    "metropolis": 1200,
    "adaptive": 3200,
    "ensemble": 640,
    "hmc": 2400,
    "nuts": 1000,
    "gibbs": 450,
    "tempering": 3200,
    "delayed": 2000,
    "uncentred": 2000,
}
# Hot rungs would not start at exact draws of their own ground, so they have a test to themselves.
BRIEFLY = {"nuts": "nuts:depth=4", "tempering": "tempering:hottest=1.01"}


def walk(name, target, start, steps, seed=0, **told):
    return list(islice(choose(name).walk(target, start, np.random.default_rng(seed), **told), steps))


@every_sampler
@pytest.mark.parametrize("ground", TABLE.values(), ids=TABLE)
def test_means_and_squares_are_right_after_warm_up(name, ground):
    warmup, kept = (100, 150) if SAMPLERS[name].gradients or name == "gibbs" else (300, 900)
    start = np.random.default_rng(1).uniform(-2, 2, (64, len(ground.target.names)))
    ensemble = 16 if name == "ensemble" else 1
    steps = walk(name, ground.target, start, warmup + kept, warmup=warmup, team=16)
    draws = np.array([step.position for step in steps[warmup:]])
    for values in ground.truth.standardised(draws):
        ess = ess_mean(values, ensemble)
        assert ess.min() > LEAST_ESS[name]
        assert (np.abs(values.mean(axis=(0, 1))) < 5 / np.sqrt(ess)).all()


@every_sampler
@pytest.mark.parametrize("ground", [grounds.banana(), grounds.ring(), grounds.funnel(3, spread=1)])
def test_exact_draws_stay_exact(name, ground):
    """Untuned, and on hard ground. The teams are independent, which gives the error without any ESS."""
    start = ground.draw(6400, np.random.default_rng(2))
    steps = walk(BRIEFLY.get(name, name), ground.target, start, 15, warmup=0, team=16)
    end = steps[-1].position
    assert (end != start).any(axis=1).mean() > 0.2
    teams = np.stack(ground.truth.standardised(end)).reshape(2, 400, 16, -1).mean(axis=2)
    assert (np.abs(teams.mean(axis=1)) < 5 * teams.std(axis=1) / 20).all()


@every_sampler
@pytest.mark.parametrize(("walkers", "dials"), [(1, 1), (4, 2), (32, 2)])
def test_the_record_is_the_whole_truth(name, walkers, dials):
    target = grounds.hills(dials, gap=2).target
    here = np.zeros((walkers, dials))
    for step in walk(name, target, here, 60, warmup=40, show=True):
        assert (step.here == here).all()
        assert step.here_score == pytest.approx(target.score(here))
        assert step.proposal_score == pytest.approx(target.score(step.proposal))
        odds = step.proposal_score - step.here_score + step.correction
        assert step.chance == pytest.approx(np.exp(np.minimum(odds, 0)))
        assert (step.moved == (step.dice < step.chance)).all()
        assert (step.position == np.where(step.moved[:, None], step.proposal, here)).all()
        if step.path is None and "show" in SAMPLERS[name].needs:
            assert step.shape.shape == (walkers, dials, dials)
        if step.path is not None:
            for point in (here, step.proposal):
                assert (step.path == point[:, None]).all(axis=2).any(axis=1).all()
        here = step.position
    assert (here != 0).all()


@every_sampler
def test_showing_changes_nothing_and_is_off_unless_asked_for(name):
    target, start = grounds.banana().target, np.ones((4, 2))
    plain, shown = (walk(name, target, start, 30, warmup=20, show=show)[-1] for show in (False, True))
    assert (plain.position == shown.position).all()
    assert plain.path is None and plain.shape is None


@every_sampler
@pytest.mark.parametrize("outside", [-np.inf, np.nan])
def test_walls_are_never_crossed(name, outside):
    target = Target(
        ("x",), lambda x: np.where(x[:, 0] > 0, -0.5 * x[:, 0] ** 2, outside), gradient=lambda x: -x
    )
    start = np.random.default_rng(0).uniform(0.1, 2, (64, 1))
    steps = walk(name, target, start, 400, warmup=60)[100:]
    draws = np.array([step.position for step in steps])
    assert draws.min() > 0
    assert abs(draws.mean() - np.sqrt(2 / np.pi)) < 5 * draws.std() / np.sqrt(ess_mean(draws)[0])
    if name == "hmc":
        assert not np.any([step.diverged for step in steps])


@pytest.mark.parametrize("sd", [1e-6, 1e4])
def test_stans_warm_up_begins_by_searching_for_a_step_size(sd):
    """Without the search, the first step would diverge or go to the full depth."""
    target = Target(
        tuple("x" * 20), lambda x: -0.5 * ((x / sd) ** 2).sum(axis=1), gradient=lambda x: -x / sd**2
    )
    start = sd * np.random.default_rng(0).standard_normal((50, 20))
    (step,) = walk("nuts", target, start, 1, warmup=100, show=True)
    assert step.diverged.mean() < 0.1 and step.moved.mean() > 0.3 and step.path.shape[1] <= 32


def test_adaptive_learns_the_ellipse():
    ground = grounds.correlated(2, correlation=-0.95)
    shape = walk("adaptive", ground.target, np.zeros((32, 2)), 501, warmup=500, show=True)[-1].shape[0]
    covariance = shape @ shape.T
    assert covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]) == pytest.approx(-0.95, abs=0.03)


def test_gibbs_climbs_a_staircase_with_the_memory_of_exact_conditionals():
    """Drawn exactly, a dial remembers the square of the correlation from one sweep to the next."""
    ground = grounds.correlated(2, correlation=0.9)
    step = walk("gibbs", ground.target, ground.draw(4000, np.random.default_rng(0)), 1, show=True)[0]
    assert ((np.diff(step.path, axis=1) != 0) == np.eye(2, dtype=bool)).all() and step.moved.all()
    assert np.corrcoef(step.here[:, 0], step.position[:, 0])[0, 1] == pytest.approx(0.81, abs=0.06)


def test_tempering_finds_the_shares_of_hills_that_trap_other_walkers():
    target, start = grounds.hills(gap=20, share=0.7).target, np.tile([-10.0, 0], (32, 1))
    for name, share in (("adaptive", 0), ("tempering", 0.7)):
        draws = np.array([step.position for step in walk(name, target, start, 1600, warmup=600)[600:]])
        assert (draws[..., 0] > 0).mean() == pytest.approx(share, abs=0.05)


def test_every_rung_stays_exact():
    """At temperature T the standard normal has variance T."""
    rng, ladder, target = np.random.default_rng(0), np.array([1.0, 2, 5, 9]), grounds.normal(2).target
    start = np.sqrt(ladder)[:, None, None] * rng.standard_normal((4, 4000, 2))
    copies = tempering.Copies(start, np.array([target.score(rung) for rung in start]))
    for _ in range(10):
        copies = tempering.nudge(target, copies, ladder, Metric(np.ones((16000, 2))), rng)[1]
        copies = tempering.swap(copies, ladder, rng)[1]
    assert copies.position.var(axis=(1, 2)) == pytest.approx(ladder, rel=5 * (2 / 8000) ** 0.5)


def test_the_ladder_shows_who_swapped_with_whom():
    start = np.random.default_rng(0).standard_normal((8, 2))
    steps = walk("tempering:rungs=3,hottest=9", grounds.normal(2).target, start, 40, warmup=0, show=True)
    for earlier, step in pairwise(steps):
        assert step.ladder.temperatures == pytest.approx([1, 3, 9])
        assert (step.ladder.before == earlier.ladder.after).all()
        assert (step.ladder.after[:, 0] == step.position).all()
    for step in steps[1::2]:
        ladder = step.ladder
        assert (np.take_along_axis(ladder.before, ladder.came_from[..., None], axis=1) == ladder.after).all()
        assert ((ladder.came_from[:, 0] != 0) == step.moved).all()


@pytest.mark.parametrize("name", ["hmc", "nuts"])
def test_the_funnels_neck_makes_steps_diverge(name):
    start = np.tile([-12.0, 0.001], (8, 1))
    assert walk(name, grounds.funnel(2).target, start, 1, warmup=0)[0].diverged.any()


def test_hmc_takes_the_leapfrog_steps_it_is_told_to():
    assert walk("hmc:steps=20", grounds.normal(2).target, np.ones((3, 2)), 1, show=True)[0].path.shape == (
        3,
        21,
        2,
    )


def test_nuts_turns_back_after_about_half_a_swing():
    """Untuned, a leapfrog step lasts 1. On a normal with sd 20, half a swing is 20π of them."""
    target = Target(tuple("x" * 50), lambda x: -(x**2).sum(axis=1) / 800, gradient=lambda x: -x / 400)
    start = 20 * np.random.default_rng(1).standard_normal((20, 50))
    length = np.isfinite(walk("nuts", target, start, 1, warmup=0, show=True)[0].path[..., 0]).sum(axis=1) - 1
    assert set(length) <= {63, 127}


def test_hmc_keeps_many_dials_exact_while_it_mirrors_its_speed():
    """Short trajectories, so that any fault in the speeds would show in the spread."""
    start = np.random.default_rng(3).standard_normal((4000, 24))
    end = walk("hmc:steps=1", grounds.normal(24).target, start, 40, warmup=0)[-1].position
    squares = (end**2).sum(axis=1)  # chi-squared
    assert abs(np.corrcoef(start[:, 0], end[:, 0])[0, 1]) < 0.2
    assert squares.mean() == pytest.approx(24, abs=5 * (48 / 4000) ** 0.5)
    assert squares.var() == pytest.approx(48, rel=5 * (2.5 / 4000) ** 0.5)


def test_mirroring_the_speed_moves_the_energy_further_than_a_fresh_one_would():
    start = np.random.default_rng(3).standard_normal((32, 24))
    steps = walk("hmc", grounds.normal(24).target, start, 300, warmup=100)[100:]
    assert bfmi(np.array([step.energy for step in steps])).mean() > 1.35  # about 1 without


def test_paired_leapfrog_steps_can_be_retraced_and_lose_less_energy():
    ground, rng = grounds.student(30), np.random.default_rng(4)
    start = ground.draw(200, rng)
    first = at_rest(ground.target, start)._replace(momentum=rng.standard_normal(start.shape))

    def fly(state, share):
        trajectory = Trajectory(ground.target, Metric(np.full(start.shape, 0.3)), state, share)
        return [trajectory.leapfrog() for _ in range(6)][-1]

    even, paired = fly(first, 0.5), fly(first, 0.42)
    assert fly(paired._replace(momentum=-paired.momentum), 0.42).position == pytest.approx(start)
    assert np.std(paired.log_weight() - first.log_weight()) < 0.7 * np.std(
        even.log_weight() - first.log_weight()
    )


def test_hmc_keeps_many_dials_exact_when_teams_take_different_numbers_of_leapfrog_steps():
    ground = grounds.banana(24)
    start = ground.draw(3200, np.random.default_rng(5))
    end = walk("hmc", ground.target, start, 20, warmup=0, team=16)[-1].position
    assert (end != start).any(axis=1).mean() > 0.8
    teams = np.stack(ground.truth.standardised(end)).reshape(2, 200, 16, -1).mean(axis=2)
    assert (np.abs(teams.mean(axis=1)) < 5 * teams.std(axis=1) / 200**0.5).all()
