"""From suggestions to each chart's cuts: choose some, move them, look for more, and repeat.

The search is generous, and knows only flat segments. It cuts a drift into steps, which the judge then drops.
"""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.priors import CUT_RATE, MEMORIES, SHORTEST
from tui_mcmc.changes.model.segments import Rows, Sums, fit
from tui_mcmc.changes.search.cuts import NEVER, Cuts, joined
from tui_mcmc.changes.search.partition import partition
from tui_mcmc.changes.search.positions import across, around, cells
from tui_mcmc.changes.search.windows import Frames, between_cuts
from tui_mcmc.core.arrays import Array

FAR = 8  # rows; a cut that moves farther is looked at again


class Settled(NamedTuple):
    """The cuts, each with the log of how many rows it stands for; and then figures for each chart."""

    cuts: Cuts
    memory: Array
    faint: Array  # where it has no cut, the log Bayes factor for one


def search(sums: Sums, suggested: Cuts) -> Settled:
    lengths, rounds = sums.lengths, 2 if sums.width <= 2048 else 4
    active, faint = np.arange(len(lengths)), np.full(len(lengths), NEVER)
    done: list[Cuts] = []
    # A chart whose differences vary as much as its values has no long memory to look for.
    chosen, memory = partition(sums, active, suggested, np.where(sums.noise > 0.8, 2, len(MEMORIES)))
    cuts, memories = suggested.where(chosen), np.where(memory > 0, len(MEMORIES), 1)
    while len(active):
        before = cuts.counts(lengths)
        more = _best_in_each_segment(sums, active, cuts, memory)
        faint[more.chart] = more.weight
        promising = more.weight + np.log(CUT_RATE) > -1
        tried = joined(cuts, more.where(promising))
        curves = around(sums, between_cuts(tried, lengths, memory), tried.row, cells(sums, 2.5))
        moved = joined(Cuts(tried.chart, curves.mode, np.log(curves.mass.sum(axis=1)))).apart(lengths)

        active = np.unique(moved.chart)
        chosen, fitted = partition(sums, active, moved, memories)
        cuts, memory[active] = moved.where(chosen), fitted[active]
        after = cuts.counts(lengths)
        unsettled = (after != before) | (tried.counts(lengths, np.abs(curves.mode - tried.row) > FAR) > 0)
        again = unsettled & (after > 0) & (len(done) < rounds - 1)
        done.append(cuts.where(~again[cuts.chart]))
        cuts, active = cuts.where(again[cuts.chart]), np.flatnonzero(again)
    return Settled(joined(*done), memory, faint)


def _best_in_each_segment(sums: Sums, charts: Rows, cuts: Cuts, memory: Array) -> Cuts:
    """From a coarse look. The weight of each is the log Bayes factor for a cut anywhere in its segment."""
    chart, start, stop = cuts.segments(charts, sums.lengths)
    chart, start, stop = (column[stop - start >= 2 * SHORTEST] for column in (chart, start, stop))
    curves = across(sums, Frames(chart, start, stop, memory[chart], chart >= 0, np.ones(len(chart)), stop))
    uncut = fit(sums, chart, start, stop, memory[chart], flat=True).evidence()
    return Cuts(
        chart, curves.mode, curves.top + np.log(curves.mass.sum(axis=1) / sums.lengths[chart]) - uncut
    )
