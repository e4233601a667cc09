"""A challenge to reach an ESS within a budget, by choosing the sampler and its steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rich.text import Text

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.lessons.scene import Key
from tui_mcmc.lessons.walking import WalkScene
from tui_mcmc.play.outcome import Outcome
from tui_mcmc.play.race import Race
from tui_mcmc.sampling.catalogue import SAMPLERS, Method, read_option
from tui_mcmc.sampling.method import Option
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.scenarios.shapes import shape_named
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel, Stack
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.walk import METROPOLIS, Settings, Walk

FIRST_STEP_SIZE = 0.1  # too small for any of them
ANSWERS = {"size": Option(float, 0.009, 101), "length": Option(int, 0, 101)}


@dataclass(frozen=True)
class Goal:
    name: str
    shape: str
    ess: int
    scores: int
    hint: str  # in Rich markup

    @property
    def task(self) -> str:
        ground = shape_named(self.shape).about.lower()
        return f"Reach an ESS of {self.ess} in {self.scores:,} scores, on the {ground}"

    def begin(self, seed: int) -> "Trial":
        return Trial(self, Settings(seed, step_size=FIRST_STEP_SIZE))

    def mark(self, seed: int, answer: str) -> Outcome:
        trial = Trial(self, _read_answer(seed, answer))
        trial.played()
        return trial.verdict()


class Trial(Race):
    """A race with one side. The seed and the settings fix its result, so anyone can run it again."""

    def __init__(self, goal: Goal, settings: Settings) -> None:
        super().__init__(shape_named(goal.shape), [settings], budget=goal.scores)
        self.goal, self.speed = goal, goal.scores / 4_000

    def again(self, scenario: Scenario, **changes: Any) -> WalkScene:
        settings = replace(self.settings, **changes)
        if scenario is self.player.walk.scenario:
            return Trial(self.goal, settings)
        return WalkScene(Player(Walk(scenario, settings.suited_to(scenario))))

    def keys(self) -> Sequence[Key]:
        return ()

    def status(self) -> Sequence[str]:
        return [f"challenge: {self.goal.name}", f"seed {self.settings.seed}"]

    def verdict(self) -> Outcome:
        runner, goal = self.runners[0], self.goal
        ess = int(runner.standing().ess)
        said = f"ESS {ess:,} in {round(runner.walk.work):,} scores; the goal is {goal.ess}"
        return Outcome(goal.name, self.settings.seed, _written(self.settings), ess, goal.ess, said)

    def outcome(self) -> Outcome | None:
        return self.verdict() if self.finished else None

    def layout(self, width: int, height: int) -> Layout:
        runner = self.runners[0]
        readout = partial(runner.readout, "hue1", self.goal.ess, not self.moving)
        return Stack(
            [runner.column("map", "hue1", height - 9, readout), Panel("task", self._task, cells=4, every=0.3)]
        )

    def _task(self, width: int, height: int) -> Card:
        told, mark = Text.from_markup(self.goal.hint), Text()
        if self.finished:
            verdict = self.verdict()
            mark = (
                Text("✓ passed", "taken")
                if verdict.passed
                else Text(f"✗ {verdict.reached} of {verdict.goal}", "refused")
            )
            told = verdict.card_text() if verdict.passed else told
        return Card(Text(self.goal.task, "lit"), told, mark)


def _written(settings: Settings) -> str:
    """As --answer takes it."""
    options = {
        "size": settings.size,
        "length": settings.leapfrog_steps if settings.method == "hmc" and settings.size else None,
        "walkers": settings.walkers if settings.walkers > 1 else None,
    }
    listed = ",".join(f"{name}={value:g}" for name, value in options.items() if value)
    return f"{settings.method}:{listed}".rstrip(":")


def _read_answer(seed: int, answer: str) -> Settings:
    name, _, listed = answer.strip().lower().partition(":")
    place = f'--answer "{printable(answer[:60])}"'
    if name not in SAMPLERS:
        raise InputError(f"{place}: there is no such sampler. Write one such as metropolis:size=2.")
    method: Method = replace(SAMPLERS[name], offers=ANSWERS)
    options = dict(read_option(place, method, text) for text in listed.split(",") if text)
    size, length = options.get("size"), int(options.get("length", Settings.leapfrog_steps))
    settings = Settings(seed, int(options.get("walkers", 1)), method=name, leapfrog_steps=length)
    return (
        replace(settings, step_size=size or 1.0)
        if name == METROPOLIS
        else replace(settings, leapfrog_size=size)
    )
