"""From suggestions to each chart's most plausible cuts: weigh them, move them, look for more, and repeat."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.segments import MEMORIES, Rows, Sums
from tui_mcmc.triage.curves import across, around, cells
from tui_mcmc.triage.cuts import NEVER, SHORTEST, Cuts, chance_of, joined
from tui_mcmc.triage.frames import Frames, framed, is_flat
from tui_mcmc.triage.recursion import ONE_CHANGE_ODDS, Hints, weigh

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
    count, rounds = len(sums.lengths), 3 if sums.width <= 2048 else 5
    active, (odds, drifting) = np.arange(count), np.zeros((2, count))
    done: list[Cuts] = []
    memory = memory.copy()
    hints = hints._replace(memories=np.where(memory < 0.01, 1, len(MEMORIES)))
    while len(active):
        before = np.bincount(cuts.chart, minlength=count)
        more, faint = _missed(sums, active, cuts, memory)
        tried = joined(cuts, more.where(before[more.chart] < MOST_CUTS))
        curves = around(sums, framed(sums, tried, memory), tried.row, cells(sums, 2.5))
        moved = joined(Cuts(tried.chart, curves.mode, np.log(curves.mass.sum(axis=1)))).apart(sums.lengths)

        weighed = weigh(sums, active, moved, hints, final=True)
        memory[active], drifting[active] = weighed.memory[active], weighed.drifting[active]
        odds[active] = np.logaddexp(weighed.odds, faint + np.log1p(1e-3 - weighed.drifting))[active]
        cuts = moved._replace(weight=weighed.chance).where(weighed.chosen)

        after = np.bincount(cuts.chart, minlength=count)
        unsettled = (after != before) | (
            np.bincount(tried.chart, np.abs(curves.mode - tried.row) > FAR, count) > 0
        )
        again = unsettled & (after > 0) & (len(done) < rounds - 1)
        done.append(cuts.where(~again[cuts.chart]))
        cuts, active = cuts.where(again[cuts.chart]), np.flatnonzero(again)

    # A chart's only cut is as likely as any cut at all, wherever exactly it is.
    cuts, p_cut = joined(*done), chance_of(odds)
    alone = np.bincount(cuts.chart)[cuts.chart] == 1
    chance = np.minimum(np.maximum(cuts.weight, alone), p_cut[cuts.chart])
    return Settled(cuts._replace(weight=chance).where(chance > 0.5), p_cut, memory, drifting)


def _missed(sums: Sums, charts: Rows, cuts: Cuts, memory: Array) -> tuple[Cuts, Array]:
    """A promising cut inside any segment; and, for an uncut chart with none, the log odds of a change."""
    chart, start, stop = cuts.segments(charts, sums.lengths)
    piece = chart, start, stop, memory[chart]
    frames = Frames(*piece, is_flat(sums, *piece), np.ones(len(chart))).where(stop - start >= 2 * SHORTEST)
    curves, n = across(sums, frames), sums.lengths[frames.chart]
    gain = curves.top + np.log(curves.mass.sum(axis=1) / n) - frames.uncut(sums)
    quiet = (gain <= PROMISING) & (frames.stop - frames.start == n)
    faint = np.full(len(sums.lengths), NEVER)
    faint[frames.chart[quiet]] = gain[quiet] + np.log(ONE_CHANGE_ODDS)
    return Cuts(frames.chart, curves.mode, gain).where(gain > PROMISING), faint
