"""The size of a chart's noise: evened out so that its level can be judged, and judged as a chart itself."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.judge.steps import Charts, judged
from tui_mcmc.changes.model.priors import BURST_SHARE, LONGEST_BURST, PIVOT, POOLED, SPREAD, UNEQUAL
from tui_mcmc.changes.model.segments import Rows, Sums, fit
from tui_mcmc.changes.prepare.outliers import running_median
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.core.arrays import Array, Mask

FEWEST_POOLS = 8


class Spells(NamedTuple):
    """The stretches of a block's charts between the cuts at which the noise plainly changes its size."""

    edges: Mask  # which cuts those are
    chart: Rows
    start: Rows
    stop: Rows
    spread: Array  # of the fresh noise


def spells(sums: Sums, cuts: Cuts, memory: Array) -> Spells:
    """Only the charts that have such a cut have spells."""
    chart, start, stop = cuts.segments(np.unique(cuts.chart), sums.lengths)
    fitted = fit(sums, chart, start, stop, memory[chart], flat=True)
    n = stop - start
    variance = (fitted.prior_rate / 4 + np.maximum(fitted.terms[0].misfit, 0)) / (n - 0.5)
    after = np.flatnonzero(start > 0)
    ratio, doubt = np.abs(np.log(variance[after] / variance[after - 1])), np.sqrt(2 / n[after] + 2 / n[after - 1])
    edges = ratio > np.maximum(2 * np.log(UNEQUAL), 2.5 * doubt)
    first = start == 0
    first[after[edges]] = True
    first = np.flatnonzero(first)
    if not len(first):
        return Spells(edges, chart, start, stop, variance)
    rows = np.add.reduceat(n, first)
    spread = np.sqrt(np.add.reduceat(variance * n, first) / rows)
    uneven = rows < sums.lengths[chart[first]]
    return Spells(edges, *(column[uneven] for column in (chart[first], start[first], start[first] + rows, spread)))


def evened(sums: Sums, found: Spells, memory: Array) -> Array:
    """The values, with every spell's noise brought to the size of the chart's roughest."""
    if not len(found.chart):
        return sums.values
    chart, start, stop, spread = found[1:]
    roughest = np.zeros(len(sums.lengths))
    np.maximum.at(roughest, chart, spread)
    gain = roughest[chart] / spread
    # Two spells are joined at the level of the calmer, where it meets the other, so that no step is made.
    after, origin = np.flatnonzero(start > 0), chart * (sums.width + 1)
    row, calm_first = start[after], spread[after - 1] < spread[after]
    low = np.where(calm_first, np.maximum(start[after - 1], row - PIVOT), row)
    high = np.where(calm_first, row, np.minimum(stop[after], row + PIVOT))
    phi, mean = memory[chart[after]] ** 2, sums.between(0, origin[after] + low, origin[after] + high) / (high - low)
    pivot = phi * sums.values[chart[after], row - calm_first] + (1 - phi) * mean
    values, offset = sums.values.copy(), 0.0
    shifts = np.zeros(len(chart))
    shifts[after] = pivot * (gain[after - 1] - gain[after])
    for own, first, last, times, shift in zip(*(c.tolist() for c in (chart, start, stop, gain, shifts)), strict=True):
        offset = offset + shift if first else 0.0
        values[own, first:last] = values[own, first:last] * times + offset
    return values


def bursts(found: Spells, lengths: Rows) -> Mask:
    """For each edge, whether it bounds a brief rough spell. The newest spell is none, unless there are others."""
    chart, start, stop, spread = found[1:]
    last, after = stop == lengths[chart], np.flatnonzero(start > 0)
    brief = stop - start < np.minimum(BURST_SHARE * lengths[chart], LONGEST_BURST)
    rough = np.where(spread[after] > spread[after - 1], after, after - 1)
    over = brief[rough] & ~last[rough]
    return over | (brief[rough] & (np.bincount(chart[after], over, len(lengths)) > 0)[chart[after]])


def spread_chances(sums: Sums, cuts: Cuts, asked: Cuts, memory: Array) -> Array:
    """The chance that each cut `asked` about is a step in the log of its chart's spread."""
    chance, long = np.zeros(len(asked.row)), sums.lengths[asked.chart] >= FEWEST_POOLS * POOLED
    if long.any():
        charts, own = np.unique(asked.chart[long], return_inverse=True)
        lengths = sums.lengths[charts] // POOLED
        row = np.clip((asked.row[long] + POOLED // 2) // POOLED, 1, lengths[own] - 1)
        pooled = Cuts(own, row, np.maximum(asked.weight[long] - np.log(POOLED), 0))
        block = Charts(_log_variances(sums, charts, memory), lengths, 0 * lengths + 1e-3, 0 * lengths + 1.0)
        chance[long] = judged(block, np.arange(len(charts)), pooled, SPREAD, rounds=1).cuts.weight
    return chance


def _log_variances(sums: Sums, charts: Rows, memory: Array) -> Array:
    """Of the fresh noise in each pool of rows: (charts, pools)."""
    x = sums.values[charts, :-1]
    fresh = x - memory[charts, None] * np.hstack([x[:, :1], x[:, :-1]])
    pools = fresh.reshape(len(charts), -1, POOLED)
    means = pools.mean(axis=2)
    # The level under a pool is the median of five pools' means, which a step in level hardly moves.
    level = running_median(means, sums.lengths[charts] // POOLED)
    return np.log(((pools - level[..., None]) ** 2).mean(axis=2) + sums.grain[charts, None])
