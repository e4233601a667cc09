"""The kinds of dial: each is a transform, with a size and perhaps a start."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tui_mcmc.core.errors import InputError
from tui_mcmc.models.language.transforms import Interval, Transform

# A count, a list of names, a column of the data (a dial for each distinct value), or a function of the data.
Size = int | list[str] | str | Callable[[Any], int] | None


@dataclass(frozen=True, eq=False)
class Dial:
    transform: Transform
    size: Size = None
    start: ArrayLike | None = None

    def __post_init__(self) -> None:
        if isinstance(self.size, list):
            if not 0 < len(set(map(str, self.size))) == len(self.size):
                raise InputError("a dial's names must be one or more, and all different")
        elif not (self.size is None or isinstance(self.size, str) or callable(self.size)):
            checked_size(self.size)

    @property
    def free(self) -> bool:
        """Whether the walker roams the values themselves."""
        return self.transform == Interval()

    def free_start(self) -> ArrayLike:
        return 0.0 if self.start is None else self.transform.release(np.asarray(self.start, dtype=float))


class Between(Dial):
    """A dial that lies strictly between `low` and `high`, either of which may be infinite."""

    def __init__(self, low: float, high: float, size: Size = None, start: ArrayLike | None = None) -> None:
        super().__init__(_interval(low, high, start), size, start)


class Real(Dial):
    """A dial that may take any value."""

    def __init__(self, size: Size = None, start: ArrayLike | None = None) -> None:
        super().__init__(_interval(-math.inf, math.inf, start), size, start)


class Positive(Dial):
    """A dial above zero, such as a spread or a rate."""

    def __init__(self, size: Size = None, start: ArrayLike | None = None) -> None:
        super().__init__(_interval(0.0, math.inf, start), size, start)


def _interval(low: float, high: float, start: ArrayLike | None) -> Interval:
    if np.ndim(low) or np.ndim(high) or not low < high:
        raise InputError(f"Between needs two numbers, the lower first, not {low} and {high}")
    starts = np.asarray([] if start is None else start, dtype=float)
    if (outside := starts[~((starts > low) & (starts < high))]).size:
        raise InputError(
            f"the start {outside[0]:g} is outside the dial's range. "
            f"Start it strictly between {low:g} and {high:g}"
        )
    return Interval(low, high)


def checked_size(size: Any) -> int:
    if not isinstance(size, int | np.integer) or size < 1:
        raise InputError(
            f"a dial's size must be a whole number from 1 up, not {size!r}. "
            "Write Real(3) for three values, or Real(start=0.5) for a start"
        )
    return int(size)
