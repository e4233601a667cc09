"""The first steps, which tune the step size and learn the ground's shape, and are not counted."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.adaptation.metric import Metric

Learner = Callable[..., Metric]  # from the old metric, footprints and whatever else was seen

_MOST_POINTS = 4096  # footprints kept for each team in one window
LEARNING = 0.85  # the share of a quick warm-up that learns the metric; in the rest the step size settles
_T0, _KAPPA = 10, 0.75  # Hoffman and Gelman's: they steady the first steps, and forget them


def stan_windows(length: int) -> list[int]:
    """The edges of Stan's windows: 75 steps to arrive, windows doubling from 25, and 50 steps to settle."""
    if length < 20:
        return []
    if length < 150:
        return [int(0.15 * length), length - int(0.1 * length)]
    edges, width = [75], 25
    while edges[-1] + 3 * width <= length - 50:
        edges.append(edges[-1] + width)
        width *= 2
    return [*edges, length - 50]


def quick_windows(length: int, shortest: int) -> list[int]:
    """Windows that begin at once and grow by half, for a team that sees much of the ground at every step."""
    edges = [int(LEARNING * length)]
    while edges[-1] >= 2 * shortest:
        edges.append(edges[-1] - max(shortest, edges[-1] // 3))
    return [0, *reversed(edges)] if edges[0] >= shortest else []


class Warmup:
    """What a sampler has learned so far. Each `team` of neighbouring walkers pools what it sees.

    The step size follows dual averaging (Hoffman and Gelman, 2014) until the mean chance is `aim`, and
    starts afresh, `boldness` times larger, whenever the end of a window brings a new metric.
    """

    def __init__(
        self,
        start: Array,
        length: int,
        team: int,
        *,
        aim: float,
        step_size: float,
        learn: Learner,
        windows: list[int],
        damping: float = 0.15,
        boldness: float = 1.0,
    ) -> None:
        self.left = length
        self.metric = Metric(np.ones(start.shape))
        self.step_size = np.full(len(start), step_size)
        self.spread = np.ones(start.shape)  # each dial's sd in the latest window
        self._length, self._team, self._aim, self._learn = length, team, aim, learn
        self._damping, self._boldness = damping, boldness
        self._windows = [range(*edges) for edges in pairwise(windows)]
        self._seen: list[tuple[Array, ...]] = []
        self.restart(step_size)

    @property
    def stride(self) -> Metric:
        """The metric times each walker's step size, which is all that a kernel needs."""
        return self.metric.times(self.step_size)

    def restart(self, step_size: Array | float) -> None:
        self.step_size = np.broadcast_to(step_size, self.step_size.shape)
        self._mean = np.log(self.step_size[:: self._team])
        self._centre = self._mean + np.log(self._boldness)
        self._surplus, self._steps = np.zeros_like(self._mean), 0

    @np.errstate(all="ignore")
    def observe(self, chance: Array, *seen: Array) -> bool:
        """Learn from a step's chances, footprints and perhaps gradients. True when the metric has changed."""
        if not self.left:
            return False
        now = self._length - self.left
        self.left -= 1
        self._tune(chance.reshape(-1, self._team).mean(axis=1))
        if not self._windows or now not in self._windows[0]:
            return False
        window = self._windows[0]
        if (window[-1] - now) % -(-len(window) * self._team // _MOST_POINTS) == 0:
            self._seen.append(seen)
        if now < window[-1]:
            return False
        self.learn(*(np.stack(rows, axis=1) for rows in zip(*self._seen, strict=True)))
        self._windows, self._seen = self._windows[1:], []
        self.restart(self.step_size)
        return True

    @np.errstate(all="ignore")
    def learn(self, *seen: Array) -> None:
        """A new metric from footprints and perhaps gradients, each (walkers, ..., dials)."""
        footprints, *gradients = (rows.reshape(len(self._mean), -1, rows.shape[-1]) for rows in seen)
        # On ground with no top the walkers run off to infinity, which is for the diagnostics to report.
        with suppress(np.linalg.LinAlgError):
            self.metric = self._learn(self.metric, footprints, *gradients)
        self.spread = np.repeat(footprints.std(axis=1), self._team, axis=0)

    def _tune(self, chance: Array) -> None:
        self._steps += 1
        self._surplus += chance - self._aim
        gain = self._steps**0.5 / (self._damping * (self._steps + _T0))
        log_size = np.clip(self._centre + gain * self._surplus, -100, 100)
        self._mean = self._mean + self._steps**-_KAPPA * (log_size - self._mean)
        self.step_size = np.repeat(np.exp(log_size if self.left else self._mean), self._team)
