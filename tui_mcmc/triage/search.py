"""From suggestions to each chart's most plausible cuts: weigh them, move them, look for more, and repeat."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.segments import Rows, Sums
from tui_mcmc.triage.curves import across, around
from tui_mcmc.triage.cuts import NEVER, SHORTEST, Cuts, joined
from tui_mcmc.triage.frames import Frames, framed, is_flat
from tui_mcmc.triage.recursion import ONE_CHANGE_ODDS, weigh

ROUNDS = 5
PROMISING = np.log(0.5)  # the Bayes factor that earns a coarse peak a closer look
MOST_CUTS = 500


class Found(NamedTuple):
    """The changes with the chance and the frame of each; and then figures for each chart."""

    cuts: Cuts
    frames: Frames
    joints: Cuts  # the changes, and the places where one curve merely gives way to the next
    p_change: Array
    memory: Array
    drifting: Array


def search(sums: Sums, suggested: Cuts) -> Found:
    count = len(sums.lengths)
    joints, odds, memory, drifting = _settle(sums, suggested)
    p_change = _chance(odds)
    # A chart's only cut is as likely as any cut at all, wherever exactly it is.
    counts, ceiling = np.bincount(joints.chart, minlength=count), p_change[joints.chart]
    joints = joints._replace(
        weight=np.where(counts[joints.chart] == 1, ceiling, np.minimum(joints.weight, ceiling))
    )
    joints = joints.where(joints.weight > 0.5)
    frames = framed(sums, joints, memory)
    abrupt = _abrupt(sums, frames, joints.row)
    cuts = joints._replace(weight=joints.weight * abrupt)
    cut = np.unique(joints.chart)
    p_change[cut] *= -np.expm1(np.bincount(joints.chart, np.log1p(-abrupt * (1 - 1e-16)), count))[cut]
    drifting[cut] = 1
    listed = cuts.weight > 0.5
    return Found(cuts.where(listed), frames.where(listed), joints, p_change, memory, drifting)


def _settle(sums: Sums, suggested: Cuts) -> tuple[Cuts, Array, Array, Array]:
    count = len(sums.lengths)
    active = np.arange(count)
    sifted = weigh(sums, active, suggested, final=False)
    cuts, memory = suggested.where(sifted.chosen), sifted.memory
    odds, drifting = np.zeros((2, count))
    settled = []
    for turn in range(ROUNDS):
        before = np.bincount(cuts.chart, minlength=count)
        more, faint = _missed(sums, active, cuts, memory)
        tried = joined(cuts, more.where(before[more.chart] < MOST_CUTS // 2))
        curves = around(sums, framed(sums, tried, memory), tried.row)
        moved = Cuts(tried.chart, curves.mode, np.log(curves.mass.sum(axis=1)))
        restless = np.bincount(tried.chart, np.abs(moved.row - tried.row) > 8, count) > 0
        moved = joined(moved).apart(sums.lengths)
        weighed = weigh(sums, active, moved, final=True)
        memory[active], drifting[active] = weighed.memory[active], weighed.drifting[active]
        odds[active] = np.logaddexp(weighed.odds, faint + np.log1p(1e-9 - weighed.wandering))[active]
        cuts = moved._replace(weight=weighed.chance).where(weighed.chosen)
        after = np.bincount(cuts.chart, minlength=count)
        again = (after > 0) & ((after != before) | restless) & (turn < ROUNDS - 1)
        settled.append(cuts.where(~again[cuts.chart]))
        cuts, active = cuts.where(again[cuts.chart]), np.flatnonzero(again)
        if not len(active):
            break
    return joined(*settled), odds, memory, drifting


def _missed(sums: Sums, charts: Rows, cuts: Cuts, memory: Array) -> tuple[Cuts, Array]:
    """A promising cut inside any segment; and, for an uncut chart with none, the log odds of a change."""
    chart, start, stop = cuts.segments(charts, sums.lengths)
    piece = chart, start, stop, memory[chart]
    frames = Frames(*piece, is_flat(sums, *piece)).where(stop - start >= 2 * SHORTEST)
    curves, n = across(sums, frames), sums.lengths[frames.chart]
    gain = curves.top + np.log(curves.mass.sum(axis=1) / n) - frames.uncut(sums)
    quiet = (gain <= PROMISING) & (frames.stop - frames.start == n)
    faint = np.full(len(sums.lengths), NEVER)
    faint[frames.chart[quiet]] = gain[quiet] + np.log(ONE_CHANGE_ODDS)
    return Cuts(frames.chart, curves.mode, gain).where(gain > PROMISING), faint


def _abrupt(sums: Sums, frames: Frames, row: Rows) -> Array:
    """The chance that a cut is a change and not a mere joint, which one curve across it would fit as well."""
    near = frames.narrowed(row, 2, 2)
    return np.where(frames.flat, 1, _chance(near.score(sums, row[:, None])[:, 0] - near.uncut(sums)))


def _chance(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(log_odds, -40, 40)))
