"""Delayed rejection, and the warps. The accuracy table holds both samplers on easy ground."""

import numpy as np
import pytest

from tui_mcmc.sampling.adaptation.funnels import find_funnels
from tui_mcmc.sampling.adaptation.metric import Metric
from tui_mcmc.sampling.kernels.delayed import delayed_step
from tui_mcmc.sampling.kernels.leapfrog import at_rest
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets import grounds
from tui_mcmc.sampling.targets.gradient import finite_differences, with_gradient
from tui_mcmc.sampling.warps.hills import Hills


def test_retries_move_walkers_in_the_neck_and_keep_it_full():
    ground, rng = grounds.funnel(3), np.random.default_rng(0)
    state = at_rest(ground.target, start := ground.draw(20_000, rng))
    for _ in range(12):
        state = state._replace(momentum=rng.standard_normal(start.shape))
        state = delayed_step(ground.target, state, Metric(np.full(start.shape, 0.7)), 2, 3, rng)[1]
    assert (state.position != start).any(axis=1)[start[:, 0] < -4].mean() > 0.8
    assert (state.position[:, 0] < -3).mean() == pytest.approx(0.1587, abs=4 * (0.134 / 20_000) ** 0.5)


def test_a_hierarchy_is_straightened_and_its_mean_is_left_alone():
    """The log spread, the mean, and five effects, which the data hold more or less firmly."""
    rng, errors = np.random.default_rng(0), np.geomspace(0.3, 5, 5)

    def score(x):
        v, mean, effects = x[:, 0], x[:, 1], x[:, 2:]
        spread = ((effects - mean[:, None]) ** 2).sum(axis=1) * np.exp(-2 * v)
        return -5 * v - (v**2 + mean**2 + spread + (((effects - 1) / errors) ** 2).sum(axis=1)) / 2

    target, points = with_gradient(Target(tuple("vmabcde"), score)), rng.standard_normal((1000, 7))
    precision = np.exp(-2 * points[:, :1]) + errors**-2
    middle = (points[:, 1:2] * np.exp(-2 * points[:, :1]) + errors**-2) / precision
    points[:, 2:] = middle + points[:, 2:] / np.sqrt(precision)
    (funnel,) = find_funnels(target, points)
    assert (funnel.spread, list(funnel.children), funnel.rate) == (0, [2, 3, 4, 5, 6], pytest.approx(2))
    warped, ground = funnel.warped(points), funnel.over(target)
    assert funnel.real(warped)[0] == pytest.approx(points)
    gradient = ground.score_and_gradient(warped[:50])[1]
    assert gradient == pytest.approx(finite_differences(ground.score)(warped[:50])[1], abs=1e-3)
    assert gradient[:, 2:] == pytest.approx(-warped[:50, 2:], abs=1e-3)


def test_round_ground_has_no_funnel():
    ground = grounds.student(6)
    assert not find_funnels(ground.target, ground.draw(1000, np.random.default_rng(0)))


def test_a_poor_fold_of_hills_that_overlap_still_has_the_right_shares():
    """Summed on a grid, so there is no Monte Carlo error."""
    ground, folded = grounds.hills(1, gap=2), np.linspace(-40, 40, 8001)[:, None]
    hills = Hills(np.array([[-2.0], [0.5]]), np.array([[[0.4]], [[1.7]]]), np.array([1.0, 0.0]))
    points = hills.real(folded)
    weights = np.exp(hills.portions(points, ground.target.score(np.concatenate(points))))
    assert np.average(points[..., 0], weights=weights) == pytest.approx(ground.truth.mean[0])
    assert np.exp(hills.over(ground.target).score(folded)) == pytest.approx(weights.sum(axis=0))
