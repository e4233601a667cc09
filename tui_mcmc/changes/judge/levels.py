"""Steps in the level: the judge, put to a chart's values."""

import numpy as np

from tui_mcmc.changes.judge.spells import Spells, evened
from tui_mcmc.changes.judge.steps import Charts, Steps, judged
from tui_mcmc.changes.model.priors import (
    BRIEF,
    FICKLE,
    LEVEL,
    NEWS,
    ROWS_A_NEWS,
    SLIGHT,
    TAILS,
    TOGETHER,
    TOWERING,
)
from tui_mcmc.changes.model.segments import Rows, Sums
from tui_mcmc.changes.prepare.outliers import Noise, differences, scaled
from tui_mcmc.changes.search.cuts import Cuts, chance_of
from tui_mcmc.changes.search.refine import Settled
from tui_mcmc.core.arrays import Array, Mask

TRIMMED_KURTOSIS = 2.7  # of normal noise without its farthest points


def level_steps(sums: Sums, noise: Noise, proposed: Settled, rough: Spells) -> Steps:
    """A chart in which even the generous search saw only white noise needs no judge."""
    (cuts, memory, faint), lengths = proposed, sums.lengths
    asked = (cuts.counts(lengths) > 0) | (memory > 0)
    temper = _temper(noise, lengths, memory) * np.where(
        cuts.counts(lengths, rough.edges) >= FICKLE[0], FICKLE[1], 1
    )
    block = Charts(evened(sums, rough, memory), lengths, sums.grain, temper)
    together = np.zeros(len(cuts.row))
    together[rough.edges] = np.clip(rough.clarity / 2 - TOGETHER, 0, TOGETHER) * ~rough.bursts(lengths)
    cuts = cuts._replace(weight=cuts.weight + together)
    steps = judged(block, np.flatnonzero(asked), cuts, LEVEL)
    slight = _slight(sums, steps.cuts) & (steps.drifting[steps.cuts.chart] > 0.5)
    kept, p_any = (
        steps.cuts.where(~slight),
        np.where(asked, steps.p_any, chance_of(faint + np.log(LEVEL.odds))),
    )
    most = np.where(steps.cuts.counts(lengths, slight) > 0, kept.counts(lengths, kept.weight), 1)
    return steps._replace(cuts=kept, p_any=np.minimum(p_any, most))


def _temper(noise: Noise, lengths: Rows, memory: Array) -> Array:
    """In a chart that remembers, a heavy tail is a jump that stays. Two are news, and many are its noise."""
    temper, charts = np.ones(len(lengths)), np.flatnonzero(memory > 0)
    moves = scaled(differences(noise.scored[charts]), noise.local[charts]).astype(float)
    n, row = lengths[charts, None], np.arange(moves.shape[1])
    moves -= (moves * (row < n - 1)).sum(axis=1, keepdims=True) / (n - 1)
    squares = moves**2 * (row < n - 1)
    for _ in range(NEWS):  # each of which may take a few rows
        squares *= np.abs(row - squares.argmax(axis=1, keepdims=True)) > BRIEF // 2
    squares = np.sort(squares)[:, ::-1] * (row >= n // ROWS_A_NEWS)
    kurtosis = (squares**2).sum(axis=1) * (squares > 0).sum(axis=1) / (squares.sum(axis=1) ** 2 + 1e-30)
    temper[charts] = 1 / (1 + memory[charts] ** 2 * np.maximum(kurtosis - TRIMMED_KURTOSIS, 0) / TAILS)
    return temper


def _slight(sums: Sums, cuts: Cuts) -> Mask:
    """Steps that cannot be seen in a chart that moves far more, and do not tower over its usual moves."""
    jump = np.abs(sums.values[cuts.chart, cuts.row] - sums.values[cuts.chart, cuts.row - 1])
    noise = np.sqrt(sums.noise[cuts.chart])
    return (np.maximum(jump, 2 * noise) < SLIGHT) & (jump < TOWERING * noise)
