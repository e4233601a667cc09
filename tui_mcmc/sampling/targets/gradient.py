"""Gradients for targets that have none by hand."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.target import Target

_MOST_ROWS = 4096  # guesses scored in one call, since a score's memory grows with rows × data


def finite_differences(
    score: Callable[[Array], Array], nudge: Array | float = 1e-5
) -> Callable[[Array], tuple[Array, Array]]:
    """Central differences, with the nudged guesses stacked along the walker axis.

    `nudge` is one number, or one for each dial. An inexact gradient slows a sampler but cannot bias it,
    because the accept rule sees only true scores.
    """

    @np.errstate(all="ignore")
    def score_and_gradient(guesses: Array) -> tuple[Array, Array]:
        dials = guesses.shape[1]
        most = max(1, _MOST_ROWS // (2 * dials + 1))
        if len(guesses) > most:
            parts = [
                score_and_gradient(guesses[first : first + most]) for first in range(0, len(guesses), most)
            ]
            return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
        width = np.maximum(nudge, 1e-10 * np.abs(guesses)).T  # never lost in a large dial's rounding
        stacked = np.repeat(guesses[None], 2 * dials + 1, axis=0)
        each = np.arange(dials)
        stacked[each, :, each] += width
        stacked[dials + each, :, each] -= width
        scores = score(stacked.reshape(-1, dials)).reshape(len(stacked), -1)
        return scores[-1], ((scores[:dials] - scores[dials:-1]) / (2 * width)).T

    return score_and_gradient


def with_gradient(target: Target) -> Target:
    """`target`, with finite differences if it has no gradient of its own."""
    if target.score_and_gradient is not None:
        return target
    if (gradient := target.gradient) is not None:
        return replace(target, score_and_gradient=lambda guesses: (target.score(guesses), gradient(guesses)))
    return replace(target, score_and_gradient=finite_differences(target.score))
