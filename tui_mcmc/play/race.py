"""Samplers side by side on one ground, with equal work."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import inf, isfinite
from time import monotonic
from typing import Any

from tui_mcmc.lessons.scene import Key, Scene
from tui_mcmc.lessons.walking import FEW_FRAMES, WalkScene
from tui_mcmc.play.runner import Runner
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Row
from tui_mcmc.walk.camera import Shot
from tui_mcmc.walk.walk import METROPOLIS, Settings

PACE = 1_500  # scores a second, for each
SIDES, ROLES = ("left", "right"), ("hue1", "hue4")
OWN = ("method", "step_size", "leapfrog_size", "leapfrog_steps")  # settings that the sides do not share


class Race(WalkScene):
    """The walk's keys act on the `chosen` side. Any change starts both again, so the work stays equal."""

    frames = FEW_FRAMES

    def __init__(
        self, scenario: Scenario, sides: Sequence[Settings], chosen: int = -1, budget: float = inf
    ) -> None:
        self.sides, self.budget, self.chosen = list(sides), budget, chosen % len(sides)
        self.runners = [Runner(scenario, settings) for settings in sides]
        self.due = 0.0  # the work that each should have done
        super().__init__(self.runners[self.chosen].player)

    @classmethod
    def against(cls, scenario: Scenario, settings: Settings) -> "Race":
        """Metropolis is the one to beat."""
        rival = "hmc" if scenario.smooth else "adaptive"
        other = replace(settings, method=rival if settings.method == METROPOLIS else METROPOLIS)
        return cls(scenario, [settings, other] if settings.method == METROPOLIS else [other, settings])

    @property
    def settings(self) -> Settings:
        """As they were asked for, though this ground may not suit them."""
        return self.sides[self.chosen]

    def again(self, scenario: Scenario, **changes: Any) -> WalkScene:
        shared = {name: value for name, value in changes.items() if name not in OWN}
        sides = [
            replace(side, **(changes if n == self.chosen else shared)) for n, side in enumerate(self.sides)
        ]
        race = Race(scenario, sides, self.chosen, self.budget)
        race.speed = self.speed
        return race

    @property
    def lit(self) -> str:  # type: ignore[override]
        return SIDES[self.chosen] if len(self.sides) > 1 else ""

    def layout(self, width: int, height: int) -> Layout:
        columns = zip(self.runners, SIDES, ROLES, strict=False)
        return Row(
            [one.column(side, role, height, partial(self._readout, one, role)) for one, side, role in columns]
        )

    def _readout(self, runner: Runner, role: str, width: int, height: int) -> Card:
        best = max(other.standing(not self.moving).ess for other in self.runners)
        return runner.readout(role, best, not self.moving, width, height)

    def keys(self) -> Sequence[Key]:
        told = "Choose the side that m, + and - change"
        return [Key("left", "side", told, self._cross, "←→"), Key("right", "", told, self._cross, "→")]

    def _cross(self) -> None:
        self.chosen = (self.chosen + 1) % len(self.sides)
        self.player = self.runners[self.chosen].player

    def status(self) -> Sequence[str]:
        walk = self.player.walk
        return [f"seed {walk.settings.seed}", *filter(None, [walk.scenario.about]), "equal work"]

    @property
    def finished(self) -> bool:
        return all(runner.walk.work >= self.budget for runner in self.runners)

    @property
    def moving(self) -> bool:
        return self.playing and not self.finished

    @property
    def ends(self) -> bool:
        return isfinite(self.budget)

    def advance(self, seconds: float, until: float = inf) -> bool:
        if not self.moving:
            return False
        pace = PACE * self.speed
        self.due = min(self.due + seconds * pace, self.budget)
        while (last := min(self.runners, key=lambda runner: runner.walk.work)).walk.work < self.due:
            last.work_towards(self.due)
            if monotonic() > until:  # a slow machine races more slowly, and keeps the sides level
                self.due = min(self.due, last.walk.work + pace / 10)
                return True
        return False

    def toggle(self) -> None:
        self.playing = not self.playing

    def change_speed(self, by: int) -> None:
        Scene.change_speed(self, by)

    def follow(self, before: Scene) -> None:
        """Every side holds one view, or the eye could not compare them."""
        for player in (runner.player for runner in self.runners):
            player.camera.aim(Shot.WIDE, player.walk, None)
            player.camera.cut()
