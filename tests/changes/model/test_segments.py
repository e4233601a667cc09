"""The prefix-sum score against the same model written out with full matrices."""

import numpy as np
import pytest
from scipy import stats

from tui_mcmc.changes.model.priors import LEVEL_VARIANCE, MEMORIES, PRIOR_SHAPE, SHAPE_PRIOR, TREND_VARIANCE
from tui_mcmc.changes.model.segments import Segments, Sums, fit

STIRLING = 1e-3  # the most that the series for log Γ is out by


def dense_evidence(x, noise, phi, terms):
    """Normal noise and normal terms that share an inverse-gamma variance are a multivariate t."""
    n, fresh = len(x), noise * (1 + phi)
    u = np.arange(n) - (n - 1) / 2
    memory = phi ** np.abs(u[:, None] - u) / (1 - phi**2)
    covariance = memory + LEVEL_VARIANCE / fresh
    for column in (u, u**2 - np.mean(u**2))[: terms - 1]:
        covariance = covariance + np.outer(column, column) * TREND_VARIANCE / fresh / (
            np.mean(column**2) + 0.01
        )
    return stats.multivariate_t(shape=fresh * covariance, df=2 * PRIOR_SHAPE).logpdf(x)


@pytest.mark.parametrize("phi", MEMORIES)
def test_every_shape_scores_as_the_dense_model_does(phi):
    rng = np.random.default_rng(1)
    charts = rng.normal(size=(3, 64)).cumsum(axis=1) * 50 + 1e6
    lengths = np.array([64, 40, 51])
    sums = Sums.of(charts, lengths)
    for chart, start, stop in ((0, 0, 64), (1, 5, 40), (2, 20, 23), (2, 7, 31)):
        own = charts[chart, : lengths[chart]]
        x = (own - own.mean()) / own.std()
        shared, factors = fit(sums, *map(np.array, ([chart], [start], [stop], [phi]))).weights()
        for terms, (factor, prior) in enumerate(zip(factors, SHAPE_PRIOR, strict=True), 1):
            expected = dense_evidence(x[start:stop], np.mean(np.diff(x) ** 2) / 2, phi, terms)
            assert shared + np.log(factor / prior) == pytest.approx(expected, abs=STIRLING)


def test_a_series_skips_its_blanks_and_gives_the_conjugate_posterior():
    values = np.random.default_rng(2).normal(5, 3, 50)
    values[[0, 12, 13]] = np.nan
    segments = Segments.of(values)
    x = (values - segments.centre) / segments.scale
    noise, part = np.mean(np.diff(x[np.isfinite(x)]) ** 2) / 2, x[10:30][np.isfinite(x[10:30])]
    found = segments.flat(10, 30)
    expected = [dense_evidence(part, noise, phi, 1) for phi in MEMORIES]
    assert found.evidence == pytest.approx(expected, abs=STIRLING)
    precision = len(part) + noise / LEVEL_VARIANCE
    assert found.precision[0] == pytest.approx(precision)
    assert found.mean[0] == pytest.approx(part.sum() / precision)
    assert found.rate[0] == pytest.approx(
        PRIOR_SHAPE * noise + (part @ part - part.sum() ** 2 / precision) / 2
    )


def test_an_empty_segment_is_the_prior():
    found = Segments.of(np.array([1, 2, np.nan, 4, 3.0])).flat(np.array([0, 2, 5]), np.array([0, 3, 5]))
    assert not found.evidence.any() and not found.mean.any()
    assert (found.shape == PRIOR_SHAPE).all()


def test_a_short_segment_at_the_end_of_a_long_steep_series_keeps_its_digits():
    x = np.random.default_rng(3).normal(size=300_000) + np.linspace(0, 1000, 300_000)
    sums, n = Sums.of(x[None], np.array([len(x)])), len(x)
    shared, factors = fit(sums, *map(np.array, ([0], [n - 30], [n], [0.3]))).weights()
    expected = dense_evidence(((x - x.mean()) / x.std())[-30:], sums.noise[0], 0.3, 2)
    sloped, curved = shared + np.log(np.array(factors)[1:, 0] / SHAPE_PRIOR[1:])
    assert sloped == pytest.approx(expected, abs=STIRLING)
    assert curved == pytest.approx(sloped, abs=0.1)
