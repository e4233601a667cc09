import numpy as np
import pytest

from tui_mcmc import Real, fit, model
from tui_mcmc.logpdf import normal
from tui_mcmc.sampling.adaptation.metric import Metric, from_gradients
from tui_mcmc.sampling.adaptation.shortcuts import steered
from tui_mcmc.sampling.kernels.leapfrog import Trajectory, at_rest, glide
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets.gradient import with_gradient


def bell(middle, sd):
    def slope(precision):
        return lambda x: (precision(middle) - x.astype(precision)) / precision(sd**2)

    def score(x):
        return -0.5 * np.square((x - middle) / sd).sum(axis=1)

    return with_gradient(Target(("x",), score, None, slope(np.float64), (slope(np.float32),)))


@pytest.mark.parametrize(("middle", "precision"), [(3.0, np.float32), (1e6, np.float64)])
def test_single_precision_steers_only_where_it_is_fine_enough(middle, precision):
    target, start = bell(middle, 0.02), np.random.default_rng(0).normal(middle, 0.02, (8, 1))
    ground, state = steered(target, at_rest(target, start), Metric(np.full(start.shape, 0.02)))
    assert ground.gradient(start).dtype == state.gradient.dtype == precision
    assert state.position.dtype == np.float64


def test_a_narrow_dial_far_from_zero_is_fitted():
    @model(level=Real())
    def far(level):
        yield normal(1e6, level, 0.02)

    result = fit(far)
    assert result.converged
    assert result.estimates["level"].mean == pytest.approx(1e6, abs=0.003)
    assert result.estimates["level"].sd == pytest.approx(0.02, rel=0.1)


@pytest.mark.parametrize(("dials", "points"), [(3, 99), (60, 999), (500, 400), (500, 9)])
@pytest.mark.parametrize(("steps", "share"), [(5, 0.5), (6, 0.42)])
def test_a_glide_ends_where_the_leapfrog_steps_do_under_any_metric(dials, points, steps, share):
    rng, target = np.random.default_rng(dials), bell(0, 1)
    footprints = rng.normal(size=(2, points, dials))
    gradients = -footprints - 9 * footprints.mean(axis=2, keepdims=True)
    stride = from_gradients(Metric(np.ones((4, dials))), footprints, gradients).times(
        rng.uniform(0.1, 0.3, 4)
    )
    first = at_rest(target, rng.normal(size=(4, dials)))._replace(momentum=rng.normal(size=(4, dials)))
    trajectory, path = Trajectory(target, stride, first, share), []
    path.append(glide(target, stride, first, steps, share, path))
    for glided in path:
        stepped = trajectory.leapfrog()
        assert glided.position == pytest.approx(stepped.position)
        assert glided.momentum == pytest.approx(stepped.momentum)
    assert len(path) == steps
