"""Changes in growth: the judge, put to a chart's differences, in which a turn is a step."""

import numpy as np

from tui_mcmc.changes.judge.spells import evened, spells
from tui_mcmc.changes.judge.steps import Charts, Steps, judged
from tui_mcmc.changes.model.priors import (
    CLEAN,
    FAINT_GROWTH,
    GROWTH,
    PLAIN_MEMORY,
    SHORT_CHART,
    SHORTEST,
    UNEQUAL_GAINS,
)
from tui_mcmc.changes.model.segments import Rows, Sums
from tui_mcmc.changes.prepare.outliers import Noise, running_median
from tui_mcmc.changes.search.corners import corners
from tui_mcmc.changes.search.cuts import Cuts, joined
from tui_mcmc.core.arrays import Array

FEWEST_TO_TURN = 4 * SHORTEST


def turns(sums: Sums, noise: Noise, levels: Steps, log_size: Array) -> Cuts:
    """Each turn's first point on its new course, and its chance. `log_size` is 0 unless a chart is in logs.

    A corner that anyone can see has only to be more than a random walk or a smooth curve would give. Where the
    gains are otherwise plain noise, as a counter's are, any step in them counts, seen or not.
    """
    steps = levels.cuts.where(levels.cuts.weight > 0.5)
    moves = (sums.noise < CLEAN * (1 + SHORT_CHART / sums.lengths)) & (levels.memory + levels.drifting > 0.5)
    charts = np.flatnonzero(moves & (sums.lengths >= FEWEST_TO_TURN))
    if not len(charts):
        return steps.where(charts)
    values, lengths, every = noise.cleaned[charts], sums.lengths[charts] - 1, np.arange(len(charts))
    steps = steps.where(np.isin(steps.chart, charts))
    steps = steps._replace(chart=np.searchsorted(charts, steps.chart))

    size = log_size[charts, None]
    shown = np.where(size > 0, np.exp((values - values.max(axis=1, keepdims=True)) * size), values)
    climbs = _gains(shown, lengths, steps) / (np.ptp(shown, axis=1, keepdims=True) + 1e-300)
    seen = corners(climbs.cumsum(axis=1) - climbs, lengths + 1)

    gains = Sums.of(_gains(values, lengths, steps), lengths)
    none = np.zeros(len(charts))
    block = Charts(gains.values, lengths, none + 1e-6, none + 1)
    even = block._replace(values=evened(gains, spells(gains, seen, none, UNEQUAL_GAINS), none))
    visible = judged(even, every, _with_breadth(gains, seen), GROWTH, rounds=1).cuts
    exact = judged(block, every, _with_breadth(gains, visible.where(visible.weight > 0.5)), FAINT_GROWTH)
    plain = (exact.p_any > 0.5) & (exact.memory < PLAIN_MEMORY) & (exact.drifting < 0.5)
    found = joined(visible.where(~plain[visible.chart]), exact.cuts.where(plain[exact.cuts.chart]))
    return Cuts(charts[found.chart], found.row + 1, found.weight)


def _gains(values: Array, lengths: Rows, steps: Cuts) -> Array:
    """From each point to the next, with the usual gain in place of each step in the level."""
    gains, at = np.diff(values, append=values[:, -1:]), (steps.chart, steps.row - 1)
    gains[at] = running_median(gains, lengths)[at]
    return gains


def _with_breadth(gains: Sums, cuts: Cuts) -> Cuts:
    """Weighted by the log of how many rows each stands for: about 4σ²/δ² for a step of δ."""
    (start, stop), origin = cuts.neighbours(gains.lengths), cuts.chart * (gains.width + 1)
    before, after = (
        gains.between(0, origin + a, origin + b) / (b - a) for a, b in ((start, cuts.row), (cuts.row, stop))
    )
    rows = 1 + 4 * gains.noise[cuts.chart] / ((after - before) ** 2 + 1e-30)
    return cuts._replace(weight=np.log(np.minimum(rows, (stop - start) / 4)))
