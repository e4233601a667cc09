"""The most plausible way of cutting each chart at some of its candidate cuts, by dynamic programming."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.priors import (
    BENEFIT,
    CUT_RATE,
    MEMORIES,
    MEMORY_LOG_PRIOR,
    SHORTEST,
    USUAL,
    WALKING,
)
from tui_mcmc.changes.model.segments import SLAB, Rows, Sums, fit
from tui_mcmc.changes.search.cuts import NEVER, Cuts, joined
from tui_mcmc.core.arrays import Array, Mask

LONGEST = 40  # candidates that a segment may pass over, unless it is the first: so the work is linear in them


class Partition(NamedTuple):
    chosen: Mask  # of the cuts
    memory: Array  # for each chart of the block


def partition(sums: Sums, charts: Rows, cuts: Cuts, memories: Rows) -> Partition:
    """Each segment is flat. `memories` is how many of MEMORIES, from the first, each chart may have."""
    lengths, none = sums.lengths, np.zeros(len(charts))
    rate = np.maximum(CUT_RATE, cuts.counts(lengths) - USUAL) / lengths
    priced = cuts._replace(weight=cuts.weight + np.log(rate[cuts.chart]))
    edges = joined(Cuts(charts, 0 * charts, none), priced, Cuts(charts, lengths[charts], none))
    chosen, memory = np.zeros(len(edges.row), bool), np.zeros(len(lengths))
    for many in set(memories[charts].tolist()):
        group = charts[memories[charts] == many]
        first, edge = np.searchsorted(edges.chart, group), np.searchsorted(edges.chart, group + 1) - 1
        best, back = _forward(sums, edges, first, edge, many)
        which = best[:, edge].argmax(axis=0)
        # Close stairs pass for a walk here, where each level is paid for in full. The judge can tell.
        which[(MEMORIES[which] > WALKING) & (best[0, edge] + BENEFIT > best[which, edge])] = 0
        memory[group] = MEMORIES[which]
        while (edge > first).any():
            edge = back[which, edge]
            chosen[edge] = True
    return Partition(chosen[(edges.row > 0) & (edges.row < lengths[edges.chart])], memory)


def _forward(sums: Sums, edges: Cuts, first: Rows, last: Rows, memories: int) -> tuple[Array, Rows]:
    """The best log evidence up to each edge, and the edge before it on that way: (memories, edges)."""
    best, back = np.empty((memories, len(edges.row))), np.empty((memories, len(edges.row)), np.intp)
    best[:, first], back[:, first] = MEMORY_LOG_PRIOR[:memories, None], first
    for step in range(1, int((last - first).max()) + 1):
        going, earlier = first[first + step <= last], np.append(0, np.arange(max(step - LONGEST, 1), step))
        size = max(1, SLAB // (memories * len(earlier)))
        for origin in (going[at : at + size] for at in range(0, len(going), size)):
            before, edge = origin + earlier[:, None], origin + step
            stop = edges.row[edge]
            start = np.minimum(edges.row[before], stop - 1)
            scores = fit(sums, edges.chart[edge], start, stop, MEMORIES[:memories, None, None], flat=True)
            ways = np.where(stop - start < SHORTEST, NEVER, best[:, before] + scores.evidence())
            best[:, edge] = ways.max(axis=1) + edges.weight[edge]
            back[:, edge] = origin + earlier[ways.argmax(axis=1)]
    return best, back
