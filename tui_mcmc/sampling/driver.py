"""Warm a sampler up, then run it until its walkers agree and are worth enough independent draws.

The driver second-guesses a warm-up, not the sampler: it rescues stranded walkers and warms up again. Its
checks fall at fixed steps, so a live screen never changes the draws.
"""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from tui_mcmc.core import clock
from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, figure
from tui_mcmc.draws.findings import MOST_DIVERGENT, how_many_diverged
from tui_mcmc.draws.store import MOST_VALUES, Store
from tui_mcmc.sampling.budget import Budget, OutOfTime
from tui_mcmc.sampling.catalogue import choose
from tui_mcmc.sampling.judge import Judge
from tui_mcmc.sampling.method import Method, Sampler
from tui_mcmc.sampling.run import Run
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.teams import Teams

FEWEST_STEPS = 64
SECONDS = 120.0  # the budget, unless one is given
_MOST_WARMUPS = 100  # a walk that takes as many steps as this many warm-ups is given up
_REPORT_EVERY = 0.05  # seconds
_FEWEST_KEPT = 256  # steps, however little room there is

# Of the steps. Divergences that short steps cannot cure are a surer sign of trouble.
_MOST_DIVERGENT_IF_CAREFUL = MOST_DIVERGENT / 4
_HOPELESS = 4  # times that share, at which walking further is no use

# Warming up again.
_MOST_RETRIES = 8  # for walkers that were stranded or still climbing
_FAR_BELOW = 15  # in score, beyond the 1 for each dial that ordinary walkers can differ by
_FEWEST_TO_COMPARE = 8  # walkers whose median score is steady enough to show a climb
_IF_STRAINED, _IF_DIVERGENT, _IF_APART = 4, 1.5, 2  # times as long as the last
_APART = 1.1  # an R-hat
_ROOM = 8  # warm-ups' worth of steps that must be left for another to be worth it
_MOST_GROWTH = 3  # of the walk between checks, since an early ESS is a poor guide

# Under `seconds`.
_PILOT = 0.87  # of the warm-up, after which steps take as long as they will later
_WALKING = 0.85  # of the time left; the rest is for the checks

Supervisor = Callable[[Iterator[Step], int], Iterator[Step]]


def affordable(seconds: Array | float, seconds_a_step: Array | float) -> Any:
    """How many steps fit in the time, judged from a pilot.

    Stopping on the clock is biased wherever steps are slow or quick. A count fixed beforehand is not.
    """
    return np.maximum(FEWEST_STEPS, seconds / np.maximum(seconds_a_step, 1e-9)).astype(int)


def sample(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    sampler: str | Method | Sampler = "adaptive",
    **goal: Any,
) -> Run:
    """The finished run. It takes the same arguments as `sampling`."""
    return deque(sampling(target, start, rng, sampler, **{"live": False, **goal}), maxlen=1)[0]


def sampling(
    target: Target,
    start: Array,
    rng: np.random.Generator,
    sampler: str | Method | Sampler = "adaptive",
    *,
    ess: float = 1000,
    seconds: float | None = None,
    warmup: int | None = None,
    max_steps: int | None = None,
    budget: Budget | None = None,
    watch: Callable[[Array], Array] | None = None,
    supervise: Supervisor = lambda walk, warmup: walk,
    live: bool = True,
    room: int = MOST_VALUES,
    teams: Teams | None = None,
) -> Iterator[Run]:
    """The run as it grows, about twenty times a second, and lastly finished.

    It ends when every dial has R-hat under 1.01 and bulk ESS `ess`; or after `max_steps` steps, or with the
    `budget`, unconverged. With `seconds` it takes as many steps as warm-up says will fit, whatever the ESS.
    `watch` turns draws into the quantities to be judged. `live` renews the diagnostics between checks.
    `supervise` is given each walk and the length of its warm-up, and passes on its steps.
    Past `room` values, the draws are thinned. In `teams`, the walkers can use several cores.
    """
    method = choose(sampler)
    warmup = method.warmup(start.shape[1]) if warmup is None else warmup
    max_steps = max_steps or _MOST_WARMUPS * max(warmup, FEWEST_STEPS) + int(_MOST_WARMUPS * ess / len(start))
    budget = budget or Budget(SECONDS)
    _refuse_impossible(target, start)
    driver = _Driver(
        target, start, rng, method, ess, max_steps, budget, watch, supervise, live, room, teams or Teams()
    )
    return driver.drive(warmup, seconds)


def checkpoints(warmup: int) -> tuple[int, int, int]:
    """The steps of a warm-up after which it is searched for stragglers."""
    return warmup // 4, warmup // 2, warmup


def stragglers(scores: Array, dials: int) -> Mask:
    """Walkers so far below most of the others that no hill of theirs could be wide enough to matter."""
    return ~(scores > np.quantile(scores, 0.75, method="higher") - _FAR_BELOW - dials)


def divergence_level(divergences: int, steps: int, walkers: int, careful: bool = False) -> float:
    """As a multiple of what can be tolerated. R-hat alone can pass a funnel whose sd is 40% out."""
    share = _MOST_DIVERGENT_IF_CAREFUL if careful else MOST_DIVERGENT
    return divergences / (share * max(steps, 100) * walkers)


def _refuse_impossible(target: Target, start: Array) -> None:
    impossible = start[~np.isfinite(target.score(start))]
    if len(impossible):
        point = ", ".join(
            f"{name} = {figure(x)}" for name, x in zip(target.names[:8], impossible[0], strict=False)
        )
        raise InputError(f"The start {point} has no finite score. Start every walker inside the support.")


@dataclass
class _Driver:
    target: Target
    position: Array
    rng: np.random.Generator
    method: Method
    ess: float
    max_steps: int
    budget: Budget
    watch: Callable[[Array], Array] | None
    supervise: Supervisor
    live: bool
    room: int
    teams: Teams

    def __post_init__(self) -> None:
        self.ensemble = self.method.ensemble(self.position)
        self.more_careful = list(self.method.more_careful())
        self.steps = self.rescued = 0
        self.strained = False
        self.began = self.reported = clock.now()
        self.pace = 0.0  # seconds a step, late in warm-up
        self.walking = ExitStack()  # holds the latest walk, and so its other processes
        self.start_keeping()

    @property
    def seconds(self) -> float:
        return clock.now() - self.began

    def start_keeping(self) -> None:
        walkers, dials = self.position.shape
        self.kept = Store(max(_FEWEST_KEPT, self.room // (walkers * (dials + 1))))
        none, position = np.empty((0, walkers)), np.empty((0, walkers, dials))
        self.kept.add({"position": position, "lp": none, "diverging": none > 0, "energy": none})
        self.divergences, self.moved = 0, np.zeros(walkers, bool)
        self.judge = Judge(self.kept, self.ensemble, self.ess, self.watch)

    def drive(self, warmup: int, seconds: float | None) -> Iterator[Run]:
        with suppress(OutOfTime), self.walking:
            yield from self.walk(warmup, seconds)
        if self.kept.steps:
            self.judge.renew()
        yield self.run(1.0, finished=True)

    def walk(self, warmup: int, seconds: float | None) -> Iterator[Run]:
        again: int | None = warmup
        while again is not None:
            walk = yield from self.warm_up(again)
            if self.strained and again == warmup and seconds is None:
                again = _IF_STRAINED * warmup
                continue
            self.start_keeping()
            if seconds is None:
                again = yield from self.converge(walk, again)
            else:
                length, again = int(affordable(_WALKING * (seconds - self.seconds), self.pace)), None
                yield from self.keep(walk, length, length)

    def warm_up(self, length: int) -> Generator[Run, None, Iterator[Step]]:
        """It begins again, from where they stand, if walkers turn out to be stranded or still climbing."""
        pilot, climb = int(_PILOT * length), 5 + 2 * math.sqrt(self.position.shape[1])
        for retries in range(_MOST_RETRIES, -1, -1):
            self.walking.close()
            steps = self.teams.walk(self.method, self.target, self.position, self.rng, length)
            walk = self.supervise(self.walking.enter_context(closing(steps)), length)
            level, self.pace = math.inf, 0.0
            for number in range(length):
                began = clock.now()
                step = self.take(walk)
                self.pace += (number >= pilot) * (clock.now() - began) / (length - pilot)
                if self.due():
                    yield self.run(number / length, warming=True)
                if retries and not self.method.roams and number + 1 in checkpoints(length):
                    before, level = level, float(np.median(step.score))
                    lost = self.rescue(step.score)
                    self.rescued += lost if number >= length // 4 else 0  # sooner, they were only slow
                    if lost or (level - before > climb and len(step.score) >= _FEWEST_TO_COMPARE):
                        break
            else:
                break
        return walk

    def rescue(self, scores: Array) -> int:
        lost = stragglers(scores, self.position.shape[1])
        if lost.all() or not lost.any():
            return 0
        self.position = self.position.copy()
        self.position[lost] = self.rng.choice(self.position[~lost], lost.sum())
        return int(lost.sum())

    def converge(self, walk: Iterator[Step], warmup: int) -> Generator[Run, None, int | None]:
        """Walk to the goal or the end of the budget; or return the length of a new warm-up to try."""
        first = goal = max(FEWEST_STEPS, warmup, math.ceil(self.ess / len(self.position)))
        length = FEWEST_STEPS // 2  # too many divergences are soon plain
        while True:
            yield from self.keep(
                walk, min(length, self.kept.steps + max(self.max_steps - self.steps, 8)), goal
            )
            if self.steps >= self.max_steps:
                return None
            room = self.steps + _ROOM * warmup < self.max_steps
            if room and self.more_careful and self.divergent() > 1:
                self.method = self.more_careful.pop(0)
                return int(_IF_DIVERGENT * warmup)
            if length < first:
                length = first
                continue
            times, rhat = self.judge.shortfall()
            if times == 1 or (length > first and self.divergent() > _HOPELESS):
                return None
            if room and length >= 2 * warmup and not rhat < _APART:
                return _IF_APART * warmup
            goal = int(length * times)
            length = min(goal, _MOST_GROWTH * length)

    def keep(self, walk: Iterator[Step], length: int, goal: int) -> Iterator[Run]:
        for _ in range(self.kept.steps, length):
            self.record(self.take(walk))
            if self.due():
                if self.live:
                    self.judge.renew_if_due()
                yield self.run(self.kept.steps / max(goal, length))

    def take(self, walk: Iterator[Step]) -> Step:
        self.budget.check()
        step = next(walk)
        self.position, self.strained = step.position, bool(step.strained)
        self.steps += 1
        return step

    def record(self, step: Step) -> None:
        diverged = np.zeros_like(self.moved) if step.diverged is None else step.diverged
        energy = np.nan if step.energy is None else step.energy
        self.kept.append(position=step.position, lp=step.score, diverging=diverged, energy=energy)
        self.divergences += int(np.count_nonzero(diverged))
        self.moved |= step.moved

    def due(self) -> bool:
        now = clock.now()
        if now - self.reported < _REPORT_EVERY:
            return False
        self.reported = now
        return True

    def divergent(self) -> float:
        return divergence_level(self.divergences, self.kept.steps, len(self.position), self.method.careful)

    def run(self, progress: float, warming: bool = False, finished: bool = False) -> Run:
        stats = self.kept.arrays
        draws = stats.pop("position")
        if np.isnan(stats["energy"][:1]).all():
            del stats["energy"]
        return Run(
            sampler=self.method.name,
            draws=draws,
            stats=stats,
            ensemble=self.ensemble,
            diagnostics=self.judge.latest,
            steps=self.steps,
            warmup=self.steps - self.kept.steps,
            divergences=self.divergences,
            too_divergent=self.divergent() > 1,
            seconds=self.seconds - finished * self.judge.seconds,
            progress=progress,
            warming=warming,
            finished=finished,
            converged=finished and self.judge.passed and self.divergent() <= 1 and bool(self.moved.all()),
            notes=tuple(self.notes(finished)),
        )

    def notes(self, finished: bool) -> Iterator[str]:
        kept = self.kept
        if self.rescued:
            yield f"In warm-up, {count(self.rescued, 'walker')} stranded far downhill joined the others."
        if self.divergences:
            yield how_many_diverged(self.divergences, kept.steps * len(self.position), self.divergent() > 1)
        if kept.every > 1:
            yield f"One step in {kept.every} was kept, to bound memory."
        if finished and kept.steps and (frozen := int((~self.moved).sum())):
            yield f"{count(frozen, 'walker')} never moved."
        if finished and not self.judge.passed:
            if self.budget.spent:
                yield self.budget.note
            elif self.steps >= self.max_steps:
                yield f"The budget of {self.max_steps:,} steps a walker ran out."
