"""Whether a cut is more than a swell in the noise.

The score gives each segment one spread, so it cuts a spread that drifts or wanders into steps. Here the log
of the spread is made a chart of its own, in which those cuts meet the same rivals as a step in level does.
"""

from dataclasses import replace

import numpy as np

from tui_mcmc.changes.model.segments import MEMORIES, Rows, Sums
from tui_mcmc.changes.search.cuts import SHORTEST, Cuts, chance_of
from tui_mcmc.changes.search.forward_backward import Hints, weigh
from tui_mcmc.changes.search.windows import Frames
from tui_mcmc.core.arrays import Array

POOLED = 4  # rows to a point of the spread's chart
REACH = 12  # rows on either side, whose mean is the level under a point
FEWEST_POOLS = 8
HABITUAL = 5  # steps in spread: the edges of three bursts
LONGEST_BURST = 500  # rows, or a quarter of the chart
PLAIN_SHIFT = 24  # z²


def beyond_swells(sums: Sums, cuts: Cuts, frames: Frames, memory: Array) -> Array:
    """The chance that each cut is more than that. `memory` is each chart's."""
    lengths, chart = sums.lengths, cuts.chart
    n, variances, explained = _sides(sums, frames, cuts.row)
    noise = (variances * n[::-1]).sum(axis=0) / n.sum(axis=0)  # as Welch's test pools it
    ratio = np.abs(np.log(variances[0] / variances[1]))
    rougher = ratio > 2 * np.sqrt((2 / n).sum(axis=0))  # by two standard errors
    rough_rows = np.where(variances[0] > variances[1], *n)
    brief = rough_rows < np.minimum(lengths[chart] / 4, LONGEST_BURST)
    habitual = brief & (cuts.counts(lengths, rougher)[chart] >= HABITUAL)

    chance = 1.0 - (rougher & habitual)
    doubted = cuts.counts(lengths, rougher & (explained < 2 * PLAIN_SHIFT * noise)) > 0
    asked = rougher & ~habitual & (doubted & (lengths >= FEWEST_POOLS * POOLED))[chart]
    if asked.any():
        # A spread seldom drifts manyfold, and a level that moves with it is evidence too.
        favour = 1 + 1.3 * np.minimum(ratio, 4) + np.clip(explained / noise / 2 - 3, 0, 5)
        chance[asked] = _steps(sums, cuts, cuts._replace(weight=favour).where(asked), memory)

    # A few rows of a burst can pass for a level. So among swells, a shift must stand out from the roughest,
    # and twice as plainly among bursts.
    fickle, roughest = cuts.counts(lengths, 1 - chance)[chart] > 1.5, np.zeros(len(lengths))
    np.maximum.at(roughest, chart, variances.max(axis=0))
    noise = np.where(fickle, np.minimum(roughest[chart], 9 * noise), noise) * (1 + habitual)
    return np.maximum(chance_of((explained / noise - PLAIN_SHIFT) / 2), chance * (rougher | ~fickle))


def _sides(sums: Sums, frames: Frames, row: Rows) -> tuple[Array, Array, Array]:
    """The length and the variance of each side, as (2, cuts); and the misfit that cutting explains."""
    fitted = frames.fitted(replace(sums, noise=0 * sums.noise + 1e-30), row)  # no prior holds a level back
    misfit = np.maximum(np.where(frames.flat, fitted.terms[0].misfit, fitted.terms[-1].misfit), 1e-30)
    return fitted.length[:2], misfit[:2] / fitted.length[:2], misfit[2] - misfit[0] - misfit[1]


def _steps(sums: Sums, cuts: Cuts, asked: Cuts, memory: Array) -> Array:
    """The chance that each of the cuts `asked` about is a step in its chart's log spread."""
    charts, own = np.unique(asked.chart, return_inverse=True)
    lengths, every = sums.lengths[charts] // POOLED, np.arange(len(charts))
    logs = replace(Sums.of(_log_variances(sums, cuts, charts, memory), lengths), rugged=lengths > 0)
    pooled = Cuts(own, (asked.row + POOLED // 2) // POOLED, asked.weight)
    row = np.clip(pooled.row, pooled.neighbours(lengths)[0] + SHORTEST, lengths[own] - SHORTEST)
    hints = Hints(np.full(len(charts), len(MEMORIES)), np.zeros(len(charts)))
    return weigh(logs, every, pooled._replace(row=row), hints, final=True).chance


def _log_variances(sums: Sums, cuts: Cuts, charts: Rows, memory: Array) -> Array:
    """Of the fresh noise in each pool of rows: (charts, pools)."""
    pieces = cuts.where(np.isin(cuts.chart, charts)).segments(charts, sums.lengths)
    chart, start, stop = (np.repeat(column, pieces[2] - pieces[1]) for column in pieces)
    place, row = np.nonzero(np.arange(sums.width) < sums.lengths[charts, None])
    first = chart * (sums.width + 1)
    low, high = np.maximum(start, row - REACH), np.minimum(stop, row + REACH + 1)
    fresh = sums.values.take(first + row) - sums.between(0, first + low, first + high) / (high - low)
    fresh[1:] -= (memory[chart] * (row > start))[1:] * fresh[:-1]
    squares = np.bincount((place * sums.width + row) // POOLED, fresh**2, len(charts) * sums.width // POOLED)
    return np.log(squares.reshape(len(charts), -1) / POOLED + sums.grain[charts, None])
