"""From suggestions to each chart's most plausible cuts: weigh them, move them, look for more, and repeat."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array, Mask
from tui_mcmc.scenarios.segments import MEMORIES, Rows, Sums, fit
from tui_mcmc.triage.curves import across, around
from tui_mcmc.triage.cuts import NEVER, SHORTEST, Cuts, joined
from tui_mcmc.triage.frames import Frames, framed, is_flat
from tui_mcmc.triage.recursion import ONE_CHANGE_ODDS, Hints, weigh

PROMISING = np.log(0.5)  # the Bayes factor that earns a coarse peak a closer look
MOST_CUTS = 500
SLIGHT = 0.15  # of the whole chart's standard deviation
APPROXIMATE = 0.8


class Found(NamedTuple):
    """The changes with the chance and the frame of each; and then figures for each chart."""

    cuts: Cuts
    frames: Frames
    joints: Cuts  # the changes, and the places where one curve merely gives way to the next
    p_change: Array
    memory: Array
    drifting: Array
    bursts: Rows


def search(sums: Sums, suggested: Cuts, hints: Hints) -> Found:
    count = len(sums.lengths)
    joints, odds, memory, drifting = _settle(sums, suggested, hints)
    p_change = _chance(odds)
    # A chart's only cut is as likely as any cut at all, wherever exactly it is.
    counts, ceiling = np.bincount(joints.chart, minlength=count), p_change[joints.chart]
    joints = joints._replace(
        weight=np.where(counts[joints.chart] == 1, ceiling, np.minimum(joints.weight, ceiling))
    )
    joints = joints.where(joints.weight > 0.5)
    frames = framed(sums, joints, memory)
    slight, burst = _humdrum(sums, frames, joints.row)
    abrupt = _abrupt(sums, frames, joints.row) * ~(slight | burst)
    cuts = joints._replace(weight=joints.weight * abrupt)
    cut = np.unique(joints.chart)
    p_change[cut] *= -np.expm1(np.bincount(joints.chart, np.log1p(-abrupt * (1 - 1e-16)), count))[cut]
    bursts = np.bincount(joints.chart, burst, count).astype(int) // 2
    drifting[cut] = bursts[cut] == 0
    listed = cuts.weight > 0.5
    # Away from flat levels in white, normal noise the score is only an approximation, and too sure of the row.
    plain = frames.flat & (sums.discount[frames.chart] < 0.5)
    frames = frames._replace(
        trust=np.where(plain, np.maximum(1 - frames.memory**2, APPROXIMATE), APPROXIMATE)
    )
    return Found(cuts.where(listed), frames.where(listed), joints, p_change, memory, drifting, bursts)


def _settle(sums: Sums, suggested: Cuts, hints: Hints) -> tuple[Cuts, Array, Array, Array]:
    count = len(sums.lengths)
    active = np.arange(count)
    sifted = weigh(sums, active, suggested, hints, final=False)
    cuts, memory = suggested.where(sifted.chosen), sifted.memory
    hints = hints._replace(memories=np.where(memory < 0.01, 1, len(MEMORIES)))
    odds, drifting = np.zeros((2, count))
    settled = []
    rounds = 3 if sums.width <= 2048 else 5
    for turn in range(rounds):
        before = np.bincount(cuts.chart, minlength=count)
        more, faint = _missed(sums, active, cuts, memory)
        tried = joined(cuts, more.where(before[more.chart] < MOST_CUTS // 2))
        curves = around(sums, framed(sums, tried, memory), tried.row, round(2.5 * sums.width**0.28))
        moved = Cuts(tried.chart, curves.mode, np.log(curves.mass.sum(axis=1)))
        restless = np.bincount(tried.chart, np.abs(moved.row - tried.row) > 8, count) > 0
        moved = joined(moved).apart(sums.lengths)
        weighed = weigh(sums, active, moved, hints, final=True)
        memory[active], drifting[active] = weighed.memory[active], weighed.drifting[active]
        odds[active] = np.logaddexp(weighed.odds, faint + np.log1p(1e-3 - weighed.drifting))[active]
        cuts = moved._replace(weight=weighed.chance).where(weighed.chosen)
        after = np.bincount(cuts.chart, minlength=count)
        again = (after > 0) & ((after != before) | restless) & (turn < rounds - 1)
        settled.append(cuts.where(~again[cuts.chart]))
        cuts, active = cuts.where(again[cuts.chart]), np.flatnonzero(again)
        if not len(active):
            break
    return joined(*settled), odds, memory, drifting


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


def _abrupt(sums: Sums, frames: Frames, row: Rows) -> Array:
    """The chance that a cut is a change and not a mere joint, which one curve across it would fit as well."""
    near = frames.narrowed(row, 2, 2)
    close, whole = (
        frame.score(sums, row[:, None])[:, 0] / frame.trust - frame.uncut(sums) for frame in (near, frames)
    )
    # Half the rows hold half the evidence for a step, but only an eighth of that for a gradual change.
    odds = np.where(frames.flat, close - 0.25 * whole + 6, close)
    return _chance(odds)


def _humdrum(sums: Sums, frames: Frames, row: Rows) -> tuple[Mask, Mask]:
    """The cuts that are real enough, but no news: slight ones, and those between bursts that keep coming."""
    sides = fit(
        sums,
        frames.chart,
        np.stack([frames.start, row]),
        np.stack([row, frames.stop]),
        np.zeros(1),
        flat=True,
    )
    [level] = sides.terms
    shift, spread = (
        np.abs(level.size[1] - level.size[0]),
        np.sqrt(np.maximum(level.misfit, 1e-30) / sides.length),
    )
    least, most = np.sort(spread, axis=0)
    slight = (shift < np.minimum(1.2 * most, SLIGHT)) & (most < np.minimum(1.5 * least, 0.4))
    burst = (shift < 1.5 * most) & (most > 1.3 * least)
    ups, downs = (np.bincount(frames.chart, burst & (side == most))[frames.chart] for side in spread[::-1])
    return slight, (shift < 3 * most) & (most > 1.3 * least) & (np.minimum(ups, downs) >= 3)


def _chance(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(log_odds, -40, 40)))
