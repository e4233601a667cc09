"""The Gibbs sampler (Geman and Geman, 1984): one dial at a time, from its conditional given the rest.

A target is only a score, so each conditional is drawn from by slice sampling (Neal, 2003).
"""

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.step import Step, decide
from tui_mcmc.sampling.target import Target

_MOST_TRIES = 100  # each about halves the window, so by then it has closed on the walker


def gibbs_step(
    target: Target, here: Array, score: Array, windows: Array, rng: np.random.Generator, show: bool = False
) -> Step:
    """A sweep through the dials. Its path has a corner for each, and it is never refused."""
    position, new_score, corners = here.copy(), score.copy(), [here]
    for dial in range(here.shape[1]):
        _redraw(target, position, new_score, dial, windows[:, dial], rng)
        if show:
            corners.append(position.copy())
    # A draw from the conditional favours high ground exactly as the score does, so the two cancel.
    step = decide(here, score, position, new_score, rng, correction=score - new_score)
    return step._replace(path=np.stack(corners, axis=1)) if show else step


def _redraw(
    target: Target, position: Array, score: Array, dial: int, window: Array, rng: np.random.Generator
) -> None:
    """Pick a height under the walker, then a value of the dial at which the ground is above that height.

    Each miss narrows the window from its own side. `position` and `score` are changed in place.
    """
    height = score - rng.standard_exponential(len(score))
    low = position[:, dial] - window * rng.random(len(score))
    high, rows = low + window, np.arange(len(score))
    for _ in range(_MOST_TRIES):
        guesses = position[rows]
        guesses[:, dial] = values = low + (high - low) * rng.random(len(rows))
        scores = target.among(rows).score(guesses)
        hit = scores >= height[rows]
        position[rows[hit], dial], score[rows[hit]] = values[hit], scores[hit]
        if hit.all():
            return
        below = values < position[rows, dial]
        rows, low, high = rows[~hit], np.where(below, values, low)[~hit], np.where(below, high, values)[~hit]
