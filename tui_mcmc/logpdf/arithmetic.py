"""Pieces of log densities that stay right at the edges, and whose gradients do too."""

from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from tui_mcmc.logpdf.family import Values

LOG_ROOT_TAU = 0.5 * np.log(2 * np.pi)


@cache
def special() -> Any:
    """scipy.special, which is slow to import, and which the commonest densities do without."""
    return import_module("scipy.special")


def plain(value: Values) -> bool:
    return isinstance(value, np.ndarray | np.number)


def unless(score: Values, outside: Values = np.False_, impossible: Values = np.False_) -> Values:
    if outside.any():
        score = np.where(outside, -np.inf, score)
    return np.where(impossible, np.nan, score) if impossible.any() else score


def times_log(times: Values, value: Values) -> Values:
    """times × log(value), where 0 × log(0) is 0."""
    return times * np.log(value if value.all() else value + (times == 0))


def times_log_rest(times: Values, share: Values) -> Values:
    """times × log(1 − share), even for a share too small to change 1."""
    return times * np.log1p(-share if (share < 1).all() else (times == 0) - share)


def log_gamma(value: Values) -> Values:
    return special().gammaln(value)


def log_choose(n: Values, k: Values) -> Values:
    """A difference of log gammas is quicker, but for a huge n it is all rounding."""
    if plain(n) and (n > 1e8).any():
        return -np.log1p(n) - special().betaln(n - k + 1, k + 1)
    return log_gamma(n + 1) - log_gamma(k + 1) - log_gamma(n - k + 1)


def log_one_plus_exp(value: Values) -> Values:
    """logaddexp never overflows and has the safer gradient, but is several times slower."""
    quick = plain(value) and not (value > 700).any()
    return np.log1p(np.exp(value)) if quick else np.logaddexp(0, value)


def log_one_less_exp(value: Values) -> Values:
    return np.log(-np.expm1(value))


def not_a_count(k: Values) -> Values:
    return (k < 0) | (k > np.floor(k))


def not_a_chance(chance: Values) -> Values:
    return ~((chance >= 0) & (chance <= 1))


def short_of_infinity(value: Values) -> Values:
    """A shape or df at which the density has reached its limit, though the formula has not yet broken down.

    A gradient is a difference of digammas, and is all rounding far sooner than the score is.
    """
    return np.minimum(value, 1e100 if plain(value) else 1e10)


def beta_tail(side: int, x: Values, a: Values, b: Values) -> Values:
    return np.log(special().betainc(a, b, x) if side < 0 else special().betainc(b, a, 1 - x))


def gamma_tail(side: int, x: Values, shape: Values) -> Values:
    return np.log((special().gammainc if side < 0 else special().gammaincc)(shape, x))
