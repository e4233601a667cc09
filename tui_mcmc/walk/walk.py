"""One walk: its walkers, its warm-up and its footprints. The same settings always give the same walk."""

from collections import deque
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.draws.diagnostics import Diagnostics, diagnose
from tui_mcmc.sampling.catalogue import SAMPLERS, choose
from tui_mcmc.sampling.kernels.metropolis import metropolis
from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.walk.footprints import Footprints

METROPOLIS = "metropolis"
AS_SHOWN = {"hmc": "hmc:accept=0.95", "nuts": "nuts:accept=0.95"}  # short leaps draw smooth paths
RECENT = 400  # steps kept whole, for the trail and the trace
LEVELLED_OFF = 40  # steps without a clearly better score, after which Metropolis's warm-up is over
TUNING = 200  # steps of warm-up for the samplers that tune themselves


@dataclass(frozen=True)
class Settings:
    seed: int
    walkers: int = 1
    step_size: float = 1.0
    method: str = METROPOLIS
    attempt: int = 0  # another walk from the same seed

    @property
    def title(self) -> str:
        return SAMPLERS[self.method].title

    def next_method(self, scenario: Scenario) -> str:
        names = [name for name, method in SAMPLERS.items() if scenario.smooth or not method.gradients]
        return names[(names.index(self.method) + 1) % len(names)]

    def suited_to(self, scenario: Scenario) -> "Settings":
        """With a sampler that can walk this ground, and the walkers that it needs."""
        method = SAMPLERS[self.method]
        if method.gradients and not scenario.smooth:
            return replace(self, method=METROPOLIS)
        if method.chain(len(scenario.axes)) > self.walkers:
            return replace(self, walkers=32)
        return self


class Walk:
    def __init__(self, scenario: Scenario, settings: Settings) -> None:
        self.scenario, self.settings = scenario, settings
        self._rng = np.random.default_rng([settings.seed, settings.attempt])
        self.steps = 0
        self.recent: deque[Step] = deque(maxlen=RECENT)
        self.warmup, self.footprints = (Footprints(scenario, settings.walkers, self._rng) for _ in range(2))
        self._judged: tuple[int, Diagnostics | None] = (0, None)
        self._set_out(scenario.starts(settings.walkers, self._rng))

    def _set_out(self, position: Array) -> None:
        self.position, self.score = position, self.scenario.target.score(position)
        self.warming, self._best, self._mark, self._climbed_at = True, self.score, self.score, self.steps
        self._restart()

    def _restart(self) -> None:
        self.tried = self.taken = self.diverged = 0
        self._next: Step | None = None
        target, settings = self.scenario.target, self.settings
        if settings.method == METROPOLIS:
            self._steps = metropolis(target, self.position, self._rng, settings.step_size)
        else:
            told = {"warmup": TUNING, "team": settings.walkers, "show": True}
            self._steps = choose(AS_SHOWN.get(settings.method, settings.method)).walk(
                target, self.position, self._rng, **told
            )

    def resize(self, step_size: float) -> None:
        """Go on with another step size. The footprints so far still count."""
        self.settings = replace(self.settings, step_size=step_size)
        self._restart()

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

    def take(self, count: int) -> None:
        steps = [self.peek(), *islice(self._steps, count - 1)]
        self._next, warm = None, 0
        while self.warming and warm < count:
            warm += 1
            self.warming = self._still_warming(steps[warm - 1], self.steps + warm)
        self.warmup.add(steps[:warm])
        self.footprints.add(steps[warm:])
        self.recent.extend(steps)
        self.steps, self.position, self.score = self.steps + count, steps[-1].position, steps[-1].score
        self.tried += count * len(self.position)
        self.taken += int(np.concatenate([step.moved for step in steps]).sum())
        if steps[-1].diverged is not None:
            self.diverged += int(np.sum([step.diverged for step in steps[warm:]]))

    def _still_warming(self, step: Step, number: int) -> bool:
        if self.settings.method != METROPOLIS:
            return number - self._climbed_at < TUNING
        self._best = np.maximum(self._best, step.score)
        if (self._best > self._mark + 1).any():
            self._mark, self._climbed_at = self._best, number
        return number - self._climbed_at < LEVELLED_OFF

    def diagnostics(self, fresh: bool = True) -> Diagnostics | None:
        """R-hat and ESS of the map's dials, with each walker as a chain.

        Unless `fresh`, the last figures will do until there are a fifth more footprints.
        """
        if (fresh or self.footprints.steps > 1.2 * self._judged[0]) and self._judged[
            0
        ] != self.footprints.steps >= 20:
            chains = self.footprints.chains(*self.scenario.target.names)
            if self.footprints.stride > 1:  # ever-changing lengths would fragment memory for hours
                chains = chains[len(chains) % (1 << len(chains).bit_length() - 4) :]
            self._judged = self.footprints.steps, diagnose(chains)
        return self._judged[1]
