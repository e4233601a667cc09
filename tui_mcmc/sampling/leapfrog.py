"""A puck sliding over the ground without friction: the motion that HMC and NUTS share."""

from functools import partial
from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.metric import Metric
from tui_mcmc.sampling.target import Array, Mask, Rows, Target

DIVERGENCE = 1000.0  # a loss of energy that shows the leaps have flown off the true path, as in Stan


class Puck(NamedTuple):
    position: Array
    momentum: Array  # in the metric's round space
    score: Array
    gradient: Array

    def kinetic(self) -> Array:
        return 0.5 * np.vecdot(self.momentum, self.momentum)

    def energy(self) -> Array:
        """The log score of position and momentum together, which exact motion would keep constant."""
        return self.score - self.kinetic()

    def among(self, walkers: Rows) -> "Puck":
        return Puck._make([part.take(walkers, axis=0) for part in self])

    def put(self, walkers: Rows, pucks: "Puck") -> None:
        for whole, part in zip(self, pucks, strict=True):
            whole[walkers] = part


class Flight:
    """Pucks in motion. `stride` is the metric times each walker's step size.

    A leap is kicked by `share` of the gradient as it starts, and by the rest as it ends; the next leap does
    the reverse. So unless the share is a half, only an even number of leaps can be retraced.
    """

    @np.errstate(all="ignore")
    def __init__(self, target: Target, stride: Metric, puck: Puck, share: float = 0.5) -> None:
        self.target, self.stride, self.puck, self._share = target, stride, puck, share
        self._kick = share * stride.pull(puck.gradient)

    def leap(self, flying: Mask | None = None, scored: bool = True) -> Puck:
        """One leapfrog step. Walkers that are not `flying` stay as they are, and cost nothing.

        Unless it is `scored`, the puck's score may be left out of date.
        """
        self._share = 1 - self._share
        leap = partial(_leap, share=self._share, scored=scored)
        if flying is None:
            self.puck, self._kick = leap(self.target, self.stride, self.puck, self._kick)
            return self.puck
        rows = np.flatnonzero(flying)
        moved, self._kick[rows] = leap(
            self.target.among(rows), self.stride.among(rows), self.puck.among(rows), self._kick[rows]
        )
        self.puck = Puck._make(part.copy() for part in self.puck)
        self.puck.put(rows, moved)
        return self.puck


def at_rest(target: Target, start: Array) -> Puck:
    assert target.score_and_gradient is not None
    return Puck(start, np.zeros(start.shape), *target.score_and_gradient(start))


def _leap(
    target: Target, stride: Metric, puck: Puck, kick: Array, share: float, scored: bool
) -> tuple[Puck, Array]:
    momentum = puck.momentum + kick
    position = stride.push(momentum)
    position += puck.position
    if scored or target.gradient is None:
        assert target.score_and_gradient is not None
        score, gradient = target.score_and_gradient(position)
    else:
        score, gradient = puck.score, target.gradient(position)
    kick = stride.pull(gradient)
    kick *= share
    momentum += kick
    return Puck(position, momentum, score, gradient), kick
