"""One chart's answer, row by row, for a screen to draw."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.polynomial import Legendre

from tui_mcmc.changes.judge.listing import KINDS
from tui_mcmc.changes.prepare.points import Points
from tui_mcmc.changes.results import ChartResult
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.changes.search.positions import around
from tui_mcmc.changes.search.windows import between_cuts
from tui_mcmc.changes.study import Study
from tui_mcmc.core.arrays import Array

WANDERING_DEGREE = 12
ROWS_A_DEGREE = 6
CLOSE = 500  # cells on either side of a change


@dataclass(frozen=True, eq=False)
class Detail:
    """One chart's result, and what it takes to draw it. Each array has a value for every row."""

    result: ChartResult
    cleaned: Array  # spikes replaced and cycles taken out, in the data's units
    level: Array
    spread: Array
    position: Array  # the chance that a change starts at the row
    worth: float | None = None  # the least ESS of the changes' rows, if walkers checked them and moved

    def window(self, change: int) -> tuple[int, int]:
        """The rows between a change's neighbours, as start and stop."""
        edges = [0, *(listed.index for listed in self.result.changes), self.result.n]
        return edges[change], edges[min(change + 2, len(edges) - 1)]


def drawn(result: ChartResult, points: Points, studied: Study) -> Detail:
    """`studied` is a block of this chart alone."""
    n = len(points.values)
    rows = np.arange(n) if points.rows is None else points.rows
    cleaned, position = np.full(result.n, np.nan), np.zeros(result.n)
    cleaned[rows] = points.restored(studied.size[0] * studied.noise.cleaned[0, :n])
    position[rows] = _position(studied, n)
    level, spread = studied.size[0] * _fitted(studied, n)
    level = points.restored(level)
    lines = (
        np.interp(np.arange(result.n), rows, line)
        for line in (level, spread * level if points.logged else spread)
    )
    return Detail(result, cleaned, next(lines), next(lines), position)


def _fitted(studied: Study, n: int) -> Array:
    """The level and the spread at each point. Between steps it is flat, or turns, or follows the drift."""
    found, values, fitted = studied.found, studied.noise.cleaned[0, :n], np.empty((2, n))
    rows, kind = found.cuts.row, np.take(KINDS, found.kind)
    for start, stop in pairwise([0, *rows[kind == "level"], n]):
        t, own = np.arange(start, stop), values[start:stop] - values[start]
        if len(corners := rows[(kind == "slope") & (start < rows) & (rows < stop)] - 1):
            knots = np.array([start, *corners, stop - 1])
            tents = np.array([np.interp(t, knots, peak) for peak in np.eye(len(knots))]).T
            line = tents @ np.linalg.lstsq(tents, own)[0]
        else:
            bends = WANDERING_DEGREE if found.memory[0] > 0.7 else 1 + found.pace[0] * len(t)
            degree = min(bends, WANDERING_DEGREE, len(t) // ROWS_A_DEGREE) * (found.drifting[0] > 0.5)
            line = Legendre.fit(t, own, round(degree))(t)
        fitted[0, start:stop] = values[start] + line.clip(own.min(), own.max())
    for start, stop in pairwise([0, *rows, n]):
        fitted[1, start:stop] = (values - fitted[0])[start:stop].std()
    return fitted


def _position(studied: Study, n: int) -> Array:
    """Each change's curve times its chance. With no change listed, where one would be if there were one."""
    cuts, frames, found = studied.found.cuts, studied.found.frames, studied.found
    if not len(cuts.row):
        cuts = Cuts(np.zeros(1, np.intp), np.array([n // 2]), found.p_change)
        frames = between_cuts(cuts, studied.sums.lengths, found.memory)._replace(flat=found.drifting < 0.5)
    curves = around(studied.sums, frames, cuts.row, min(CLOSE, n))
    density = np.exp(curves.score) * (cuts.weight / curves.mass.sum(axis=1))[:, None]
    position = np.zeros(n)
    for first, size, height in zip(curves.first[:, 0], curves.size, density, strict=True):
        position[first : first + size.sum()] += np.repeat(height, size)
    return position
