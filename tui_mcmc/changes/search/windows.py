"""The rows on which a cut is judged, and the shapes of the segments on either side of it."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.random_walk import wandering
from tui_mcmc.changes.model.segments import SLAB, Fit, Rows, Sums, fit
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.core.arrays import Array, Mask

NARROWEST = 16  # rows on one side


class Frames(NamedTuple):
    """Each array has a row for each cut."""

    chart: Rows
    start: Rows
    stop: Rows
    memory: Array
    flat: Mask  # both sides plainly are, so slopes and curves need no scoring
    trust: Array  # what the score is multiplied by

    def where(self, kept: Mask | Rows) -> "Frames":
        return Frames._make(column[kept] for column in self)

    def score(self, sums: Sums, rows: Rows, start: Rows | None = None, stop: Rows | None = None) -> Array:
        """The log evidence for each frame cut at each of `rows`, (cuts, any). The ends may vary likewise."""
        start = self.start[:, None] if start is None else start
        stop = self.stop[:, None] if stop is None else stop
        score, step = np.empty(rows.shape), max(1, SLAB // rows.shape[1])
        for flat in (True, False):
            these = np.flatnonzero(self.flat == flat)
            for first in range(0, len(these), step):
                part = these[first : first + step]
                # NumPy is quickest with the longer axis last.
                a, row, b = (np.ascontiguousarray(edge[part].T) for edge in (start, rows, stop))
                chart, phi = self.chart[part], self.memory[part]
                before, after = (fit(sums, chart, *ends, phi, flat=flat) for ends in ((a, row), (row, b)))
                score[part] = (before.evidence() + after.evidence()).T
        return score * self.trust[:, None]

    def fitted(self, sums: Sums, row: Rows) -> Fit:
        """The side before each `row`, the side after it and the whole frame: (3, cuts)."""
        starts, stops = np.stack([self.start, row, self.start]), np.stack([row, self.stop, self.stop])
        return fit(sums, self.chart, starts, stops, self.memory)

    def narrowed(self, row: Rows, before: Rows | int, after: Rows | int) -> "Frames":
        """With the two sides divided by these numbers."""
        return self._replace(
            start=np.maximum(self.start, row - np.maximum((row - self.start) // before, NARROWEST)),
            stop=np.minimum(self.stop, row + np.maximum((self.stop - row) // after, NARROWEST)),
        )


def framed(sums: Sums, cuts: Cuts, memory: Array) -> Frames:
    """From one neighbour to the other. Where a side wanders, only as much of it as a parabola can follow."""
    start, stop = cuts.neighbours(sums.lengths)
    # The sides before, and then the sides after.
    chart, starts, stops = np.tile(cuts.chart, 2), np.append(start, cuts.row), np.append(cuts.row, stop)
    flat, wanders = is_flat(fit(sums, chart, starts, stops, memory[chart])), np.zeros(len(chart), bool)
    k = np.flatnonzero(~flat | (memory[chart] > 0.1))  # wandering that matters shows as a trend or as memory
    if len(k):
        wanders[k] = wander_odds(sums, chart[k], starts[k], stops[k], memory[chart[k]]) > 0
    both_flat = np.logical_and(*(flat & ~wanders).reshape(2, -1))
    frames = Frames(cuts.chart, start, stop, memory[cuts.chart], both_flat, np.ones(len(start)))
    return frames.narrowed(cuts.row, *np.where(wanders, 4, 1).reshape(2, -1))


def is_flat(fitted: Fit) -> Mask:
    return fitted.chances()[1] < 0.35


def wander_odds(sums: Sums, chart: Rows, start: Rows, stop: Rows, phi: Array) -> Array:
    """The log odds that each segment wanders."""
    fitted = fit(sums, chart, start, stop, phi[None])
    return (wandering(sums, chart, start, fitted, phi, np.ones(len(chart), bool)) - fitted.evidence())[0]
