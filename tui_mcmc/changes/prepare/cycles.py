"""Regular cycles, such as a day's or a week's: found in the spectrum, fitted, and taken out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.changes.model.priors import FEW_STAIRS, HARMONIC_COST, WAVES
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.prepare.blocks import Singles, singles
from tui_mcmc.changes.prepare.clock import Clock
from tui_mcmc.changes.prepare.outliers import running_median
from tui_mcmc.changes.prepare.periods import best_period, memory_of, repeating, suspected, tallest
from tui_mcmc.core.arrays import Array, Mask

PLAIN = 5  # standard errors


class Cycles(NamedTuple):
    """The charts of a block that have a cycle."""

    chart: Rows
    period: Array  # in ticks
    scales: Mask  # its height goes with the level
    values: Array


def find_cycles(values: Array, lengths: Rows, present: Mask, clocks: Sequence[Clock]) -> Cycles:
    """The plainest cycle of each chart. Values that are not `present` are only filling."""
    calm, calendar = _calmed(values, lengths), np.array([clock.calendar for clock in clocks])
    repeats = repeating(calm, lengths, calendar)
    chart: Rows = np.flatnonzero(suspected(calm, lengths) | (repeats > 0))
    # A step alone looks like a slow cycle. Most are told from one cheaply, before any wave is fitted.
    rest = calm[chart]
    chart = chart[suspected(rest - _best_step(rest, lengths[chart]), lengths[chart]) | (repeats[chart] > 0)]
    step, memory = _hidden_step(calm[chart], lengths[chart], present[chart])
    step[repeats[chart] > 0] = 0
    again = suspected(calm[chart] - step, lengths[chart]) | (repeats[chart] > 0)
    chart, step, memory = chart[again], step[again], memory[again]
    if not len(chart):
        return Cycles(chart, np.zeros(0), chart > 0, values[:0])
    even = np.array([clocks[number].even for number in chart.tolist()])
    period, harmonics = best_period(calm[chart] - step, lengths[chart], memory, calendar[chart], even)
    sudden = (harmonics == 0) & (repeats[chart] > 0)
    period[sudden], harmonics[sudden] = repeats[chart[sudden]], WAVES + 1
    found = harmonics > 0
    chart, period, harmonics, step = chart[found], period[found], harmonics[found], step[found]
    dated = (period[:, None] == calendar[chart]).sum(axis=1) > 0

    # A smooth cycle is a few waves, fitted without the spikes. A sharp one may be made of spikes.
    sharp = (dated | (period % 1 == 0)) & ((harmonics > WAVES) | (2 * harmonics + 1 >= period))
    values, lengths, present = values[chart], lengths[chart], present[chart]
    rest = _without_trend(np.where(sharp[:, None], values, calm[chart]) - step, lengths, period)
    cycles = np.zeros(rest.shape)
    for these, shape in ((sharp, _folded), (~sharp, _waves)):
        if these.any():
            cycles[these] = shape(rest[these], present[these], period[these], harmonics[these])
    real = ~_staircase(values, lengths, period, cycles, ~dated & (lengths < FEW_STAIRS * period))
    return Cycles(chart[real], period[real], _scales(values, rest, cycles * present)[real], cycles[real])


def with_weekends(cycle: Array, values: Array, times: NDArray[np.datetime64]) -> Array:
    """A daily cycle, with its peak lowered on Saturdays and Sundays if it plainly is. Its trough stays."""
    days = times.astype("M8[D]")
    weekend = ~np.is_busday(days)
    day = np.unique(days[weekend], return_inverse=True)[1]
    shape, seen = (
        own - (np.bincount(day, own) / np.bincount(day))[day] for own in (cycle[weekend], values[weekend])
    )
    size = shape @ shape
    if weekend.mean() > 0.7 or size <= len(cycle) * cycle.var() / 20:  # too little of either kind of day
        return cycle
    share = float(shape @ seen / size)
    if share > 0.7 or (1 - share) ** 2 * size < PLAIN**2 * (seen - share * shape).var():
        return cycle
    trough = np.quantile(cycle, 0.1)
    lowered = np.where(weekend, trough + max(share, 0) * (cycle - trough), cycle)
    return lowered - lowered.mean()


def _calmed(values: Array, lengths: Rows) -> Singles:
    """With spikes pulled in, and levelled."""
    x = singles(values)
    median = running_median(x, lengths)
    x -= median
    limit = 6 * np.abs(x).mean(axis=1, keepdims=True)
    median += np.minimum(np.maximum(x, -limit, out=x), limit, out=x)
    return _levelled(median, lengths)


def _scales(values: Array, rest: Array, cycles: Array) -> Mask:
    """Whether each cycle's height is plainly nearer to a share of the level than to a constant."""
    level, weights = values - rest, cycles**2
    mean = (level * weights).sum(axis=1, keepdims=True) / (weights.sum(axis=1, keepdims=True) + 1e-300)
    growth, left = cycles * (level - mean), (rest - cycles) * (cycles != 0)
    pull, size = (growth * left).sum(axis=1), (growth**2).sum(axis=1)
    return (pull * mean[:, 0] > size / 2) & (pull**2 > PLAIN**2 * size * (left**2).mean(axis=1))


def _staircase(values: Array, lengths: Rows, period: Array, cycles: Array, few: Mask) -> Mask:
    """Even stairs look like a slope plus a sawtooth, whose size is set by the climb in one turn."""
    span = np.round(period).astype(np.intp)[:, None]
    first = (lengths[:, None] - span - 1) * np.arange(33) // 32
    climb = np.median(
        np.take_along_axis(values, first + span, 1) - np.take_along_axis(values, first, 1), axis=1
    )
    size, sawtooth = cycles.std(axis=1), np.abs(climb) / 12**0.5
    moves = np.diff(cycles) * np.sign(climb)[:, None]
    squares = moves**2
    leans = (squares * moves).mean(axis=1) > 0.5 * squares.mean(axis=1) ** 1.5  # it jumps as it climbs
    return (0.3 * sawtooth < size) & (size < 1.4 * sawtooth) & (leans | few)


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
    step = _best_step(rest, lengths)
    return step, memory_of(rest - step)


def _best_step(rest: Singles, lengths: Rows) -> Singles:
    """Levelled, as the charts are."""
    rows, n = np.arange(1, rest.shape[1] + 1, dtype=np.float32), lengths.astype(np.float32)[:, None]
    balance = np.maximum(rows * (n - rows) / n, 1)
    pull, precision = -rest.cumsum(axis=1), balance * (1 - 3 * balance / n)
    best = (pull**2 / precision).argmax(axis=1)[:, None]
    height = np.take_along_axis(pull, best, 1) / np.take_along_axis(precision, best, 1)
    return _levelled(height * (rows > best + 1), lengths)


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
    """The mean at each tick of the turn, with whatever is far from it pulled in, and less its noise."""
    cycles = np.empty(rest.shape)
    for own in np.unique(period):
        these, span = period == own, round(own)
        slot = (np.arange(rest.shape[1]) * (span / own) + 0.5).astype(np.intp) % span
        phase, there = np.arange(these.sum())[:, None] * span + slot, present[these]
        seen = np.bincount(phase.ravel(), there.ravel(), phase.shape[0] * span)
        profile: Array = np.zeros(len(seen))
        away = rest[these] * there
        for _ in range(4):
            profile += np.bincount(phase.ravel(), away.ravel(), len(seen)) / np.maximum(seen, 1)
            away = (rest[these] - profile.take(phase)) * there
            limit = 2 * np.abs(away).sum(axis=1, keepdims=True) / there.sum(axis=1, keepdims=True)
            np.clip(away, -limit, limit, out=away)
        profile, seen = profile.reshape(-1, span), seen.reshape(-1, span)
        for row in np.flatnonzero(~seen.all(axis=1)):
            known = np.flatnonzero(seen[row])
            profile[row] = np.interp(np.arange(span), known, profile[row, known], period=span)
        # Beyond the harmonics that it was found by, only those that stand out from the noise are kept.
        waves = np.fft.rfft(profile)
        noise = (
            (away**2).sum(axis=1)
            / np.maximum((seen - 1).clip(0).sum(axis=1), 1)
            * (1 / seen.clip(1)).sum(axis=1)
        )
        kept = (np.arange(waves.shape[1]) <= harmonics[these, None]) | (
            np.abs(waves) ** 2 > 2 * HARMONIC_COST * noise[:, None]
        )
        kept[:, 0] = False
        cycles[these] = np.fft.irfft(waves * kept, span)[:, slot]
    return cycles
