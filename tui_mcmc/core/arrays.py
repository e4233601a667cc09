"""Names for the three kinds of array that are passed about, and two small ways with them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

_GOLDEN = 0.6180339887


def jitter(count: int) -> Array:
    """Offsets from −½ to ½. Multiples of the golden ratio fill that range more evenly than dice do."""
    return np.arange(count, dtype=np.float64) * _GOLDEN % 1 - 0.5


def thinned(rows: NDArray[Any], most: int) -> NDArray[Any]:
    """At most so many of the rows, evenly spaced."""
    return rows[:: len(rows) // most + 1]
