"""Arms compared within days, for a test whose split of the visitors changed as it ran."""

import numpy as np

from tui_mcmc.core.arrays import Array


def day_weights(visitors: Array) -> Array:
    """One visitor's weight, by (arms, days), such that every arm's mean is over the same mix of days.

    A day's weight is the harmonic mean of its arms' sizes, so the difference of two rates is that of Cochran,
    Mantel and Haenszel.
    """
    weights = 1 / (1 / visitors).sum(0)
    return weights / weights.sum() / visitors


def like_for_like(hits: Array, tries: Array) -> tuple[Array, Array]:
    """Counts by (arms, days) as one count an arm, with every arm's rate taken over the same mix of days.

    Each arm gets the tries that give its weighted rate's variance: with a steady split, they are its own.
    """
    each = day_weights(tries)
    rates = (each * hits).sum(1).clip(0, 1)
    spread = (each**2 * (hits * (1 - rates[:, None]) ** 2 + (tries - hits) * rates[:, None] ** 2)).sum(1)
    worth = 1 / (each**2 * tries).sum(1)  # for an arm whose outcomes are all alike
    np.divide(rates * (1 - rates), spread, out=worth, where=hits.any(1) & (hits < tries).any(1))
    return rates * worth, worth
