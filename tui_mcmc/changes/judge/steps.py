"""Each chart's steps: its cuts are weighed a few at a time, and it is searched for any that were missed."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.judge.evidence import weigh
from tui_mcmc.changes.model.priors import HOPELESS, WORTH_A_TRY, View
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.search.cuts import Cuts, joined
from tui_mcmc.core.arrays import Array

ROUNDS = 6
MOST_CUTS_AT_ONCE = 12  # the work grows as their cube
SLAB = 2**17  # numbers in the columns of the charts that are weighed together


class Steps(NamedTuple):
    """The cuts with their chances; and then figures for each chart of the block, 0 if it was not judged."""

    cuts: Cuts
    p_any: Array
    memory: Array
    pace: Array  # one over the rows within which its background drifts by no more than its noise
    drifting: Array


class Charts(NamedTuple):
    values: Array  # (charts, width)
    lengths: Rows
    grain: Array  # the variance that rounding adds
    temper: Array
    searched: bool = True  # the cuts are all that a search of white noise would find


def judged(block: Charts, charts: Rows, cuts: Cuts, view: View, rounds: int = ROUNDS) -> Steps:
    """A cut's weight is the log of how many rows it stands for. After the first round, more may be added."""
    lengths, figures, done = block.lengths, np.zeros((4, len(block.lengths))), []
    added = np.ones(len(cuts.row), bool)
    for turn in range(rounds):
        chance, figures[:, charts], more = _once(block, charts, cuts, view)
        # A chart is searched further for as long as that goes on paying.
        hopeful = (turn == 0) | (cuts.counts(lengths, added & (chance > 0.5)) > 0)
        more = more.where(hopeful[more.chart] & (turn < rounds - 1))
        # Cuts that were weighed apart are weighed again with new neighbours, once some have been dropped.
        thinned = (cuts.counts(lengths) > MOST_CUTS_AT_ONCE) & (cuts.counts(lengths, chance <= HOPELESS) > 0)
        again = (more.counts(lengths) > 0) | thinned & (turn < rounds - 1)
        done.append(cuts._replace(weight=chance).where(~again[cuts.chart]))
        kept = again[cuts.chart] & (chance > HOPELESS) & ~np.isin(cuts.places, more.places)
        cuts, charts = joined(cuts.where(kept), more), np.flatnonzero(again)
        added = np.isin(cuts.places, more.places)
        if not len(charts):
            break
    return Steps(joined(*done), *figures)


def _once(block: Charts, charts: Rows, cuts: Cuts, view: View) -> tuple[Array, Array, Cuts]:
    """The cuts' chances, the charts' figures, and a promising further cut in any stretch."""
    chart, start, stop, first, count = _stretches(charts, cuts, block.lengths)
    chance, figures, further = np.zeros(len(cuts.row)), np.zeros((4, len(chart))), np.zeros((3, len(chart)))
    shapes = (stop - start) * (MOST_CUTS_AT_ONCE + 1) + count
    for shape in np.unique(shapes).tolist():
        (n, many), alike = divmod(shape, MOST_CUTS_AT_ONCE + 1), np.flatnonzero(shapes == shape)
        for k in np.array_split(alike, min(len(alike), 1 + len(alike) * n * (many + 1) // SLAB)):
            own, origin = first[k, None] + np.arange(many), start[k, None]
            values = block.values[chart[k, None], origin + np.arange(n)]
            noise = block.grain[chart[k]], block.temper[chart[k]]
            found = weigh(values, cuts.row[own] - origin, cuts.weight[own], *noise, view, block.searched)
            chance[own] = found.chance
            figures[:, k] = found.p_any, found.memory, found.corner / n, found.drifting
            further[:, k] = start[k] + found.next_row, found.next_breadth, found.next_clarity
    firsts, rows = np.searchsorted(chart, charts), stop - start
    means = np.add.reduceat(figures * rows, firsts, axis=1) / np.add.reduceat(rows, firsts)
    means[0] = np.maximum.reduceat(figures[0], firsts)
    more = joined(
        Cuts(chart, further[0].astype(np.intp), further[1]).where(further[2] > WORTH_A_TRY * np.log(rows))
    )
    return chance, means, more.apart(block.lengths)


def _stretches(charts: Rows, cuts: Cuts, lengths: Rows) -> tuple[Rows, Rows, Rows, Rows, Rows]:
    """The chart, start and stop of each; its first cut, and how many it has. They overlap by a segment."""
    counts = cuts.counts(lengths)
    parts = np.maximum(-(-counts // MOST_CUTS_AT_ONCE), 1)
    chart = np.repeat(charts, parts[charts])
    part = np.arange(len(chart)) - np.searchsorted(chart, chart)
    first, end = (
        np.searchsorted(cuts.chart, chart) + counts[chart] * k // parts[chart] for k in (part, part + 1)
    )
    rows = np.append(cuts.row, 0)
    start, stop = (
        np.where(part > 0, rows[first - 1], 0),
        np.where(part + 1 < parts[chart], rows[end], lengths[chart]),
    )
    return chart, start, stop, first, end - first
