"""Real noise made fit for a normal score: spikes out, tails pulled in, and the likelihood tempered."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.segments import Rows
from tui_mcmc.triage.blocks import RUN

PULL_IN = 2.6  # local standard deviations from the running median
SPIKE = 5.0
SPIKE_IN_LONG_TAILS = 15.0
TIE = 1e-14  # of a chart's largest value


class Noise(NamedTuple):
    scored: Array  # what the score sees
    cleaned: Array  # what levels and spreads are read from: only the spikes are replaced
    spikes: Rows  # how many
    typical: Array  # the standard deviation that neighbouring differences suggest
    local: Array  # the same for each run of rows
    variance: Array  # of the scored values, from their differences
    grain: Array
    temper: Array
    kurtosis: Array  # of the cleaned values


def tame(values: Array, lengths: Rows) -> Noise:
    """`values` is (charts, a multiple of RUN), at most 1 in size, mirrored beyond each chart's length."""
    count, width = values.shape
    steps = np.abs(_differences(values)).astype(np.float32)
    ordered = np.sort(steps)
    least, grain = _coarseness(ordered)
    typical = np.maximum(ordered[:, width * 5 // 8] / 1.255, least)
    local = _local_scale(steps, typical, least)

    median = running_median(values, lengths)
    runs = count, -1, RUN
    away = ((values - median).reshape(runs) / local[..., None]).reshape(count, width)
    far = np.flatnonzero(np.abs(away) > PULL_IN)
    chart, size = far // width, np.abs(away.take(far))
    scored, cleaned = values.copy(), values.copy()
    # A long tail is part of the level and the spread. Unlike spikes, it has a well filled shoulder.
    shoulder = np.bincount(chart, (size > 3) & (size < SPIKE), count)
    spike = size > np.where(shoulder > 1 + width / 125, SPIKE_IN_LONG_TAILS, SPIKE)[chart]
    cleaned.put(far[spike], median.take(far[spike]))
    scored.put(far, median.take(far) + ~spike * away.take(far) / size * PULL_IN * local.take(far // RUN))
    spikes = np.bincount(chart[spike & (far % width < lengths[chart])], minlength=count)
    second, fourth = (np.bincount(chart, ~spike * (size**k - PULL_IN**k), count) / width for k in (2, 4))
    kurtosis = (2.7 + fourth) / (1 + second) ** 2

    fresh = (_differences(scored).reshape(runs) / local[..., None]).astype(np.float32)
    fresh = np.clip(fresh, -6, 6, out=fresh)
    energy = np.einsum("crt,crt->cr", fresh, fresh) / RUN * local**2
    temper = _temper(
        fresh.reshape(count, width), energy + 2 * grain[:, None], 2 * grain / typical**2, lengths
    )
    return Noise(scored, cleaned, spikes, typical, local, energy.mean(axis=1) / 2, grain, temper, kurtosis)


def running_median(values: Array, lengths: Rows) -> Array:
    """The median of five. The two points at either end share the nearest whole window."""
    low, high = np.minimum(values[:, :-1], values[:, 1:]), np.maximum(values[:, :-1], values[:, 1:])
    low, high = np.maximum(low[:, :-3], low[:, 3:]), np.minimum(high[:, :-3], high[:, 3:])
    median = np.empty_like(values)
    np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), values[:, 2:-2]), out=median[:, 2:-2])
    median[:, :2], median[:, -2:] = median[:, 2:3], median[:, -3:-2]
    charts = np.arange(len(values))
    median[charts, lengths - 1] = median[charts, lengths - 2] = median[charts, lengths - 3]
    return median


def _differences(values: Array) -> Array:
    steps = np.empty_like(values)
    np.subtract(values.ravel()[1:], values.ravel()[:-1], out=steps.ravel()[:-1])
    steps[:, -1] = steps[:, -2]
    return steps


def _coarseness(ordered: Array) -> tuple[Array, Array]:
    """The least scale that tied values allow, and the variance that their rounding hides."""
    charts, width = np.arange(len(ordered)), ordered.shape[1]
    ties = np.count_nonzero(ordered <= TIE, axis=1)
    quantum = ordered[charts, np.minimum(ties, width - 1)].astype(float)
    usual = ordered[charts, np.minimum((ties + width) // 2, width - 1)] * np.minimum(2 * ties / width, 1)
    return np.maximum(np.maximum(quantum, usual) * 0.7, TIE), np.maximum(
        quantum, usual * ties / width
    ) ** 2 / 12


def _local_scale(steps: Array, typical: Array, least: Array) -> Array:
    """The chart's own scale, except in and beside runs that plainly have another."""
    own = np.sort(steps.reshape(len(steps), -1, RUN))[..., RUN * 5 // 8] / 1.255
    wide = own.astype(float)
    wide[:, 1:] = np.maximum(wide[:, 1:], own[:, :-1])
    wide[:, :-1] = np.maximum(wide[:, :-1], own[:, 1:])
    usual = typical[:, None]
    return np.maximum(np.where((wide > 1.6 * usual) | (wide < 0.6 * usual), wide, usual), least[:, None])


def _temper(fresh: Array, energy: Array, grain: Array, lengths: Rows) -> Array:
    """How much a point is worth beside one of normal AR(1) noise, judged from the scaled differences."""
    width = fresh.shape[1]
    fresh = fresh - fresh.mean(axis=1, keepdims=True)
    squares = fresh * fresh
    second = squares.mean(axis=1)
    variance = second + grain + 1e-6
    echo = np.einsum("ct,ct->c", fresh[:, 1:], fresh[:, :-1]) / width / variance
    excess = (np.einsum("ct,ct->c", squares, squares) / width - 3 * second**2) / variance**2
    # Heavy tails and bursts make the spread seem to change; differencing white noise halves its excess kurtosis.
    tails = 1 + np.maximum(excess - 1.5 * np.sqrt(24 / lengths), 0) * (
        1 - np.clip(1 + 2 * echo, 0, 1) ** 2 / 2
    )
    bursts = np.ones(len(fresh))
    if energy.shape[1] >= 8:
        swings = np.sort(np.abs(np.diff(np.log(energy + TIE**2))))
        bursts = (swings[:, swings.shape[1] // 2] / 0.29) ** 2 / (1 + 5 / swings.shape[1] ** 0.5)
    # Differences that echo each other are smoother than any AR(1), and say the same thing many times.
    echo = np.clip(echo - 1 / np.sqrt(lengths), 0, 0.8)
    return (1 - echo) / (1 + echo) / np.maximum(tails, bursts)
