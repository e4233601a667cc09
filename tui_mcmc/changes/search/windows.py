"""The rows on which a cut is placed and measured."""

from itertools import product
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.segments import SLAB, Rows, Sums, fit
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.core.arrays import Array, Mask


class Frames(NamedTuple):
    """Each array has a row for each cut."""

    chart: Rows
    start: Rows
    stop: Rows
    memory: Array
    flat: Mask  # both sides plainly are, so slopes and curves need no scoring
    trust: Array  # what the score is multiplied by
    leeway: Rows  # how far the cut may move

    def where(self, kept: Mask | Rows) -> "Frames":
        return Frames._make(column[kept] for column in self)

    def score(self, sums: Sums, rows: Rows, start: Rows | None = None, stop: Rows | None = None) -> Array:
        """The log evidence for each frame cut at each of `rows`, (cuts, any). The ends may vary likewise."""
        start = self.start[:, None] if start is None else start
        stop = self.stop[:, None] if stop is None else stop
        score, step = np.empty(rows.shape), max(1, SLAB // rows.shape[1])
        for flat, white in product((True, False), repeat=2):  # apart, since either is quicker to fit
            these = np.flatnonzero((self.flat == flat) & ((self.memory == 0) == white))
            for first in range(0, len(these), step):
                part = these[first : first + step]
                # NumPy is quickest with the longer axis last.
                a, row, b = (np.ascontiguousarray(edge[part].T) for edge in (start, rows, stop))
                chart, phi = self.chart[part], self.memory[part]
                before, after = (fit(sums, chart, *ends, phi, flat=flat) for ends in ((a, row), (row, b)))
                score[part] = (before.evidence() + after.evidence()).T
        return score * self.trust[:, None]


def between_cuts(cuts: Cuts, lengths: Rows, memory: Array) -> Frames:
    """From one neighbour to the other, with flat sides."""
    ones, (start, stop) = np.ones(len(cuts.row)), cuts.neighbours(lengths)
    return Frames(cuts.chart, start, stop, memory[cuts.chart], ones > 0, ones, stop - start)
