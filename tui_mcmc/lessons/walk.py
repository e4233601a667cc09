"""What MCMC does. Each beat is a stretch of a real walk, fixed by the seed, and words that quote it."""

from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from typing import Any

import numpy as np

from tui_mcmc.core.figures import figure, odds, percent
from tui_mcmc.lessons.lesson import Beat, Lesson
from tui_mcmc.lessons.walking import WalkScene
from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.trend import Trend
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.walk import Settings, Walk

SLOWLY = 0.4  # steps a second
PILED, REVEALED, TRIAL = 1_200, 10_000, 600  # steps
TINY, HUGE = 0.05, 12.0

_readings = lru_cache(maxsize=2)(ChangePoint.invent)


@lru_cache(maxsize=2)
def _opening(given: Settings) -> Settings:
    """The first walk from this seed that opens with a clear step uphill, at a size fit for gambles."""
    for attempt in count():
        settings = replace(given, attempt=attempt, step_size=min(max(given.step_size, 0.3), 3))
        step = Walk(_readings(given.seed), settings).peek()
        stride = abs(step.proposal - step.here)[0].min() / min(settings.step_size, 1)
        if step.proposal_score[0] > step.here_score[0] and stride > 0.9:
            break
    return settings


def _walk(given: Settings, step_size: float | None = None) -> Walk:
    settings = _opening(given)
    return Walk(_readings(given.seed), replace(settings, step_size=step_size or settings.step_size))


@lru_cache(maxsize=2)
def _gambles(given: Settings) -> list[tuple[int, Step]]:
    """The next downhill step won, then one lost, each with the steps before it. Fair odds if possible."""
    walk, found = _walk(given), []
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


def _question(given: Settings) -> WalkScene:
    return WalkScene(Player(_walk(given), SLOWLY, stop_at=0, hidden=True))


def _first_step(until: float, given: Settings) -> WalkScene:
    walk = _walk(given)
    step, scenario = walk.peek(), walk.scenario
    when, level = scenario.say(scenario.guesses((step.proposal if until else step.here)[0]))
    here, there = step.here_score[0], step.proposal_score[0]
    figures = {"here": figure(here, 0.1), "there": figure(there, 0.1)}
    figures |= {"guess": f"{when}, new level {level}", "ratio": odds(there - here)}
    return WalkScene(Player(walk, SLOWLY, stop_at=until), None, lambda _: figures)


def _gamble(won: bool, given: Settings) -> WalkScene:
    before, step = _gambles(given)[not won]
    player = Player(_walk(given), SLOWLY, rush_to=before, stop_at=before + 1)
    return WalkScene(player, None, lambda _: {"chance": step.chance[0], "dice": step.dice[0]})


def _pile(given: Settings) -> WalkScene:
    return WalkScene(Player(_walk(given, given.step_size), 200, stop_at=PILED), None, _counted)


def _reveal(given: Settings) -> WalkScene:
    player = Player(_walk(given, given.step_size), 2_000, rush_to=PILED, stop_at=REVEALED, revealed=True)
    return WalkScene(player, None, _counted)


def _trial(step_size: float, given: Settings) -> WalkScene:
    return WalkScene(Player(_walk(given, step_size), 150, stop_at=TRIAL, revealed=True), None, _counted)


def _counting(given: Settings) -> WalkScene:
    walk = _walk(given, given.step_size)
    row = round(float(np.quantile(exact(walk.scenario).quantities["change"], 0.7)))
    return WalkScene(Player(walk, 2_000, rush_to=REVEALED, stop_at=REVEALED, split=row + 0.5), None, _counted)


def _onward(given: Settings) -> WalkScene:
    walk = Walk(Trend.invent(given.seed), replace(given, walkers=32))
    return WalkScene(Player(walk, rush_to=PILED, stop_at=PILED + TRIAL))


def _counted(player: Player) -> dict[str, Any]:
    walk, known = player.walk, exact(player.walk.scenario)
    rows = walk.footprints.quantities.get("change", np.empty(0))
    figures: dict[str, Any] = {"footprints": len(rows), "taken": walk.taken, "tried": walk.tried}
    figures |= {"cells": known.cells, "likeness": known.likeness("change", rows)}
    if player.split is not None:
        early, day = int((rows < player.split).sum()), f"day {walk.scenario.axes[0].say(player.split - 0.5)}"
        figures |= {"day": day, "early": early, "chance": percent(early / max(len(rows), 1))}
    return figures


LESSON = Lesson(
    (
        Beat(
            "A question",
            "Somewhere in these [data]readings[/] the level shifted. On which day? Noise hides it, so"
            " no single day is the answer. We want to know how plausible each day is.",
            _question,
            "data",
        ),
        Beat(
            "A guess and its score",
            "A [walker]guess[/] sets two dials: {guess}. Its score says how well it fits the data: "
            "[strong]{here}[/] on a log scale, where higher is better.",
            partial(_first_step, 0),
            "data",
        ),
        Beat(
            "A proposal",
            "Each guess is a spot on a dark map, and the [walker]walker ●[/] stands on one. It nudges"
            " both dials at random to get a [proposal]proposal ○[/]: {guess}.",
            partial(_first_step, 0.1),
            "map",
        ),
        Beat(
            "Uphill",
            "The [proposal]proposal[/] scores {there} against {here}, so it is [strong]{ratio} "
            "times[/] as plausible. That is uphill, and uphill the walker [taken]always moves[/].",
            partial(_first_step, 1),
            "decision",
        ),
        Beat(
            "A gamble won",
            "This one is downhill: only [strong]{chance:.2f}[/] as plausible. The walker gambles at "
            "just those odds. It rolls [strong]{dice:.2f}[/], which is lower, so it [taken]moves "
            "anyway[/].",
            partial(_gamble, True),
            "decision",
        ),
        Beat(
            "A gamble lost",
            "Downhill again, at [strong]{chance:.2f}[/], but it rolls [strong]{dice:.2f}[/] and "
            "[refused]stays[/]. Staying counts as another visit. That is all of Metropolis: propose, "
            "compare, gamble.",
            partial(_gamble, False),
            "decision",
        ),
        Beat(
            "Footprints",
            "Every step leaves a [footprint]footprint[/]. Stack them by day "
            "([strong]{footprints:,}[/] so far, after the [warmup]first climb[/]). Where the walker "
            "spends its time is the answer. That is MCMC.",
            _pile,
            "histogram",
        ),
        Beat(
            "Reveal",
            "Here is the [exact]true ground[/], found by scoring all {cells:,} guesses. The "
            "[footprint]footprints[/] match it [strong]{likeness:.0%}[/]. [exact]▼[/] is the day that"
            " the noise was hiding.",
            _reveal,
            "map",
        ),
        Beat(
            "Steps too small",
            "With tiny steps it takes [strong]{taken:,} of {tried:,}[/] proposals, yet it only "
            "crawls. Its footprints huddle, and match the [exact]exact curve[/] "
            "[strong]{likeness:.0%}[/].",
            partial(_trial, TINY),
            "walk",
        ),
        Beat(
            "Steps too big",
            "With huge steps it leaps off the hill, so it takes just [strong]{taken:,} of "
            "{tried:,}[/] and sticks. The match is [strong]{likeness:.0%}[/]. Taking about a third "
            "works well.",
            partial(_trial, HUGE),
            "walk",
        ),
        Beat(
            "Any answer is counting",
            "Had it changed by {day}? Just count: [strong]{early:,} of {footprints:,}[/] "
            "[footprint]footprints[/] say so, a chance of [strong]{chance}[/]. Every line of the "
            "answer is such a count.",
            _counting,
            "answer",
        ),
        Beat(
            "The same walker",
            "Change the dials and the same walker fits a trend, or [key]3[/] an A/B test, or "
            "[key]4[/] a coin. Put it to work: [key]S[/] scan charts, [key]F[/] fit a model, "
            "[key]A[/] compare samplers.",
            _onward,
            "data",
        ),
    ),
    "Press [key]-[/] and [key]+[/] until a third of the proposals are taken, and [key]v[/] to check it. "
    "Then [key]L[/] opens the next lesson.",
)
