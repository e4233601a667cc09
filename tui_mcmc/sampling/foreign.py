"""What a user's own sampler gives, checked, and made into the steps that the driver takes."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Target


class Finished(NamedTuple):
    """What a sampler that runs to completion returns. The draws alone will do."""

    draws: Array  # (draws, walkers, dials), without the warm-up
    divergences: int = 0


def checked_walk(walk: Any) -> Iterator[Any]:
    if not isinstance(walk, Iterator):
        raise InputError(
            "it is not a generator. Have it `yield` the positions at each step, "
            "or take `draws` and return that many"
        )
    return walk


def checked_position(yielded: Any, shape: tuple[int, ...], number: int) -> Array:
    """The positions in the `number`th thing yielded, which is StopIteration if there was none."""
    if yielded is StopIteration:
        raise InputError(f"it ended before step {number:,}. Have it yield for ever")
    try:
        position = np.asarray(getattr(yielded, "position", yielded))
    except ValueError:
        raise InputError(
            f"at step {number:,} it yielded parts of different shapes. Yield positions alone"
        ) from None
    if position.shape != shape:
        raise InputError(
            f"at step {number:,} it yielded shape {position.shape}. Yield (walkers, dials), which is {shape}"
        )
    if not _finite(position):
        raise InputError(f"at step {number:,} it yielded NaN or infinity. Refuse such proposals")
    return position


def checked_draws(returned: Any, shape: tuple[int, ...]) -> Finished:
    draws = np.asarray(getattr(returned, "draws", returned))
    if draws.shape != shape:
        raise InputError(f"it returned shape {draws.shape}. Return (draws, walkers, dials), which is {shape}")
    if not _finite(draws):
        raise InputError("it returned NaN or infinity. Refuse such proposals")
    return Finished(draws, int(getattr(returned, "divergences", 0)))


def as_steps(begin: Callable[[], Any], target: Target, start: Array) -> Iterator[Step]:
    """Bare positions are scored, and recorded as moves that were certain."""
    walk, here, score = checked_walk(begin()), start, target.score(start)
    for number in count(1):
        yielded = next(walk, StopIteration)
        position = checked_position(yielded, start.shape, number).astype(float)  # a copy: it may be reused
        if not isinstance(yielded, Step):
            moved, new = (position != here).any(axis=1), target.score(position)
            yielded = Step(here, score, position, new, 1.0 * moved, 0.0 * moved, moved, position, new)
        yield yielded
        here, score = position, yielded.score


def _finite(values: Array) -> bool:
    return values.dtype.kind in "fiu" and bool(np.isfinite(values).all())
