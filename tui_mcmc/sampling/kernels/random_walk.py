"""The Metropolis kernel, with a proposal of any shape."""

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.adaptation.metric import Metric
from tui_mcmc.sampling.step import Step, decide
from tui_mcmc.sampling.target import Target


def random_walk_step(
    target: Target, here: Array, score: Array, stride: Metric, rng: np.random.Generator, show: bool = False
) -> Step:
    proposal = here + stride.push(rng.standard_normal(here.shape))
    step = decide(here, score, proposal, target.score(proposal), rng)
    return step._replace(shape=stride.matrices()) if show else step
