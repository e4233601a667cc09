"""One doubling of a NUTS trajectory, and the test for a U-turn."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.sampling.kernels.leapfrog import DIVERGENCE, State, Trajectory


class Span(NamedTuple):
    """The momenta of a stretch of trajectory: at its first end, at its last, and in total."""

    first: Array
    last: Array
    total: Array


def join(old: Span, new: Span) -> tuple[Span, Mask]:
    """The two as one, and whether it still runs onwards: as a whole, and across the seam as Stan asks."""
    whole = Span(old.first, new.last, old.total + new.total)
    onwards = _onwards(*whole)
    if new.first is not new.last:
        onwards &= _onwards(old.first, new.first, old.total + new.first)
        onwards &= _onwards(old.last, new.last, old.last + new.total)
    return whole, onwards


def _onwards(first: Array, last: Array, total: Array) -> Mask:
    return np.minimum(np.vecdot(first, total), np.vecdot(last, total)) > 0


class Subtree:
    """New leapfrog steps from one end of the trajectory, and a point picked among them by weight."""

    def __init__(
        self, trajectory: Trajectory, first_weight: Array, rng: np.random.Generator, show: bool
    ) -> None:
        self._trajectory, self._first_weight, self._rng, self._show = trajectory, first_weight, rng, show
        self.sound = np.ones(len(first_weight), bool)  # it has neither turned back on itself nor diverged
        self.diverged = np.zeros(len(first_weight), bool)
        self.weight = np.full(len(first_weight), -np.inf)  # a log, with the walker's own point weighing 0
        self.acceptance, self.length = np.zeros((2, len(first_weight)))
        self.pick = trajectory.state
        self.trail: list[tuple[State, Mask]] = []
        self._points = 0

    def grow(self, doublings: int) -> Span:
        """Take 2**doublings leapfrog steps, or fewer for the walkers whose subtree is found unsound."""
        if not doublings:
            momentum = self._leapfrog().momentum
            return Span(momentum, momentum, momentum)
        old = self.grow(doublings - 1)
        if not np.count_nonzero(self.sound):
            return old
        whole, onwards = join(old, self.grow(doublings - 1))
        self.sound = self.sound & onwards
        return whole

    def _leapfrog(self) -> State:
        moving = self.sound
        state = self._trajectory.leapfrog(None if np.count_nonzero(moving) == len(moving) else moving)
        weight = np.fmax(state.log_weight() - self._first_weight, -np.inf)
        self.sound = moving & (weight > -DIVERGENCE)
        self.diverged |= moving ^ self.sound
        self.acceptance += moving * np.exp(np.minimum(weight, 0))
        self.length += moving
        self.weight = np.logaddexp(self.weight, weight)
        if self._points:
            won = (self._rng.random(len(weight)) < np.exp(weight - self.weight)).nonzero()[0]
            if len(won):
                self.pick.put(won, state.among(won))
        else:
            self.pick = State._make([part.copy() for part in state])
        self._points += 1
        if self._show:
            self.trail.append((state, moving))
        return state
