"""The evidence for one segment of a chart, in O(1) from prefix sums. The walk and the scan share it.

A segment is flat, sloped or curved, plus AR(1) noise of its own size that restarts at a change. Given the
memory φ, the rest has a normal-inverse-gamma prior and is integrated out exactly. On the standardised chart,

    σ² ~ IG(2, 2s²), where s² = mean(diff²)·(1 + φ)/2 is the variance of fresh noise that the chart suggests
    level ~ N(0, 4σ²/s²), which stays wide however small the noise is beside a shift

It rests on one identity. Over a segment with first point a and last point e, the noise weighs two vectors as

    Q(u, v) = (1 − φ)² Σ u·v  +  φ Σ Δu·Δv  +  φ(1 − φ)(uₐvₐ + uₑvₑ)
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.sampling.target import Array

Rows = NDArray[np.intp]

MEMORIES = np.array([0.0, 0.3, 0.55, 0.75, 0.88, 0.96, 0.995])
MEMORY_LOG_PRIOR = np.log([0.5, 0.13, 0.11, 0.09, 0.07, 0.05, 0.05])
SHAPE_PRIOR = (0.8, 0.15, 0.05)  # flat, sloped, curved
PRIOR_SHAPE = 2.0
LEVEL_VARIANCE = 4.0
TREND_VARIANCE = 1.0  # of a slope's or a curve's root mean square
LEAST_VARIANCE = 1e-13  # noise below this is lost in the rounding of the sums


@dataclass(frozen=True, eq=False)
class Sums:
    """Standardised charts, a row each, and the running totals that any segment's score is made from."""

    values: Array  # (charts, width + 1); zero beyond a chart's length
    totals: NDArray[np.int64]  # (5, charts, width + 1): of x, t·x, t²·x, x² and diff², before each row
    lengths: Rows
    centre: Array
    scale: Array
    noise: Array  # half the mean squared difference
    grain: Array  # the variance that rounding adds
    temper: Array  # the power that the likelihood is raised to

    @classmethod
    def of(cls, charts: Array, lengths: Rows) -> "Sums":
        """`charts` is (charts, width). Whatever lies beyond a chart's length is ignored."""
        count, width = charts.shape
        inside = np.arange(width) < lengths[:, None]
        values = np.zeros((count, width + 1))
        x = np.subtract(charts, charts[:, :1], out=values[:, :-1], where=inside)
        centre = x.sum(axis=1) / lengths
        np.subtract(x, centre[:, None], out=x, where=inside)
        scale = np.sqrt(np.einsum("ct,ct->c", x, x) / lengths)
        scale[scale == 0] = 1
        values *= 1 / scale[:, None]

        # In fixed point the totals subtract without error, and NumPy adds them up eight times as fast.
        totals = np.empty((5, count, width + 1), np.int64)
        totals[..., 0] = 0
        unit, t = 2.0**60 / width, np.arange(width) / width
        steps = values[:, 1:] - x
        for total, left, right in zip(
            totals, (x, x, x, x, steps), (unit, unit * t, unit * t * t, unit * x, unit * steps), strict=True
        ):
            np.multiply(left, right, out=total[:, 1:], casting="unsafe")
        np.cumsum(totals, axis=2, out=totals)
        noise = totals[4, np.arange(count), lengths - 1] / unit / (2 * np.maximum(lengths - 1, 1))
        least = np.full(count, LEAST_VARIANCE)
        return cls(
            values, totals, lengths, charts[:, 0] + centre, scale, noise + least, least, np.ones(count)
        )

    @property
    def width(self) -> int:
        return self.values.shape[1] - 1

    @property
    def unit(self) -> float:
        return 2.0**60 / self.width


class Fit(NamedTuple):
    """Segments fitted with a level, then a slope, then a curve. Each triple is in that order.

    The terms are orthogonal: each has its own posterior, N(pull / precision, σ² / precision), and takes
    pull² / precision from the misfit. And σ² ~ IG(shape, rate).
    """

    length: Array
    pulls: tuple[Array, Array, Array]
    precisions: tuple[Array, Array, Array]
    priors: tuple[Array, Array, Array]  # the precisions before any data
    misfits: tuple[Array, Array, Array]
    lean: Array  # how much of the level was taken out of the curve to make them orthogonal
    shape: Array
    prior_rate: Array
    temper: Array
    constant: Array  # the part of the log evidence that all shapes share

    def rate(self, misfit: Array) -> Array:
        return self.prior_rate + self.temper / 2 * np.maximum(misfit, 0)

    def fitness(self, misfit: Array) -> Array:
        return -self.shape * np.log(self.rate(misfit))

    def thrift(self, term: int) -> Array:
        """What the evidence pays for one more term."""
        return np.sqrt(self.priors[term] / self.precisions[term])

    def weights(self) -> tuple[Array, tuple[Array, Array, Array]]:
        """Prior × evidence of the three shapes: a log that they share, and a factor for each."""
        flat, sloped, curved = map(self.fitness, self.misfits)
        level = self.thrift(0)
        slope = level * self.thrift(1)
        return self.constant + curved, (
            SHAPE_PRIOR[0] * level * np.exp(np.maximum(flat - curved, -200)),
            SHAPE_PRIOR[1] * slope * np.exp(np.maximum(sloped - curved, -200)),
            SHAPE_PRIOR[2] * slope * self.thrift(2),
        )

    def evidence(self) -> Array:
        """The log evidence, whatever the shape."""
        shared, (flat, sloped, curved) = self.weights()
        return shared + np.log(flat + sloped + curved)


def fit(sums: Sums, chart: Rows, start: Rows, stop: Rows, phi: Array) -> Fit:
    """Rows start to stop − 1 of each chart, one row at least. All four arrays broadcast together."""
    width = sums.width
    a, b = chart * (width + 1) + start, chart * (width + 1) + stop
    totals, scale = sums.totals.reshape(5, -1), 1 / sums.unit
    x, tx, ttx, squares = ((total.take(b) - total.take(a)) * scale for total in totals[:4])
    steps = (totals[4].take(b - 1) - totals[4].take(a)) * scale
    first, last = sums.values.take(a), sums.values.take(b - 1)

    # With u the rows counted from the middle, the slope is u and the curve is u² less its mean.
    n = (stop - start).astype(float)
    middle, half = (start + stop - 1) * (0.5 / width), (n - 1) / 2
    slope_size = (n * n - 1) / 12
    curve_size, curve_end = slope_size * (n * n - 4) / 15, half * (n - 2) / 3
    tx -= middle * x
    slope_x = width * tx
    curve_x = width**2 * (ttx - middle * (2 * tx + middle * x)) - slope_size * x
    ends, rise = first + last, last - first

    inner, edge = (1 - phi) ** 2, phi * (1 - phi)
    temper, noise = sums.temper[chart], sums.noise[chart] * (1 + phi)
    level_prior, trend_prior = noise / temper / LEVEL_VARIANCE, noise / temper / TREND_VARIANCE
    slope_prior, curve_prior = trend_prior * (slope_size + 0.01), trend_prior * (curve_size + 0.01)

    level_precision = inner * n + (2 * edge + level_prior)
    slope_precision = inner * (n * slope_size) + phi * (n - 1) + edge * (2 * half**2) + slope_prior
    overlap = edge * (2 * curve_end)
    lean = overlap / level_precision
    curve_precision = inner * (n * curve_size) + phi * (2 * n * curve_end) + overlap * (curve_end - lean)
    curve_precision += curve_prior

    level_pull = inner * x + edge * ends
    slope_pull = inner * slope_x + phi * rise + edge * (half * rise)
    curve_pull = inner * curve_x + phi * (n * ends - 2 * x) + edge * (curve_end * ends) - lean * level_pull

    flat = inner * squares + phi * steps + edge * (first**2 + last**2) + sums.grain[chart] * n
    flat -= level_pull**2 / level_precision
    sloped = flat - slope_pull**2 / slope_precision
    curved = sloped - curve_pull**2 / curve_precision

    shape, prior_rate = PRIOR_SHAPE + temper / 2 * n, PRIOR_SHAPE * noise
    # Stirling's log Γ(shape) less log √(2π) a point, and then the prior's own constant and the first point's.
    constant = (shape - 0.5) * np.log(shape) - shape + 1 / (12 * shape) + 0.9189385332 * (1 - temper * n)
    constant = constant + (PRIOR_SHAPE * np.log(prior_rate) + temper / 2 * np.log(1 - phi**2))
    return Fit(
        n,
        (level_pull, slope_pull, curve_pull),
        (level_precision, slope_precision, curve_precision),
        (level_prior, slope_prior, curve_prior),
        (flat, sloped, curved),
        lean,
        shape,
        prior_rate,
        temper,
        constant,
    )


class Posterior(NamedTuple):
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

    def flat(self, start: Rows | int, stop: Rows | int) -> Posterior:
        """Rows start to stop − 1 as one flat segment, in standardised units. Arrays are (memories, ...)."""
        a, b = np.broadcast_arrays(self._seen[start], self._seen[stop])
        phi = MEMORIES.reshape(-1, *[1] * a.ndim)
        some = b > a
        found = fit(self._sums, np.zeros((), np.intp), a * some, np.where(some, b, 1), phi)
        evidence = found.constant + found.fitness(found.misfits[0]) + np.log(found.thrift(0))
        rate = np.where(some, found.rate(found.misfits[0]), found.prior_rate)
        return Posterior(
            evidence * some,
            found.pulls[0] / found.precisions[0] * some,
            np.where(some, found.precisions[0], found.priors[0]),
            np.broadcast_to(np.where(some, found.shape, PRIOR_SHAPE), rate.shape),
            rate,
        )
