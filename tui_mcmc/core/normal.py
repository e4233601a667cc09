"""The standard normal's distribution function and its inverse, to seven figures, for tests and ranks.

SciPy's take as long to import as a small model takes to fit. These read a table of the root of the log
tail, which is nearly a straight line.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from tui_mcmc.core.arrays import Array

_FARTHEST = 37.0  # sds, where the tail is about the smallest float; any further out count as this


@cache
def _table() -> tuple[Array, Array]:
    sds = _FARTHEST * np.linspace(0, 1, 8192) ** 2
    tails = np.array([math.erfc(each) for each in (sds / math.sqrt(2)).tolist()]) / 2
    return sds, np.sqrt(-np.log(tails))


def in_sds(x: Array, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Array:
    return np.clip(np.divide(np.subtract(x, mean), sd), -_FARTHEST, _FARTHEST)


def share_below(sds: ArrayLike) -> Array:
    tail = np.exp(-np.square(np.interp(np.abs(sds), *_table())))
    return np.where(np.less(sds, 0), tail, 1 - tail)


@np.errstate(divide="ignore")
def normal_quantile(share: ArrayLike) -> Array:
    sds, roots = _table()
    tail = np.minimum(share, np.subtract(1, share))
    return np.copysign(np.interp(np.sqrt(-np.log(tail)), roots, sds), np.subtract(share, 0.5))
