"""The ground that a walker walks on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

DEFAULT_SEED = 7


@dataclass(frozen=True)
class Target:
    """Named dials and their log score. Guesses are (walkers, dials); scores are (walkers,)."""

    names: tuple[str, ...]
    score: Callable[[Array], Array]
    score_and_gradient: Callable[[Array], tuple[Array, Array]] | None = None
