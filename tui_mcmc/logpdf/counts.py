"""Densities of a count."""

from collections.abc import Callable

import numpy as np

from tui_mcmc.logpdf.arithmetic import (
    beta_tail,
    gamma_tail,
    log_choose,
    log_gamma,
    log_one_plus_exp,
    not_a_chance,
    not_a_count,
    short_of_infinity,
    special,
    times_log,
    times_log_rest,
    unless,
)
from tui_mcmc.logpdf.family import Values, family


def _count_tail(side: int, k: Values, most: Values, within: Callable[[Values], Values]) -> Values:
    """`within` gives the tail for the whole numbers from 0 to just short of `most`."""
    below, above = k < 0, k >= most
    tail = within(np.where(below | above, 0, np.floor(k)))
    return np.where(below | above, np.where(above if side > 0 else below, -np.inf, 0), tail)


def _binomial_tail(side: int, k: Values, n: Values, chance: Values) -> Values:
    return _count_tail(side, k, n, lambda k: beta_tail(-side, chance, k + 1, n - k))


def _or_certain(score: Values, k: Values, n: Values, log_odds: Values) -> Values:
    """Infinite odds are a chance of 0 or 1, though the formula makes NaN of them."""
    if isinstance(log_odds, np.ndarray) and (certain := np.isinf(log_odds)).any():
        return np.where(certain, binomial(k, n, log_odds > 0), score)
    return score


@family(draw=lambda rng, size, chance: rng.binomial(1, chance, size), discrete=True)
def bernoulli(k: Values, chance: Values) -> Values:
    score = np.log(k * chance + (1 - k) * (1 - chance))
    return unless(score, not_a_count(k) | (k > 1), not_a_chance(chance))


@family(draw=lambda rng, size, log_odds: rng.binomial(1, special().expit(log_odds), size), discrete=True)
def bernoulli_logit(k: Values, log_odds: Values) -> Values:
    score = unless(k * log_odds - log_one_plus_exp(log_odds), not_a_count(k) | (k > 1))
    return _or_certain(score, k, 1, log_odds)


@family(
    draw=lambda rng, size, n, chance: rng.binomial(n.astype(int), chance, size),
    tail=_binomial_tail,
    discrete=True,
)
def binomial(k: Values, n: Values, chance: Values) -> Values:
    score = log_choose(n, k) + times_log(k, chance) + times_log_rest(n - k, chance)
    return unless(score, not_a_count(k) | (k > n), not_a_count(n) | not_a_chance(chance))


@family(
    draw=lambda rng, size, n, log_odds: binomial.draw(rng, size, n, special().expit(log_odds)),
    tail=lambda side, k, n, log_odds: _binomial_tail(side, k, n, special().expit(log_odds)),
    discrete=True,
)
def binomial_logit(k: Values, n: Values, log_odds: Values) -> Values:
    score = log_choose(n, k) + k * log_odds - n * log_one_plus_exp(log_odds)
    return _or_certain(unless(score, not_a_count(k) | (k > n), not_a_count(n)), k, n, log_odds)


@family(
    draw=lambda rng, size, mean: rng.poisson(mean, size),
    tail=lambda side, k, mean: _count_tail(side, k, np.inf, lambda k: gamma_tail(-side, mean, k + 1)),
    discrete=True,
)
def poisson(k: Values, mean: Values) -> Values:
    return unless(times_log(k, mean) - mean - log_gamma(k + 1), not_a_count(k), ~(mean >= 0))


def _negative_binomial_tail(side: int, k: Values, mean: Values, shape: Values) -> Values:
    shape = np.minimum(shape, 1e8)  # beyond which 1 − mean / (mean + shape) is mostly rounding
    return _count_tail(side, k, np.inf, lambda k: beta_tail(-side, mean / (mean + shape), k + 1, shape))


@family(
    draw=lambda rng, size, mean, shape: rng.poisson(
        mean * rng.gamma(short_of_infinity(shape), 1 / short_of_infinity(shape), size)
    ),
    tail=_negative_binomial_tail,
    discrete=True,
)
def negative_binomial(k: Values, mean: Values, shape: Values) -> Values:
    """The variance is mean + mean² / shape, so a large shape is nearly Poisson."""
    shape = short_of_infinity(shape)
    score = log_choose(k + shape - 1, k) + times_log(k, mean / shape) - (k + shape) * np.log1p(mean / shape)
    return unless(score, not_a_count(k), ~((mean >= 0) & (shape > 0)))
