"""The corners that a person would draw a chart through: a few straight lines that stay close to it.

Ramer, Douglas and Peucker's way gives too many. They are then moved and thinned until each stands out.
"""

import numpy as np

from tui_mcmc.changes.model.priors import CORNER, SHORTEST
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.search.cuts import Cuts, joined
from tui_mcmc.core.arrays import Array

HALVINGS = 5


def corners(values: Array, lengths: Rows) -> Cuts:
    """Each chart of `values` has a range of 1. A corner's row is its own point."""
    charts = np.arange(len(lengths))
    found = Cuts(charts[:0], charts[:0], np.zeros(0))
    for _ in range(HALVINGS):
        more = _farthest(values, lengths, *found.segments(charts, lengths - 1))
        if not (more.weight > CORNER / 3).any():
            break
        found = joined(found, more.where(more.weight > CORNER / 3))
    unsettled = np.ones(len(lengths), bool)
    while unsettled.any():
        for odd in (0, 1):
            own = np.flatnonzero((found.rank % 2 == odd) & unsettled[found.chart])
            start, stop = found.neighbours(lengths - 1)
            moved = _farthest(values, lengths, found.chart[own], start[own], stop[own])
            found.row[own], found.weight[own] = moved.row, moved.weight
        beside = np.full((2, len(found.row)), np.inf)
        same = np.flatnonzero(np.diff(found.chart) == 0)
        beside[0, same + 1], beside[1, same] = found.weight[same], found.weight[same + 1]
        faint = (found.weight < CORNER) & (found.weight < beside[0]) & (found.weight <= beside[1])
        found, unsettled = found.where(~faint), found.counts(lengths, faint) > 0
    return found


def _farthest(values: Array, lengths: Rows, chart: Rows, start: Rows, stop: Rows) -> Cuts:
    """The point farthest from the line between each `start` and `stop`, weighted by how it stands out."""
    if not len(chart):
        return Cuts(chart, start, np.zeros(0))
    sizes = stop - start
    first = sizes.cumsum() - sizes
    along, size = np.arange(sizes.sum()) - np.repeat(first, sizes), np.repeat(sizes, sizes)
    origin, rise = values[chart, start], values[chart, stop] - values[chart, start]
    points = values.take(along + np.repeat(chart * values.shape[1] + start, sizes))
    away = np.abs(points - np.repeat(origin, sizes) - np.repeat(rise / sizes, sizes) * along)
    away[(along < SHORTEST) | (along > size - SHORTEST)] = -1
    top = np.maximum.reduceat(away, first)
    row = np.maximum.reduceat(along * (away == np.repeat(top, sizes)), first)
    return Cuts(chart, start + row, top * np.sqrt(sizes / lengths[chart]))
