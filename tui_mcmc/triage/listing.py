"""Which cuts are changes. Some are only joints between curves, some are too slight, and some are bursts."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array, Mask
from tui_mcmc.scenarios.segments import Rows, Sums, fit
from tui_mcmc.triage.cuts import Cuts, chance_of
from tui_mcmc.triage.frames import Frames, framed
from tui_mcmc.triage.search import Settled

SLIGHT = 0.15  # of the whole chart's standard deviation
FICKLE = 0.85  # the discount above which a chart's spread is never still
HABITUAL = 3  # bursts
APPROXIMATE = 0.8  # the trust in a position's score where the model is only near the truth


class Found(NamedTuple):
    """The changes, with the chance and the frame of each; and then figures for each chart."""

    cuts: Cuts
    frames: Frames
    joints: Cuts  # every cut, whether it is a change or not
    p_change: Array
    memory: Array
    drifting: Array
    bursts: Mask


def listed(sums: Sums, settled: Settled, steepness: Array) -> Found:
    joints, count = settled.cuts, len(sums.lengths)
    frames = framed(sums, joints, settled.memory)
    slight, burst = _humdrum(sums, frames, joints.row)
    burst |= (sums.discount[frames.chart] > FICKLE) & _swell(sums, frames, joints.row)
    news = _abrupt(sums, frames, joints.row) * ~(slight | burst)
    cuts = joints._replace(weight=joints.weight * news)

    is_cut = np.bincount(joints.chart, minlength=count) > 0
    any_news = -np.expm1(np.bincount(joints.chart, np.log1p(-news * (1 - 1e-16)), count))
    p_change = settled.p_cut * np.where(is_cut, any_news, 1)
    bursts = np.bincount(joints.chart[burst], minlength=count) > 0
    # With no change listed, the cuts that were found are drift, unless they are bursts on a level chart.
    drifting = np.where(is_cut, ~bursts | (steepness > 1.1), settled.drifting)

    # Away from flat levels in white, normal noise, the score is too sure of the row.
    plain = frames.flat & (sums.discount[frames.chart] < 0.5)
    frames = frames._replace(trust=np.maximum(plain * (1 - frames.memory**2), APPROXIMATE))
    kept = cuts.weight > 0.5
    return Found(
        cuts.where(kept),
        frames.where(kept),
        joints,
        p_change,
        settled.memory,
        drifting,
        bursts | (sums.discount > FICKLE),
    )


def _abrupt(sums: Sums, frames: Frames, row: Rows) -> Array:
    """The chance that a cut is abrupt, judged on the nearer half of each side.

    If it only joins two curves, one curve across it fits those rows as well. Between flat segments, they
    hold half the evidence for a step, but only an eighth of that for a gradual change.
    """
    near = frames.narrowed(row, 2, 2)
    close, whole = (frame.score(sums, row[:, None])[:, 0] - frame.uncut(sums) for frame in (near, frames))
    return chance_of(np.where(frames.flat, close - whole / 4 + 6, close))


def _humdrum(sums: Sums, frames: Frames, row: Rows) -> tuple[Mask, Mask]:
    """Shifts under the noise in a chart that moves far more; and the edges of bursts that keep coming."""
    shift, spread = _flat_sides(sums, frames, row)
    least, most = np.sort(spread, axis=0)
    jump, close_spread = _flat_sides(sums, frames.narrowed(row, sums.width, sums.width), row)
    slight = (shift < np.minimum(1.2 * most, SLIGHT)) & (most < np.minimum(1.5 * least, 0.4))
    slight &= frames.flat | (jump < 1.5 * close_spread.min(axis=0))
    rougher = most > 1.3 * least
    edge = rougher & (shift < 1.5 * most)
    downs, ups = (np.bincount(frames.chart, edge & (side == most)) for side in spread)
    return slight, rougher & (shift < 3 * most) & (np.minimum(ups, downs)[frames.chart] >= HABITUAL)


def _swell(sums: Sums, frames: Frames, row: Rows) -> Mask:
    """Cuts where the spread changes under threefold, and one curve fits both sides as well as two."""
    starts, stops = np.stack([frames.start, row, frames.start]), np.stack([row, frames.stop, frames.stop])
    fitted = fit(sums, frames.chart, starts, stops, frames.memory)
    misfit = np.where(frames.flat, fitted.terms[0].misfit, fitted.terms[-1].misfit)
    least, most = np.sort(misfit[:2] / fitted.length[:2], axis=0)
    return (most < 9 * least) & (misfit[2] - misfit[0] - misfit[1] < 16 * most)


def _flat_sides(sums: Sums, frames: Frames, row: Rows) -> tuple[Array, Array]:
    """How far apart the means of the two sides are, and the spread of each."""
    edges = np.stack([frames.start, row, frames.stop])
    sides = fit(sums, frames.chart, edges[:2], edges[1:], np.zeros(1), flat=True)
    [level] = sides.terms
    return np.abs(level.size[1] - level.size[0]), np.sqrt(np.maximum(level.misfit, 1e-30) / sides.length)
