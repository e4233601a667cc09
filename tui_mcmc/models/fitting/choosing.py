"""Which sampler suits a model, and how many walkers."""

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.models.fitting.preparing import Prepared
from tui_mcmc.models.language.running import terms_at
from tui_mcmc.sampling.catalogue import SAMPLERS, Method
from tui_mcmc.sampling.step import Step

FEWEST_WALKERS = 8
_VALUES_A_CALL = 32_000  # up to about here, more walkers cost less than NumPy's overhead on each call
_FOR_HIDDEN_WORK = 16  # walkers, for a model whose terms do not show the work of its loops
_MOST_WALLED = 0.25


class Walled(Exception):
    """So many trajectories end beyond the edge of the support that gradients do more harm than good."""


def usual_method(prepared: Prepared) -> Method:
    return SAMPLERS["adaptive" if prepared.target.gradient is None else "hmc"]


class WallWatch:
    """Raises `Walled` when, with the first scramble over, too many recent proposals have had no score."""

    def __init__(self) -> None:
        self._share = 0.0

    def __call__(self, number: int, step: Step) -> None:
        self._share += (step.walled.mean() - self._share) / 12
        if self._share > _MOST_WALLED and number > 30:
            raise Walled


def walkers_for(method: Method, prepared: Prepared, guess: Array) -> int:
    """Many while they come nearly free. R-hat needs each to walk far, so a costly model gets few."""
    dials = len(guess)
    usual = method.walkers(dials)
    if method.chain(dials) > 1:
        return usual
    if prepared.effort.loops:
        return min(usual, FEWEST_WALKERS)
    posterior = prepared.posterior
    values = sum(term.value.size for term in terms_at(posterior, guess[None]))
    if method.gradients and not prepared.gradient.recorded:
        values *= 2 * dials
    values += 3 * dials + sum(map(np.size, posterior.derive(guess[None], np.random.default_rng(0)).values()))
    if prepared.effort.adapts or (method.gradients and not prepared.gradient.recorded):
        usual = min(usual, _FOR_HIDDEN_WORK)
    affordable = 2 ** int(np.log2(max(_VALUES_A_CALL / values, FEWEST_WALKERS)))
    return min(usual, affordable)
