"""A run as its driver reports it."""

from dataclasses import dataclass

import numpy as np

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.draws.diagnostics import Diagnostics


@dataclass(frozen=True)
class Run:
    """A run so far. Until it has finished, `diagnostics` may describe fewer draws than there are."""

    sampler: str
    draws: Array  # (draws, walkers, dials), without the warm-up
    scores: Array  # (draws, walkers)
    diverged: Mask  # (draws, walkers)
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

    @classmethod
    def unstarted(cls, dials: int, note: str) -> "Run":
        """A run that ended before a sampler was chosen."""
        return cls(
            sampler="none",
            draws=np.empty((0, 0, dials)),
            scores=np.empty((0, 0)),
            diverged=np.empty((0, 0), bool),
            ensemble=1,
            diagnostics=None,
            steps=0,
            warmup=0,
            divergences=0,
            too_divergent=False,
            seconds=0.0,
            progress=1.0,
            warming=False,
            finished=True,
            converged=False,
            notes=(note,),
        )
