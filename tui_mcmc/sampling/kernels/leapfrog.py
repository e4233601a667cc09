"""Motion over the ground without friction, in leapfrog steps: what HMC and NUTS share."""

from functools import partial
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask, Rows
from tui_mcmc.sampling.adaptation.metric import Metric
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Target

DIVERGENCE = 1000.0  # a loss of energy that shows the trajectory has left the true one, as in Stan


class State(NamedTuple):
    """Where each walker is, and how it is moving."""

    position: Array
    momentum: Array  # in the metric's round space
    score: Array
    gradient: Array

    def kinetic(self) -> Array:
        return 0.5 * np.vecdot(self.momentum, self.momentum)

    def log_weight(self) -> Array:
        """The log score of position and momentum together, which exact motion would keep constant."""
        return self.score - self.kinetic()

    def after(self, step: Step, proposed: "State") -> "State":
        """As proposed for the walkers that moved, and as it was for the rest."""
        moved = step.moved[:, None]
        momentum = np.where(moved, proposed.momentum, self.momentum)
        return State(step.position, momentum, step.score, np.where(moved, proposed.gradient, self.gradient))

    def among(self, walkers: Rows) -> "State":
        return State._make([part.take(walkers, axis=0) for part in self])

    def put(self, walkers: Rows, states: "State") -> None:
        for whole, part in zip(self, states, strict=True):
            whole[walkers] = part


class Trajectory:
    """Walkers in motion. `stride` is the metric times each walker's step size.

    A leapfrog step is kicked by `share` of the gradient as it starts, and by the rest as it ends; the next
    does the reverse. So unless the share is a half, only an even number of them can be retraced.
    """

    @np.errstate(all="ignore")
    def __init__(self, target: Target, stride: Metric, state: State, share: float = 0.5) -> None:
        self.target, self.stride, self.state, self._share = target, stride, state, share
        self._kick = share * stride.pull(state.gradient)

    def leapfrog(self, moving: Mask | None = None, scored: bool = True) -> State:
        """One leapfrog step. Walkers that are not `moving` stay as they are, and cost nothing.

        Unless it is `scored`, the score may be left out of date.
        """
        self._share = 1 - self._share
        advance = partial(_leapfrog, share=self._share, scored=scored)
        if moving is None:
            self.state, self._kick = advance(self.target, self.stride, self.state, self._kick)
            return self.state
        rows = np.flatnonzero(moving)
        moved, self._kick[rows] = advance(
            self.target.among(rows), self.stride.among(rows), self.state.among(rows), self._kick[rows]
        )
        self.state = State._make(part.copy() for part in self.state)
        self.state.put(rows, moved)
        return self.state


def glide(
    target: Target,
    stride: Metric,
    first: State,
    steps: int,
    share: float = 0.5,
    path: list[State] | None = None,
) -> State:
    """Where a `Trajectory` would end, for less work: in place, and with one product by the metric a step.

    Whatever the gradient's precision, position and velocity keep theirs, so that the way can be retraced.
    The states on the way are added to `path`, if there is one.
    """
    assert target.score_and_gradient is not None
    both, slope = target.score_and_gradient, target.gradient
    position, velocity = first.position.copy(), stride.push(first.momentum)
    even = stride.kicker(first.gradient.dtype, 2 * share)
    odd = even if share == 0.5 else stride.kicker(first.gradient.dtype, 2 - 2 * share)
    velocity += 0.5 * even(first.gradient)
    position += velocity
    for number in range(1, steps):
        gradient = slope(position) if slope else both(position)[1]
        kick = (odd if number % 2 else even)(gradient)
        if path is not None:
            path.append(State(position.copy(), stride.rounded(velocity + kick / 2), first.score, gradient))
        velocity += kick
        position += velocity
    score, gradient = both(position)
    velocity += 0.5 * (odd if steps % 2 else even)(gradient)
    return State(position, stride.rounded(velocity), score, gradient)


def at_rest(target: Target, start: Array) -> State:
    assert target.score_and_gradient is not None
    return State(start, np.zeros(start.shape), *target.score_and_gradient(start))


def _leapfrog(
    target: Target, stride: Metric, state: State, kick: Array, share: float, scored: bool
) -> tuple[State, Array]:
    momentum = state.momentum + kick
    position = stride.push(momentum)
    position += state.position
    if scored or target.gradient is None:
        assert target.score_and_gradient is not None
        score, gradient = target.score_and_gradient(position)
    else:
        score, gradient = state.score, target.gradient(position)
    kick = stride.pull(gradient)
    kick *= share
    momentum += kick
    return State(position, momentum, score, gradient), kick
