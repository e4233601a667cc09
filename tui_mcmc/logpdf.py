"""Log densities for model files. The value comes first, then its parameters, and everything broadcasts.

A value outside the support scores -inf. An impossible parameter, such as a negative sd, scores NaN.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

import numpy as np

__all__ = [
    "bernoulli",
    "bernoulli_logit",
    "beta",
    "binomial",
    "binomial_logit",
    "cauchy",
    "exponential",
    "gamma",
    "lognormal",
    "multivariate_normal",
    "negative_binomial",
    "normal",
    "poisson",
    "student_t",
    "uniform",
    "weibull",
]

Values = Any  # numbers, arrays, or the stand-ins for them that record a gradient
_LOG_ROOT_TAU = 0.5 * np.log(2 * np.pi)
Watcher = Callable[..., Values]  # given a density's name, the density, and its arguments
_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    """Hand every call of a density in this thread to `watcher`."""
    before = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(before)


def _density(formula: Callable[..., Values]) -> Callable[..., Values]:
    """Let a formula take lists and table columns, and go outside its support without a warning."""

    def numbers(value: Values) -> Values:
        stand_in = hasattr(value, "__array_function__") and not isinstance(value, np.ndarray)
        return value if stand_in else np.asarray(value, dtype=float)

    @wraps(formula)
    def density(*args: Values, **named: Values) -> Values:
        if watcher := _WATCHER.get():
            return watcher(formula.__name__, density, *args, **named)
        with np.errstate(all="ignore"):
            return formula(*map(numbers, args), **{name: numbers(value) for name, value in named.items()})

    return density


def _unless(score: Values, outside: Values = np.False_, impossible: Values = np.False_) -> Values:
    if outside.any():
        score = np.where(outside, -np.inf, score)
    return np.where(impossible, np.nan, score) if impossible.any() else score


def _times_log(times: Values, value: Values) -> Values:
    """times × log(value), where 0 × log(0) is 0."""
    return times * np.log(value if value.all() else value + (times == 0))


def _times_log_rest(times: Values, share: Values) -> Values:
    """times × log(1 − share), even for a share too small to change 1."""
    return times * np.log1p(-share if (share < 1).all() else (times == 0) - share)


def _log_gamma(value: Values) -> Values:
    from scipy.special import gammaln

    return gammaln(value)


def _log_beta(a: Values, b: Values) -> Values:
    from scipy.special import betaln

    return betaln(a, b)


def _not_a_count(k: Values) -> Values:
    return (k < 0) | (k > np.floor(k))


def _not_a_chance(chance: Values) -> Values:
    return ~((chance >= 0) & (chance <= 1))


def _or_certain(score: Values, k: Values, n: Values, log_odds: Values) -> Values:
    """Infinite odds are a chance of 0 or 1, though the formula makes NaN of them."""
    if isinstance(log_odds, np.ndarray) and (certain := np.isinf(log_odds)).any():
        return np.where(certain, binomial(k, n, log_odds > 0), score)
    return score


def _root(covariance: Values) -> Values:
    """Cholesky's, or NaN for each matrix that is not positive definite."""
    try:
        return np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        if covariance.ndim < 2 or covariance.shape[-1] != covariance.shape[-2]:
            raise
    if covariance.ndim > 2:
        return np.stack([_root(each) for each in covariance])
    return np.full(covariance.shape, np.nan)


def _log_choose(n: Values, k: Values) -> Values:
    """A difference of log gammas is quicker, but for a huge n it is all rounding."""
    if isinstance(n, np.ndarray | np.number) and (n > 1e8).any():
        return -np.log1p(n) - _log_beta(n - k + 1, k + 1)
    return _log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1)


def _short_of_infinity(value: Values) -> Values:
    """A shape or df at which the density has reached its limit, though the formula has not yet broken down.

    A gradient is a difference of digammas, and is all rounding far sooner than the score is.
    """
    return np.minimum(value, 1e100 if isinstance(value, np.ndarray | np.number) else 1e10)


def _log_one_plus_exp(value: Values) -> Values:
    """logaddexp never overflows and has the safer gradient, but is several times slower."""
    quick = isinstance(value, np.ndarray) and not (value > 700).any()
    return np.log1p(np.exp(value)) if quick else np.logaddexp(0, value)


@_density
def normal(x: Values, mean: Values = 0.0, sd: Values = 1.0) -> Values:
    return -0.5 * np.square((x - mean) / sd) - (np.log(sd) + _LOG_ROOT_TAU)


@_density
def student_t(x: Values, df: Values, centre: Values = 0.0, scale: Values = 1.0) -> Values:
    df = _short_of_infinity(df)
    height = -_log_beta(df / 2, 0.5) - 0.5 * np.log(df) - np.log(scale)
    return height - (df + 1) / 2 * np.log1p(np.square((x - centre) / scale) / df)


@_density
def cauchy(x: Values, centre: Values = 0.0, scale: Values = 1.0) -> Values:
    return -np.log(np.pi * scale) - np.log1p(np.square((x - centre) / scale))


@_density
def lognormal(x: Values, log_mean: Values = 0.0, log_sd: Values = 1.0) -> Values:
    """log(x) is normal, with this mean and sd."""
    log = np.log(x)
    return _unless(normal(log, log_mean, log_sd) - log, x <= 0, ~(log_sd > 0))


@_density
def uniform(x: Values, low: Values, high: Values) -> Values:
    return _unless(0 * x - np.log(high - low), (x < low) | (x > high), ~(low < high))


@_density
def exponential(x: Values, rate: Values) -> Values:
    """The mean is 1 / rate."""
    return _unless(np.log(rate) - rate * x, x < 0, ~(rate > 0))


@_density
def gamma(x: Values, shape: Values, rate: Values) -> Values:
    """The mean is shape / rate."""
    score = shape * np.log(rate) - _log_gamma(shape) + _times_log(shape - 1, x) - rate * x
    return _unless(score, (x < 0) | (x == np.inf), ~((shape > 0) & (rate > 0)))


@_density
def beta(x: Values, a: Values, b: Values) -> Values:
    height = _log_gamma(a + b) - _log_gamma(a) - _log_gamma(b)
    score = height + _times_log(a - 1, x) + _times_log_rest(b - 1, x)
    return _unless(score, (x < 0) | (x > 1), ~((a > 0) & (b > 0)))


@_density
def weibull(x: Values, shape: Values, scale: Values) -> Values:
    """The chance of lasting beyond x is exp(-(x / scale) ** shape)."""
    score = np.log(shape) - np.log(scale) + _times_log(shape - 1, x / scale) - (x / scale) ** shape
    return _unless(score, (x < 0) | (x == np.inf), ~((shape > 0) & (scale > 0)))


@_density
def bernoulli(k: Values, chance: Values) -> Values:
    score = np.log(k * chance + (1 - k) * (1 - chance))
    return _unless(score, _not_a_count(k) | (k > 1), _not_a_chance(chance))


@_density
def bernoulli_logit(k: Values, log_odds: Values) -> Values:
    score = _unless(k * log_odds - _log_one_plus_exp(log_odds), _not_a_count(k) | (k > 1))
    return _or_certain(score, k, 1, log_odds)


@_density
def binomial(k: Values, n: Values, chance: Values) -> Values:
    score = _log_choose(n, k) + _times_log(k, chance) + _times_log_rest(n - k, chance)
    return _unless(score, _not_a_count(k) | (k > n), _not_a_count(n) | _not_a_chance(chance))


@_density
def binomial_logit(k: Values, n: Values, log_odds: Values) -> Values:
    score = _log_choose(n, k) + k * log_odds - n * _log_one_plus_exp(log_odds)
    return _or_certain(_unless(score, _not_a_count(k) | (k > n), _not_a_count(n)), k, n, log_odds)


@_density
def poisson(k: Values, mean: Values) -> Values:
    return _unless(_times_log(k, mean) - mean - _log_gamma(k + 1), _not_a_count(k), ~(mean >= 0))


@_density
def negative_binomial(k: Values, mean: Values, shape: Values) -> Values:
    """The variance is mean + mean² / shape, so a large shape is nearly Poisson."""
    shape = _short_of_infinity(shape)
    score = _log_choose(k + shape - 1, k) + _times_log(k, mean / shape) - (k + shape) * np.log1p(mean / shape)
    return _unless(score, _not_a_count(k), ~((mean >= 0) & (shape > 0)))


@_density
def multivariate_normal(x: Values, mean: Values, covariance: Values) -> Values:
    """One score for the last axis of x. The covariance is (n, n), or (walkers, n, n).

    For a table of rows, give x - mean the shape (walkers, rows, n).
    """
    root, deviation = _root(covariance), x - mean
    diagonal = np.arange(root.shape[-1])
    log_root = np.log(root[..., diagonal, diagonal])
    if deviation.ndim == root.ndim == 3:
        whitened = np.swapaxes(np.linalg.solve(root, np.swapaxes(deviation, 1, 2)), 1, 2)
        return np.sum(normal(whitened) - log_root[:, None], axis=-1)
    return np.sum(normal(np.linalg.solve(root, deviation[..., None])[..., 0]) - log_root, axis=-1)
