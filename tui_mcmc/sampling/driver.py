"""Warm a sampler up, then run it until its walkers agree and are worth enough independent draws."""

import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from tui_mcmc.errors import InputError
from tui_mcmc.figures import count, figure
from tui_mcmc.sampling.catalogue import Method, Sampler, choose
from tui_mcmc.sampling.diagnostics import RHAT_LIMIT, Diagnostics, diagnose, suspects
from tui_mcmc.sampling.footprints import Footprints
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Array, Mask, Target

MOST_DIVERGENT = 0.002  # the share of steps that may diverge in a run that is called converged
FEWEST_STEPS = 64
_CAREFUL = (0.95, 0.99)  # acceptance rates to try in turn when steps diverge
_SUSPECTS = 12  # between full checks only this many dials, the worst, are checked
_REPORT_EVERY = 0.05  # seconds


@dataclass(frozen=True)
class Run:
    """A run so far. Until it has finished, `diagnostics` may describe fewer draws than there are."""

    sampler: str
    draws: Array  # (draws, walkers, dials), without the warm-up
    scores: Array  # (draws, walkers)
    diverged: Array  # (draws, walkers)
    team: int  # walkers that count as one chain
    diagnostics: Diagnostics | None
    steps: int  # taken by each walker, warm-up included
    warmup: int  # how many of those were not counted
    divergences: int
    seconds: float
    progress: float  # from 0 to 1, of the warm-up or else towards the goal
    warming: bool
    finished: bool
    converged: bool
    notes: tuple[str, ...]


def affordable(seconds: float, seconds_a_step: Array | float) -> Any:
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
    patience: float = 120.0,
    watch: Callable[[Array], Array] | None = None,
    live: bool = True,
) -> Iterator[Run]:
    """The run as it grows, about twenty times a second, and lastly finished.

    It ends when every dial has R-hat under 1.01 and bulk ESS `ess`; or after `max_steps` steps, or `patience`
    seconds, unconverged. With `seconds` it takes as many steps as warm-up says will fit, whatever the ESS.
    `watch` turns draws into the quantities to be judged. `live` renews the diagnostics between checks.
    """
    method = choose(sampler)
    warmup = method.warmup(start.shape[1]) if warmup is None else warmup
    max_steps = max_steps or 100 * max(warmup, FEWEST_STEPS) + int(100 * ess / len(start))
    _refuse_impossible(target, start)
    return _Driver(target, start, rng, method, ess, max_steps, patience, watch, live).drive(warmup, seconds)


def stragglers(scores: Array, dials: int) -> Mask:
    """Walkers so far below most of the others that no hill of theirs could be wide enough to matter."""
    return ~(scores > np.quantile(scores, 0.75, method="higher") - 30 - 3 * dials)


def _refuse_impossible(target: Target, start: Array) -> None:
    impossible = start[~np.isfinite(target.score(start))]
    if len(impossible):
        point = ", ".join(
            f"{name} = {figure(x)}" for name, x in zip(target.names[:8], impossible[0], strict=False)
        )
        raise InputError(f"The start {point} has no finite score. Start every walker inside the support.")


class _Driver:
    def __init__(
        self,
        target: Target,
        start: Array,
        rng: np.random.Generator,
        method: Method,
        ess: float,
        max_steps: int,
        patience: float,
        watch: Callable[[Array], Array] | None,
        live: bool,
    ) -> None:
        self.target, self.position, self.rng, self.method = target, start, rng, method
        self.ess, self.max_steps, self.patience, self.watch, self.live = ess, max_steps, patience, watch, live
        chain = method.chain(start.shape[1])
        self.team = chain if len(start) % chain == 0 else len(start)
        self.footprints = Footprints(*start.shape)
        self.diagnostics: Diagnostics | None = None
        self.steps = self.diagnosed_at = self.rescued = 0
        self.began = self.reported = self.renew_at = time.perf_counter()
        self.pace = 0.0  # seconds a step, late in warm-up
        self.careful = list(_CAREFUL) if method.takes("accept") and "accept" not in method.options else []
        self.told: dict[str, Any] = {"team": self.team} if chain > 1 else {}

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.began

    def drive(self, warmup: int, seconds: float | None) -> Iterator[Run]:
        if seconds is not None:
            self.patience = max(self.patience, 3 * seconds)
        while True:
            walk = yield from self.warm_up(warmup)
            if self.seconds > self.patience:
                break
            self.footprints, self.diagnostics, self.diagnosed_at = Footprints(*self.position.shape), None, 0
            if seconds is not None:
                self.live = self.live and seconds > 2
                length = int(affordable(0.85 * (seconds - self.seconds), self.pace))
                yield from self.keep(walk, length, length)
                break
            if not (yield from self.converge(walk, warmup)):
                break
            warmup *= 2
        self.diagnose()
        yield self.run(1.0, finished=True)

    def warm_up(self, length: int) -> Generator[Run, None, Iterator[Step]]:
        """Warm up. Walkers found stranded half-way, or at the end, join the others, and it begins again."""
        for retries in (2, 1, 0):
            walk = self.method.walk(self.target, self.position, self.rng, warmup=length, **self.told)
            pilot = min(length - 1, int(0.87 * length))
            for number in range(length):
                began = time.perf_counter()
                step = self.take(walk)
                self.pace = (
                    0.0 if number < pilot else self.pace + (time.perf_counter() - began) / (length - pilot)
                )
                if self.due():
                    yield self.run(number / length, warming=True)
                if self.seconds > self.patience:
                    return walk
                if retries and number + 1 in (length // 2, length) and self.rescue(step.score):
                    break
            else:
                break
        return walk

    def rescue(self, scores: Array) -> bool:
        lost = stragglers(scores, self.position.shape[1])
        if lost.any():
            self.position = self.position.copy()
            self.position[lost] = self.rng.choice(self.position[~lost], lost.sum())
            self.rescued += int(lost.sum())
        return bool(lost.any())

    def converge(self, walk: Iterator[Step], warmup: int) -> Generator[Run, None, bool]:
        """Walk until the goal or the budget is reached. True if a longer warm-up should be tried instead."""
        length = goal = max(FEWEST_STEPS, warmup, math.ceil(self.ess / len(self.position)))
        while True:
            length = min(length, self.footprints.steps + max(self.max_steps - self.steps, 8))
            yield from self.keep(walk, length, goal)
            if self.steps >= self.max_steps or self.seconds > self.patience:
                return False
            found = self.check()
            affordable = self.steps + 8 * warmup < self.max_steps and self.seconds < self.patience / 4
            if self.too_divergent() and self.careful and affordable:
                self.told["accept"] = self.careful.pop(0)
                return True
            if found.passes(self.ess).all():
                return False
            if affordable and length >= 2 * warmup and not found.worst_rhat < 1.1:
                return True
            # ESS grows with the length, and R-hat's excess over 1 shrinks with it.
            short = np.fmax(self.ess / found.worst_ess, (found.worst_rhat - 1) / (RHAT_LIMIT - 1))
            goal = int(length * np.nan_to_num(np.clip(1.05 * short, 1.1, 1e6), nan=2))
            length = min(goal, 3 * length)

    def keep(self, walk: Iterator[Step], length: int, goal: int) -> Iterator[Run]:
        for _ in islice(range(length), self.footprints.steps, None):
            self.footprints.add(self.take(walk))
            if self.due():
                if self.live and time.perf_counter() > self.renew_at:
                    self.diagnose()
                yield self.run(self.footprints.steps / max(goal, length))
                if self.seconds > self.patience:
                    return

    def take(self, walk: Iterator[Step]) -> Step:
        step = next(walk)
        self.position = step.position
        self.steps += 1
        return step

    def due(self) -> bool:
        now = time.perf_counter()
        if now - self.reported < _REPORT_EVERY:
            return False
        self.reported = now
        return True

    def watched(self) -> Array:
        return self.footprints.draws if self.watch is None else self.watch(self.footprints.draws)

    def check(self) -> Diagnostics:
        """The diagnostics of the dials that look worst, or of all when those pass."""
        values = self.watched()
        if values.shape[2] > 2 * _SUSPECTS:
            found = diagnose(values[:, :, suspects(values, _SUSPECTS)], self.team)
            if not found.passes(self.ess).all():
                return found
        self.diagnose(values)
        assert self.diagnostics is not None
        return self.diagnostics

    def diagnose(self, values: Array | None = None) -> None:
        if self.diagnosed_at < self.footprints.steps:
            began = time.perf_counter()
            self.diagnostics = diagnose(self.watched() if values is None else values, self.team)
            self.diagnosed_at, now = self.footprints.steps, time.perf_counter()
            self.renew_at = now + max(0.25, 6 * (now - began))

    def too_divergent(self) -> bool:
        return self.footprints.divergences > MOST_DIVERGENT * self.footprints.steps * len(self.position)

    def run(self, progress: float, warming: bool = False, finished: bool = False) -> Run:
        kept, found = self.footprints, self.diagnostics
        passed = found is not None and bool(found.passes(self.ess).all())
        return Run(
            sampler=self.method.name,
            draws=kept.draws,
            scores=kept.scores,
            diverged=kept.diverged,
            team=self.team,
            diagnostics=found,
            steps=self.steps,
            warmup=self.steps - kept.steps,
            divergences=kept.divergences,
            seconds=self.seconds,
            progress=progress,
            warming=warming,
            finished=finished,
            converged=finished and passed and not self.too_divergent() and not kept.frozen,
            notes=tuple(self.notes(finished, passed)),
        )

    def notes(self, finished: bool, passed: bool) -> Iterator[str]:
        kept = self.footprints
        if self.rescued:
            yield f"In warm-up, {count(self.rescued, 'walker')} stranded far downhill joined the others."
        if kept.divergences:
            harm = "too many to trust the answer" if self.too_divergent() else "too few to matter much"
            yield f"{kept.divergences:,} of {kept.steps * len(self.position):,} steps diverged, {harm}."
        if kept.every > 1:
            yield f"One step in {kept.every} was kept, to bound memory."
        if finished and kept.steps and kept.frozen:
            yield f"{count(kept.frozen, 'walker')} never moved."
        if finished and not passed and self.steps >= self.max_steps:
            yield f"The budget of {self.max_steps:,} steps a walker ran out."
        elif finished and not passed and self.seconds > self.patience:
            yield f"The budget of {self.patience:g} seconds ran out."
