"""Changes in growth: the judge, put to a chart's differences, in which a turn is a step."""

import numpy as np

from tui_mcmc.changes.judge.spells import evened, spells
from tui_mcmc.changes.judge.steps import Charts, Steps, judged
from tui_mcmc.changes.model.priors import (
    BRIEF,
    CLEAN,
    FAINT_GROWTH,
    GROWTH,
    PLAIN_MEMORY,
    SHORTEST,
    TOWERING,
    UNEQUAL_GAINS,
)
from tui_mcmc.changes.model.segments import Rows, Sums
from tui_mcmc.changes.prepare.outliers import Noise
from tui_mcmc.changes.search.corners import corners
from tui_mcmc.changes.search.cuts import Cuts, joined
from tui_mcmc.core.arrays import Array

FEWEST_TO_TURN = 4 * SHORTEST
NEAR_A_STEP = np.arange(-SHORTEST - 1, SHORTEST + 1)  # a turn so close is part of the step


def turns(sums: Sums, noise: Noise, levels: Steps, log_size: Array) -> Cuts:
    """Each turn's first point on its new course, and its chance. `log_size` is 0 unless a chart is in logs.

    A corner that anyone can see has only to be more than a random walk or a smooth curve would give. Where
    the gains are otherwise plain noise, as a counter's are, any step in them counts, seen or not.
    """
    steps = levels.cuts.where(levels.cuts.weight > 0.5)
    charts = _far_moving(sums, levels, steps)
    if not len(charts):
        return steps.where(charts)
    values, lengths, every = noise.cleaned[charts], sums.lengths[charts] - 1, np.arange(len(charts))
    steps = _among(steps, charts)

    size = log_size[charts, None]
    shown = np.where(size > 0, np.exp((values - values.max(axis=1, keepdims=True)) * size), values)
    climbs = _gains(shown, lengths, steps) / (np.ptp(shown, axis=1, keepdims=True) + 1e-300)
    seen = corners(climbs.cumsum(axis=1) - climbs, lengths + 1)

    gains = Sums.of(_gains(values, lengths, steps), lengths)
    none = np.zeros(len(charts))
    block = Charts(gains.values, lengths, none + 1e-6, none + 1)
    even = block._replace(values=evened(gains, spells(gains, seen, none, UNEQUAL_GAINS), none))
    # A step often starts a new course too. That turn is part of the step, so its row costs nothing.
    free = steps._replace(weight=np.log(lengths[steps.chart]))
    visible = judged(even, every, joined(_with_breadth(gains, seen), free), GROWTH, rounds=1).cuts
    likely = visible.where((visible.weight > 0.5) & ~np.isin(visible.places, free.places))
    tried = joined(_with_breadth(gains, likely), free)
    exact = judged(block._replace(searched=False), every, tried, FAINT_GROWTH)
    plain = (exact.p_any > 0.5) & (exact.memory < PLAIN_MEMORY) & (exact.drifting < 0.5)
    found = joined(visible.where(~plain[visible.chart]), exact.cuts.where(plain[exact.cuts.chart]))
    found = found.where(~np.isin(found.places, free.places[:, None] + NEAR_A_STEP))
    return Cuts(charts[found.chart], found.row + 1, found.weight)


def _far_moving(sums: Sums, levels: Steps, steps: Cuts) -> Rows:
    """The charts that move far more than their noise, even without their steps."""
    least = sums.noise / (CLEAN * (1 + GROWTH.short / sums.lengths))  # variance, of a chart whose own is 1
    moves = (least < 1) & (levels.memory + levels.drifting > 0.5)
    charts = np.flatnonzero(moves & (sums.lengths >= FEWEST_TO_TURN))
    if not len(charts):
        return charts
    lengths = sums.lengths[charts] - 1
    rest = _gains(sums.values[charts, :-1], lengths, _among(steps, charts)).cumsum(axis=1)
    return charts[Sums.of(rest, lengths, flat=True).scale ** 2 > least[charts]]


def _among(cuts: Cuts, charts: Rows) -> Cuts:
    """Those of `charts`, which are numbered afresh."""
    cuts = cuts.where(np.isin(cuts.chart, charts))
    return cuts._replace(chart=np.searchsorted(charts, cuts.chart))


def _gains(values: Array, lengths: Rows, steps: Cuts) -> Array:
    """From each point to the next, with the usual gain in place of each step in the level."""
    gains = np.diff(values, append=values[:, -1:])
    chart, near = steps.chart[:, None], np.arange(-BRIEF, BRIEF + 1)
    rows = (steps.row[:, None] - 1 + near).clip(0, lengths[chart] - 1)
    usual = np.median(gains[chart, rows], axis=1, keepdims=True)
    odd = np.abs(gains[chart, rows] - usual)
    taken = (near == 0) | (np.abs(near) <= SHORTEST) & (
        odd > TOWERING * np.median(odd, axis=1, keepdims=True)
    )
    step, place = np.nonzero(taken)  # a step may take a few rows
    gains[steps.chart[step], rows[step, place]] = usual[step, 0]
    return gains


def _with_breadth(gains: Sums, cuts: Cuts) -> Cuts:
    """Weighted by the log of how many rows each stands for: about 4σ²/δ² for a step of δ."""
    (start, stop), origin = cuts.neighbours(gains.lengths), cuts.chart * (gains.width + 1)
    before, after = (
        gains.between(0, origin + a, origin + b) / (b - a) for a, b in ((start, cuts.row), (cuts.row, stop))
    )
    rows = 1 + 4 * gains.noise[cuts.chart] / ((after - before) ** 2 + 1e-30)
    return cuts._replace(weight=np.log(np.minimum(rows, (stop - start) / 4)))
