import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scenarios.checking import assert_calibrated
from tui_mcmc.core.series import Series
from tui_mcmc.scenarios.catalogue import SCENARIOS
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.exact import exact, survey
from tui_mcmc.scenarios.trend import Trend
from tui_mcmc.walk.walk import Settings, Walk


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
