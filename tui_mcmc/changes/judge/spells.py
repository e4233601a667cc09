"""Calm and rough spells. The judge takes a chart's noise to have one size, so they are evened out for it."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.priors import BRIEF, BURST_ROWS, BURST_SHARE, FEW, PIVOT, PLAINLY, UNEQUAL
from tui_mcmc.changes.model.segments import Rows, Sums, fit
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.core.arrays import Array, Mask


class Spells(NamedTuple):
    """The stretches between the cuts at which the noise plainly changes its size, in charts with any."""

    edges: Mask  # which cuts those are
    chart: Rows
    start: Rows
    stop: Rows
    spread: Array  # of the fresh noise

    @property
    def later(self) -> Rows:
        """The spell that starts at each edge."""
        return np.flatnonzero(self.start > 0)

    @property
    def ratios(self) -> Array:
        """At each edge, the log of the larger variance over the smaller."""
        return 2 * np.abs(np.log(self.spread[self.later] / self.spread[self.later - 1]))

    @property
    def clarity(self) -> Array:
        """The z² of each ratio, in normal noise."""
        doubts = 2 / (self.stop - self.start)
        return self.ratios**2 / (doubts[self.later] + doubts[self.later - 1])

    def bursts(self, lengths: Rows) -> Mask:
        """Which edges bound a brief rough spell. One still going on is news, unless there were others."""
        _, chart, start, stop, spread = self
        n, after = lengths[chart], self.later
        # The first spell may have been going on for long before the chart began.
        fewest = np.minimum(BURST_ROWS[0], n / 2) * np.where(start > 0, 1, 0.6)
        brief = stop - start < np.clip(BURST_SHARE * n, fewest, BURST_ROWS[1])
        way = np.where(spread[after] > spread[after - 1], 1, -1)
        rough, calm = after - (way < 0), after - (way > 0)
        beyond, ongoing = spread.take(rough + way, mode="clip"), (stop == n)[rough]
        returns = (start[rough] == 0) | (beyond**2 < 2 * spread[rough] * spread[calm])  # about half way
        passing = brief[rough] & ~ongoing & returns | (stop - start < FEW)[rough]
        others = np.bincount(chart[after], passing, len(lengths))[chart[after]] > 0
        return passing | brief[rough] & ongoing & others


def spells(sums: Sums, cuts: Cuts, memory: Array, unequal: float = UNEQUAL) -> Spells:
    chart, start, stop = cuts.segments(np.unique(cuts.chart), sums.lengths)
    n, after = stop - start, np.flatnonzero(start > 0)
    fitted = fit(sums, chart, start, stop, memory[chart], flat=True)
    [level] = fitted.terms
    # A far level strains its prior, which is no part of the noise.
    misfit = level.misfit - level.size**2 * level.prior * level.precision / (level.precision - level.prior)
    variance = (fitted.prior_rate / 4 + np.maximum(misfit, 0)) / (n - 0.5)
    # A few points that lean one way may be the start of another burst, so they are taken to be as rough.
    variance = np.maximum(variance, _largest(variance * (n >= FEW), chart) * (n < FEW))
    # That is known no better than the chart's longest segment shows it.
    doubt = 2 / np.where(n < FEW, np.minimum(_largest(1.0 * n, chart), 4 * FEW), n)
    ratio = np.abs(np.log(variance[after] / variance[after - 1]))
    edges = ratio > np.maximum(2 * np.log(unequal), PLAINLY * np.sqrt(doubt[after] + doubt[after - 1]))

    opens = start == 0
    opens[after[edges]] = True
    first, spell = np.flatnonzero(opens), opens.cumsum() - 1
    rows = np.bincount(spell, n).astype(np.intp)
    spread, uneven = np.sqrt(np.bincount(spell, variance * n) / rows), rows < sums.lengths[chart[first]]
    first = first[uneven]
    return Spells(edges, chart[first], start[first], start[first] + rows[uneven], spread[uneven])


def evened(sums: Sums, found: Spells, memory: Array) -> Array:
    """The values, with every spell's noise brought to the size of its chart's roughest."""
    _, chart, start, stop, spread = found
    if not len(chart):
        return sums.values
    gain, after = _largest(spread, chart) / spread, found.later
    # Two spells are joined at the level of the calmer, where it meets the other, so that no step is made.
    own, row, calm_first = chart[after], start[after], spread[after - 1] < spread[after]
    low = np.where(calm_first, np.maximum(start[after - 1], row - PIVOT), row)
    high = np.where(calm_first, row, np.minimum(stop[after], row + PIVOT))
    mean = sums.between(0, own * (sums.width + 1) + low, own * (sums.width + 1) + high) / (high - low)
    pivot = mean + (memory[own] > 0.9) * (sums.values[own, row - calm_first] - mean)
    # A few rough rows may be a change in passing, so the calm spells on either side stay as far apart.
    passing = np.flatnonzero(
        calm_first[:-1] & ~calm_first[1:] & (np.diff(after) == 1) & (np.diff(row) <= BRIEF)
    )
    pivot[passing] = pivot[passing + 1] = (pivot[passing] + pivot[passing + 1]) / 2
    shifts, values, offset = np.zeros(len(chart)), sums.values.copy(), 0.0
    shifts[after] = pivot * (gain[after - 1] - gain[after])
    for number, first, last, times, shift in zip(chart, start, stop, gain, shifts, strict=True):
        offset = offset + shift if first else 0.0
        values[number, first:last] = values[number, first:last] * times + offset
    return values


def _largest(figures: Array, chart: Rows) -> Array:
    """For each figure, the largest of its chart's."""
    largest = np.zeros(chart.max(initial=0) + 1)
    np.maximum.at(largest, chart, figures)
    return largest[chart]
