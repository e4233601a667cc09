"""The kinds of dial: each is a transform, with a size and perhaps a start."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tui_mcmc.core.errors import InputError
from tui_mcmc.models.language.transforms import Cosines, Interval, Rising, Shape, Shares, Transform

# A count, a list of names, a column of the data (a value for each distinct label), or a function of the data.
Length = int | list[str] | str | Callable[[Any], int]
Size = Length | tuple[Length, ...] | None
_ROUNDED = 1e-3  # how far a start may be from summing to 1, or from symmetry, as when it is typed by hand


@dataclass(frozen=True, eq=False)
class Dial:
    transform: Transform
    size: Size = None
    start: ArrayLike | None = None
    axes: tuple[tuple[str, ...], ...] = ()  # the labels along each axis, once the data has settled them

    def __post_init__(self) -> None:
        for length in self.lengths:
            if isinstance(length, list):
                if not 0 < len(set(map(str, length))) == len(length):
                    raise InputError("a dial's names must be one or more, and all different")
            elif not (isinstance(length, str) or callable(length)):
                checked_size(length)

    @property
    def lengths(self) -> tuple[Length, ...]:
        """The size along each axis, as it was written."""
        return () if self.size is None else self.size if isinstance(self.size, tuple) else (self.size,)

    @cached_property
    def shape(self) -> Shape:
        return tuple(map(len, self.axes)) or (1,)

    @cached_property
    def free_shape(self) -> Shape:
        return self.transform.free_shape(self.shape)

    @property
    def free(self) -> bool:
        """Whether the walker roams the values themselves."""
        return self.transform == Interval()

    def constrain(self, free: Any) -> tuple[Any, Any]:
        """From (..., free numbers), the values and the terms of the log Jacobian, laid flat."""
        if len(self.free_shape) == 1:
            return self.transform.constrain(free)
        values, stretch = self.transform.constrain(free.reshape(*free.shape[:-1], *self.free_shape))
        return values, None if stretch is None else stretch.reshape(*free.shape[:-1], -1)

    def free_start(self) -> ArrayLike:
        if self.start is None:
            return 0.0
        return self.transform.release(np.broadcast_to(np.asarray(self.start, float), self.shape)).ravel()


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


class Simplex(Dial):
    """Shares that sum to 1 along the last axis, such as a mixture's weights."""

    def __init__(self, size: Size, start: ArrayLike | None = None) -> None:
        super().__init__(_checked(Shares(), start, "shares above 0 that sum to 1"), size, start)


class Ordered(Dial):
    """Values that rise along the last axis, such as cut points, or the means of a mixture."""

    def __init__(self, size: Size, start: ArrayLike | None = None) -> None:
        super().__init__(_checked(Rising(), start, "numbers that rise"), size, start)


class Correlation(Dial):
    """A correlation matrix with `size` rows and columns. `(groups, size)` gives one for each group."""

    def __init__(self, size: Size, start: ArrayLike | None = None) -> None:
        lengths = size if isinstance(size, tuple) else (size,)
        square: Any = lengths + lengths[-1:]
        super().__init__(_checked(Cosines(), start, "a correlation matrix, such as np.eye(k)"), square, start)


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


@np.errstate(all="ignore")
def _checked(transform: Transform, start: ArrayLike | None, wanted: str) -> Transform:
    """A start is possible if it comes back from the free numbers as it went."""
    if start is None:
        return transform
    try:
        values = np.asarray(start, dtype=float)
        free = transform.release(values)
        if np.isfinite(free).all() and np.allclose(transform.constrain(free)[0], values, atol=_ROUNDED):
            return transform
    except (ValueError, IndexError):
        pass
    raise InputError(f"this dial's start must be {wanted}")


def checked_size(size: Any) -> int:
    if not isinstance(size, int | np.integer) or size < 1:
        raise InputError(
            f"a dial's size must be a whole number from 1 up, not {size!r}. "
            "Write Real(3) for three values, or Real(start=0.5) for a start"
        )
    return int(size)
