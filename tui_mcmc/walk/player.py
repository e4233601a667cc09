"""A walk in time: how fast it goes, which step the card shows, and what is on view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from math import inf
from time import monotonic

from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.scenario import Shown
from tui_mcmc.walk.walk import METROPOLIS, Walk

SPEEDS = (0.25, 0.5, 1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000)  # steps a second
IN_PHASES = 1  # at this speed or below, each step is played out
READING_TIME = 0.6  # seconds for which the card holds a step, at speed


def neighbour(values: Sequence[float], value: float, by: int) -> float:
    """The next of `values` from `value`, up or down."""
    return next((other for other in values[::by] if by * (other - value) > 0), value)


class Phase(IntEnum):
    PROPOSED = 0
    SCORED = 1
    ROLLED = 2
    SETTLED = 3


@dataclass
class Player:
    walk: Walk
    speed: float = 30
    playing: bool = True
    rush_to: int = 0  # steps to take at once
    stop_at: float = inf  # in steps; a fraction stops part of the way through one
    hidden: bool = False  # whether the walker has yet to appear
    revealed: bool = False
    tracing: bool = False
    histogram: int = 0
    split: float | None = None  # where the story splits the histogram

    card: Step | None = None
    card_number: int = 0
    phase: Phase = Phase.SETTLED
    pace: float = 0.0  # the steps a second really made, when the machine cannot keep up
    _clock: float = 0.0  # in steps
    _read: float = 0.0

    @property
    def shown(self) -> Shown:
        shown = self.walk.scenario.shown[self.histogram]
        return shown if self.split is None else shown._replace(split=self.split)

    @property
    def ghost(self) -> Step | None:
        """The step whose proposal is on the map."""
        if self.phase < Phase.SETTLED:
            return self.card
        return self.walk.recent[-1] if self.walk.recent else None

    @property
    def moving(self) -> bool:
        owed = self.walk.steps < max(self.rush_to, int(self._clock))
        return owed or (self.playing and self._clock < self.stop_at)

    def on(self, walk: Walk) -> "Player":
        """The same speed and view, on another walk."""
        histogram = self.histogram if type(walk.scenario) is type(self.walk.scenario) else 0
        return Player(
            walk, self.speed, self.playing, histogram=histogram, revealed=self.revealed, tracing=self.tracing
        )

    def released(self) -> "Player":
        """The same walk at the usual speed, with nothing left of the story's directions."""
        player = replace(self.on(self.walk), speed=Player.speed, playing=self.moving)
        player.halt()
        return player

    def advance(self, seconds: float, until: float = inf) -> bool:
        """Let time pass, stopping work at the monotonic time `until`. Says whether steps are still owed."""
        if not self.moving:
            return False
        walk, before = self.walk, self.walk.steps
        in_phases, rushing = self.speed <= IN_PHASES, walk.steps < self.rush_to
        self._clock = max(self._clock, self.rush_to)
        if self.playing and not rushing:
            self._clock = min(self._clock + seconds * self.speed, self.stop_at)
        due = int(self._clock + (1 / len(Phase) if in_phases else 0) + 1e-9)
        batch = 64 if walk.settings.method == METROPOLIS else 1
        while walk.steps < due and (walk.steps == before or monotonic() < until):
            walk.take(min(due - walk.steps, batch))
        behind = walk.steps < due
        if behind and not rushing:  # a slow machine walks more slowly; it never skips
            self._clock = min(self._clock, walk.steps + self.speed / 10)
        if seconds:
            self.pace = self.pace or self.speed
            self.pace += min(seconds, 1) * ((walk.steps - before) / seconds - self.pace)

        self._read += seconds
        stale = not self.card or self.phase < Phase.SETTLED or self._read >= READING_TIME
        if in_phases and not rushing and self._clock > walk.steps:
            self._show(walk.peek(), walk.steps + 1, Phase(int(self._clock % 1 * len(Phase))))
        elif stale or in_phases or self.speed <= 3 or not self.moving:
            self.settle()
        return behind

    def _show(self, step: Step | None, number: int, phase: Phase) -> None:
        self.card, self.card_number, self.phase, self._read = step, number, phase, 0.0

    def settle(self) -> None:
        """Put the last step taken on the card."""
        self._show(self.walk.recent[-1] if self.walk.recent else None, self.walk.steps, Phase.SETTLED)

    def halt(self) -> None:
        """Forget what is owed, and any step that is part-way through."""
        self._clock, self.rush_to = self.walk.steps, 0
        self.settle()

    def step(self) -> None:
        self.walk.take(1)
        self.playing = False
        self.halt()

    def toggle(self) -> None:
        self.playing = not self.moving
        if self._clock >= self.stop_at:
            self.stop_at = inf
        if self.speed > IN_PHASES:
            self.halt()
