"""Which cuts are changes. Some are only joints between curves, some are too slight, and some are swells."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.segments import Fit, Rows, Sums, fit
from tui_mcmc.changes.search.cuts import Cuts, chance_of
from tui_mcmc.changes.search.refine import Settled
from tui_mcmc.changes.search.volatility import beyond_swells
from tui_mcmc.changes.search.windows import Frames, framed
from tui_mcmc.core.arrays import Array, Mask

SLIGHT = 0.15  # of the whole chart's standard deviation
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


def listed(sums: Sums, settled: Settled, slope: Array) -> Found:
    joints, lengths = settled.cuts, sums.lengths
    frames = framed(sums, joints, settled.memory)
    lasting = beyond_swells(sums, joints, frames, settled.memory)
    news = _abrupt(sums, frames, joints.row) * lasting * ~_slight(sums, frames, joints.row)
    cuts = joints._replace(weight=joints.weight * news)

    is_cut = joints.counts(lengths) > 0
    any_news = -np.expm1(joints.counts(lengths, np.log1p(-news * (1 - 1e-16))))
    p_change = settled.p_cut * np.where(is_cut, any_news, 1)
    bursts = joints.counts(lengths, lasting < 0.5) > 0
    # With no change listed, the cuts that were found are drift, unless they are bursts on a level chart.
    drifting = np.where(is_cut, ~bursts | (np.abs(slope) * lengths > 1), settled.drifting)

    # Away from flat levels in white, normal noise, the score is too sure of the row.
    plain = frames.flat & (sums.discount[frames.chart] < 0.5)
    frames = frames._replace(trust=np.maximum(plain * (1 - frames.memory**2), APPROXIMATE))
    kept = cuts.weight > 0.5
    return Found(cuts.where(kept), frames.where(kept), joints, p_change, settled.memory, drifting, bursts)


def _abrupt(sums: Sums, frames: Frames, row: Rows) -> Array:
    """The chance that a cut is abrupt, judged on the nearer half of each side, and the nearer quarter.

    If it only joins two curves, one curve across it fits those rows as well. Half the rows hold half the
    evidence for a step, an eighth of that for a turn or a gradual change, and less still for a joint.
    """
    fits = (frames.narrowed(row, part, part).fitted(sums, row) for part in (1, 2, 4))
    whole, half, quarter = (before + after - uncut for before, after, uncut in map(Fit.evidence, fits))
    sharp = np.minimum(half - whole / 10, quarter - half / 10) + 10
    return chance_of(np.where(frames.flat, half - whole / 4 + 6, np.minimum(half, sharp)))


def _slight(sums: Sums, frames: Frames, row: Rows) -> Mask:
    """Shifts under the noise in a chart that moves far more."""
    shift, spread = _flat_sides(sums, frames, row)
    least, most = np.sort(spread, axis=0)
    jump, close_spread = _flat_sides(sums, frames.narrowed(row, sums.width, sums.width), row)
    small = (shift < np.minimum(1.2 * most, SLIGHT)) & (most < np.minimum(1.5 * least, 0.4))
    return small & (frames.flat | (jump < 1.5 * close_spread.min(axis=0)))


def _flat_sides(sums: Sums, frames: Frames, row: Rows) -> tuple[Array, Array]:
    """How far apart the means of the two sides are, and the spread of each."""
    edges = np.stack([frames.start, row, frames.stop])
    sides = fit(sums, frames.chart, edges[:2], edges[1:], np.zeros(1), flat=True)
    [level] = sides.terms
    return np.abs(level.size[1] - level.size[0]), np.sqrt(np.maximum(level.misfit, 1e-30) / sides.length)
