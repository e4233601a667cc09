"""One walk: its walkers, its warm-up and its footprints.

The same settings always give the same walk, however its steps are batched. That makes Back, Reset and the
tour exact.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from tui_mcmc.arena.running.meter import GRADIENT_COST, Meter
from tui_mcmc.core.arrays import Array
from tui_mcmc.draws.diagnostics import Diagnostics, diagnose
from tui_mcmc.sampling.catalogue import SAMPLERS, choose
from tui_mcmc.sampling.kernels.metropolis import metropolis
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.targets.gradient import with_gradient
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.walk.footprints import Footprints
from tui_mcmc.walk.rolling import Roll, by_hand

METROPOLIS = "metropolis"
AS_SHOWN = {"hmc": "hmc:accept=0.95", "nuts": "nuts:accept=0.95"}  # short steps draw smooth paths
FIRST = (METROPOLIS, "adaptive", "ensemble", "hmc", "nuts")  # scripts count on this order of presses
RECENT = 400  # steps kept whole, for the trail and the trace
LEVELLED_OFF = 40  # steps without a clearly better score, after which Metropolis's warm-up is over
MARKED = 4  # divergences in one step, at most, since each has its path scored again
FEWEST_JUDGED = 20  # steps
STALE = 1.2  # times the steps that were last judged
CROWD = 32  # walkers, for a sampler that cannot walk with those that there are
TUNING = 200  # steps of warm-up for the samplers that tune themselves


@dataclass(frozen=True)
class Settings:
    seed: int
    walkers: int = 1
    step_size: float = 1.0
    method: str = METROPOLIS
    attempt: int = 0  # another walk from the same seed
    leapfrog_size: float | None = None  # for HMC and NUTS, which without it tune themselves
    leapfrog_steps: int = 20  # for HMC, once it has a size

    @property
    def rolls(self) -> bool:
        return self.method in AS_SHOWN

    @property
    def travels(self) -> bool:
        """Whether a step's path is the way that the walker goes."""
        return self.rolls or self.method == "gibbs"

    @property
    def size(self) -> float | None:
        """The step size, if it is set by hand."""
        return self.step_size if self.method == METROPOLIS else self.leapfrog_size if self.rolls else None

    @property
    def title(self) -> str:
        return SAMPLERS[self.method].title

    def suited_to(self, scenario: Scenario) -> "Settings":
        """With a sampler that can walk this ground, and the walkers that it needs."""
        method = SAMPLERS[self.method]
        if method.gradients and not scenario.smooth:
            return replace(self, method=METROPOLIS)
        if method.chain(len(scenario.axes)) > self.walkers:
            return replace(self, walkers=CROWD)
        return self


def methods_for(scenario: Scenario) -> list[str]:
    """The samplers that can walk this ground."""
    return [n for n in dict.fromkeys([*FIRST, *SAMPLERS]) if scenario.smooth or not SAMPLERS[n].gradients]


class Walk:
    def __init__(
        self, scenario: Scenario, settings: Settings, start: Array | None = None, metered: bool = False
    ) -> None:
        """A `start` is one position for all the walkers, on ground so high that they need no warm-up."""
        self.scenario, self.settings = scenario, settings
        self._meter = Meter(with_gradient(scenario.target), settings.walkers) if metered else None
        self._rng = np.random.default_rng([settings.seed, settings.attempt])
        self.steps = 0
        self.recent: deque[Step] = deque(maxlen=RECENT)
        self.warmup, self.footprints = (Footprints(scenario, settings.walkers, self._rng) for _ in range(2))
        self._diagnostics: Diagnostics | None = None
        self._judged_steps = 0
        self.start, crowd = start, settings.walkers
        self._set_out(scenario.starts(crowd, self._rng) if start is None else np.tile(start, (crowd, 1)))
        self.warming, self.counted_from = start is None, 0

    @property
    def work(self) -> float:
        """What a `metered` walk's sampler has asked of the ground, in scores, as the arena counts it."""
        return float(self._meter.counts.sum(1) @ (1, GRADIENT_COST)) if self._meter else 0.0

    def _set_out(self, position: Array) -> None:
        self.position, self.score = position, self.scenario.target.score(position)
        self.warming, self._best, self._mark, self._climbed_at = True, self.score, self.score, self.steps
        self._restart()

    def _restart(self) -> None:
        self.tried = self.taken = self.diverged = 0
        self.divergences: deque[Array] = deque(maxlen=RECENT)  # where the latest went astray
        self._next: Step | None = None
        target, settings = (self._meter or self.scenario).target, self.settings
        if settings.method == METROPOLIS:
            self._steps = metropolis(target, self.position, self._rng, settings.step_size)
        elif settings.size:
            length = settings.leapfrog_steps if settings.method == "hmc" else None
            self._steps = by_hand(target, self.position, self._rng, settings.size, length)
        else:
            told = {"warmup": TUNING, "team": settings.walkers, "show": True}
            self._steps = choose(AS_SHOWN.get(settings.method, settings.method)).walk(
                target, self.position, self._rng, **told
            )

    def adjust(self, **changes: Any) -> None:
        """Go on with steps of another size or length. The footprints so far still count."""
        self.settings = replace(self.settings, **changes)
        self._restart()

    def reach(self, step: Step) -> Array | None:
        """The matrix that turns a standard normal into the first walker's nudge, if it nudges."""
        if self.settings.method == METROPOLIS:
            return self.settings.step_size * np.eye(step.here.shape[1])
        return None if step.shape is None else step.shape[0]

    def drop(self, guess: Array) -> bool:
        """Put the first walker down at a guess, if it is a possible one, and warm up again."""
        position = np.vstack([self.scenario.positions(guess), self.position[1:]])
        possible = bool(np.isfinite(self.scenario.target.score(position)).all())
        if possible:
            self.recent.clear()
            self._set_out(position)
        return possible

    def peek(self) -> Step:
        """The next step, before it is taken."""
        self._next = self._next or next(self._steps)
        return self._next

    def choose_next(self, suits: Callable[[Step], bool], merit: Callable[[Step], float], among: int) -> None:
        """Draw the next step again until so many suit, and keep the best. Only for showing what a step is."""
        drawn: list[tuple[Step, Iterator[Step]]] = []
        while len(drawn) < among:
            self._restart()
            if suits(self.peek()):
                drawn.append((self.peek(), self._steps))
        self._next, self._steps = max(drawn, key=lambda each: merit(each[0]))

    def take(self, count: int) -> None:
        steps = [self.peek(), *islice(self._steps, count - 1)]
        self._next, warm = None, 0
        while self.warming and warm < count:
            warm += 1
            self.warming = self._still_warming(steps[warm - 1], self.steps + warm)
        self.counted_from = self.steps + warm if warm else self.counted_from
        self.warmup.add(steps[:warm])
        self.footprints.add(steps[warm:])
        self.recent.extend(steps)
        self.steps, self.position, self.score = self.steps + count, steps[-1].position, steps[-1].score
        self.tried += count * len(self.position)
        self.taken += int(np.concatenate([step.moved for step in steps]).sum())
        for step in steps[warm:] if self.settings.rolls else ():
            lost = np.flatnonzero(np.asarray(step.diverged))
            self.diverged += len(lost)
            self.divergences.extend(Roll(step, self.scenario.target, w).went_astray for w in lost[:MARKED])

    def _still_warming(self, step: Step, number: int) -> bool:
        if not self.settings.size:
            return number - self._climbed_at < TUNING
        self._best = np.maximum(self._best, step.score)
        if (self._best > self._mark + 1).any():
            self._mark, self._climbed_at = self._best, number
        return number - self._climbed_at < LEVELLED_OFF

    def diagnostics(self, fresh: bool = True) -> Diagnostics | None:
        """R-hat and ESS of the map's dials, with each walker as a chain.

        Unless `fresh`, the last figures will do until they are `STALE`.
        """
        steps = self.footprints.steps
        if steps >= FEWEST_JUDGED and steps > self._judged_steps * (1 if fresh else STALE):
            chains = self.footprints.chains(*self.scenario.target.names)
            if self.footprints.stride > 1:  # ever-changing lengths would fragment memory for hours
                chains = chains[len(chains) % (1 << len(chains).bit_length() - 4) :]
            self._judged_steps, self._diagnostics = steps, diagnose(chains)
        return self._diagnostics
