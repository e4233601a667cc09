"""The dynamic programme against plain enumeration."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from tests.changes.making import after, noise
from tui_mcmc.changes.model.priors import CUT_RATE, MEMORIES, MEMORY_LOG_PRIOR, SHORTEST
from tui_mcmc.changes.model.segments import Sums, fit
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.changes.search.partition import partition

ONE = np.zeros(1, np.intp)


@pytest.mark.parametrize("seed", range(6))
def test_the_best_way_of_cutting_is_found(seed):
    n, rows = 40, np.array([8, 15, 16, 24, 33])
    sums = Sums.of(noise(n, 1, seed) + 3 * after(15, n) - seed * after(24, n), ONE + n)
    ways = {}
    for way in (way for size in range(6) for way in combinations(rows.tolist(), size)):
        if min(np.diff([0, *way, n])) >= SHORTEST:
            pieces = (
                fit(sums, ONE, ONE + a, ONE + b, MEMORIES, flat=True) for a, b in pairwise([0, *way, n])
            )
            evidence = sum(piece.evidence() for piece in pieces) + MEMORY_LOG_PRIOR
            ways[way] = evidence.max() + len(way) * np.log(CUT_RATE / n)
    found = partition(sums, ONE, Cuts(ONE.repeat(5), rows, np.zeros(5)), ONE + len(MEMORIES))
    assert tuple(rows[found.chosen]) == max(ways, key=ways.get)
