import numpy as np
import pytest

from tui_mcmc.sampling.adaptation.metric import Metric, from_gradients
from tui_mcmc.sampling.adaptation.warmup import quick_windows, stan_windows


@pytest.mark.parametrize("seed", range(5))
def test_gradients_give_a_normals_covariance_from_a_few_points_anywhere(seed):
    rng = np.random.default_rng(seed)
    root = rng.standard_normal((2, 4, 4)) * np.geomspace(0.1, 10, 4)[:, None]
    covariance = root @ root.mT
    points = rng.uniform(50, 52, (2, 16, 4))
    found = from_gradients(Metric(np.ones((6, 4))), points, -points @ np.linalg.inv(covariance)).matrices()[
        ::3
    ]
    assert np.linalg.eigvals(np.linalg.solve(covariance, found @ found.mT)) == pytest.approx(1, abs=0.02)


def test_many_dials_get_only_the_directions_that_need_correcting():
    rng = np.random.default_rng(0)
    long = np.full(500, 500**-0.5)
    round_ = rng.standard_normal((1, 800, 500))
    points = round_ + 9 * (round_ @ long)[..., None] * long
    metric = from_gradients(
        Metric(np.ones((2, 500))), points, 0.9 * (round_ @ long)[..., None] * long - round_
    )
    matrix = metric.matrices()[0]
    assert metric.axes.shape[2] < 5
    assert np.linalg.norm(matrix.T @ long) == pytest.approx(10, rel=0.3)
    assert metric.widths()[0] == pytest.approx(np.linalg.norm(matrix, axis=1))
    assert metric.pull(points[0, :2]) == pytest.approx(points[0, :2] @ matrix)


def test_stans_windows_are_the_published_ones():
    assert stan_windows(1000) == [75, 100, 150, 250, 450, 950]


def test_windows_fit_any_warm_up():
    for length in range(400):
        for edges in (stan_windows(length), quick_windows(length, 3)):
            assert (np.diff(edges) >= 3).all() and all(0 <= edge < length for edge in edges)
