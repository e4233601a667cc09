"""Each change measured: where it is, what lies on either side, and what sort of change it is."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.measure import levels
from tui_mcmc.changes.measure.levels import Side
from tui_mcmc.changes.measure.walkers import between, walk
from tui_mcmc.changes.model.priors import DISPUTED, FEWEST_POINTS
from tui_mcmc.changes.model.segments import Rows, Sums, fit
from tui_mcmc.changes.search.positions import Curves, around, cells
from tui_mcmc.changes.study import Study
from tui_mcmc.core.arrays import Array, Mask

WALKERS = 8


class Measured(NamedTuple):
    """Every array has a row for each change. Rows count points, and estimates are in the block's units."""

    chart: Rows
    chance: Array
    rows: Rows  # at, low, high
    estimates: Array  # (changes, 4, 5): the levels before and after, then the spreads
    kind: Rows
    size: Array
    plain: Mask  # both sides are flat and long, so each level is simply its mean
    spans: Rows  # the start and stop of its frame
    split: Mask  # the likely rows are in separate places
    disputed: Mask  # many walkers stand outside the interval


def measure(studied: Study, seed: int) -> Measured | None:
    """The rows come from each change's curve, and the rest from one sweep of walkers proposed from it."""
    sums, cuts, frames = studied.sums, studied.found.cuts, studied.found.frames
    if not len(cuts.row):
        return None
    curves = around(sums, frames, cuts.row, cells(sums, 4))
    footprints = next(walk(sums, cuts, frames, curves, WALKERS, seed))
    low, high = curves.quantiles(np.array([0.025, 0.975]))[0].T
    low, high = np.minimum(low, cuts.row), np.maximum(high, cuts.row)
    outside = ((footprints < low[:, None]) | (footprints > high[:, None])).mean(axis=1)
    pair = sides(studied, footprints)
    before, after = map(levels.summarised, pair)
    estimates = np.stack([before[0], after[0], before[1], after[1]], axis=1)
    split = _split(curves, high - low + 1)
    rows = np.column_stack([cuts.row, low, high])
    kind, spans = studied.found.kind, np.column_stack([frames.start, frames.stop])
    plain = frames.flat & (np.abs(spans - cuts.row[:, None]).min(axis=1) >= FEWEST_POINTS)
    doubts = split, outside > DISPUTED
    return Measured(cuts.chart, cuts.weight, rows, estimates, kind, size(estimates), plain, spans, *doubts)


def size(estimates: Array) -> Array:
    """How far the level moved, in standard deviations. Doubling the spread counts as 1.4."""
    before, after, *spreads = estimates[..., 2].T
    least, most = np.sort(spreads, axis=0) + 1e-14
    return np.maximum(
        np.minimum(np.abs(after - before) / most, 1000), np.minimum(2 * np.log(most / least), 6)
    )


def sides(studied: Study, footprints: Rows) -> list[Side]:
    """Before and after each change, at each of its footprints. They are read from the cleaned values."""
    sums, cuts, frames = studied.sums, studied.found.cuts, studied.found.frames
    start, stop = between(cuts, frames, footprints)
    spans = np.stack([frames.start, cuts.row]), np.stack([cuts.row, frames.stop])
    terms = fit(sums, cuts.chart, *spans, frames.memory).chances()
    found = np.empty((len(Side._fields), 2, *footprints.shape))
    for pulled in set(studied.noise.pulled[cuts.chart].tolist()):
        k = np.flatnonzero(studied.noise.pulled[cuts.chart] == pulled)
        cleaned, own = sums, cuts.chart[k]
        if pulled:
            charts, own = np.unique(own, return_inverse=True)
            cleaned = Sums.of(studied.noise.cleaned[charts], sums.lengths[charts])
        cleaned = levels.without_priors(cleaned)
        phi = levels.own_memory(cleaned, own, spans[0][:, k], spans[1][:, k], terms[:, :, k])
        walked = np.stack([start[k], footprints[k]]), np.stack([footprints[k], stop[k]])
        kurtosis = studied.noise.kurtosis[cuts.chart[k], None]
        found[:, :, k] = levels.beside(
            cleaned, own[:, None], *walked, phi[:, None], terms[:, :, k, None], kurtosis
        )
    return [Side(*found[:, side]) for side in (0, 1)]


def _split(curves: Curves, width: Rows) -> Mask:
    """Whether the interval is mostly rows that are themselves unlikely."""
    likely = (curves.size * (curves.score > -5)).sum(axis=1)
    return (width > 10) & (width > 2.5 * likely)
