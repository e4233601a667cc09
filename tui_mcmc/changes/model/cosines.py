"""A chart as a sum of cosines, k = 1 to n − 1: the orthonormal cosine transform, less the level."""

from functools import lru_cache

import numpy as np

from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.core.arrays import Array


def cosines(values: Array) -> Array:
    """Of each row. It is summed from the differences, so an offset costs no digits."""
    n = values.shape[1]
    steps = np.zeros((len(values), 2 * n))
    np.subtract(values[:, 1:], values[:, :-1], out=steps[:, 1:n])
    return np.fft.rfft(steps).imag[:, 1:n] * -step_size(n)


def steps_at(rows: Rows, n: int) -> Array:
    """The cosines of a unit step at each of `rows`, along a new last axis."""
    turns = rows[..., None] * np.arange(1, n)
    turns -= turns // (2 * n) * (2 * n)  # several times as quick as %
    return _sines(n).take(turns) * step_size(n)


@lru_cache(maxsize=64)
def step_size(n: int) -> Array:
    """Cosine k of a unit step at row r is this times sin(πkr/n)."""
    return -((2 * n) ** -0.5) / np.sin(np.pi / 2 / n * np.arange(1, n))


@lru_cache(maxsize=64)
def _sines(n: int) -> Array:
    return np.sin(np.pi / n * np.arange(2 * n))
