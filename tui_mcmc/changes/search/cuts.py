"""Places where charts may be cut, for many charts at once."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.priors import SHORTEST
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.core.arrays import Array, Mask

NEVER = -1e30  # the log of no chance, kept finite so that it can be subtracted


class Cuts(NamedTuple):
    """Sorted by chart and then by row. A cut's row is the first point after it."""

    chart: Rows
    row: Rows
    weight: Array  # the log of how many rows it stands for; or, in a result, its chance

    def where(self, kept: Mask | Rows) -> "Cuts":
        return Cuts(self.chart[kept], self.row[kept], self.weight[kept])

    @property
    def places(self) -> Rows:
        """One number for each chart and row, in their order."""
        return self.chart << 32 | self.row

    @property
    def rank(self) -> Rows:
        """How many cuts of the same chart come before each."""
        return np.arange(len(self.chart)) - np.searchsorted(self.chart, self.chart)

    def counts(self, lengths: Rows, worth: Array | Mask | None = None) -> Rows:
        """How many cuts each chart of the block has, or what they are worth together."""
        return np.bincount(self.chart, worth, len(lengths))

    def neighbours(self, lengths: Rows) -> tuple[Rows, Rows]:
        """The cut before each and the cut after it, or else the chart's ends."""
        start, stop = np.zeros_like(self.row), lengths[self.chart]
        same = np.flatnonzero(self.chart[1:] == self.chart[:-1])
        start[same + 1], stop[same] = self.row[same], self.row[same + 1]
        return start, stop

    def segments(self, charts: Rows, lengths: Rows) -> tuple[Rows, Rows, Rows]:
        """The chart, start and stop of each piece that `charts` are cut into."""
        starts = joined(self, Cuts(charts, np.zeros_like(charts), np.zeros(len(charts))))
        return starts.chart, starts.row, starts.neighbours(lengths)[1]

    def apart(self, lengths: Rows) -> "Cuts":
        """Without any cut that follows another too closely to leave a segment."""
        return self.where(self.row - self.neighbours(lengths)[0] >= SHORTEST)


def joined(*parts: Cuts) -> Cuts:
    cuts = Cuts(*map(np.concatenate, zip(*parts, strict=True)))
    return cuts.where(np.argsort(cuts.places, kind="stable"))


def share(logs: Array) -> Array:
    """exp of logs that are at most 0. It stops short of the tiny numbers that processors are slow with."""
    return np.exp(np.maximum(np.minimum(logs, 0), -200))


def chance_of(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(log_odds, -40, 40)))


def log_sum(logs: Array) -> Array:
    """log Σ exp along the first axis, added in order so that no chart's sum depends on the array's shape."""
    if len(logs) == 1:
        return logs[0]
    top = logs.max(axis=0)
    parts = np.exp(np.maximum(logs - top, -200), order="C")
    return top + np.log(parts.sum(axis=0) if top.size > 1 else parts.cumsum(axis=0)[-1])
