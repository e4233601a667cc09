"""From suggestions to each chart's most plausible cuts: weigh them, move them, look for more, and repeat."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.segments import MEMORIES, Rows, Sums, fit
from tui_mcmc.changes.search.cuts import NEVER, SHORTEST, Cuts, chance_of, joined
from tui_mcmc.changes.search.forward_backward import ONE_CHANGE_ODDS, Hints, weigh
from tui_mcmc.changes.search.positions import across, around, cells
from tui_mcmc.changes.search.windows import Frames, framed, is_flat
from tui_mcmc.core.arrays import Array

PROMISING = np.log(0.5)  # the Bayes factor that earns a coarse peak a closer look
MOST_CUTS = 250  # beyond which no more are looked for
FAR = 8  # rows; a cut that moves farther is looked at again


class Settled(NamedTuple):
    """The cuts that are more likely than not, with their chances; and then figures for each chart."""

    cuts: Cuts
    p_cut: Array
    memory: Array
    drifting: Array


def search(sums: Sums, cuts: Cuts, memory: Array, hints: Hints) -> Settled:
    """`cuts` and `memory` are a first guess."""
    lengths, rounds = sums.lengths, 3 if sums.width <= 2048 else 5
    active, (odds, drifting) = np.arange(len(lengths)), np.zeros((2, len(lengths)))
    done: list[Cuts] = []
    memory = memory * (memory > 0.01)
    hints = hints._replace(memories=np.where(memory > 0, len(MEMORIES), 1))
    while len(active):
        before = cuts.counts(lengths)
        more, faint = _missed(sums, active, cuts, memory)
        tried = joined(cuts, more.where(before[more.chart] < MOST_CUTS))
        curves = around(sums, framed(sums, tried, memory), tried.row, cells(sums, 2.5))
        moved = joined(Cuts(tried.chart, curves.mode, np.log(curves.mass.sum(axis=1)))).apart(lengths)

        weighed = weigh(sums, active, moved, hints, final=True)
        memory[active], drifting[active] = weighed.memory[active], weighed.drifting[active]
        odds[active] = np.logaddexp(weighed.odds, faint + np.log1p(1e-3 - weighed.drifting))[active]
        cuts = moved._replace(weight=weighed.chance).where(weighed.chosen)

        after = cuts.counts(lengths)
        unsettled = (after != before) | (tried.counts(lengths, np.abs(curves.mode - tried.row) > FAR) > 0)
        again = unsettled & (after > 0) & (len(done) < rounds - 1)
        done.append(cuts.where(~again[cuts.chart]))
        cuts, active = cuts.where(again[cuts.chart]), np.flatnonzero(again)

    # A chart's only cut is as likely as any cut at all, wherever exactly it is.
    cuts, p_cut = joined(*done), chance_of(odds)
    alone = cuts.counts(lengths)[cuts.chart] == 1
    chance = np.minimum(np.maximum(cuts.weight, alone), p_cut[cuts.chart])
    return Settled(cuts._replace(weight=chance).where(chance > 0.5), p_cut, memory, drifting)


def _missed(sums: Sums, charts: Rows, cuts: Cuts, memory: Array) -> tuple[Cuts, Array]:
    """A promising cut inside any segment; and, for an uncut chart with none, the log odds of a change."""
    chart, start, stop = cuts.segments(charts, sums.lengths)
    chart, start, stop = (column[stop - start >= 2 * SHORTEST] for column in (chart, start, stop))
    uncut, n = fit(sums, chart, start, stop, memory[chart]), sums.lengths[chart]
    curves = across(sums, Frames(chart, start, stop, memory[chart], is_flat(uncut), np.ones(len(chart))))
    gain = curves.top + np.log(curves.mass.sum(axis=1) / n) - uncut.evidence()
    quiet = (gain <= PROMISING) & (stop - start == n)
    faint = np.full(len(sums.lengths), NEVER)
    faint[chart[quiet]] = gain[quiet] + np.log(ONE_CHANGE_ODDS)
    return Cuts(chart, curves.mode, gain).where(gain > PROMISING), faint
