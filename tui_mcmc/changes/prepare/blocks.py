"""Charts of about one length, stacked into a block that is worked on as one array.

A chart's width depends on its own length alone, and nothing is summed across charts, so its result is the
same in any company.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.core.arrays import Array

Singles = NDArray[Any]  # in single precision, which is ample for a look and twice as quick

RUN = 32  # every width is a multiple of this


def blocks(charts: Sequence[Array], points: int) -> Iterator[tuple[list[int], Array, Rows]]:
    """Blocks of about so many points: which charts are in each, their mirrored values and their lengths."""
    by_width = defaultdict(list)
    for number, chart in enumerate(charts):
        by_width[_width(len(chart))].append(number)
    for width, numbers in by_width.items():
        pieces = -(-len(numbers) * width // points)
        size = -(-len(numbers) // pieces)
        for first in range(0, len(numbers), size):
            members = numbers[first : first + size]
            yield members, *_stack([charts[number] for number in members], width)


def _stack(charts: Sequence[Array], width: int) -> tuple[Array, Rows]:
    """Each chart is mirrored at its end to fill the width, so that the filling looks like its own noise."""
    lengths = np.array([len(chart) for chart in charts])
    block = np.empty((len(charts), width), charts[0].dtype)
    for row, chart in zip(block, charts, strict=True):
        row[: len(chart)] = chart
    for length in np.unique(lengths).tolist():
        rows, turn = np.flatnonzero(lengths == length), 2 * length - 2
        beyond = np.arange(length, width) % turn
        block[rows, length:] = block[rows[:, None], np.minimum(beyond, turn - beyond)]
    return block, lengths


def sized(values: Array) -> tuple[Array, Array]:
    """Each row brought, in place, to at most 1 by a power of two, which loses nothing; and that power."""
    size = np.ldexp(
        1.0, np.clip(np.frexp(np.maximum(values.max(axis=1), -values.min(axis=1)))[1], -1000, 1023)
    )
    return np.multiply(values, (1 / size)[:, None], out=values), size


def singles(values: Array) -> Singles:
    """Less its first value, so that an offset does not use up the digits."""
    return np.subtract(values, values[:, :1], out=np.empty(values.shape, np.float32), casting="same_kind")


@lru_cache(maxsize=4096)
def _width(length: int) -> int:
    """Two widths an octave for short charts, where every block has a cost, and eight for long ones."""
    step = max(RUN, 1 << max(length.bit_length() - (2 if length < 4096 else 4), 0))
    return -(-length // step) * step
