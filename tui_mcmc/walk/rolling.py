"""HMC and NUTS as a ball that rolls: with steps set by hand, and with one trajectory laid out in time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.sampling.adaptation.metric import Metric
from tui_mcmc.sampling.kernels.hmc import hmc_step
from tui_mcmc.sampling.kernels.leapfrog import DIVERGENCE, at_rest
from tui_mcmc.sampling.kernels.nuts import nuts_step
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets.gradient import with_gradient

MOST_DOUBLINGS = 7  # with tiny steps, longer trajectories than these would hold up the screen
ASTRAY = 5.0  # energy gained, after which a point has under a 1% chance of being taken
HASTE = 1.8  # NUTS gathers pace, or its first doublings would pass unseen
TURNED_BACK = 0.6  # a ball has made a U-turn if it ends within this share of its furthest distance


def by_hand(
    target: Target, start: Array, rng: np.random.Generator, size: float, length: int | None
) -> Iterator[Step]:
    """HMC with `length` leapfrog steps of a fixed `size`, or without a length, NUTS."""
    target, stride = with_gradient(target), Metric(np.full(start.shape, size))
    state = at_rest(target, start)
    while True:
        state = state._replace(momentum=rng.standard_normal(start.shape))
        if length:
            step, state = hmc_step(target, state, stride, np.full(len(start), length), rng, show=True)
        else:
            step, state, _ = nuts_step(target, state, stride, rng, MOST_DOUBLINGS, show=True)
        yield step


class Ball(NamedTuple):
    position: Array
    velocity: Array  # a leapfrog step's worth, in the way that the path is growing
    point: int  # the one that it is reaching
    reached: Mask  # the points behind it


class Roll:
    """One walker's path, point by point. It stops once it diverges, since nothing after that means much."""

    @np.errstate(all="ignore")
    def __init__(self, step: Step, target: Target, walker: int = 0) -> None:
        assert step.path is not None
        path = step.path[walker]
        real = np.isfinite(path).all(1)
        self.path, self.score = path[real], target.score(path[real])
        self.kinetic, self.doubling = (
            np.zeros(real.sum()) if values is None else values[walker, real]
            for values in (step.kinetic, step.doubling)
        )
        self.origin = int(self.doubling.argmin())
        energy = self.kinetic - self.score
        self.gained = np.nan_to_num(energy - energy[self.origin], nan=np.inf, posinf=np.inf)
        self.order = np.lexsort([abs(np.arange(len(energy)) - self.origin), self.doubling])
        self.distance = float(np.linalg.norm(step.position[walker] - step.here[walker]))  # that it moved
        self.diverged = step.diverged is not None and bool(step.diverged[walker])
        if self.diverged and (lost := self.gained[self.order] > DIVERGENCE).any():
            self.order = self.order[: lost.argmax() + 2]

    def _before(self, point: int) -> int:
        return point - int(np.sign(point - self.origin))

    def ball(self, share: float) -> Ball:
        """When this share of the path has been laid."""
        if len(self.order) < 2:
            return Ball(self.path[0], 0 * self.path[0], 0, np.ones(1, bool))
        laid = share ** (HASTE if self.doubling.any() else 1) * (len(self.order) - 1)
        count = max(int(np.ceil(laid)), 1)
        point, reached = int(self.order[count]), np.zeros(len(self.path), bool)
        reached[self.order[: count + (laid == count)]] = True
        # Between two points of a leapfrog path the ball really does move straight, at a steady speed.
        velocity = self.path[point] - self.path[self._before(point)]
        return Ball(self.path[point] - (count - laid) * velocity, velocity, point, reached)

    @property
    def went_astray(self) -> Array:
        """The last sound position of a path that diverged."""
        astray = self.gained[self.order] > ASTRAY
        return self.path[self._before(int(self.order[astray.argmax() if astray.any() else -1]))]

    @property
    def u_turn(self) -> int | None:
        """The point furthest from the start, if the ball has then come well back."""
        if self.diverged or self.doubling.any():
            return None
        distances = np.linalg.norm(self.path - self.path[0], axis=1)
        return int(distances.argmax()) if distances[-1] < TURNED_BACK * distances.max() else None
