"""The story. Each beat is a stretch of a real walk, fixed by the seed, and words that quote it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.core.figures import figure, odds, percent
from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.trend import Trend
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.script import SCRIPT
from tui_mcmc.walk.walk import Settings, Walk

SLOWLY = 0.4  # steps a second
PILED, REVEALED, TRIAL = 1_200, 10_000, 600  # steps
TINY, HUGE = 0.05, 12.0
FIRST_USED = {"map": "proposal", "histogram": "pile"}
BEATS = len(SCRIPT)


class Beat(NamedTuple):
    """`words` is Rich markup in the palette's roles."""

    title: str
    panel: str
    player: Player
    words: Callable[[], str]
    waiting: tuple[str, ...] = ()  # panels that stay small, since nothing is in them yet


class Story:
    def __init__(self, settings: Settings, scenario: ChangePoint) -> None:
        self.scenario, self._given = scenario, settings

    @cached_property
    def settings(self) -> Settings:
        """The first walk from this seed that opens with a clear step uphill, at a size fit for gambles."""
        for attempt in count():
            settings = replace(
                self._given, attempt=attempt, step_size=min(max(self._given.step_size, 0.3), 3)
            )
            step = Walk(self.scenario, settings).peek()
            stride = abs(step.proposal - step.here)[0].min() / min(settings.step_size, 1)
            if step.proposal_score[0] > step.here_score[0] and stride > 0.9:
                break
        return settings

    @cached_property
    def _gambles(self) -> list[tuple[int, Step]]:
        """The next downhill step won, then one lost, each with the steps before it. Fair odds if possible."""
        walk, found = Walk(self.scenario, self.settings), []
        walk.take(1)
        for won in (True, False):
            for waited in count():
                step = walk.peek()
                walk.take(1)
                chance, dice = float(step.chance[0]), float(step.dice[0])
                clear = 0.15 < chance < 0.8 and abs(dice - chance) > 0.05
                if step.moved[0] == won and 0 < chance < 1 and (clear or waited > 400):
                    found.append((walk.steps - 1, step))
                    break
        return found

    def _play(self, begin: int, end: float, speed: float, **view: Any) -> Player:
        settings = (
            self.settings if speed == SLOWLY else replace(self.settings, step_size=self._given.step_size)
        )
        return Player(Walk(self.scenario, settings), speed, rush_to=begin, stop_at=end, **view)

    def beat(self, index: int) -> Beat:
        name, (title, panel, words) = list(SCRIPT.items())[index]
        player, figures = self._stage(name)
        waiting = [plot for plot, first in FIRST_USED.items() if index < list(SCRIPT).index(first)]
        return Beat(title, panel, player, lambda: words.format(**figures()), tuple(waiting))

    def _stage(self, name: str) -> tuple[Player, Callable[[], dict[str, Any]]]:
        """A beat's stretch of the walk, and the figures that its words quote."""
        match name:
            case "question":
                return self._play(0, 0, SLOWLY, hidden=True), dict
            case "guess" | "proposal" | "uphill":
                player = self._play(0, {"guess": 0, "proposal": 0.1, "uphill": 1}[name], SLOWLY)
                return player, partial(self._first_step, player.walk.peek(), name == "guess")
            case "won" | "lost":
                before, step = self._gambles[name == "lost"]
                figures = {"chance": step.chance[0], "dice": step.dice[0]}
                return self._play(before, before + 1, SLOWLY), figures.copy
            case "pile":
                begin = self._gambles[1][0] + 1
                player = self._play(begin, max(PILED, begin), 200)
            case "reveal":
                player = self._play(PILED, REVEALED, 2_000, revealed=True)
            case "too small" | "too big":
                settings = replace(self.settings, step_size=TINY if name == "too small" else HUGE)
                player = Player(Walk(self.scenario, settings), 150, stop_at=TRIAL, revealed=True)
            case "counting":
                row = round(float(np.quantile(exact(self.scenario).quantities["change"], 0.7)))
                player = self._play(REVEALED, REVEALED, 2_000, split=row + 0.5)
            case _:
                walk = Walk(Trend.invent(self._given.seed), replace(self._given, walkers=32))
                return Player(walk, rush_to=PILED, stop_at=PILED + TRIAL), dict
        return player, partial(self._counted, player)

    def _first_step(self, step: Step, standing: bool) -> dict[str, Any]:
        when, level = self.scenario.say(self.scenario.guesses((step.here if standing else step.proposal)[0]))
        here, there = step.here_score[0], step.proposal_score[0]
        scores = {"here": figure(here, 0.1), "there": figure(there, 0.1)}
        return {"guess": f"{when}, new level {level}", "ratio": odds(there - here), **scores}

    def _counted(self, player: Player) -> dict[str, Any]:
        walk, known = player.walk, exact(self.scenario)
        rows = walk.footprints.quantities.get("change", np.empty(0))
        figures: dict[str, Any] = {"footprints": len(rows), "taken": walk.taken, "tried": walk.tried}
        figures |= {"cells": known.cells, "likeness": known.likeness("change", rows)}
        if player.split is not None:
            early, day = int((rows < player.split).sum()), self.scenario.when(player.split - 0.5)
            figures |= {"day": day, "early": early, "chance": percent(early / max(len(rows), 1))}
        return figures
