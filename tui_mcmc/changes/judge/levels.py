"""Steps in the level: the judge, put to a chart's values."""

import numpy as np

from tui_mcmc.changes.judge.spells import Spells, evened
from tui_mcmc.changes.judge.steps import Charts, Steps, judged
from tui_mcmc.changes.model.priors import (
    BRIEF,
    FLAT,
    LEVEL,
    NEWS,
    OBVIOUS,
    ROWS_A_NEWS,
    SLIGHT,
    TAILS,
    TOGETHER,
    TOWERING,
    TRIMMED_KURTOSIS,
)
from tui_mcmc.changes.model.segments import Rows, Sums, fit
from tui_mcmc.changes.prepare.outliers import Noise, differences, scaled
from tui_mcmc.changes.search.cuts import Cuts, chance_of, joined
from tui_mcmc.changes.search.refine import Settled
from tui_mcmc.core.arrays import Array, Mask


def level_steps(sums: Sums, noise: Noise, proposed: Settled, rough: Spells) -> Steps:
    """A chart in which even the generous search saw only white noise needs no judge."""
    (cuts, memory, faint), lengths = proposed, sums.lengths
    obvious = _obvious(sums, proposed, rough)
    sure = cuts._replace(weight=np.ones(len(obvious))).where(obvious)
    asked = ((cuts.counts(lengths) > 0) | (memory > 0)) & (sure.counts(lengths) == 0)

    weight = cuts.weight.copy()
    weight[rough.edges] += np.clip(rough.clarity / 2 - TOGETHER, 0, TOGETHER) * ~rough.bursts(lengths)
    block = Charts(evened(sums, rough, memory), lengths, sums.grain, _temper(noise, lengths, memory))
    steps = judged(block, np.flatnonzero(asked), cuts._replace(weight=weight).where(~obvious), LEVEL)

    slight = _slight(sums, steps.cuts) & (steps.drifting[steps.cuts.chart] > 0.5)
    kept = joined(steps.cuts.where(~slight), sure)
    p_any = np.where(asked, steps.p_any, chance_of(faint + np.log(LEVEL.odds)))
    recounted = steps.cuts.counts(lengths, slight) + sure.counts(lengths) > 0
    p_any[recounted] = np.minimum(kept.counts(lengths, kept.weight), np.where(asked, p_any, 1))[recounted]
    return steps._replace(cuts=kept, p_any=p_any)


def _obvious(sums: Sums, proposed: Settled, rough: Spells) -> Mask:
    """Lone, tall steps between flat levels in white noise. The judge would pass them all, and is spared."""
    cuts = proposed.cuts
    edges = np.stack([0 * cuts.row, cuts.row, sums.lengths[cuts.chart]])
    level, _, curve = fit(sums, cuts.chart, edges[:2], edges[1:], np.zeros(1)).terms
    variance = np.maximum(level.misfit.sum(axis=0), 1e-30) / edges[2]
    tall = (level.size[1] - level.size[0]) ** 2 / (1 / level.precision).sum(axis=0) > OBVIOUS * variance
    flat = (level.misfit - curve.misfit).sum(axis=0) < FLAT * variance
    lone = ((cuts.counts(sums.lengths) == 1) & (proposed.memory == 0))[cuts.chart]
    return tall & flat & lone & ~rough.edges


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
