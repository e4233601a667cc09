"""A family of distributions: its log density, and how to draw from it and weigh its tails."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial, update_wrapper
from typing import Any

import numpy as np

from tui_mcmc.core.errors import InputError

Values = Any  # numbers, arrays, or the stand-ins for them that record a gradient
Formula = Callable[..., Values]
_WATCHER: ContextVar[Formula | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Formula | None) -> Iterator[None]:
    """Hand each call of a density in this thread to `watcher`: its name, its family and its arguments.

    A density that another calls, as a mixture does, is part of that one and is not handed over.
    """
    before = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(before)


@dataclass(eq=False, repr=False)
class Family:
    """Calling it gives the log density. `draw` and `tail` take the same parameters, after their own."""

    _formula: Formula
    _draw: Formula
    _tail: Formula | None
    discrete: bool
    _lists: bool  # whether a list among its arguments holds separate things, and is not one array

    def __post_init__(self) -> None:
        update_wrapper(self, self._formula)
        self.name = self._formula.__name__

    def __call__(self, *args: Values, **named: Values) -> Values:
        if watcher := _WATCHER.get():
            with watched_by(None):
                return watcher(self.name, self, *args, **named)
        return self._quietly(self._formula, args, named)

    def __reduce__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return self.name

    @property
    def has_tail(self) -> bool:
        return self._tail is not None

    def draw(self, rng: np.random.Generator, size: tuple[int, ...], *args: Values, **named: Values) -> Values:
        """A value for each of the scores, whose shape is `size`. A vector's own axis is added to that."""
        return self._quietly(partial(self._draw, rng, size), args, named)

    def tail(self, side: int, x: Values, *args: Values, **named: Values) -> Values:
        """The log of the chance of x or less if `side` is -1, and of more than x if it is 1."""
        if self._tail is None:
            raise InputError(f"{self.name} cannot be censored or truncated")
        return self._quietly(partial(self._tail, side), (x, *args), named)

    def _quietly(self, formula: Formula, args: tuple[Values, ...], named: dict[str, Values]) -> Values:
        """Let a formula take lists and table columns, and go outside its support without a warning."""
        with np.errstate(all="ignore"):
            return formula(*map(self._numbers, args), **{n: self._numbers(each) for n, each in named.items()})

    def _numbers(self, value: Values) -> Values:
        if not isinstance(value, np.ndarray | float | int):
            if value is None or callable(value) or hasattr(value, "__array_function__"):
                return value
            if self._lists and isinstance(value, list | tuple) and not all(map(np.isscalar, value)):
                return [self._numbers(part) for part in value]
        return np.asarray(value, dtype=float)


def family(
    draw: Formula, tail: Formula | None = None, discrete: bool = False, lists: bool = False
) -> Callable[[Formula], Family]:
    return lambda formula: Family(formula, draw, tail, discrete, lists)
