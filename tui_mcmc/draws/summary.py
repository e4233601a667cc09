"""Footprints counted into an answer."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import figure

# The sd as a share of the 95% interval: 0.26 for a normal, 0.5 for a fair coin, and about 2 for 4,000
# draws of a Cauchy.
_HEAVY = 0.6


def plain(value: float | np.floating) -> float | None:
    """A number as strict JSON holds it: None where it does not exist."""
    return float(value) if math.isfinite(value) else None


@dataclass(frozen=True, slots=True)
class Estimate:
    """One quantity's posterior. `low` and `high` bound the central 95%."""

    mean: float
    sd: float
    median: float
    low: float
    high: float

    @property
    def heavy_tailed(self) -> bool:
        """A few far draws set the mean and the sd, so that only the median and the interval say much."""
        return 0 < _HEAVY * (self.high - self.low) < self.sd

    def to_dict(self) -> dict[str, float | None]:
        return {name: plain(getattr(self, name)) for name in self.__slots__}

    def __str__(self) -> str:
        median, low, high = (figure(x, self.high - self.low) for x in (self.median, self.low, self.high))
        return f"{median} (95% between {low} and {high})"


def quantiles(ordered: Array, shares: ArrayLike) -> Array:
    """Quantiles along the last axis of values that are already sorted, interpolated as NumPy does."""
    place = np.asarray(shares) * (ordered.shape[-1] - 1)
    below, above = ordered[..., np.floor(place).astype(int)], ordered[..., np.ceil(place).astype(int)]
    return np.where(below == above, below, below + (above - below) * (place % 1))


def estimates(draws: Array) -> list[Estimate]:
    """An estimate for each dial of `draws`, shaped (..., dials). No draws, or a NaN, gives NaN."""
    if not draws.size:
        return [Estimate(*[math.nan] * 5)] * draws.shape[-1]
    ordered = np.array(draws.reshape(-1, draws.shape[-1]).T, dtype=float, order="C")
    ordered.sort()
    with np.errstate(all="ignore"):
        sd = ordered.std(axis=1, ddof=1) if ordered.shape[1] > 1 else np.full(len(ordered), np.nan)
        table = np.column_stack([ordered.mean(axis=1), sd, quantiles(ordered, [0.5, 0.025, 0.975])])
    table[np.isnan(ordered[:, -1])] = np.nan
    return [Estimate(*row) for row in table.tolist()]


def estimate(values: ArrayLike) -> Estimate:
    """The estimate of one quantity from its draws, in any shape."""
    return estimates(np.reshape(values, (-1, 1)))[0]
