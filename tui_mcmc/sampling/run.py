"""A run as its driver reports it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.draws.diagnostics import Diagnostics


@dataclass(frozen=True)
class Run:
    """A run so far. Until it has finished, `diagnostics` may describe fewer draws than there are."""

    sampler: str
    draws: Array  # (draws, walkers, dials), on the walkers' own scale and without the warm-up
    stats: Mapping[str, NDArray[Any]]  # each (draws, walkers), named as in `Draws`
    ensemble: int  # walkers that count as one chain
    diagnostics: Diagnostics | None
    steps: int  # taken by each walker, warm-up included
    warmup: int  # how many of those were not counted
    divergences: int
    too_divergent: bool  # so many that the answer cannot be trusted
    seconds: float  # of warm-up, walking and checks on the way; not of the final diagnostics
    progress: float  # from 0 to 1, of the warm-up or else towards the goal
    warming: bool
    finished: bool
    converged: bool
    notes: tuple[str, ...]

    @property
    def scores(self) -> Array:
        return self.stats["lp"]

    @property
    def diverged(self) -> Mask:
        return self.stats["diverging"]
