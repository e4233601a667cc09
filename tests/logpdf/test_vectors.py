import numpy as np
import pytest
from scipy import special, stats

from tui_mcmc import logpdf
from tui_mcmc.logpdf import categorical, categorical_logit, dirichlet, lkj, multinomial, ordered_logistic

rng = np.random.default_rng(6)
SHARES = rng.dirichlet([2, 1, 3], 4)  # as many walkers as rows, which must not be confused
K = np.array([2, 0, 1, 2])


def test_multivariate_normal_with_a_covariance_for_each_walker():
    roots, x = rng.normal(size=(5, 3, 3)), [0.3, -1, 2]
    covariances = roots @ roots.mT + np.eye(3)
    expected = [stats.multivariate_normal(np.ones(3), each).logpdf(x) for each in covariances]
    assert logpdf.multivariate_normal(x, 1, covariances) == pytest.approx(expected)


def test_multivariate_normal_of_many_rows():
    roots, rows, means = rng.normal(size=(5, 3, 3)), rng.normal(size=(5, 3)), rng.normal(size=(5, 3))
    covariances = roots @ roots.mT + np.eye(3)
    expected = [
        stats.multivariate_normal(*each).logpdf(rows) for each in zip(means, covariances, strict=True)
    ]
    np.testing.assert_allclose(logpdf.multivariate_normal(rows, means[:, None], covariances), expected)


def test_multivariate_normal_with_one_covariance():
    covariance, rows = np.cov(rng.normal(size=(3, 9))), rng.normal(size=(4, 3, 3))
    expected = stats.multivariate_normal(cov=covariance).logpdf(rows)
    assert logpdf.multivariate_normal(rows, 0, covariance) == pytest.approx(expected)


def test_dirichlet():
    expected = [stats.dirichlet([0.5, 2, 7]).logpdf(each) for each in SHARES]
    assert dirichlet(SHARES, [0.5, 2, 7]) == pytest.approx(expected)
    assert dirichlet(SHARES, 1) == pytest.approx(np.log([2] * 4))
    np.testing.assert_array_equal(dirichlet([[0.5, 0.6], [-1, 2]], 2), -np.inf)
    assert np.isnan(dirichlet([0.5, 0.5], [1, 0]))


def test_categorical_for_each_walker_and_for_each_row():
    assert categorical(K, SHARES) == pytest.approx(np.log(SHARES[:, K]))
    assert categorical(K, SHARES[:, None]) == pytest.approx(np.log(SHARES[:, K]))
    assert categorical(K, SHARES[None]) == pytest.approx(np.log(SHARES[None, np.arange(4), K]))
    assert categorical_logit(K, np.log(SHARES) + 900) == pytest.approx(np.log(SHARES[:, K]))
    np.testing.assert_array_equal(categorical([-1, 3, 0.5, np.nan], SHARES[0]), [*[-np.inf] * 3, np.nan])
    assert np.isnan(categorical(0, [0.5, 0.6]))


def test_multinomial():
    counts = np.array([[3, 0, 1], [0, 0, 0], [9, 2, 2], [1, 1, 1]])
    expected = np.array([[stats.multinomial.logpmf(c, c.sum(), p) for c in counts] for p in SHARES])
    assert multinomial(counts, SHARES) == pytest.approx(expected)
    assert multinomial(counts[0], SHARES) == pytest.approx(expected[:, 0])
    assert multinomial([2, 0], [1, 0]) == 0 and multinomial([2, -1], [0.5, 0.5]) == -np.inf


def test_ordered_logistic():
    cuts, score = np.sort(rng.normal(size=(4, 2))), rng.normal(size=(4, 4))
    chances = np.diff(special.expit(cuts[:, None] - score[..., None]), prepend=0, append=1)
    assert ordered_logistic(K, score, cuts) == pytest.approx(np.log(chances[:, np.arange(4), K]))
    assert ordered_logistic([0, 1, 2], 900, [0, 1]) == pytest.approx([-900, np.log(np.e - 1) - 900, 0])
    assert ordered_logistic(3, 0, [0, 1]) == -np.inf and np.isnan(ordered_logistic(0, 0, [1, 0]))


@pytest.mark.parametrize("eta", [0.5, 1, 3.5])
def test_lkj_of_two_is_a_stretched_beta(eta):
    assert lkj([[1, 0.3], [0.3, 1]], eta) == pytest.approx(stats.beta(eta, eta, -1, 2).logpdf(0.3))


def test_lkj_knows_the_volume_of_the_correlation_matrices():
    assert lkj(np.eye(3), 1) == pytest.approx(-np.log(np.pi**2 / 2))
    assert lkj(np.eye(4)[None], np.ones((1, 1))) == pytest.approx([-np.log(32 * np.pi**2 / 27)])
    np.testing.assert_array_equal(lkj([[[1, 2], [2, 1]], 2 * np.eye(2), [[1, 0], [0.5, 1]]], 2), -np.inf)
    assert np.isnan(lkj(np.eye(2), 0))


def test_draws():
    dice, many = np.random.default_rng(0), (4, 5000)

    def shares(draws):
        return (draws[..., None] == np.arange(3)).mean(axis=1)

    assert shares(categorical.draw(dice, many, SHARES)) == pytest.approx(SHARES, abs=0.03)
    assert shares(categorical_logit.draw(dice, many, np.log(SHARES))) == pytest.approx(SHARES, abs=0.03)
    cuts = special.logit(SHARES.cumsum(axis=1)[:, :2]) + 1
    assert shares(ordered_logistic.draw(dice, many, 1, cuts)) == pytest.approx(SHARES, abs=0.03)
    assert multinomial.draw(dice, many, SHARES, total=9).mean(axis=1) == pytest.approx(9 * SHARES, abs=0.1)
    assert stats.kstest(dirichlet.draw(dice, (5000,), [0.2, 1, 2])[:, 0], "beta", (0.2, 3)).pvalue > 1e-3
    corner = lkj.draw(dice, (5000,), 2, k=4)[:, 3, 2]
    assert stats.kstest(corner, "beta", (3, 3, -1, 2)).pvalue > 1e-3
    covariance = np.array([[1, 0.8], [0.8, 2]])
    for given in (covariance, np.tile(covariance, (4, 1, 1))):
        draws = logpdf.multivariate_normal.draw(dice, many, 0, given).reshape(-1, 2)
        assert np.cov(draws.T) == pytest.approx(covariance, abs=0.08)
