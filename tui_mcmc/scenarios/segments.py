"""The evidence for one segment of a series, in O(1) from prefix sums: the animated walk and the scan share it.

A segment is a level (with perhaps a slope and a curve) plus AR(1) noise of its own size, which restarts at a
change. Given the memory φ, the rest has a normal-inverse-gamma prior and is integrated out exactly:

    σ² ~ IG(2, 2s²), where s² = mean(diff²)·(1 + φ)/2 is the variance of fresh noise that the chart suggests
    level ~ N(0, 4σ²/s²) on the standardised series, however small the noise is beside a shift

All of it rests on one identity. With n points and ends a and e, AR(1) noise weighs two vectors as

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
PRIOR_SHAPE = 2.0
LEVEL_VARIANCE = 4.0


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
    _values: Array
    _sums: Array
    _noise: float

    @classmethod
    def of(cls, values: Array) -> "Segments":
        present = np.isfinite(values)
        kept = values[present]
        centre = float(kept.mean())
        scale = float((kept - centre).std()) or 1.0
        x = (kept - centre) / scale
        steps = np.diff(x, prepend=x[0]) ** 2
        sums = np.pad(np.cumsum([x, x * x, steps], axis=1), ((0, 0), (1, 1)))
        seen = np.concatenate([[0], np.cumsum(present)])
        return cls(centre, scale, seen, np.append(x, 0.0), sums, max(steps.mean() / 2, 1e-12))

    def flat(self, start: Rows | int, stop: Rows | int) -> Posterior:
        """Rows start to stop − 1 as one flat segment, in standardised units. Arrays are (memories, ...)."""
        a, b = np.broadcast_arrays(self._seen[start], self._seen[stop])
        phi = MEMORIES.reshape(-1, *[1] * a.ndim)
        n, some = b - a, b > a
        total, squares = self._sums[:2, b] - self._sums[:2, a]
        steps = some * (self._sums[2, b] - self._sums[2, a + 1])
        first, last = some * self._values[a], some * self._values[b - 1]
        inner, edge, noise = (1 - phi) ** 2, phi * (1 - phi), self._noise * (1 + phi)
        precision = inner * n + 2 * edge * some + noise / LEVEL_VARIANCE
        mean = (inner * total + edge * (first + last)) / precision
        left = inner * squares + phi * steps + edge * (first**2 + last**2) - precision * mean**2
        shape, rate = PRIOR_SHAPE + n / 2, PRIOR_SHAPE * noise + np.maximum(left, 0) / 2
        log_gamma = (shape - 0.5) * np.log(shape) - shape + 0.9189385332 + 1 / (12 * shape)
        evidence = (
            log_gamma
            - shape * np.log(rate)
            + PRIOR_SHAPE * np.log(PRIOR_SHAPE * noise)
            + np.log(noise / LEVEL_VARIANCE / precision * (1 - phi**2 * some)) / 2
            - n * 0.9189385332
        )
        return Posterior(evidence, mean, precision, np.broadcast_to(shape, rate.shape), rate)
