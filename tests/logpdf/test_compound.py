import pickle

import numpy as np
import pytest
from scipy import special, stats

from tui_mcmc import InputError
from tui_mcmc.logpdf import bernoulli, cauchy, censored, mixture, normal, poisson, truncated, weibull

X = np.array([-3, 0.5, 1, 2.5, 41])
MU = np.array([[0.0], [2.0], [60.0]])
COUNTS = np.arange(6)


@pytest.mark.parametrize(("low", "high"), [(0, None), (None, 2), (0.5, 2.5), (40, 42), (-np.inf, np.inf)])
def test_truncated_even_far_in_a_tail(low, high):
    ends = -np.inf if low is None else low, np.inf if high is None else high
    theirs = stats.truncnorm(ends[0] - MU, ends[1] - MU, MU)
    np.testing.assert_allclose(truncated(X, normal, MU, 1, low=low, high=high), theirs.logpdf(X), rtol=1e-9)
    draws = truncated.draw(np.random.default_rng(0), (3, 300), normal, MU, 1, low=low, high=high)
    assert stats.kstest(theirs.cdf(draws).ravel(), "uniform").pvalue > 1e-3


def test_a_truncated_count_keeps_both_its_ends():
    chances = stats.poisson(2).pmf(COUNTS) * [0, 1, 1, 1, 1, 0]
    chances /= chances.sum()
    assert np.exp(truncated(COUNTS, poisson, 2, low=1, high=4)) == pytest.approx(chances)
    draws = truncated.draw(np.random.default_rng(0), (2000,), poisson, 2, low=1, high=4)
    assert (draws[:, None] == COUNTS).mean(axis=0) == pytest.approx(chances, abs=0.04)


def test_censored_by_flags_and_by_limits():
    theirs = stats.norm(MU, 2)
    expected = np.select([X < 0, X > 2], [theirs.logcdf(X), theirs.logsf(X)], theirs.logpdf(X))
    assert censored(X, normal, MU, 2, left=X < 0, right=X > 2) == pytest.approx(expected)
    expected = np.select([X <= 0.5, X > 2], [theirs.logcdf(0.5), theirs.logsf(2.5)], theirs.logpdf(X))
    assert censored(X, normal, MU, sd=2, floor=0.5, ceiling=2.5) == pytest.approx(expected)
    draws = censored.draw(np.random.default_rng(0), (4000,), normal, 0, 1, ceiling=1)
    assert (draws == 1).mean() == pytest.approx(stats.norm.sf(1), abs=0.03)


def test_censored_between_two_times():
    theirs, first, last = stats.weibull_min(1.5, scale=4), np.array([0, 1, 3, 5]), [1, 2, 3, np.inf]
    expected = np.where(first == last, theirs.pdf(first), theirs.cdf(last) - theirs.cdf(first))
    assert np.exp(censored(first, weibull, 1.5, 4, until=last)) == pytest.approx(expected)


def test_censored_counts_sum_to_one():
    assert np.exp(censored(COUNTS[1:], poisson, 3, floor=1, ceiling=5)).sum() == pytest.approx(1)
    assert np.exp(censored(COUNTS[1:], truncated, poisson, 3, low=1, ceiling=5)).sum() == pytest.approx(1)


def test_late_entry_with_censoring():
    theirs, entry, age, alive = stats.weibull_min(1.5, scale=4), [0, 1, 2], np.array([3, 5, 6]), [0, 1, 0]
    expected = np.where(alive, theirs.logsf(age), theirs.logpdf(age)) - theirs.logsf(entry)
    assert censored(age, truncated, weibull, 1.5, 4, low=entry, right=alive) == pytest.approx(expected)


def test_a_mixture_of_one_family():
    weights, means = np.array([[0.2, 0.8], [0.5, 0.5], [1, 0]]), np.hstack([MU, -MU - 1])
    each = stats.norm.logpdf(X[:, None], means[:, None], 2)
    expected = special.logsumexp(each, b=weights[:, None], axis=-1)
    assert mixture(X, weights, normal, means, 2) == pytest.approx(expected)
    assert mixture(X, weights, normal, [MU, -MU - 1], [2, 2]) == pytest.approx(expected)
    assert np.isnan(mixture(0, [0.5, 0.6], normal, [0, 1], 1))


def test_a_mixture_of_listed_parts():
    share = np.array([[0.1], [0.6]])
    parts = [share, 1 - share], (poisson, 0), (poisson, 2)
    expected = share * (COUNTS == 0) + (1 - share) * stats.poisson(2).pmf(COUNTS)
    assert np.exp(mixture(COUNTS, *parts)) == pytest.approx(expected)
    draws = mixture.draw(np.random.default_rng(0), (2, 4000), *parts)
    assert (draws[..., None] == COUNTS).mean(axis=1) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (lambda: truncated(X, normal(X), low=0), "uncalled"),
        (lambda: truncated(1, bernoulli, 0.5, low=0), "bernoulli cannot"),
        (lambda: censored(X, normal, 0, 1), "needs left="),
        (lambda: censored(X, normal, 0, 1, right=40), "write ceiling="),
        (lambda: mixture(X, [0.5, 0.5], normal, [0, 1, 2], 1), "1 or 2 values"),
        (lambda: mixture(X, MU, (normal, 0, 1), (cauchy, 0, 1)), "as many weights"),
    ],
)
def test_a_slip_is_named(slip, words):
    with pytest.raises(InputError, match=words):
        slip()


def test_a_density_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(truncated)) is truncated
