"""Steering by the quickest gradient that is close enough where the walkers stand.

A rough gradient is still a function of position alone, so the move stays exact; it only loses more energy.
Single precision is too rough for a dial far from zero in units of its own width, such as 10⁶ ± 0.02.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.adaptation.metric import Metric
from tui_mcmc.sampling.kernels.leapfrog import State
from tui_mcmc.sampling.target import Target

# The error allowed in a kick, in the metric's round space: outright, and as a share of the kick.
# A trajectory loses about this much energy by it, beside the 0.2 or so that its steps lose anyway.
_ERROR, _SHARE = 0.01, 0.001


@np.errstate(all="ignore")
def steered(target: Target, state: State, metric: Metric) -> tuple[Target, State]:
    """The target with its best shortcut for a gradient, and the state to match. For use in warm-up only."""
    if not target.shortcuts or target.gradient is None:
        return target, state
    exact = target.gradient(state.position)
    wanted = metric.pull(exact)
    allowed = _ERROR + _SHARE * np.linalg.norm(wanted, axis=1)
    for shortcut in target.shortcuts:
        rough = shortcut(state.position).copy()
        error = np.linalg.norm(metric.rounded(metric.kicker(rough.dtype)(rough)) - wanted, axis=1)
        if (error <= allowed).all():
            return _by(shortcut, target), state._replace(gradient=rough)
    return target, state._replace(gradient=exact)


def _by(shortcut: Callable[[Array], Array], target: Target) -> Target:
    def score_and_gradient(guesses: Array) -> tuple[Array, Array]:
        return target.score(guesses), shortcut(guesses).copy()

    return replace(target, score_and_gradient=score_and_gradient, gradient=shortcut)
