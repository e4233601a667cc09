"""Regular cycles, such as a day's or a week's: found in the spectrum, fitted, and taken out."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array, Mask
from tui_mcmc.scenarios.segments import Rows
from tui_mcmc.triage.noise import running_median

FEWEST_TURNS = 2.7
MOST_STAIRS = 13
FINE = 4  # frequencies looked at for each one that a chart can resolve
HARMONICS = 40
WAVES = 4  # a cycle with more harmonics than this is fitted row by row
CALENDAR = np.array([7, 12, 24, 48, 52, 60, 96, 144, 168, 288, 336, 365, 672, 720, 1440, 2016, 10_080])


class Cycles(NamedTuple):
    """The charts of a block that have a cycle."""

    chart: Rows
    period: Array
    values: Array


def find_cycles(values: Array, lengths: Rows, present: Mask) -> Cycles:
    """The plainest cycle of each chart. Values that are not `present` are only filling."""
    x = np.subtract(values, values[:, :1], out=np.empty(values.shape, np.float32), casting="same_kind")
    median = running_median(x, lengths)
    x -= median
    limit = 6 * np.abs(x).mean(axis=1, keepdims=True)
    median += np.minimum(np.maximum(x, -limit, out=x), limit, out=x)
    calm = _levelled(median, lengths)
    chart = np.flatnonzero(_suspected(calm, lengths))
    if not len(chart):
        return Cycles(chart, np.zeros(0), values[:0])
    step, memory = _hidden_step(calm[chart], lengths[chart], present[chart])
    period, harmonics = _periods(calm[chart] - step, lengths[chart], memory)
    chart, period, harmonics, step = (column[harmonics > 0] for column in (chart, period, harmonics, step))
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
    u = np.arange(values.shape[1]) - (lengths[:, None] - 1) / 2
    u *= u < lengths[:, None] / 2
    climb = np.abs(np.einsum("ct,ct->c", values - values[:, :1], u)) / np.einsum("ct,ct->c", u, u) * period
    return (lengths < MOST_STAIRS * period) & (cycles.std(axis=1) < 1.4 * climb / 12**0.5)


def _levelled(values: Array, lengths: Rows) -> Array:
    """Less its straight line and zero beyond its length, in place."""
    rows, n = np.arange(values.shape[1], dtype=np.float32), lengths.astype(np.float32)[:, None]
    tail = slice(lengths.min(), None)
    np.copyto(values[:, tail], 0, where=rows[tail] >= n)
    mean = values.sum(axis=1, keepdims=True) / n
    slope = (np.einsum("ct,t->c", values, rows)[:, None] - mean * n * (n - 1) / 2) * (12 / (n**3 - n))
    values -= slope * rows
    values -= mean - slope * (n - 1) / 2
    np.copyto(values[:, tail], 0, where=rows[tail] >= n)
    return values


def _suspected(calm: Array, lengths: Rows) -> Mask:
    """A quick look for any tall peak. A slow cycle passes for memory, so less is asked of it."""
    power, ratio = _spectrum(calm, 1, _memory(calm))
    slow = (ratio[:, 3:15] * (power[:, 3:15] > 1.5 * power[:, 1:13])).max(axis=1)
    return (np.maximum(slow + 2, ratio[:, 3:].max(axis=1)) > np.log(lengths) + 3.5) & (lengths >= 20)


def _memory(calm: Array) -> Array:
    echo = np.einsum("ct,ct->c", calm[:, 1:], calm[:, :-1])
    return np.clip(echo / (np.einsum("ct,ct->c", calm, calm) + np.float32(1e-30)), 0, 0.995)


def _spectrum(calm: Array, fine: int, memory: Array) -> tuple[Array, Array]:
    """The power at each frequency, and its ratio to that of AR(1) noise with this memory."""
    variance, phi = np.einsum("ct,ct->c", calm, calm)[:, None] + np.float32(1e-30), memory[:, None]
    waves = np.fft.rfft(calm, fine * calm.shape[1])
    power = np.square(np.abs(waves)) * (1 / variance)
    turn = np.cos(np.linspace(0, np.pi, power.shape[1], dtype=np.float32))
    return power, power * ((1 + phi**2) / (1 - phi**2) - 2 * phi / (1 - phi**2) * turn)


def _hidden_step(calm: Array, lengths: Rows, present: Mask) -> tuple[Array, Array]:
    """The step that best fits what the tallest wave leaves, which would mask a slow cycle; and the rest's memory."""
    power = _spectrum(calm, 2, np.zeros(len(calm), np.float32))[0]
    power[np.arange(power.shape[1]) * lengths[:, None] < FEWEST_TURNS * 2 * calm.shape[1]] = 0
    period = 2 * calm.shape[1] / np.maximum(power.argmax(axis=1), 1)
    rest = _levelled(calm - _waves(calm, present, period, np.ones(len(calm), np.intp)), lengths)
    rows, n = np.arange(1, calm.shape[1] + 1, dtype=np.float32), lengths.astype(np.float32)[:, None]
    balance = np.maximum(rows * (n - rows) / n, 1)
    pull, precision = -rest.cumsum(axis=1), balance * (1 - 3 * balance / n)
    best = (pull**2 / precision).argmax(axis=1)[:, None]
    step = _levelled(np.take_along_axis(pull / precision, best, 1) * (rows > best + 1), lengths)
    return step, _memory(rest - step)


def _periods(calm: Array, lengths: Rows, memory: Array) -> tuple[Array, Rows]:
    """Each chart's best period and how many harmonics it needs: none, where no peak stands clear."""
    charts, size = np.arange(len(calm)), FINE * calm.shape[1]
    power, ratio = _spectrum(calm, FINE, memory)
    for low, high in pairwise(_bands(ratio.shape[1])):
        band = np.sort(ratio[:, low:high])
        ratio[:, low:high] /= band[:, (high - low) // 2, None] / np.log(2) + 1e-20
    turns = np.arange(ratio.shape[1]) * (lengths[:, None] / size)
    clear = (turns >= FEWEST_TURNS) & (ratio > np.log(lengths)[:, None] + 5 + 30 / (turns + 1e-9))
    clear[:, 1:] &= power[:, 1:] >= power[:, :-1]
    clear[:, :-1] &= power[:, :-1] >= power[:, 1:]
    peak = np.maximum((power * clear).argmax(axis=1), 1)
    below, top, above = (np.sqrt(power[charts, np.minimum(k, size - k)]) for k in (peak - 1, peak, peak + 1))
    base = (size / (peak + np.clip((above - below) / (4 * top - 2 * (above + below) + 1e-20), -0.5, 0.5)))[
        :, None
    ]

    # The peak may be any harmonic of the true cycle, which is most often a whole number of rows.
    multiples = np.round(base * np.arange(1, 8))
    periods = np.hstack(
        [base, multiples, multiples[:, :1] + [-2, -1, 1, 2], np.tile(CALENDAR, (len(calm), 1))]
    )
    favour = np.repeat([0, 2, 1, 4], [1, 7, 4, len(CALENDAR)])
    harmonic = np.round(periods / base)
    missed = np.abs(harmonic / np.maximum(periods, 1) - 1 / base) * lengths[:, None]
    fits = (
        clear.any(axis=1)[:, None]
        & (periods >= 2)
        & (periods * FEWEST_TURNS <= lengths[:, None])
        & (missed < 0.4)
    )
    chart, option = np.nonzero(fits)
    period, j = periods[chart, option][:, None], np.arange(1, HARMONICS + 1)
    place = np.minimum(j / period * size, size / 2)
    heights = _between(ratio, chart, place) - 3.5
    heights[(2 * j > period) | ((option == 0)[:, None] & (j > WAVES))] = -1e9
    gains = heights.cumsum(axis=1)
    score, needed = np.zeros(periods.shape), np.zeros(periods.shape, np.intp)
    # What a whole number may lose to a free period is noise, and so in proportion to the peak's height.
    score[chart, option] = gains.max(axis=1) * (1 + 0.002 * favour[option]) + favour[option]
    needed[chart, option] = gains.argmax(axis=1) + 1
    best = score.argmax(axis=1)
    return periods[charts, best], needed[charts, best] * (score[charts, best] > 0)


def _bands(frequencies: int) -> list[int]:
    """Edges of the bands that each have their own background: wide enough to measure it, and no wider."""
    edges = [FINE, 10 * FINE]
    while edges[-1] * 1.3 < frequencies:
        edges.append(edges[-1] + min(edges[-1], max(40 * FINE, edges[-1] // 6)))
    return [*edges[:-1], frequencies]


def _between(table: Array, chart: Rows, place: Array) -> Array:
    """Rows of `table` at fractional places, along a parabola through the nearest three."""
    near = np.clip(np.round(place).astype(np.intp), 1, table.shape[1] - 2)
    below, at, above = (table.take(chart[:, None] * table.shape[1] + near + k) for k in (-1, 0, 1))
    off = place - near
    return at + off * (above - below) / 2 + off**2 * (above + below - 2 * at) / 2


def _without_trend(values: Array, lengths: Rows, period: Array) -> Array:
    """Less the mean of one whole turn around each row, which holds the drift and the steps but no cycle."""
    span, width = np.round(period).astype(np.intp)[:, None], values.shape[1]
    values = values - values[:, :1].astype(float)
    totals = np.zeros((len(values), width + 1))
    np.cumsum(values, axis=1, out=totals[:, 1:])
    first = np.clip(np.arange(width) - span // 2, 0, lengths[:, None] - span)
    first += np.arange(len(values))[:, None] * (width + 1)
    return values - (totals.take(first + span) - totals.take(first)) / span


def _waves(rest: Array, present: Mask, period: Array, harmonics: Rows) -> Array:
    """A few sine waves, fitted one after another, twice over."""
    angle = (2 * np.pi * (np.arange(rest.shape[1]) / period[:, None] % 1)).astype(np.float32)
    rest, cycle = rest.astype(np.float32), np.zeros(rest.shape, np.float32)
    for harmonic in [*range(1, harmonics.max() + 1)] * 2:
        own = np.flatnonzero(harmonics >= harmonic)
        for wave in (np.sin(harmonic * angle[own]), np.cos(harmonic * angle[own])):
            seen = wave * present[own]
            size = np.einsum("ct,ct->c", rest[own] - cycle[own], seen) / (
                np.einsum("ct,ct->c", wave, seen) + 0.1
            )
            cycle[own] += size[:, None] * wave
    return cycle


def _folded(rest: Array, present: Mask, period: Array, harmonics: Rows) -> Array:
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
