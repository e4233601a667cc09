"""The posterior of one cut's row with its neighbours held still, scored closely where it matters."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.priors import SHORTEST
from tui_mcmc.changes.model.segments import Rows, Sums
from tui_mcmc.changes.search.windows import Frames
from tui_mcmc.core.arrays import Array


class Curves(NamedTuple):
    """Arrays are (cuts, cells). A cell is a run of rows, scored at one of them; a spare cell has none."""

    rows: Rows
    first: Rows
    size: Rows
    score: Array  # beside the best
    mass: Array
    top: Array  # (cuts,)

    @property
    def mode(self) -> Rows:
        return self.rows[np.arange(len(self.rows)), self.score.argmax(axis=1)]

    def quantiles(self, shares: Array) -> tuple[Rows, Rows]:
        """The row at each share of the mass, and its cell. `shares` broadcasts to (cuts, any)."""
        # Whole numbers, so that no cut's answer depends on its place among the others.
        ticks = (self.mass * (2.0**40 / self.mass.sum(axis=1, keepdims=True))).astype(np.int64)
        ends = ticks.cumsum().reshape(ticks.shape)
        whole = ticks.sum(axis=1, keepdims=True)
        wanted = ends[:, -1:] - whole + (shares * whole).astype(np.int64)
        cell = np.searchsorted(ends.ravel(), wanted, side="right")
        within = 1 - (ends.take(cell) - wanted) / ticks.take(cell)
        return self.first.take(cell) + (within * self.size.take(cell)).astype(np.intp), cell


def cells(sums: Sums, closeness: float) -> int:
    """How many cells to score. It grows slowly with the charts' length."""
    return round(closeness * sums.width**0.28)


def around(sums: Sums, frames: Frames, row: Rows, reach: int) -> Curves:
    """Every row near each cut, and ever fewer farther off: `reach` on either side."""
    count = np.arange(1, reach + 1)

    def offsets(room: Rows) -> Rows:
        room = np.minimum(room, frames.leeway)
        spread = np.exp(np.log(np.maximum(room, 1))[:, None] * (count / reach)) + 0.5
        return np.minimum(np.maximum(spread.astype(np.intp), count), room[:, None])

    left, right = offsets(row - frames.start - SHORTEST), offsets(frames.stop - SHORTEST - row)
    return _scored(sums, frames, row[:, None] + np.hstack([-left[:, ::-1], 0 * left[:, :1], right]))


def across(sums: Sums, frames: Frames) -> Curves:
    """A coarse look at the whole of each frame, closest at its ends."""
    shares = np.sin(np.linspace(0, np.pi / 2, cells(sums, 3.5))) ** 2
    room = (frames.stop - frames.start - 2 * SHORTEST)[:, None]
    return _scored(sums, frames, frames.start[:, None] + SHORTEST + (room * shares + 0.5).astype(np.intp))


def _scored(sums: Sums, frames: Frames, rows: Rows) -> Curves:
    score = frames.score(sums, rows)
    bounds = np.hstack([rows[:, :1], (rows[:, 1:] + rows[:, :-1] + 1) // 2, rows[:, -1:] + 1])
    top = score.max(axis=1)
    score, size = np.maximum(score - top[:, None], -200), np.diff(bounds)
    return Curves(rows, bounds[:, :-1], size, score, np.exp(score) * size, top)
