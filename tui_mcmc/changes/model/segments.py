"""The evidence for one segment of a chart, in O(1) from prefix sums. The walk and the scan share it.

A segment is flat, sloped or curved, plus AR(1) noise of its own size that restarts at a change. Given the
memory φ, the rest has a normal-inverse-gamma prior and is integrated out exactly. On the standardised chart,

    σ² ~ IG(2, 2s²), where s² = mean(diff²)·(1 + φ)/2 is the variance of fresh noise that the chart suggests
    level ~ N(0, 2σ²/s²), which stays wide however small the noise is beside a shift

It rests on one identity. Over a segment with first point a and last point e, the noise weighs two vectors as

    Q(u, v) = (1 − φ)² Σ u·v  +  φ Σ Δu·Δv  +  φ(1 − φ)(uₐvₐ + uₑvₑ)
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.changes.model.priors import LEVEL_VARIANCE, MEMORIES, PRIOR_SHAPE, SHAPE_PRIOR, TREND_VARIANCE
from tui_mcmc.core.arrays import Array

Rows = NDArray[np.intp]
Totals = NDArray[np.int64]

LEAST_VARIANCE = 1e-13  # noise below this is lost in the rounding of the sums
SLAB = 2**14  # segments scored at a time, to stay in the cache
LOG_ROOT_TAU = np.log(2 * np.pi) / 2


@dataclass(frozen=True, eq=False)
class Sums:
    """Standardised charts, a row each, and the running totals that any segment's score is made from."""

    values: Array  # (charts, width + 1); zero beyond a chart's length
    totals: Totals  # (5, charts, width + 1): of x, x², diff², t·x and t²·x, before each row
    lengths: Rows
    centre: Array
    scale: Array
    noise: Array  # half the mean squared difference
    grain: Array  # the variance that rounding adds

    @classmethod
    def of(cls, charts: Array, lengths: Rows, *, flat: bool = False) -> "Sums":
        """`charts` is (charts, width), and what lies beyond a length is ignored.

        If `flat`, a chart's slopes and curves cannot be fitted until it has been given to `add_trends`.
        """
        count, width = charts.shape
        planes = np.empty((6, count, width + 1), np.int64)  # in one piece, which the allocator reuses best
        values, totals = planes[5].view(float), planes[:5]
        centre, scale = np.empty((2, count))
        unit = _unit(width)
        for rows in slabs(count, width):
            x = values[rows]
            centre[rows], scale[rows] = _standardise(charts[rows], lengths[rows], x)
            fixed, steps = x * unit, np.zeros_like(x)
            np.subtract(x.ravel()[1:], x.ravel()[:-1], out=steps.ravel()[:-1])
            _accumulate((fixed, fixed * x, steps * steps * unit), totals[:3, rows])
        noise = totals[2, np.arange(count), lengths - 1] / unit / (2 * np.maximum(lengths - 1, 1))
        least = np.full(count, LEAST_VARIANCE)
        sums = cls(values, totals, lengths, centre, scale, noise + least, least)
        sums.add_trends(np.arange(0 if flat else count))
        return sums

    def add_trends(self, charts: Rows) -> None:
        """Fill in the totals that only slopes and curves need. Most charts never do."""
        t = np.arange(self.width + 1) / self.width
        for rows in slabs(len(charts), self.width):
            leaning = self.values[charts[rows]] * (_unit(self.width) * t)
            totals = np.empty((2, *leaning.shape), np.int64)
            _accumulate((leaning, leaning * t), totals)
            self.totals[3:, charts[rows]] = totals

    @property
    def width(self) -> int:
        return self.values.shape[1] - 1

    def between(self, which: int, a: Rows, b: Rows) -> Array:
        """One of the totals, from flat index a up to b."""
        return (self.totals[which].take(b) - self.totals[which].take(a)) * (1 / _unit(self.width))


def slabs(count: int, width: int) -> Iterator[slice]:
    """A few rows at a time, so that many passes over them stay in the cache."""
    step = max(1, 2 * SLAB // width)
    return (slice(first, first + step) for first in range(0, count, step))


def _standardise(charts: Array, lengths: Rows, out: Array) -> tuple[Array, Array]:
    """Write each chart to `out` with mean 0 and variance 1, then zeros, and return its centre and scale."""
    shortest = lengths.min()
    beyond = np.arange(shortest, out.shape[1]) >= lengths[:, None]
    np.subtract(charts, charts[:, :1], out=out[:, :-1])
    np.copyto(out[:, shortest:], 0, where=beyond)
    centre = out.sum(axis=1) / lengths
    out -= centre[:, None]
    np.copyto(out[:, shortest:], 0, where=beyond)
    scale = np.sqrt(np.einsum("ct,ct->c", out, out) / lengths)
    scale[scale == 0] = 1
    out *= 1 / scale[:, None]
    return centre + charts[:, 0], scale


def _accumulate(terms: tuple[Array, ...], totals: Totals) -> None:
    """In fixed point the totals subtract without error, and NumPy adds them up eight times as fast."""
    for total, own in zip(totals, terms, strict=True):
        total.ravel()[1:] = own.ravel()[:-1]
    totals[..., 0] = 0
    np.cumsum(totals, axis=2, out=totals)


def _unit(width: int) -> float:
    """No total is over 8 a row, so none overflows."""
    return 2.0**59 / width


class ShapeTerm(NamedTuple):
    """A level, slope or curve, orthogonal to those before it. Its posterior is N(size, σ² / precision)."""

    pull: Array
    precision: Array
    prior: Array  # the precision before any data
    misfit: Array  # what this term and those before it leave unexplained

    @property
    def size(self) -> Array:
        return self.pull / self.precision

    @property
    def thrift(self) -> Array:
        """What the evidence pays for having this term."""
        return np.sqrt(self.prior / self.precision)


class SegmentFit(NamedTuple):
    """Fitted segments. Given the terms up to any one of them, σ² ~ IG(shape, rate(its misfit))."""

    length: Array
    terms: tuple[ShapeTerm, ...]
    lean: Array  # how much of the level was taken out of the curve
    shape: Array
    prior_rate: Array
    constant: Array  # the part of the log evidence that all shapes share

    def rate(self, misfit: Array) -> Array:
        return self.prior_rate + np.maximum(misfit, 0) / 2

    def fitness(self, misfit: Array) -> Array:
        return -self.shape * np.log(self.rate(misfit))

    def weights(self) -> tuple[Array, list[Array]]:
        """Prior × evidence of each shape: a log that they share, and a factor for each."""
        best, thrift = self.fitness(self.terms[-1].misfit), np.ones(())
        factors = []
        for term, prior in zip(self.terms, SHAPE_PRIOR, strict=False):
            thrift = thrift * term.thrift
            factor = prior * thrift
            if term is not self.terms[-1]:
                factor *= np.exp(np.maximum(self.fitness(term.misfit) - best, -200))
            factors.append(factor)
        return self.constant + best, factors

    def chances(self) -> Array:
        """The chance that each term is there, along a new first axis."""
        factors = np.array(self.weights()[1])
        return factors[::-1].cumsum(axis=0)[::-1] / factors.sum(axis=0)

    def evidence(self) -> Array:
        """The log evidence, over the shapes that were fitted."""
        shared, factors = self.weights()
        return shared + np.log(sum(factors[1:], factors[0]))


def fit(sums: Sums, chart: Rows, start: Rows, stop: Rows, phi: Array, *, flat: bool = False) -> SegmentFit:
    """Rows start to stop − 1 of each chart, one row at least. All four arrays broadcast together."""
    a, b = chart * (sums.width + 1) + start, chart * (sums.width + 1) + stop
    n, x, squares = (stop - start).astype(float), sums.between(0, a, b), sums.between(1, a, b)
    if phi.any():
        first, last, steps = sums.values.take(a), sums.values.take(b - 1), sums.between(2, a, b - 1)
    else:  # white noise gives these no weight, and looking them up is half of the work
        first = last = steps = np.zeros(())
    ends = first + last
    inner, edge = (1 - phi) ** 2, phi * (1 - phi)
    noise = sums.noise[chart] * (1 + phi)

    def term(pull: Array, precision: Array, prior: Array, misfit: Array) -> ShapeTerm:
        precision += prior
        return ShapeTerm(pull, precision, prior, misfit - pull * pull / precision)

    whole = phi * steps + edge * (first * first + last * last) + inner * squares
    whole = whole + sums.grain[chart] * (1 + phi**2) * n
    level = term(inner * x + edge * ends, inner * n + 2 * edge, noise / LEVEL_VARIANCE, whole)
    terms: tuple[ShapeTerm, ...] = (level,)
    lean = np.zeros(())
    if not flat:
        # With u the rows counted from the middle, the slope is u and the curve is u² less its mean.
        middle, half, rise = (start + stop - 1) * (0.5 / sums.width), (n - 1) / 2, last - first
        slope_size = (n * n - 1) / 12
        curve_size, curve_end = slope_size * (n * n - 4) / 15, half * (n - 2) / 3
        ux = sums.between(3, a, b) - middle * x
        vx = sums.width**2 * (sums.between(4, a, b) - middle * (2 * ux + middle * x)) - slope_size * x
        prior, overlap = noise / TREND_VARIANCE, edge * (2 * curve_end)
        lean = overlap / level.precision
        slope = term(
            inner * (sums.width * ux) + phi * rise + edge * (half * rise),
            inner * (n * slope_size) + phi * (n - 1) + edge * (2 * half * half),
            prior * (slope_size + 0.01),
            level.misfit,
        )
        # In a very long chart, rounding in the totals swamps a short curve, so its prior holds it to nothing.
        curve = term(
            inner * vx + phi * (n * ends - 2 * x) + edge * (curve_end * ends) - lean * level.pull,
            inner * (n * curve_size) + phi * (2 * n * curve_end) + overlap * (curve_end - lean),
            prior * (curve_size + 0.01)
            + (10 * sums.width**2 / _unit(sums.width)) ** 2 / (noise + LEAST_VARIANCE) * n * n,
            slope.misfit,
        )
        terms = level, slope, curve

    shape, prior_rate = PRIOR_SHAPE + n / 2, PRIOR_SHAPE * noise
    log_gamma = (shape - 0.5) * np.log(shape) - shape + (1 / 12) / shape + LOG_ROOT_TAU  # Stirling's
    fixed = PRIOR_SHAPE * np.log(prior_rate) + np.log(1 - phi**2) / 2
    return SegmentFit(n, terms, lean, shape, prior_rate, log_gamma - LOG_ROOT_TAU * n + fixed)


class SegmentPosterior(NamedTuple):
    """σ² ~ IG(shape, rate), and level ~ N(mean, σ² / precision). The spread is σ / √(1 − φ²)."""

    evidence: Array
    mean: Array
    precision: Array
    shape: Array
    rate: Array


@dataclass(frozen=True, eq=False)
class Segments:
    """One series, ready for any flat segment of it to be scored. Blanks keep their rows and are skipped."""

    centre: float
    scale: float
    _seen: Rows  # how many values stand before each row
    _sums: Sums

    @classmethod
    def of(cls, values: Array) -> "Segments":
        present = np.isfinite(values)
        seen = np.concatenate([[0], np.cumsum(present)])
        sums = Sums.of(values[None, present], seen[-1:])
        return cls(float(sums.centre[0]), float(sums.scale[0]), seen, sums)

    def flat(self, start: Rows | int, stop: Rows | int) -> SegmentPosterior:
        """Rows start to stop − 1 as one flat segment, in standardised units. Arrays are (memories, ...)."""
        a, b = np.broadcast_arrays(self._seen[start], self._seen[stop])
        phi = MEMORIES.reshape(-1, *[1] * a.ndim)
        some = b > a
        found = fit(self._sums, np.zeros((), np.intp), a * some, np.where(some, b, 1), phi, flat=True)
        [level] = found.terms
        rate = np.where(some, found.rate(level.misfit), found.prior_rate)
        return SegmentPosterior(
            some * (found.evidence() - np.log(SHAPE_PRIOR[0])),
            some * level.size,
            np.where(some, level.precision, level.prior),
            np.broadcast_to(np.where(some, found.shape, PRIOR_SHAPE), rate.shape),
            rate,
        )
