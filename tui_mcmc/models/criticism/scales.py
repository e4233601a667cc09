"""Recognise values that are a column in other units: shifted, stretched, or logged."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array


class Link(NamedTuple):
    name: str
    forward: Callable[[Array], Array]
    back: Callable[[Array], Array]
    log_slope: Callable[[Array], Array]


_LINKS = (
    Link("", np.positive, np.positive, np.zeros_like),
    Link("log", np.log, np.exp, lambda x: -np.log(x)),
    Link("log1p", np.log1p, np.expm1, lambda x: -np.log1p(x)),
    Link("sqrt", np.sqrt, np.square, lambda x: -np.log(2 * np.sqrt(x))),
    Link(
        "logit", lambda x: np.log(x / (1 - x)), lambda x: 1 / (1 + np.exp(-x)), lambda x: -np.log(x - x * x)
    ),
)
_ROUNDING = 1e-9  # as a share of the values' range


class Scale(NamedTuple):
    """values = shift + stretch × link(original)."""

    link: Link = _LINKS[0]
    shift: float = 0.0
    stretch: float = 1.0

    @property
    def same(self) -> bool:
        return self == Scale()

    @np.errstate(all="ignore")
    def back(self, values: Array) -> Array:
        return self.link.back((values - self.shift) / self.stretch)

    @np.errstate(all="ignore")
    def log_jacobian(self, original: Array) -> Array:
        """What turns a log density of the values into one of the original."""
        return np.log(abs(self.stretch)) + self.link.log_slope(original)


@np.errstate(all="ignore")
def scale_of(values: Array, original: Array) -> Scale | None:
    if values.shape != original.shape:
        return None
    if np.array_equal(values, original):
        return Scale()
    low, high = original.argmin(), original.argmax()
    for link in _LINKS if values.size > 2 else ():  # a line passes through any two points
        linked = link.forward(original)
        stretch = (values[high] - values[low]) / (linked[high] - linked[low])
        shift = values[low] - stretch * linked[low]
        if np.abs(shift + stretch * linked - values).max() < _ROUNDING * np.ptp(values):
            return Scale(link, float(shift), float(stretch))
    return None
