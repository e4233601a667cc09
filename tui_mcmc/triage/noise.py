"""Real noise made fit for a normal score: spikes out, tails pulled in, and the likelihood tempered."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.segments import Rows
from tui_mcmc.triage.blocks import RUN

PULL_IN = 2.6  # local standard deviations from the running median
SPIKE = 5.0
SPIKE_IN_LONG_TAILS = 25.0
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
    discount: Array
    roughness: Array


def tame(values: Array, lengths: Rows) -> Noise:
    """`values` is (charts, a multiple of RUN), at most 1 in size, mirrored beyond each chart's length."""
    count, width = values.shape
    steps = np.abs(_differences(values)).astype(np.float32)
    ordered = np.sort(steps)
    least, grain = _coarseness(ordered)
    typical = np.maximum(_robust_scale(ordered), least)
    runs = _robust_scale(np.sort(steps.reshape(count, -1, RUN)))
    local = _local_scale(runs, typical, least, 1.6)

    median = running_median(values, lengths)
    away = _scaled(values - median, local)
    # Where far points are common, three in a row are no new level, and a rough run is no new scale.
    far, size = _far(away, local / np.maximum(local, runs))
    wild = np.flatnonzero(np.bincount(far // width, size > 3, count) > 1 + width / 100)
    if len(wild):
        median[wild] = running_median(median[wild], lengths[wild], 3)
        local[wild] = _local_scale(_lasting(runs[wild]), typical[wild], least[wild], 2.5)
        away[wild] = _scaled(values[wild] - median[wild], local[wild])
    far, modest = _far(away, local / np.maximum(local, runs))
    chart, size = far // width, np.abs(away.take(far)).astype(float)
    scored, cleaned = values.copy(), values.copy()
    # A long tail is part of the level and the spread. Unlike spikes, it has a well filled shoulder.
    shoulder = np.bincount(chart, (size > 3) & (size < SPIKE), count)
    spike = size > np.where(shoulder > 1 + width / 125, SPIKE_IN_LONG_TAILS, SPIKE)[chart]
    cleaned.put(far[spike], median.take(far[spike]))
    scored.put(far, median.take(far) + ~spike * away.take(far) / size * PULL_IN * local.take(far // RUN))
    spikes = np.bincount(chart[spike & (far % width < lengths[chart])], minlength=count)
    second, fourth = (
        np.bincount(chart, ~spike * (np.maximum(modest, PULL_IN) ** k - PULL_IN**k), count) / width
        for k in (2, 4)
    )
    kurtosis = (2.7 + fourth) / (1 + second) ** 2

    fresh = _scaled(_differences(scored), local)
    relative, floor = (local / typical[:, None]).astype(np.float32) ** 2, 2 * grain / typical**2 + 1e-9
    clipped = np.clip(fresh, -5, 5).reshape(count, -1, RUN)
    energy = np.einsum("crt,crt->cr", clipped, clipped) / RUN * relative
    bends = np.roll(np.square(np.clip(_differences(fresh), -8, 8)), 1, axis=1).reshape(count, -1, RUN)
    roughness = (bends * relative[..., None]).reshape(count, width) + 3 * floor.astype(np.float32)[:, None]
    roughness /= roughness.mean(axis=1, keepdims=True)
    discount = _discount(kurtosis, energy + floor[:, None], lengths)
    variance = energy.mean(axis=1) * typical**2 / 2
    temper = _temper(fresh, floor, lengths)
    return Noise(
        scored, cleaned, spikes, typical, local, variance, grain, temper, kurtosis, discount, roughness
    )


def _far(away: Array, shrink: Array) -> tuple[Rows, Array]:
    """The flat index of each far point, and how far it is when a rough run is given its own scale."""
    far = np.flatnonzero(np.abs(away) > PULL_IN)
    return far, np.abs(away.take(far)) * shrink.take(far // RUN)


def _scaled(values: Array, local: Array) -> Array:
    return values.astype(np.float32) * np.repeat((1 / local).astype(np.float32), RUN, axis=1)


def running_median(values: Array, lengths: Rows, gap: int = 1) -> Array:
    """The median of five points, `gap` rows apart. Points near either end share the nearest whole window."""
    low, high = np.minimum(values[:, :-gap], values[:, gap:]), np.maximum(values[:, :-gap], values[:, gap:])
    left, right, middle = slice(-3 * gap), slice(3 * gap, None), slice(2 * gap, -2 * gap)
    low, high = np.maximum(low[:, left], low[:, right]), np.minimum(high[:, left], high[:, right])
    median = np.empty_like(values)
    np.maximum(
        np.minimum(low, high), np.minimum(np.maximum(low, high), values[:, middle]), out=median[:, middle]
    )
    median[:, : 2 * gap], median[:, -2 * gap :] = median[:, 2 * gap, None], median[:, -2 * gap - 1, None]
    charts, last = np.arange(len(values))[:, None], lengths[:, None] - 2 * gap - 1
    median[charts, last + np.arange(1, 2 * gap + 1)] = median[charts, last]
    return median


def _differences(values: Array) -> Array:
    steps = np.empty_like(values)
    np.subtract(values.ravel()[1:], values.ravel()[:-1], out=steps.ravel()[:-1])
    steps[:, -1] = steps[:, -2]
    return steps


def _robust_scale(ordered: Array) -> Array:
    """The standard deviation of white noise, from the upper middle of its sorted absolute differences."""
    size = ordered.shape[-1]
    return np.einsum("...t->...", ordered[..., size * 7 // 16 : size * 13 // 16]).astype(float) / (
        size * 3 / 8 * 1.28
    )


def _coarseness(ordered: Array) -> tuple[Array, Array]:
    """The least scale that tied values allow, and the variance that their rounding hides."""
    charts, width = np.arange(len(ordered)), ordered.shape[1]
    ties = np.count_nonzero(ordered <= TIE, axis=1)
    quantum = ordered[charts, np.minimum(ties, width - 1)].astype(float)
    usual = ordered[charts, np.minimum((ties + width) // 2, width - 1)] * np.minimum(2 * ties / width, 1)
    return np.maximum(np.maximum(quantum, usual) * 0.85, TIE), np.maximum(
        quantum, usual * ties / width
    ) ** 2 / 12


def _local_scale(runs: Array, typical: Array, least: Array, plainly: float) -> Array:
    """The chart's own scale, except in and beside runs whose scale is `plainly` times larger or smaller."""
    wide, usual = runs.copy(), typical[:, None]
    wide[:, 1:] = np.maximum(wide[:, 1:], runs[:, :-1])
    wide[:, :-1] = np.maximum(wide[:, :-1], runs[:, 1:])
    return np.maximum(
        np.where((wide > plainly * usual) | (wide < usual / plainly), wide, usual), least[:, None]
    )


def _lasting(runs: Array) -> Array:
    """The largest scale that each run shares with a neighbour."""
    padded = np.pad(runs, ((0, 0), (1, 1)))
    return np.minimum(runs, np.maximum(padded[:, :-2], padded[:, 2:])) if runs.shape[1] > 1 else runs


def _discount(kurtosis: Array, energy: Array, lengths: Rows) -> Array:
    """Heavy tails and bursts both make the spread vary more from run to run than normal noise would."""
    tails = np.maximum((kurtosis - 1) / 2, 1)
    bursts = np.ones(len(tails))
    if energy.shape[1] >= 6:
        swings = np.sort(np.abs(np.diff(np.log(energy))))
        # The largest few may be real changes. In normal noise the swings have a standard deviation of 0.43.
        for rank in (swings.shape[1] // 2, max(swings.shape[1] * 9 // 10 - 6, swings.shape[1] // 2)):
            expected = 0.43 * NormalDist().inv_cdf(0.5 + (rank + 1) / (swings.shape[1] + 1) / 2)
            bursts = np.maximum(bursts, (swings[:, rank] / expected) ** 2 / (1 + 2 / swings.shape[1] ** 0.5))
    return 1 - 0.8 / np.maximum(np.minimum(tails, 2.5), bursts)


def _temper(fresh: Array, floor: Array, lengths: Rows) -> Array:
    """How much a point is worth beside one of normal AR(1) noise, judged from the scaled differences."""
    width = fresh.shape[1]
    core = np.clip(fresh, -3, 3)
    core -= core.mean(axis=1, keepdims=True)
    second = np.einsum("ct,ct->c", core, core) / width + floor
    echo = np.einsum("ct,ct->c", core[:, 1:], core[:, :-1]) / width / second
    # In a chart that remembers, a heavy tail is a jump that stays. One or two are news; many are its noise.
    jumps = np.count_nonzero(np.abs(fresh) > 4, axis=1) * lengths / width
    tails = 1 + np.clip(1 + 2 * echo, 0, 1) ** 2 * np.maximum(jumps - 1.5, 0) / lengths * 120
    # Differences that echo each other are smoother than any AR(1), and say the same thing many times.
    echo = np.clip(echo - 1 / np.sqrt(lengths), 0, 0.8)
    return (1 - echo) / (1 + echo) / tails
