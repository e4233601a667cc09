import numpy as np
import pytest

from tui_mcmc.sampling.targets import grounds
from tui_mcmc.sampling.targets.gradient import finite_differences

GROUNDS = [
    grounds.normal(3),
    grounds.stretched(3),
    grounds.correlated(3),
    grounds.banana(3),
    grounds.funnel(3, spread=1),
    grounds.student(3, freedom=12),
    grounds.hills(3),
    grounds.ring(3),
]
every_ground = pytest.mark.parametrize("ground", GROUNDS, ids=lambda ground: ground.title)


@every_ground
def test_the_gradient_by_hand_agrees_with_finite_differences(ground):
    points = ground.draw(1000, np.random.default_rng(0))
    expected = finite_differences(ground.target.score)(points)
    for ours, theirs in zip(ground.target.score_and_gradient(points), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)


@every_ground
def test_truth_draws_and_score_describe_one_distribution(ground):
    draws = ground.draw(200_000, np.random.default_rng(0))
    for values in ground.truth.standardised(draws):
        assert np.abs(values.mean(axis=0)).max() < 5 / len(draws) ** 0.5
        assert values.std(axis=0) == pytest.approx(1, rel=0.15)
    assert grounds.Truth.of_points(draws).fourth == pytest.approx(ground.truth.fourth, rel=0.3)
    # Stein's identity: under the distribution that the score describes, x × gradient averages −1.
    stein = draws * ground.target.score_and_gradient(draws)[1]
    assert (np.abs(stein.mean(axis=0) + 1) < 5 * stein.std(axis=0) / len(draws) ** 0.5).all()
