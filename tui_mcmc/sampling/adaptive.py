"""Metropolis that learns the ground's covariance as it warms up (Haario, Saksman and Tamminen, 2001)."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from tui_mcmc.sampling.metric import from_covariance
from tui_mcmc.sampling.metropolis import metropolis
from tui_mcmc.sampling.step import Step, decide
from tui_mcmc.sampling.target import Array, Target
from tui_mcmc.sampling.warmup import Warmup, quick_windows


def adaptive(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int = 1000,
    team: int | None = None,
    show: bool = False,
) -> Iterator[Step]:
    """Nudge the dials together, along the ellipse that the footprints have drawn."""
    team = team or len(start)
    windows = quick_windows(warmup, shortest=max(10, 40 // team))
    return _random_walk(target, start, rng, warmup, team, show, windows)


def tuned_metropolis(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int = 1000,
    team: int | None = None,
    show: bool = False,
    step_size: float | None = None,
) -> Iterator[Step]:
    """The 1953 walker, with its one step size tuned during warm-up unless it is given."""
    if step_size is not None:
        return metropolis(target, start, rng, step_size)
    return _random_walk(target, start, rng, warmup, team or len(start), show, windows=[])


def _random_walk(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    warmup: int,
    team: int,
    show: bool,
    windows: list[int],
) -> Iterator[Step]:
    dials = start.shape[1]
    # The best step and share of moves on normal ground (Gelman, Roberts and Gilks, 1996).
    best, aim = 2.38 / dials**0.5, 0.234 + 0.21 / dials
    tuning = Warmup(start, warmup, team, aim=aim, step_size=best, learn=from_covariance, windows=windows)
    here, score = start, target.score(start)
    for number in count():
        if number <= warmup:
            stride = tuning.metric.times(tuning.step_size)
            shape = stride.matrices() if show else None
        proposal = here + stride.push(rng.standard_normal(here.shape))
        step = decide(here, score, proposal, target.score(proposal), rng)
        yield step._replace(shape=shape) if show else step
        here, score = step.position, step.score
        if number < warmup and tuning.observe(step.chance, here):
            tuning.restart(best)
