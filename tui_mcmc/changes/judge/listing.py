"""One list of changes from the three views of each chart, and the rows on which each is to be measured."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.judge.steps import Steps
from tui_mcmc.changes.model.priors import APPROXIMATE, HEAVY_TAILS, NARROWEST, SHORTEST, TOWERING
from tui_mcmc.changes.model.segments import Rows, Sums
from tui_mcmc.changes.prepare.outliers import Noise
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.changes.search.windows import Frames
from tui_mcmc.core.arrays import Array, Mask

KINDS = ("level", "spread", "slope")


class Found(NamedTuple):
    """The changes, with the chance, the kind and the frame of each; and then figures for each chart."""

    cuts: Cuts
    kind: Rows  # a place in KINDS
    frames: Frames
    p_change: Array
    memory: Array
    pace: Array
    drifting: Array
    bursts: Mask


def listed(sums: Sums, noise: Noise, levels: Steps, spreads: Cuts, turns: Cuts, bursts: Mask) -> Found:
    p_change = levels.p_any.copy()
    for others in (spreads, turns):
        np.maximum.at(p_change, others.chart, others.weight)
    cuts, kind = _one_a_place([levels.cuts, spreads, turns], sums.lengths)
    np.maximum.at(p_change, cuts.chart, cuts.weight)

    # Each side reaches to the next change, or as far as a parabola can follow the drift.
    chart, (start, stop) = cuts.chart, cuts.neighbours(sums.lengths)
    reach = np.maximum(
        np.minimum(2 / (levels.pace * (levels.drifting > 0.5) + 1e-9)[chart], sums.width), NARROWEST
    ).astype(np.intp)
    start, stop = np.maximum(start, cuts.row - reach), np.minimum(stop, cuts.row + reach)
    turning = cuts.counts(sums.lengths, kind == KINDS.index("slope")) > 0
    memory, flat = levels.memory[chart], ((levels.drifting < 0.5) & ~turning)[chart]
    # Away from flat levels in white, normal noise, the score is too sure of the row.
    trust = np.maximum((flat & (noise.kurtosis[chart] < HEAVY_TAILS)) * (1 - memory**2), APPROXIMATE)
    # A step that takes two rows suits the score badly wherever it is cut. If it towers, it stays put.
    beside = sums.values[chart[:, None], cuts.row[:, None] + np.arange(-SHORTEST, SHORTEST)]
    jump = np.abs(np.median(beside[:, SHORTEST:], axis=1) - np.median(beside[:, :SHORTEST], axis=1))
    towers = (kind == KINDS.index("level")) & (jump > 2 * TOWERING * np.sqrt(sums.noise[chart]))
    # A turn stays nearer to its own corner than to the next, whose place the score would gladly take.
    turn_room = np.maximum(np.minimum(cuts.row - start, stop - cuts.row) // 2, 1)
    leeway = np.select([towers, kind == KINDS.index("slope")], [1, turn_room], stop - start)
    frames = Frames(chart, start, stop, memory, flat, trust, leeway)
    return Found(cuts, kind, frames, p_change, levels.memory, levels.pace, levels.drifting, bursts)


def _one_a_place(views: list[Cuts], lengths: Rows) -> tuple[Cuts, Rows]:
    """The likely cuts and their kinds. A sure change of level is called that, whatever came with it."""
    cuts = Cuts(*map(np.concatenate, zip(*views, strict=True)))
    kind = np.repeat(np.arange(len(views)), [len(own.row) for own in views])
    order = np.argsort(cuts.places, kind="stable")
    order = order[((cuts.weight > 0.5) & (cuts.row <= lengths[cuts.chart] - SHORTEST))[order]]
    cuts, kind = cuts.where(order), kind[order]
    while len(close := np.flatnonzero((np.diff(cuts.chart) == 0) & (np.diff(cuts.row) < SHORTEST))):
        worth, kept = cuts.weight - kind / 100, np.ones(len(kind), bool)
        kept[close + (worth[close] >= worth[close + 1])] = False
        cuts, kind = cuts.where(kept), kind[kept]
    return cuts, kind
