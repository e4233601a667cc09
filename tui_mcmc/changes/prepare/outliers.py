"""Real noise made fit for a normal score: spikes replaced, and long tails pulled in."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.priors import FEW_MOVES, LONGEST_SPIKE, PULL_IN, SPIKE, SPIKE_IN_LONG_TAILS
from tui_mcmc.changes.model.segments import Rows, slabs
from tui_mcmc.changes.prepare.blocks import RUN, Singles
from tui_mcmc.changes.search.cuts import Cuts
from tui_mcmc.core.arrays import Array, Mask

WINDOW = 5  # points in the running median
TIE = 1e-14  # of a chart's largest value


class Noise(NamedTuple):
    scored: Array  # what the score sees
    cleaned: Array  # what levels and spreads are read from: only the spikes are replaced
    pulled: Mask  # the charts in which those two differ
    spikes: Rows  # how many
    typical: Array  # the standard deviation that neighbouring differences suggest
    local: Array  # the same for each run of rows
    grain: Array  # the variance that rounding hides
    kurtosis: Array  # of the cleaned values
    aside: Rows  # the flat index of each spike
    raw: Array  # and its value


def tame(values: Array, lengths: Rows, blur: Array) -> Noise:
    """`values` is a block, at most 1 in size, and is cleaned in place. Noise is at least `blur`."""
    count, width = values.shape
    steps = np.abs(differences(values))
    ordered = np.sort(steps)
    least, grain = _coarseness(ordered)
    least, grain = np.maximum(least, blur), np.maximum(grain, blur**2)
    typical = np.maximum(_robust_scale(ordered), least)
    runs = _robust_scale(np.sort(steps.reshape(count, -1, RUN)))
    local = _local_scale(runs, typical, least, 1.6)
    median = running_median(values, lengths)
    away = scaled(np.subtract(values, median, out=steps, casting="same_kind"), local)

    # A setting has no noise and few moves. Their size says nothing about rounding.
    settings = np.flatnonzero(ordered[:, -FEW_MOVES - width // 50] <= TIE)
    settings = settings[~away[settings].any(axis=1) & (blur[settings] == 0)]
    smallest = np.maximum(ordered[settings, (ordered[settings] > TIE).argmax(axis=1)] / 50, TIE)
    typical[settings], local[settings], grain[settings] = smallest, smallest[:, None], smallest**2

    # Where far points are common, three in a row are no new level, and one rough run is no new scale.
    far, modest = _far(away, local, runs)
    wild = np.flatnonzero((np.bincount(far // width, modest > 3, count) > 1 + width / 100) & (lengths >= 24))
    if len(wild):
        local[wild] = _local_scale(_lasting(runs[wild]), typical[wild], least[wild], 2.5)
        median[wild] = _wide_median(median[wild], lengths[wild])
        away[wild] = scaled(values[wild] - median[wild], local[wild])
        far, modest = _far(away, local, runs)
    chart, size = far // width, np.abs(away.take(far))

    spike = size > np.where(_long_tailed(away, far), SPIKE_IN_LONG_TAILS, SPIKE)[chart]
    tail = np.maximum(modest * ~spike, PULL_IN)
    second, fourth = (np.bincount(chart, tail**k - PULL_IN**k, count) / width for k in (2, 4))
    kurtosis = (2.7 + fourth) / (1 + second) ** 2
    aside = far[spike & (far % width < lengths[chart])]
    spikes, raw = np.bincount(aside // width, minlength=count), values.take(aside)
    values.put(far[spike], median.take(far[spike]))

    pulled = (kurtosis > 3.5) | (np.bincount(chart, ~spike & (size > SPIKE), count) > 0)
    pulled[wild] = True
    scored, far = values.copy(), far[~spike & pulled[chart]]
    scored.put(far, median.take(far) + np.sign(away.take(far)) * PULL_IN * local.take(far // RUN))
    return Noise(scored, values, pulled, spikes, typical, local, grain, kurtosis, aside, raw)


def with_short_levels(noise: Noise, cuts: Cuts, lengths: Rows) -> Noise:
    """Spikes put back, in place, where they belong to a level too short to have been given its own scale.

    They were judged by the noise around that level. Here they are judged by the level's own points, and
    a level shorter than the running median keeps them all.
    """
    width = noise.cleaned.shape[1]
    chart, start, stop = cuts.segments(np.unique(cuts.chart), lengths)
    first, last = np.searchsorted(noise.aside, [chart * width + start, chart * width + stop])
    for k in np.flatnonzero((last > first) & (stop - start < RUN)):
        level = noise.cleaned[chart[k], start[k] : stop[k]]
        places, raw = noise.aside[first[k] : last[k]] % width - start[k], noise.raw[first[k] : last[k]]
        whole = level.copy()
        whole[places] = raw
        away = np.abs(whole - np.median(whole))
        back = (len(level) < WINDOW) | (away[places] <= SPIKE * 1.48 * np.median(away))
        level[places[back]] = raw[back]
        noise.spikes[chart[k]] -= back.sum()
        noise.pulled[chart[k]] |= back.any()
    return noise


def running_median(values: Array, lengths: Rows, gap: int = 1) -> Array:
    """The median of five points, `gap` rows apart. Points near either end share the nearest whole window."""
    median = np.empty(values.shape, values.dtype)
    for rows in slabs(*values.shape):
        x, middle = values[rows].ravel(), slice(2 * gap, -2 * gap)  # end to end: the joins are mended below
        low, high = np.minimum(x[:-gap], x[gap:]), np.maximum(x[:-gap], x[gap:])
        low, high = np.maximum(low[: -3 * gap], low[3 * gap :]), np.minimum(high[: -3 * gap], high[3 * gap :])
        np.maximum(
            np.minimum(low, high),
            np.minimum(np.maximum(low, high), x[middle]),
            out=median[rows].ravel()[middle],
        )
    median[:, : 2 * gap], median[:, -2 * gap :] = median[:, 2 * gap, None], median[:, -2 * gap - 1, None]
    charts, last = np.arange(len(values))[:, None], lengths[:, None] - 2 * gap - 1
    median[charts, last + np.arange(1, 2 * gap + 1)] = median[charts, last]
    return median


def differences(values: Array) -> Singles:
    """From each point to the next, in single precision. The last is repeated."""
    steps = np.empty(values.shape, np.float32)
    np.subtract(values.ravel()[1:], values.ravel()[:-1], out=steps.ravel()[:-1], casting="same_kind")
    steps[:, -1] = steps[:, -2]
    return steps


def scaled(values: Array, local: Array) -> Singles:
    """Divided by the scale of each run."""
    shares = np.repeat((1 / local).astype(np.float32), RUN, axis=1)
    return np.multiply(values, shares, out=shares, casting="same_kind")


def _far(away: Array, local: Array, runs: Array) -> tuple[Rows, Array]:
    """The flat index of each far point, and how far it is when a rough run is given its own scale."""
    far = np.flatnonzero(np.abs(away) > PULL_IN)
    return far, np.abs(away.take(far)) * (local / np.maximum(local, runs)).take(far // RUN)


def _wide_median(median: Array, lengths: Rows) -> Array:
    """A running median that passes over longer runs too, if the chart comes back to where it was.

    Otherwise the run is a level, as it is at either end of the chart, where nobody can know.
    """
    wide, charts = running_median(median, lengths, LONGEST_SPIKE // 2), np.arange(len(median))[:, None]
    rows = np.arange(median.shape[1]) + np.array([-1, 1])[:, None, None] * LONGEST_SPIKE
    before, after = median.take(charts * median.shape[1] + np.minimum(rows.clip(0), lengths[:, None] - 1))
    return np.where(np.abs(after - before) < np.abs(median - wide) / 2, wide, median)


def _long_tailed(away: Array, far: Rows) -> Mask:
    """A long tail is part of the level and the spread. Unlike spikes, it has a well filled shoulder, or else
    grows out of noise that leans its way.
    """
    count, width = away.shape
    chart, size = far // width, np.abs(away.take(far))
    tailed = np.bincount(chart, (size > 3) & (size < SPIKE), count) > 1 + width / 125
    way = np.sign(np.bincount(chart, away.take(far) * (size > SPIKE), count))
    unsure = np.flatnonzero(~tailed & (way != 0))
    near = away[unsure]
    tailed[unsure] = way[unsure] * (near * (np.abs(near) < 3)).sum(axis=1) > max(width**0.5, width / 12)
    return tailed


def _robust_scale(ordered: Array) -> Array:
    """The standard deviation of white noise, from the upper middle of its sorted absolute differences."""
    size = ordered.shape[-1]
    total = np.einsum("...t->...", ordered[..., size * 7 // 16 : size * 13 // 16])
    return total.astype(float) / (size * 3 / 8 * 1.28)


def _coarseness(ordered: Array) -> tuple[Array, Array]:
    """The least scale that tied values allow, and the variance that their rounding hides."""
    charts, width = np.arange(len(ordered)), ordered.shape[1]
    ties = (ordered > TIE).argmax(axis=1)
    quantum = ordered[charts, ties].astype(float)
    usual = ordered[charts, (ties + width) // 2] * np.minimum(2 * ties / width, 1)
    least = np.maximum(np.maximum(quantum, usual) * 0.85, TIE)
    return least, np.maximum(quantum, usual * ties / width) ** 2 / 12


def _local_scale(runs: Array, typical: Array, least: Array, plainly: float) -> Array:
    """The chart's own scale, except in and beside runs whose scale is `plainly` times larger or smaller."""
    wide, usual = np.maximum(runs, _beside(runs)), typical[:, None]
    apart = (wide > plainly * usual) | (wide < usual / plainly)
    return np.maximum(np.where(apart, wide, usual), least[:, None])


def _lasting(runs: Array) -> Array:
    """The largest scale that each run shares with a neighbour."""
    return np.minimum(runs, _beside(runs)) if runs.shape[1] > 1 else runs


def _beside(runs: Array) -> Array:
    """The larger of each run's two neighbours."""
    larger = np.zeros_like(runs)
    larger[:, 1:] = runs[:, :-1]
    larger[:, :-1] = np.maximum(larger[:, :-1], runs[:, 1:])
    return larger
