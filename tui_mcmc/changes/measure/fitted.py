"""One chart's answer, row by row, for a screen to draw."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Legendre

from tui_mcmc.changes.model.segments import fit
from tui_mcmc.changes.prepare.points import Points
from tui_mcmc.changes.results import ChartResult
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.changes.search.positions import around
from tui_mcmc.changes.search.windows import Frames
from tui_mcmc.changes.study import Study
from tui_mcmc.core.arrays import Array

WANDERING_DEGREE = 8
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
    """The level and the spread at each point, from the most plausible shape of each segment."""
    sums, found = studied.sums, studied.found
    chart, starts, stops = found.joints.segments(np.zeros(1, np.intp), sums.lengths)
    phi = found.memory[chart]
    degrees = (fit(sums, chart, starts, stops, phi).chances()[1:] > 0.5).sum(axis=0)
    wanders = (found.pace[0] * (stops - starts) > 3) | (phi > 0.9)
    degrees = np.where(wanders, np.minimum(WANDERING_DEGREE, (stops - starts) // 6), degrees)
    fitted = np.empty((2, n))
    for start, stop, degree in zip(starts, stops, degrees, strict=True):
        t, values = np.arange(start, stop), studied.noise.cleaned[0, start:stop]
        level = values[0] + Legendre.fit(t, values - values[0], degree)(t)
        fitted[:, start:stop] = level, np.full(len(t), (values - level).std())
    return fitted


def _position(studied: Study, n: int) -> Array:
    """Each change's curve times its chance. With no change listed, where one would be if there were one."""
    cuts, frames, found = studied.found.cuts, studied.found.frames, studied.found
    if not len(cuts.row):
        cuts = Cuts(np.zeros(1, np.intp), np.array([n // 2]), found.p_change)
        frames = Frames(
            cuts.chart, *cuts.neighbours(studied.sums.lengths), found.memory, found.drifting < 0.5, np.ones(1)
        )
    curves = around(studied.sums, frames, cuts.row, min(CLOSE, n))
    density = np.exp(curves.score) * (cuts.weight / curves.mass.sum(axis=1))[:, None]
    position = np.zeros(n)
    for first, size, height in zip(curves.first[:, 0], curves.size, density, strict=True):
        position[first : first + size.sum()] += np.repeat(height, size)
    return position
