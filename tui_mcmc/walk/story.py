"""The story. Each beat is a stretch of a real walk, fixed by the seed, and words that quote it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import count
from math import exp
from typing import Any, NamedTuple

import numpy as np

from tui_mcmc.figures import figure, percent
from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.trend import Trend
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.walk import Settings, Walk

SLOWLY = 0.4  # steps a second
PILED, REVEALED, TRIAL = 1_200, 10_000, 600  # steps
TINY, HUGE = 0.05, 12.0
UNMAPPED, UNCOUNTED = ("map", "histogram"), ("histogram",)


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
        """The first walk from this seed that opens with a clear step uphill."""
        for attempt in count():
            settings = replace(self._given, attempt=attempt)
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
        return Player(Walk(self.scenario, self.settings), speed, rush_to=begin, stop_at=end, **view)

    def _where(self, position: Any) -> str:
        when, level = self.scenario.say(self.scenario.guesses(position[0]))
        return f"{when}, new level {level}"

    def question(self) -> Beat:
        words = (
            "Somewhere in these [data]readings[/] the level shifted. On which day? Noise hides it, "
            "so no single day is the answer. We want to know how plausible each day is."
        )
        return Beat("A question", "data", self._play(0, 0, SLOWLY, hidden=True), lambda: words, UNMAPPED)

    def guess(self) -> Beat:
        player = self._play(0, 0, SLOWLY)
        words = (
            f"Start with a [walker]guess[/]: {self._where(player.walk.position)}. Its score says how well it "
            f"fits the data: [strong]{_two(player.walk.score[0])}[/] on a log scale, where higher is better."
        )
        return Beat("A guess and its score", "data", player, lambda: words, UNMAPPED)

    def proposal(self) -> Beat:
        player = self._play(0, 0.1, SLOWLY)
        words = (
            "Each guess is a spot on a dark map, and the [walker]walker ●[/] stands on one. It nudges both "
            f"dials at random to get a [proposal]proposal ○[/]: {self._where(player.walk.peek().proposal)}."
        )
        return Beat("A proposal", "map", player, lambda: words, UNCOUNTED)

    def uphill(self) -> Beat:
        player = self._play(0, 1, SLOWLY)
        step = player.walk.peek()
        ratio = figure(exp(min(step.proposal_score[0] - step.here_score[0], 700)))
        words = (
            f"The [proposal]proposal[/] scores {_two(step.proposal_score[0])} against {_two(step.here_score[0])}, "
            f"so it is [strong]{ratio} times[/] as plausible. That is uphill, and uphill the walker [taken]always moves[/]."
        )
        return Beat("Uphill", "decision", player, lambda: words, UNCOUNTED)

    def won(self) -> Beat:
        before, step = self._gambles[0]
        words = (
            f"This one is downhill: only [strong]{step.chance[0]:.2f}[/] as plausible. The walker gambles at just "
            f"those odds. It rolls [strong]{step.dice[0]:.2f}[/], which is lower, so it [taken]moves anyway[/]."
        )
        return Beat(
            "A gamble won", "decision", self._play(before, before + 1, SLOWLY), lambda: words, UNCOUNTED
        )

    def lost(self) -> Beat:
        before, step = self._gambles[1]
        words = (
            f"Downhill again, at [strong]{step.chance[0]:.2f}[/], but it rolls [strong]{step.dice[0]:.2f}[/] and "
            "[refused]stays[/]. Staying counts as another visit. That is the whole rule: propose, compare, gamble."
        )
        return Beat(
            "A gamble lost", "decision", self._play(before, before + 1, SLOWLY), lambda: words, UNCOUNTED
        )

    def pile(self) -> Beat:
        begin = self._gambles[1][0] + 1
        player = self._play(begin, max(PILED, begin), 200)
        return Beat(
            "Footprints",
            "histogram",
            player,
            lambda: (
                "Every step leaves a [footprint]footprint[/]. Skip the [warmup]first climb[/] and stack the rest "
                f"by day ([strong]{len(player.walk.footprints):,}[/] so far). Where the walker spends its time is the answer."
            ),
        )

    def reveal(self) -> Beat:
        player = self._play(PILED, REVEALED, 2_000, revealed=True)
        return Beat(
            "Reveal",
            "map",
            player,
            lambda: (
                f"Here is the [exact]true ground[/], found by scoring all {exact(self.scenario).cells:,} guesses. "
                f"The walker never saw it, yet its [footprint]footprints[/] match it [strong]{_likeness(player)}[/]."
            ),
        )

    def _trial(self, title: str, step_size: float, words: str) -> Beat:
        walk = Walk(self.scenario, replace(self.settings, step_size=step_size))
        player = Player(walk, 150, stop_at=TRIAL, revealed=True)

        def said() -> str:
            taken = f"[strong]{walk.taken:,} of {walk.tried:,}[/]"
            return words.format(taken=taken, likeness=f"[strong]{_likeness(player)}[/]")

        return Beat(title, "walk", player, said)

    def too_small(self) -> Beat:
        words = "With tiny steps it takes {taken} proposals, yet it only crawls. Its footprints huddle, and match the [exact]truth[/] {likeness}."
        return self._trial("Steps too small", TINY, words)

    def too_big(self) -> Beat:
        words = "With huge steps it leaps off the hill, so it takes just {taken} and sticks. The match is {likeness}. Taking about a third works well."
        return self._trial("Steps too big", HUGE, words)

    def counting(self) -> Beat:
        row = round(float(np.quantile(exact(self.scenario).quantities["change"], 0.7)))
        player = self._play(REVEALED, REVEALED, 1_000, split=row + 0.5)

        def said() -> str:
            rows = player.walk.footprints.quantities.get("change", np.empty(0))
            early = int((rows < row + 0.5).sum())
            return (
                f"Had it changed by {self.scenario.when(row)}? Just count: [strong]{early:,} of {len(rows):,}[/] "
                f"[footprint]footprints[/] say so, a chance of [strong]{percent(early / max(len(rows), 1))}[/]. "
                "Every line of the answer is such a count."
            )

        return Beat("Any answer is counting", "answer", player, said)

    def onward(self) -> Beat:
        walk = Walk(Trend.invent(self._given.seed), replace(self._given, walkers=32))
        words = (
            "Change the dials and the same walker fits a trend, or [key]3[/] an A/B test, or [key]4[/] a coin. "
            "Put it to work: [key]S[/] scan charts, [key]F[/] fit a model, [key]A[/] compare samplers."
        )
        return Beat("The same walker", "data", Player(walk, stop_at=TRIAL), lambda: words)

    BEATS = (question, guess, proposal, uphill, won, lost, pile, reveal, too_small, too_big, counting, onward)

    def beat(self, index: int) -> Beat:
        return self.BEATS[index](self)


def _two(score: float) -> str:
    return figure(score, 0.1)


def _likeness(player: Player) -> str:
    rows = player.walk.footprints.quantities.get("change")
    return f"{0 if rows is None else exact(player.walk.scenario).likeness('change', rows):.0%}"
