"""Regular cycles, such as a day's or a week's: found in the spectrum, fitted, and taken out."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.prepare.blocks import Singles, singles
from tui_mcmc.changes.prepare.outliers import running_median
from tui_mcmc.changes.prepare.periods import WAVES, best_period, memory_of, suspected, tallest
from tui_mcmc.core.arrays import Array, Mask

MOST_STAIRS = 13


class Cycles(NamedTuple):
    """The charts of a block that have a cycle."""

    chart: Rows
    period: Array
    values: Array


def find_cycles(values: Array, lengths: Rows, present: Mask) -> Cycles:
    """The plainest cycle of each chart. Values that are not `present` are only filling."""
    x = singles(values)
    median = running_median(x, lengths)
    x -= median
    limit = 6 * np.abs(x).mean(axis=1, keepdims=True)
    median += np.minimum(np.maximum(x, -limit, out=x), limit, out=x)
    calm = _levelled(median, lengths)
    chart = np.flatnonzero(suspected(calm, lengths))
    step, memory = _hidden_step(calm[chart], lengths[chart], present[chart])
    again = suspected(calm[chart] - step, lengths[chart])  # a step alone looks like a slow cycle
    chart, step, memory = chart[again], step[again], memory[again]
    if not len(chart):
        return Cycles(chart, np.zeros(0), values[:0])
    period, harmonics = best_period(calm[chart] - step, lengths[chart], memory)
    found = harmonics > 0
    chart, period, harmonics, step = chart[found], period[found], harmonics[found], step[found]
    cycles = np.zeros((len(chart), values.shape[1]))
    sharp = (period % 1 == 0) & ((harmonics > WAVES) | (2 * harmonics + 1 >= period))
    for these, shape, source in ((sharp, _folded, values), (~sharp, _waves, calm)):
        if these.any():
            own = chart[these]
            rest = _without_trend(source[own] - step[these], lengths[own], period[these])
            cycles[these] = shape(rest, present[own], period[these], harmonics[these])
    real = ~_staircase(values[chart], lengths[chart], period, cycles)
    return Cycles(chart[real], period[real], cycles[real])


def _staircase(values: Array, lengths: Rows, period: Array, cycles: Array) -> Mask:
    """A few even stairs look like a slope plus a sawtooth whose size is set by the climb in one turn."""
    span = np.round(period).astype(np.intp)[:, None]
    first = (lengths[:, None] - span - 1) * np.arange(33) // 32
    climb = np.median(
        np.take_along_axis(values, first + span, 1) - np.take_along_axis(values, first, 1), axis=1
    )
    size, sawtooth = cycles.std(axis=1), np.abs(climb) / 12**0.5
    return (lengths < MOST_STAIRS * period) & (0.3 * sawtooth < size) & (size < 1.4 * sawtooth)


def _levelled(values: Singles, lengths: Rows) -> Singles:
    """Less its straight line and zero beyond its length, in place."""
    rows, n = np.arange(values.shape[1], dtype=np.float32), lengths.astype(np.float32)[:, None]
    tail = slice(lengths.min(initial=values.shape[1]), None)
    np.copyto(values[:, tail], 0, where=rows[tail] >= n)
    mean = values.sum(axis=1, keepdims=True) / n
    slope = (np.einsum("ct,t->c", values, rows)[:, None] - mean * n * (n - 1) / 2) * (12 / (n**3 - n))
    values -= slope * rows
    values -= mean - slope * (n - 1) / 2
    np.copyto(values[:, tail], 0, where=rows[tail] >= n)
    return values


def _hidden_step(calm: Singles, lengths: Rows, present: Mask) -> tuple[Singles, Singles]:
    """The best step in what the tallest wave leaves, which would mask a cycle; and the rest's memory."""
    period = tallest(calm, lengths)
    rest = _levelled(calm - _waves(calm, present, period, np.ones(len(calm), np.intp)), lengths)
    rows, n = np.arange(1, calm.shape[1] + 1, dtype=np.float32), lengths.astype(np.float32)[:, None]
    balance = np.maximum(rows * (n - rows) / n, 1)
    pull, precision = -rest.cumsum(axis=1), balance * (1 - 3 * balance / n)
    best = (pull**2 / precision).argmax(axis=1)[:, None]
    step = _levelled(np.take_along_axis(pull / precision, best, 1) * (rows > best + 1), lengths)
    return step, memory_of(rest - step)


def _without_trend(values: Array, lengths: Rows, period: Array) -> Array:
    """Less the mean of one whole turn around each row, which holds the drift and the steps but no cycle."""
    span, width = np.round(period).astype(np.intp)[:, None], values.shape[1]
    values = values - values[:, :1].astype(float)
    totals = np.zeros((len(values), width + 1))
    np.cumsum(values, axis=1, out=totals[:, 1:])
    first = np.clip(np.arange(width) - span // 2, 0, lengths[:, None] - span)
    first += np.arange(len(values))[:, None] * (width + 1)
    return values - (totals.take(first + span) - totals.take(first)) / span


def _waves(rest: Singles, present: Mask, period: Array, harmonics: Rows) -> Singles:
    """A few sine waves, fitted one after another, twice over."""
    turns = np.arange(rest.shape[1]) / period[:, None]
    angle = (2 * np.pi * (turns - np.floor(turns))).astype(np.float32)
    rest, cycle = rest.astype(np.float32), np.zeros(rest.shape, np.float32)
    waves = []
    for harmonic in range(1, harmonics.max(initial=0) + 1):
        own = slice(None) if harmonic == 1 else np.flatnonzero(harmonics >= harmonic)
        for wave in (np.sin(harmonic * angle[own]), np.cos(harmonic * angle[own])):
            seen = wave * present[own]
            waves.append((own, wave, seen, np.einsum("ct,ct->c", wave, seen) + 0.1))
    for own, wave, seen, weight in waves * 2:
        cycle[own] += (np.einsum("ct,ct->c", rest[own] - cycle[own], seen) / weight)[:, None] * wave
    return cycle


def _folded(rest: Singles, present: Mask, period: Array, harmonics: Rows) -> Array:
    """The mean at each row of the turn, with whatever is far from it pulled in."""
    span = period.astype(np.intp)
    starts = span.cumsum() - span
    phase = starts[:, None] + np.arange(rest.shape[1]) % span[:, None]
    seen = np.bincount(phase.ravel(), present.ravel())
    profile, away = np.zeros(len(seen)), rest * present
    for _ in range(4):
        profile += np.bincount(phase.ravel(), away.ravel()) / np.maximum(seen, 1)
        away = (rest - profile.take(phase)) * present
        limit = 2 * np.abs(away).sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True)
        np.clip(away, -limit, limit, out=away)
    return profile.take(phase) - (np.add.reduceat(profile, starts) / span)[:, None]
