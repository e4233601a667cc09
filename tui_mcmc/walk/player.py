"""A walk in time: how fast it goes, how far through a step it is, and what is on view."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from math import inf
from time import monotonic

from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.scenario import Shown
from tui_mcmc.walk.camera import Camera, Shot
from tui_mcmc.walk.rolling import Roll
from tui_mcmc.walk.walk import METROPOLIS, Walk

SPEEDS = (0.25, 0.5, 1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000)  # steps a second
IN_MOTION = 3  # at this speed or below, each step is played out
IN_DETAIL = 1  # and at this, there is time to read its arithmetic
# When each phase begins, as a share of the step. A path takes most of its step to lay.
NUDGING, ROLLING = (0, 0.25, 0.5, 0.75, 1), (0, 0.76, 0.83, 0.9, 1)
FALL = 0.65  # the share of the next step for which a footprint is falling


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
    quickens: tuple[int, float] | None = None  # after so many steps it gathers speed, up to so much
    hidden: bool = False  # whether the walker has yet to appear
    revealed: bool = False
    dawn: float = 1.0  # how much of the revealed ground has risen
    tracing: bool = False
    histogram: int = 0
    split: float | None = None  # where a lesson splits the histogram
    labels: Sequence[tuple[float, float, str]] = ()  # places that a lesson names on the map
    shot: Shot | None = None  # unless it is given, the camera goes by the speed

    # The one step that the card, the map and the readouts all show:
    card: Step | None = None
    card_number: int = 0
    phase: Phase = Phase.SETTLED
    through: float = 1.0  # the share of the phase that has passed

    camera: Camera = field(init=False)
    pace: float = 0.0  # the steps a second really made, when the machine cannot keep up
    _clock: float = 0.0  # in steps
    _aimed: object = None
    _roll: tuple[Step, Roll] | None = None

    def __post_init__(self) -> None:
        self.camera = Camera(self.walk.scenario)

    @property
    def shown(self) -> Shown:
        shown = self.walk.scenario.shown[self.histogram]
        return shown if self.split is None else shown._replace(split=self.split)

    @property
    def moving(self) -> bool:
        owed = self.walk.steps < max(self.rush_to, int(self._clock))
        return owed or (self.playing and self._clock < self.stop_at)

    @property
    def slow(self) -> bool:
        return self.speed <= IN_MOTION

    @property
    def roll(self) -> Roll | None:
        """The path of the step on show, for a sampler that travels along one."""
        if not (self.card and self.walk.settings.travels):
            return None
        if not self._roll or self._roll[0] is not self.card:
            self._roll = self.card, Roll(self.card, self.walk.scenario.target)
        return self._roll[1]

    @property
    def laid(self) -> float:
        """The share of the way to the proposal that has been drawn."""
        return self.through if self.phase == Phase.PROPOSED else 1.0

    @property
    def falling(self) -> float | None:
        """How far a lone walker's last footprint has dropped towards the histogram, if it has yet to land."""
        footprints = self.walk.footprints
        if (
            not (self.slow and footprints and footprints.walkers == footprints.stride == 1)
            or self.walk.warming
        ):
            return None
        if self.phase == Phase.SETTLED:
            return 0.0 if self.through < 1 else None
        return self._clock % 1 / FALL if self._clock % 1 < FALL else None

    def on(self, walk: Walk) -> "Player":
        """The same speed and view, on another walk."""
        player = Player(walk, self.speed, self.playing, revealed=self.revealed, tracing=self.tracing)
        player.histogram = self.histogram if type(walk.scenario) is type(self.walk.scenario) else 0
        player.shot = self.shot
        if walk.scenario is self.walk.scenario:
            player.camera = self.camera
        return player

    def released(self) -> "Player":
        """The same walk at the usual speed, with nothing left of a lesson's directions. A ball stays slow."""
        player = self.on(self.walk)
        player.speed = self.speed if self.slow and self.walk.settings.travels else Player.speed
        player.playing, player.shot = self.moving, None
        player.halt()
        return player

    def advance(self, seconds: float, until: float = inf) -> bool:
        """Let time pass, stopping work at the monotonic time `until`. Says whether steps are still owed."""
        if not self.moving:
            return False
        walk, before = self.walk, self.walk.steps
        rushing, phases = walk.steps < self.rush_to, ROLLING if walk.settings.travels else NUDGING
        self._clock = max(self._clock, self.rush_to)
        if self.playing and not rushing:
            if self.quickens and self._clock > self.quickens[0]:
                self.speed = self.pace = min(self.speed * 3**seconds, self.quickens[1])
            self._clock = min(self._clock + seconds * self.speed, self.stop_at)
        due = int(self._clock + self.slow * (1 - phases[Phase.SETTLED]) + 1e-9)
        batch = 64 if walk.settings.method == METROPOLIS else 1
        while walk.steps < due and (walk.steps == before or monotonic() < until):
            walk.take(min(due - walk.steps, batch))
        behind = walk.steps < due
        if behind and not rushing:  # a slow machine walks more slowly; it never skips
            self._clock = min(self._clock, walk.steps + self.speed / 10)
        if seconds:
            self.pace = self.pace or self.speed
            self.pace += min(seconds, 1) * ((walk.steps - before) / seconds - self.pace)

        self.settle()
        if self.slow and not behind and (part := self._clock % 1):
            if self._clock > walk.steps:
                self.card, self.card_number = walk.peek(), walk.steps + 1
                self.phase = Phase(min(bisect(phases, part) - 1, Phase.ROLLED))
            start, end = phases[self.phase : self.phase + 2]
            self.through = min(max((part - start) / (end - start), 0), 1)
        return behind

    def aim(self) -> None:
        """Point the camera: at the walker for single steps, and at the answer once footprints gather."""
        walk, shot = self.walk, self.shot
        if not shot and self.speed <= IN_DETAIL and self.card and walk.reach(self.card) is not None:
            shot = Shot.STEP
        shot = shot or (Shot.WHOLE if walk.warming else Shot.WIDE)
        subject = self.card_number if shot == Shot.STEP else int(walk.steps**0.5)
        if self._aimed != (aimed := (shot, subject, walk.settings)):
            self._aimed = aimed
            between = self.moving and (self.phase, self.through) == (Phase.SETTLED, 1) and self.slow
            self.camera.aim(shot, walk, walk.peek() if between else self.card or walk.peek())

    def settle(self) -> None:
        """Show the last step taken, as it ended."""
        self.card, self.card_number = self.walk.recent[-1] if self.walk.recent else None, self.walk.steps
        self.phase, self.through = Phase.SETTLED, 1.0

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
        if not self.slow:
            self.halt()

    def change_speed(self, by: int) -> None:
        self.speed = self.pace = neighbour(SPEEDS, self.speed, by)
        self.quickens = None
