"""A run as its driver reports it."""

from dataclasses import dataclass

from tui_mcmc.sampling.diagnostics import Diagnostics
from tui_mcmc.sampling.target import Array, Mask


@dataclass(frozen=True)
class Run:
    """A run so far. Until it has finished, `diagnostics` may describe fewer draws than there are."""

    sampler: str
    draws: Array  # (draws, walkers, dials), without the warm-up
    scores: Array  # (draws, walkers)
    diverged: Mask  # (draws, walkers)
    team: int  # walkers that count as one chain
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
