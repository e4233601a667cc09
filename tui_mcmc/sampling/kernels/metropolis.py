"""The algorithm of Metropolis, Rosenbluth, Rosenbluth, Teller and Teller (1953)."""

from collections.abc import Iterator

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.step import Step, decide
from tui_mcmc.sampling.target import Target


def metropolis(
    target: Target, start: Array, rng: np.random.Generator, step_size: float = 1.0
) -> Iterator[Step]:
    """Nudge every dial, score the new guess, and move or stay. For ever."""
    here, score = start, target.score(start)
    while True:
        proposal = here + step_size * rng.standard_normal(here.shape)
        step = decide(here, score, proposal, target.score(proposal), rng)
        yield step
        here, score = step.position, step.score
