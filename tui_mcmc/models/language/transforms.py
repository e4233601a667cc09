"""The walker roams the whole number line. A transform maps its free numbers on to a dial's own values."""

import math
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from tui_mcmc.core.arrays import Array


class Transform(Protocol):
    """A dial of size k has k values along each of `axes` axes, and may need fewer free numbers than that."""

    @property
    def axes(self) -> int: ...

    @property
    def bounded(self) -> bool:
        """Whether a flat prior on the values is a proper one."""

    def free_size(self, values: int) -> int:
        """How many free numbers make this many values."""

    def constrain(self, free: Any) -> tuple[Any, Any]:
        """From (walkers, free size), the values and the log Jacobian, which is None for no stretch at all."""

    def release(self, value: Array) -> Array:
        """The inverse of `constrain`."""


@dataclass(frozen=True)
class Interval:
    """Each value by itself, strictly between two ends, either of which may be infinite."""

    low: float = -math.inf
    high: float = math.inf
    axes = 1

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.high - self.low)

    def free_size(self, values: int) -> int:
        return values

    def constrain(self, free: Any) -> tuple[Any, Any]:
        if self.bounded:
            log_share = -np.logaddexp(0, -free)
            width = self.high - self.low
            return self.low + width * np.exp(log_share), 2 * log_share - free + math.log(width)
        if math.isfinite(self.low):
            return self.low + np.exp(free), free
        if math.isfinite(self.high):
            return self.high - np.exp(free), free
        return free, None

    def release(self, value: Array) -> Array:
        if self.bounded:
            return np.log(value - self.low) - np.log(self.high - value)
        if math.isfinite(self.low):
            return np.log(value - self.low)
        return np.log(self.high - value) if math.isfinite(self.high) else value
