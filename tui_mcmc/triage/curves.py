"""The posterior of one cut's row with its neighbours held still, scored closely where it matters."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.segments import Rows, Sums, fit
from tui_mcmc.triage.cuts import SHORTEST, Cuts

SLAB = 16_384  # segments scored at a time, to stay in the cache


class Curves(NamedTuple):
    """Arrays are (cuts, cells). A cell is a run of rows, scored at one of them; a spare cell has none."""

    rows: Rows
    first: Rows
    size: Rows
    score: Array  # beside the best
    top: Array  # (cuts,)

    @property
    def mass(self) -> Array:
        return self.size * np.exp(self.score)

    @property
    def mode(self) -> Rows:
        return self.rows[np.arange(len(self.rows)), self.score.argmax(axis=1)]

    def quantiles(self, shares: Array) -> tuple[Rows, Rows]:
        """The row at each share of the mass, and its cell. `shares` broadcasts to (cuts, any)."""
        # Whole numbers, so that no cut's answer depends on its place among the others.
        mass = self.mass
        ticks = (mass * (2.0**40 / mass.sum(axis=1, keepdims=True))).astype(np.int64)
        ends = ticks.cumsum().reshape(ticks.shape)
        whole = ticks.sum(axis=1, keepdims=True)
        wanted = ends[:, -1:] - whole + (shares * whole).astype(np.int64)
        cell = np.searchsorted(ends.ravel(), wanted, side="right")
        within = 1 - (ends.take(cell) - wanted) / ticks.take(cell)
        return self.first.take(cell) + (within * self.size.take(cell)).astype(np.intp), cell


def split_score(sums: Sums, chart: Rows, start: Rows, row: Rows, stop: Rows, memory: Array) -> Array:
    """The log evidence for start to stop, cut at `row`. `row` is (cuts, any), and the rest broadcast to it."""
    score = np.empty(row.shape)
    step = max(1, SLAB // row.shape[1])
    for first in range(0, len(row), step):
        part = slice(first, first + step)
        c, phi = chart[part], memory[chart[part]]
        score[part] = fit(sums, c, start[part], row[part], phi).evidence()
        score[part] += fit(sums, c, row[part], stop[part], phi).evidence()
    return score


def around(sums: Sums, cuts: Cuts, memory: Array, reach: int | None = None) -> Curves:
    """Every row near each cut, and ever fewer farther off: `reach` on either side."""
    reach = reach or round(4 * sums.width**0.28)
    start, stop = cuts.neighbours(sums.lengths)
    count = np.arange(1, reach + 1)

    def offsets(room: Rows) -> Rows:
        spread = np.exp(np.log(np.maximum(room, 1))[:, None] * (count / reach)) + 0.5
        return np.minimum(np.maximum(spread.astype(np.intp), count), room[:, None])

    left, right = offsets(cuts.row - start - SHORTEST), offsets(stop - SHORTEST - cuts.row)
    rows = cuts.row[:, None] + np.hstack([-left[:, ::-1], np.zeros_like(left[:, :1]), right])
    return _scored(sums, cuts.chart, start, rows, stop, memory)


def across(sums: Sums, chart: Rows, start: Rows, stop: Rows, memory: Array) -> Curves:
    """A coarse look at the whole of each segment, closest at its ends."""
    shares = np.sin(np.linspace(0, np.pi / 2, round(3.5 * sums.width**0.28))) ** 2
    rows = (start + SHORTEST)[:, None] + ((stop - start - 2 * SHORTEST)[:, None] * shares + 0.5).astype(
        np.intp
    )
    return _scored(sums, chart, start, rows, stop, memory)


def _scored(sums: Sums, chart: Rows, start: Rows, rows: Rows, stop: Rows, memory: Array) -> Curves:
    score = split_score(sums, chart[:, None], start[:, None], rows, stop[:, None], memory)
    bounds = np.hstack([rows[:, :1], (rows[:, 1:] + rows[:, :-1] + 1) // 2, rows[:, -1:] + 1])
    top = score.max(axis=1)
    return Curves(rows, bounds[:, :-1], np.diff(bounds), np.maximum(score - top[:, None], -200), top)
