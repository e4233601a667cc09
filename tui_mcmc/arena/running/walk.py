"""The walkers of a batch, with the meter and the stopwatch on them."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.arena.problems.problem import Problem
from tui_mcmc.arena.running.meter import Meter
from tui_mcmc.arena.running.samplers import SamplerSpec
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.core.arrays import Array
from tui_mcmc.models.fitting.plugins import blame
from tui_mcmc.sampling.foreign import Finished, checked_draws, checked_position, checked_walk


class RunCosts(NamedTuple):
    seconds: Array  # (runs,)
    scores: Array  # (runs, chains), as are the rest
    gradients: Array
    evals: Array


class MeteredWalk:
    """Walkers are laid out by run, then by chain, then by their place in an ensemble."""

    def __init__(
        self,
        problem: Problem,
        sampler: SamplerSpec,
        settings: ArenaSettings,
        runs: int,
        rng: np.random.Generator,
    ) -> None:
        self._method = sampler.method()
        self.runs_to_completion = "draws" in self._method.needs
        self._settings, self._rng = settings, rng
        self.team = self._method.chain(len(problem.target.names))
        self._shape = (runs, settings.chains, self.team)
        self.start = problem.starts(runs * settings.chains * self.team, rng)
        self._meter = Meter(problem.target, len(self.start), problem.cost)
        self._walk: Iterator[Any] = iter(())
        self.steps = 0
        self.seconds = 0.0
        self.diverged: Any = 0

    def begin(self, tuning: int) -> None:
        """The chains of one run tune together, so that runs stay independent."""
        told = {"warmup": tuning, "team": self._settings.chains}
        began = perf_counter()
        steps = self._method.call(self._meter.target, self.start.copy(), self._rng, **told)
        self.seconds += perf_counter() - began
        self._walk = checked_walk(steps)

    def advance(self, steps: int) -> Array:
        """The positions after so many more steps. Only the sampler's own time is counted."""
        position = self.start
        for _ in range(steps):
            began = perf_counter()
            step = next(self._walk, StopIteration)
            self.seconds += perf_counter() - began
            self.steps += 1
            position = checked_position(step, self.start.shape, self.steps)
            self.diverged = 0 if (diverged := getattr(step, "diverged", None)) is None else diverged
        return position

    def complete(self, warmup: int, draws: int) -> Finished:
        """For a sampler that runs to completion, in place of `begin` and `advance`."""
        began = perf_counter()
        try:
            returned = self._method.call(
                self._meter.target, self.start.copy(), self._rng, warmup=warmup, draws=draws
            )
        finally:
            self.seconds += perf_counter() - began
        self.steps = warmup + draws
        return checked_draws(returned, (draws, *self.start.shape))

    def costs(self) -> RunCosts:
        """So far. The batch's time is shared among its runs by their evals."""
        scores, gradients = self._meter.counts.reshape(2, *self._shape).sum(axis=3)
        evals = scores + self._settings.gradient_cost * gradients
        shares = evals.sum(axis=1) + 1e-9
        return RunCosts(self.seconds * shares / shares.sum(), scores, gradients, evals)

    def spent(self) -> Array:
        """What each run has used, in the budget's units."""
        costs = self.costs()
        return costs.seconds if self._settings.seconds else costs.evals.sum(axis=1)

    def blame(self, error: BaseException) -> str:
        frame = getattr(self._walk, "gi_frame", None)
        return blame(self._method, error, frame and frame.f_lineno)
