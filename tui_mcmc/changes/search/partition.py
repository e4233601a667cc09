"""The most plausible way of cutting each chart at some of its candidate cuts, by dynamic programming."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.priors import CUT_RATE, MEMORIES, MEMORY_LOG_PRIOR, SHORTEST
from tui_mcmc.changes.model.segments import SLAB, Rows, Sums, fit
from tui_mcmc.changes.search.cuts import NEVER, Cuts
from tui_mcmc.core.arrays import Array, Mask

CLASSES = np.array([1, 2, 5, *2 ** np.arange(3, 20)])  # charts with about as many cuts are worked on together


class Partition(NamedTuple):
    chosen: Mask  # of the cuts
    memory: Array  # for each chart of the block


def partition(sums: Sums, charts: Rows, cuts: Cuts, memories: Rows) -> Partition:
    """Each segment is flat. `memories` is how many of MEMORIES, from the first, each chart may have."""
    counts, rank = cuts.counts(sums.lengths), cuts.rank
    found = Partition(np.zeros(len(rank), bool), np.zeros(len(counts)))
    classes = np.searchsorted(CLASSES, counts) * (len(MEMORIES) + 1) + memories
    for kind in set(classes[charts].tolist()):
        group, own = charts[classes[charts] == kind], np.flatnonzero(classes[cuts.chart] == kind)
        # The edges are the start, the cuts, spare cuts that can never be taken, and the end.
        place = rank[own] + 1, np.searchsorted(group, cuts.chart[own])
        edges = np.tile(sums.lengths[group], (counts[group].max() + 2, 1))
        priors = np.full(edges.shape, NEVER)
        edges[0], edges[place] = 0, cuts.row[own]
        priors[-1], priors[place] = 0, cuts.weight[own] + np.log(CUT_RATE / sums.lengths[cuts.chart[own]])
        chosen, memory = _best_way(_scores(sums, group, edges, MEMORIES[: memories[group[0]], None]), priors)
        found.chosen[own], found.memory[group] = chosen[place], MEMORIES[memory]
    return found


@cache
def _pairs(edges: int) -> tuple[Rows, ...]:
    return np.triu_indices(edges, 1)


def _scores(sums: Sums, group: Rows, edges: Rows, phi: Array) -> Array:
    """The log evidence between each two edges: (from, to, memories, charts)."""
    size, (froms, tos), inner = len(edges), _pairs(len(edges)), edges < edges[-1]
    usable = (edges[tos] - edges[froms] >= SHORTEST) & (inner[tos] | (tos == size - 1)[:, None])
    pairs, columns = np.nonzero(usable)
    scores = np.full((size, size, len(phi), len(group)), NEVER)
    for first in range(0, len(pairs), step := SLAB // (len(phi) + 1)):
        pair, column = pairs[first : first + step], columns[first : first + step]
        i, j = froms[pair], tos[pair]
        fitted = fit(sums, group[column], edges[i, column], edges[j, column], phi, flat=True)
        scores[i, j, :, column] = fitted.evidence().T
    return scores


def _best_way(scores: Array, priors: Array) -> tuple[Mask, Rows]:
    """Which edges are cut, as (edges, charts); and the place in MEMORIES of each chart's memory."""
    size, columns = len(priors), np.arange(priors.shape[1])
    reach = np.empty(scores.shape[1:])
    reach[0] = MEMORY_LOG_PRIOR[: scores.shape[2], None]
    for edge in range(1, size):
        reach[edge] = (reach[:edge] + scores[:edge, edge]).max(axis=0) + priors[edge]
    memory, chosen = reach[-1].argmax(axis=0), np.zeros(priors.shape, bool)
    reach, edge = reach[:, memory, columns], np.full(len(columns), size - 1)
    while (edge := (reach + scores[:, edge, memory, columns]).argmax(axis=0) * (edge > 0)).any():
        chosen[edge, columns] = True
    return chosen, memory
