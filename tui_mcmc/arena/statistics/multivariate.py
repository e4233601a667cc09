"""Multivariate ESS (Vats, Flegal and Jones, 2019), where there are draws enough to trust it."""

import math

import numpy as np

from tui_mcmc.core.arrays import Array

BATCHES_A_DIAL = 10
_SHORTEST_BATCH = 16
_MEMORIES_A_BATCH = 5  # shorter batches are correlated with their neighbours, which flatters the chain


def multivariate_ess(draws: Array, team: int, least_ess: float) -> tuple[float, int]:
    """The ESS, or NaN; and the draws that a chain needs for it. `least_ess` is the slowest dial's."""
    steps, walkers, dials = draws.shape
    if not least_ess > 0:
        return math.nan, 0
    shortest = math.ceil(max(_SHORTEST_BATCH, _MEMORIES_A_BATCH * steps * walkers / least_ess))
    fewest = math.ceil(BATCHES_A_DIAL * dials * team / walkers)  # batches in each chain
    if steps < shortest * fewest:
        return math.nan, shortest * fewest
    length = max(shortest, min(math.isqrt(steps), steps // fewest))
    each = steps // length
    batches = each * walkers // team
    means = draws[: each * length].reshape(each, length, -1, team, dials).mean(axis=(1, 3))
    within, between = (
        np.linalg.slogdet(np.atleast_2d(np.cov(x.reshape(-1, dials).T)))[1] for x in (draws, means)
    )
    # A sample covariance's log determinant falls short by about p(p + 1) / 2n.
    ratio = (within - between) / dials - (dials + 1) / (2 * batches)
    return float(np.exp(ratio) * batches * steps / (each * length)), shortest * fewest
