"""From suggestions to each chart's most plausible cuts: weigh them, move them, look for more, and repeat."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.segments import Rows, Sums, fit
from tui_mcmc.triage.curves import across, around
from tui_mcmc.triage.cuts import NEVER, SHORTEST, Cuts, joined
from tui_mcmc.triage.recursion import ONE_CHANGE_ODDS, weigh

ROUNDS = 5
PROMISING = np.log(0.5)  # the Bayes factor that earns a coarse peak a closer look
MOST_CUTS = 500


class Found(NamedTuple):
    cuts: Cuts  # with the chance of each
    p_change: Array
    memory: Array
    drifting: Array
    wandering: Array


def search(sums: Sums, suggested: Cuts) -> Found:
    count = len(sums.lengths)
    active = np.arange(count)
    sifted = weigh(sums, active, suggested, final=False)
    cuts, memory = suggested.where(sifted.chosen), sifted.memory
    odds, drifting, wandering = np.zeros((3, count))
    settled = []
    for turn in range(ROUNDS):
        before = np.bincount(cuts.chart, minlength=count)
        more, faint = _missed(sums, active, cuts, memory)
        tried = joined(cuts, more.where(before[more.chart] < MOST_CUTS // 2))
        curves = around(sums, tried, memory)
        moved = Cuts(tried.chart, curves.mode, np.log(curves.mass.sum(axis=1)))
        restless = np.bincount(tried.chart, np.abs(moved.row - tried.row) > 8, count) > 0
        moved = joined(moved).apart(sums.lengths)
        weighed = weigh(sums, active, moved, final=True)
        memory[active], drifting[active] = weighed.memory[active], weighed.drifting[active]
        wandering[active] = weighed.wandering[active]
        odds[active] = np.logaddexp(weighed.odds, faint + np.log1p(1e-9 - wandering))[active]
        cuts = moved._replace(weight=weighed.chance).where(weighed.chosen)
        after = np.bincount(cuts.chart, minlength=count)
        again = (after > 0) & ((after != before) | restless) & (turn < ROUNDS - 1)
        settled.append(cuts.where(~again[cuts.chart]))
        cuts, active = cuts.where(again[cuts.chart]), np.flatnonzero(again)
        if not len(active):
            break
    cuts, p_change = joined(*settled), 1 / (1 + np.exp(-np.clip(odds, -40, 40)))
    # A chart's only change is as likely as any change at all, wherever exactly it is.
    alone = np.bincount(cuts.chart, minlength=count)[cuts.chart] == 1
    cuts = cuts._replace(
        weight=np.where(alone, p_change[cuts.chart], np.minimum(cuts.weight, p_change[cuts.chart]))
    )
    return Found(cuts.where(cuts.weight > 0.5), p_change, memory, drifting, wandering)


def _missed(sums: Sums, charts: Rows, cuts: Cuts, memory: Array) -> tuple[Cuts, Array]:
    """A promising cut inside any segment; and, for an uncut chart with none, the log odds of a change."""
    chart, start, stop = cuts.segments(charts, sums.lengths)
    roomy = stop - start >= 2 * SHORTEST
    chart, start, stop = chart[roomy], start[roomy], stop[roomy]
    curves = across(sums, chart, start, stop, memory)
    gain = curves.top + np.log(curves.mass.sum(axis=1) / sums.lengths[chart])
    gain -= fit(sums, chart, start, stop, memory[chart]).evidence()
    quiet = (gain <= PROMISING) & (stop - start == sums.lengths[chart])
    faint = np.full(len(sums.lengths), NEVER)
    faint[chart[quiet]] = gain[quiet] + np.log(ONE_CHANGE_ODDS)
    return Cuts(chart, curves.mode, gain).where(gain > PROMISING), faint
