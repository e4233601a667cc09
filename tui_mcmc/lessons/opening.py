"""The story's first two scenes, before there is any map: the readings, and a guess on two dials."""

from functools import partial

import numpy as np
from rich.text import Text

from tui_mcmc.core.figures import figure
from tui_mcmc.lessons.walking import WalkScene
from tui_mcmc.views.card import Card
from tui_mcmc.views.glyphs import slider
from tui_mcmc.views.layout import Layout, Panel, Stack
from tui_mcmc.views.plot.marks import Mark, Plot, Rule, Symbols, Words
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.data import data_card, score_bar
from tui_mcmc.walk.player import Player

ARRIVING = 0.3  # the share of the first scene in which the readings come in
LABEL, VALUE = 11, 9  # columns either side of a dial


class Readings(WalkScene):
    """They arrive day by day, and then a question mark wanders among the days."""

    def layout(self, width: int, height: int) -> Layout:
        return Panel("data", self._card) if self.showing else super().layout(width, height)

    def _card(self, width: int, height: int) -> Card:
        scenario, share = self.player.walk.scenario, self.seconds / self.lasts
        assert scenario.picture and scenario.picture.points
        picture, (days, values) = scenario.picture, scenario.picture.points
        seen = round(len(days) * min(0.1 + share / ARRIVING, 1))
        marks: list[Mark] = [Symbols(days[:seen], values[:seen], "bead", "data")]
        if share > ARRIVING and picture.y:
            day = picture.x.at(0.5 + 0.45 * (1 - share) / (1 - ARRIVING) * np.cos(11 * (share - ARRIVING)))
            marks = [
                Rule(day, "walker"),
                *marks,
                Words(day, picture.y.high, f" day {picture.x.say(day)}? ", "walker"),
            ]
        title = Text.assemble("Data", (" made-up readings, day by day", "caption"))
        return Card(title, draw(Plot(picture.x, picture.y, marks), width, height))


class Dialling(WalkScene):
    """Each dial is turned and turned back, which leaves the walker where it will set out from."""

    def __post_init__(self) -> None:
        self._start, self.direct = self.player.walk.position, self._turn

    def _turn(self, player: Player, share: float) -> None:
        walk, dial = player.walk, int(share >= 0.5)
        guess = walk.scenario.guesses(self._start)
        axis, swing = walk.scenario.axes[dial], np.sin(4 * np.pi * share)
        guess[0, dial] += abs(swing) * (axis.at(0.5 + 0.4 * np.sign(swing)) - guess[0, dial])
        walk.position = walk.scenario.positions(guess) if share < 1 else self._start
        walk.score = walk.scenario.target.score(walk.position)

    def layout(self, width: int, height: int) -> Layout:
        if not self.showing:
            return super().layout(width, height)
        return Stack([Panel("data", partial(data_card, self.player)), Panel("dials", self._card, cells=5)])

    def _card(self, width: int, height: int) -> Card:
        walk, room = self.player.walk, max(width - LABEL - VALUE, 2)
        guess = walk.scenario.guesses(walk.position[0])
        dials = zip(("change", "new level"), walk.scenario.axes, guess, walk.scenario.say(guess), strict=True)
        rows = [(name, slider(axis.share(value), room), said) for name, axis, value, said in dials]
        rows.append(
            ("score", score_bar(walk.scenario, walk.score[0], room, "taken"), figure(walk.score[0], 0.1))
        )
        lines = [
            Text.assemble((n.ljust(LABEL), "muted"), bar, (v.rjust(VALUE), "strong")) for n, bar, v in rows
        ]
        return Card("A guess", Text("\n", no_wrap=True).join(lines))
