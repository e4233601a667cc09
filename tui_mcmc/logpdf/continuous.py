"""Densities of one number."""

import numpy as np

from tui_mcmc.logpdf.arithmetic import (
    LOG_ROOT_TAU,
    beta_tail,
    gamma_tail,
    log_gamma,
    log_one_less_exp,
    short_of_infinity,
    special,
    times_log,
    times_log_rest,
    unless,
)
from tui_mcmc.logpdf.family import Values, family


def _hazard_tail(side: int, hazard: Values) -> Values:
    """Where the chance of lasting is exp(-hazard)."""
    return log_one_less_exp(-hazard) if side < 0 else -hazard


@family(
    draw=lambda rng, size, mean=0.0, sd=1.0: rng.normal(mean, sd, size),
    tail=lambda side, x, mean=0.0, sd=1.0: special().log_ndtr(side * (mean - x) / sd),
)
def normal(x: Values, mean: Values = 0.0, sd: Values = 1.0) -> Values:
    return -0.5 * np.square((x - mean) / sd) - (np.log(sd) + LOG_ROOT_TAU)


@family(
    draw=lambda rng, size, df, centre=0.0, scale=1.0: (
        centre + scale * rng.standard_t(short_of_infinity(df), size)
    ),
    tail=lambda side, x, df, centre=0.0, scale=1.0: np.log(special().stdtr(df, side * (centre - x) / scale)),
)
def student_t(x: Values, df: Values, centre: Values = 0.0, scale: Values = 1.0) -> Values:
    df = short_of_infinity(df)
    height = -special().betaln(df / 2, 0.5) - 0.5 * np.log(df) - np.log(scale)
    return height - (df + 1) / 2 * np.log1p(np.square((x - centre) / scale) / df)


@family(
    draw=lambda rng, size, centre=0.0, scale=1.0: centre + scale * rng.standard_cauchy(size),
    tail=lambda side, x, centre=0.0, scale=1.0: np.log(np.arctan2(scale, side * (x - centre)) / np.pi),
)
def cauchy(x: Values, centre: Values = 0.0, scale: Values = 1.0) -> Values:
    return -np.log(np.pi * scale) - np.log1p(np.square((x - centre) / scale))


@family(
    draw=lambda rng, size, log_mean=0.0, log_sd=1.0: rng.lognormal(log_mean, log_sd, size),
    tail=lambda side, x, log_mean=0.0, log_sd=1.0: normal.tail(
        side, np.log(np.maximum(x, 0)), log_mean, log_sd
    ),
)
def lognormal(x: Values, log_mean: Values = 0.0, log_sd: Values = 1.0) -> Values:
    """log(x) is normal, with this mean and sd."""
    log = np.log(x)
    return unless(normal(log, log_mean, log_sd) - log, x <= 0, np.logical_not(log_sd > 0))


@family(
    draw=lambda rng, size, low, high: rng.uniform(low, high, size),
    tail=lambda side, x, low, high: np.log(np.clip((x - low if side < 0 else high - x) / (high - low), 0, 1)),
)
def uniform(x: Values, low: Values, high: Values) -> Values:
    return unless(0 * x - np.log(high - low), (x < low) | (x > high), ~(low < high))


@family(
    draw=lambda rng, size, rate: rng.exponential(1 / rate, size),
    tail=lambda side, x, rate: _hazard_tail(side, rate * np.maximum(x, 0)),
)
def exponential(x: Values, rate: Values) -> Values:
    """The mean is 1 / rate."""
    return unless(np.log(rate) - rate * x, x < 0, ~(rate > 0))


@family(
    draw=lambda rng, size, shape, rate: rng.gamma(shape, 1 / rate, size),
    tail=lambda side, x, shape, rate: gamma_tail(side, rate * np.maximum(x, 0), shape),
)
def gamma(x: Values, shape: Values, rate: Values) -> Values:
    """The mean is shape / rate."""
    score = shape * np.log(rate) - log_gamma(shape) + times_log(shape - 1, x) - rate * x
    return unless(score, (x < 0) | (x == np.inf), ~((shape > 0) & (rate > 0)))


@family(
    draw=lambda rng, size, a, b: rng.beta(a, b, size),
    tail=lambda side, x, a, b: beta_tail(side, np.clip(x, 0, 1), a, b),
)
def beta(x: Values, a: Values, b: Values) -> Values:
    height = log_gamma(a + b) - log_gamma(a) - log_gamma(b)
    score = height + times_log(a - 1, x) + times_log_rest(b - 1, x)
    return unless(score, (x < 0) | (x > 1), ~((a > 0) & (b > 0)))


@family(
    draw=lambda rng, size, shape, scale: scale * rng.weibull(shape, size),
    tail=lambda side, x, shape, scale: _hazard_tail(side, np.where(x <= 0, 0, (x / scale) ** shape)),
)
def weibull(x: Values, shape: Values, scale: Values) -> Values:
    """The chance of lasting beyond x is exp(-(x / scale) ** shape)."""
    score = np.log(shape) - np.log(scale) + times_log(shape - 1, x / scale) - (x / scale) ** shape
    return unless(score, (x < 0) | (x == np.inf), ~((shape > 0) & (scale > 0)))
