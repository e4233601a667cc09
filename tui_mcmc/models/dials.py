"""The kinds of dial. The walker roams the whole number line, which each kind maps on to its own range."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tui_mcmc.errors import InputError
from tui_mcmc.sampling.target import Array

# A count, a list of names, a column of the data (a dial for each distinct value), or a function of the data.
Size = int | list[str] | str | Callable[[Any], int] | None


@dataclass(frozen=True, eq=False)
class Between:
    """A dial that lies strictly between `low` and `high`, either of which may be infinite."""

    low: float
    high: float
    size: Size = None
    start: ArrayLike | None = None

    def __post_init__(self) -> None:
        if np.ndim(self.low) or np.ndim(self.high) or not self.low < self.high:
            raise InputError(f"Between needs two numbers, the lower first, not {self.low} and {self.high}")
        if isinstance(self.size, list):
            if not 0 < len(set(map(str, self.size))) == len(self.size):
                raise InputError("a dial's names must be one or more, and all different")
        elif not (self.size is None or isinstance(self.size, str) or callable(self.size)):
            checked_size(self.size)
        if self.start is not None:
            start = np.asarray(self.start, dtype=float)
            if (outside := start[~((start > self.low) & (start < self.high))]).size:
                raise InputError(
                    f"the start {outside[0]:g} is outside the dial's range. "
                    f"Start it strictly between {self.low:g} and {self.high:g}"
                )

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.high - self.low)

    @property
    def free(self) -> bool:
        return math.isinf(self.low) and math.isinf(self.high)

    def constrain(self, free: Any) -> tuple[Any, Any]:
        """The dial's value, and the log of how much the mapping stretches there (None for not at all)."""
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
        """The inverse of `constrain`."""
        if self.bounded:
            return np.log(value - self.low) - np.log(self.high - value)
        if math.isfinite(self.low):
            return np.log(value - self.low)
        return np.log(self.high - value) if math.isfinite(self.high) else value


class Real(Between):
    """A dial that may take any value."""

    def __init__(self, size: Size = None, start: ArrayLike | None = None) -> None:
        super().__init__(-math.inf, math.inf, size, start)


class Positive(Between):
    """A dial above zero, such as a spread or a rate."""

    def __init__(self, size: Size = None, start: ArrayLike | None = None) -> None:
        super().__init__(0.0, math.inf, size, start)


def checked_size(size: Any) -> int:
    if not isinstance(size, int | np.integer) or size < 1:
        raise InputError(
            f"a dial's size must be a whole number from 1 up, not {size!r}. "
            "Write Real(3) for three values, or Real(start=0.5) for a start"
        )
    return int(size)
