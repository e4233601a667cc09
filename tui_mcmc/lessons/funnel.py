"""Neal's funnel: divergences show where the ball cannot go, and other dials for the same model cure it."""

from dataclasses import dataclass, replace
from functools import cache, partial
from math import inf
from typing import Any

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import percent
from tui_mcmc.lessons.casting import first_roll, walk_from
from tui_mcmc.lessons.lesson import Beat, Lesson
from tui_mcmc.lessons.pacing import eased
from tui_mcmc.lessons.scene import Key
from tui_mcmc.lessons.walking import FEW_FRAMES, WalkScene
from tui_mcmc.sampling.targets import grounds
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.shapes import SHAPES, Shapes, shape_named
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel
from tui_mcmc.views.plot.marks import Caption, Dots, Plot, Terrain
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.layout import Showing
from tui_mcmc.views.walk.motion import DEPTHS
from tui_mcmc.walk.camera import Shot, whole_map
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.rolling import Roll
from tui_mcmc.walk.walk import Settings, Walk

SPREAD = 3.0  # east's sd. The raw dial is given the same, so that its ground is round
NECK = -4.0
MOUTH = (2.0, 0.0)
SIZE, LENGTH = 1.0, 6  # such steps are unstable west of 2 log(SIZE / 2), which is -1.4
SMALLER = 4  # times
WALKERS, STEPS = 32, 150
MORPHING = 3.0  # seconds
MAP, COUNTED = Showing(("map",)), Showing(("map", "histogram"))


def _width(east: Array, centred: float) -> Array:
    """North's sd: the funnel's when `centred` is 1, and the same everywhere when it is 0."""
    return np.exp(centred * east / 2) * SPREAD ** (1 - centred)


@cache
def _ground(centred: bool) -> Shapes:
    if centred:
        return shape_named("funnel")
    hill = replace(grounds.independent("", np.full(2, SPREAD)), title="Funnel, non-centred")
    return Shapes(SHAPES["funnel"]._replace(ground=lambda: hill, hard="One step size suits it everywhere"))


def _rolling(given: Settings, walkers: int = WALKERS) -> Settings:
    return Settings(given.seed, walkers, method="hmc", leapfrog_size=SIZE, leapfrog_steps=LENGTH)


def _watched(walk: Walk, speed: float, steps: float, **more: Any) -> Player:
    return Player(walk, speed, stop_at=steps, revealed=True, shot=Shot.WHOLE, split=NECK, **more)


def _crowd(given: Settings, centred: bool, **more: Any) -> Player:
    return _watched(walk_from(_ground(centred), _rolling(given), MOUTH), 3, STEPS, quickens=(6, 20), **more)


def _counted(player: Player) -> dict[str, Any]:
    walk = player.walk
    east, truth = walk.footprints.quantities.get("east", np.empty(0)), exact(walk.scenario).quantities["east"]
    shares = {
        "found": percent((east < NECK).sum() / max(len(east), 1)),
        "truth": percent(np.mean(truth < NECK)),
    }
    return {"diverged": walk.diverged, "rolls": walk.tried, **shares}


@dataclass(eq=False)
class Morph(WalkScene):
    """In its prelude the ground turns into its other form, and carries the footprints along."""

    centred: bool = True  # the form that it starts in
    lasts: float = MORPHING
    frames = FEW_FRAMES  # each scores the whole ground afresh

    def layout(self, width: int, height: int) -> Layout:
        return Panel("map", self._card) if self.showing else super().layout(width, height)

    def _card(self, width: int, height: int) -> Card:
        morphed = eased(self.seconds / self.lasts)
        centred = 1 - morphed if self.centred else morphed

        def score(places: Array) -> Array:
            east, north = places.T
            return -0.5 * ((east / SPREAD) ** 2 + (north / _width(east, centred)) ** 2) - centred * east / 2

        summit = (centred * SPREAD) ** 2 / 8
        plot = Plot(*whole_map(_ground(True)), [Terrain(score, summit - DEPTHS)])
        if footprints := self.player.walk.footprints.quantities:
            east, north = footprints["east"], footprints["north"]
            plot = plot.plus(
                Dots(east, north * _width(east, centred) / _width(east, self.centred), "footprint")
            )
        form = "centred" if centred > 0.5 else "non-centred"
        dial = "north" if centred > 0.5 else "north, in thirds of its own spread"
        plot = plot.plus(Caption(dial, "muted", "top left"))
        return Card(Text.assemble("Map", (f" Funnel, {form}", "caption")), draw(plot, width, height, 5))


@dataclass(eq=False)
class Unfolding(Morph):
    """Free play, in which a key morphs the ground, and the walkers then set out on its other form."""

    seconds: float = MORPHING

    def keys(self) -> list[Key]:
        return [Key("u", "fold" if not self.centred else "unfold", "The funnel's other form", self._morph)]

    def _morph(self) -> None:
        if not self.in_prelude:
            self.seconds, self.playing = 0.0, True

    def layout(self, width: int, height: int) -> Layout:
        return Panel("map", self._card) if self.in_prelude else WalkScene.layout(self, width, height)

    def advance(self, seconds: float, until: float = inf) -> bool:
        morphing, behind = self.in_prelude, super().advance(seconds, until)
        if morphing and not self.in_prelude:
            self.centred = not self.centred
            ground = _ground(self.centred)
            self.player = self.player.on(walk_from(ground, self.player.walk.settings, MOUTH))
        return behind


def _funnel(given: Settings) -> WalkScene:
    def rise(player: Player, share: float) -> None:
        player.dawn = min(2 * share, 1)
        player.labels = [(4.5, 0, " mouth "), (-6, 2, " neck ")][: (share > 0.55) + (share > 0.8)]

    return WalkScene(
        _watched(walk_from(_ground(True), _rolling(given, 1), MOUTH), 1, 0, hidden=True), MAP, None, 5, rise
    )


def _one_ball(diverges: bool, given: Settings) -> WalkScene:
    def suits(roll: Roll) -> bool:
        if diverges:
            return roll.diverged and roll.went_astray[0] < -2 and len(roll.order) > 6
        return (
            roll.path[:, 0].min() > 0
            and np.ptp(roll.path[:, 1]) > 9
            and abs(roll.path).max() < 9
            and roll.distance > 0
        )

    settings = replace(_rolling(given, 1), leapfrog_steps=2 * LENGTH)
    walk = first_roll(_ground(True), settings, (1.5, 1.5) if diverges else (3.5, -6), suits)
    return WalkScene(_watched(walk, 0.17, 1), Showing(("map",), ("energy",)))


def _gathering(centred: bool, given: Settings) -> WalkScene:
    return WalkScene(_crowd(given, centred), MAP if centred else COUNTED, _counted)


def _wrong(given: Settings) -> WalkScene:
    player = _watched(walk_from(_ground(True), _rolling(given), MOUTH), 20, STEPS)
    return WalkScene(player, COUNTED._replace(spare=("map",)), _counted)


def _careful(given: Settings) -> WalkScene:
    settings = replace(_rolling(given), leapfrog_size=SIZE / SMALLER, leapfrog_steps=LENGTH * SMALLER)
    return WalkScene(_watched(walk_from(_ground(True), settings, MOUTH), 15, STEPS), MAP, _counted)


def _morph(centred: bool, given: Settings) -> WalkScene:
    return Morph(_crowd(given, centred, rush_to=STEPS), MAP, lasts=2 * MORPHING, centred=centred)


def _play(given: Settings) -> WalkScene:
    player = _watched(walk_from(_ground(True), _rolling(given), MOUTH), 10, inf)
    player.split = None  # the answer has its own question
    return Unfolding(player, Showing(("map", "histogram"), ("walk", "answer")))


LESSON = Lesson(
    (
        Beat(
            "A funnel",
            "Let east be how much schools differ, and north one school's lead. Where they differ a lot, it "
            "roams a wide [exact]mouth[/]. Where they hardly do, a thin [exact]neck[/].",
            _funnel,
            "map",
        ),
        Beat(
            "In the mouth",
            "HMC's [walker]ball[/] rolls in leapfrog steps of one size. In the wide mouth they are small "
            "enough: [exact]height[/] plus [trail]speed[/] holds steady, and the move is [taken]taken[/].",
            partial(_one_ball, False),
            "map",
        ),
        Beat(
            "In the neck",
            "The same steps are far too big for the neck. The ball overshoots the wall and is flung out. "
            "This [refused]divergence[/] is refused, and leaves a mark: [refused]✗[/].",
            partial(_one_ball, True),
            "map",
        ),
        Beat(
            "The marks gather",
            f"Set {WALKERS} balls rolling. [strong]{{diverged:,}} of {{rolls:,}}[/] rolls diverge, and the "
            "[refused]marks[/] are not scattered: they crowd at the neck, where the balls are turned away.",
            partial(_gathering, True),
            "map",
        ),
        Beat(
            "A wrong answer",
            "The [exact]true chance[/] of being west of −4 is [strong]{truth}[/]. The "
            "[footprint]footprints[/] say [strong]{found}[/]. Divergences are the warning that part of the "
            "answer is missing.",
            _wrong,
            "histogram",
        ),
        Beat(
            "Smaller steps",
            "Steps a quarter of the size cost four times as much, and only push the [refused]marks[/] "
            "deeper: [strong]{diverged:,}[/] so far. However small they are, the neck gets thinner still.",
            _careful,
            "map",
        ),
        Beat(
            "Change the dials",
            "Measure north in units of its own spread. It is the same model, in its [strong]non-centred[/] "
            "form, but the neck opens out. See the ground that was missed.",
            partial(_morph, True),
            "map",
        ),
        Beat(
            "The marks vanish",
            "The same balls, with the same steps: [strong]{diverged:,} of {rolls:,}[/] rolls diverge. "
            "West of −4, the [footprint]footprints[/] say [strong]{found}[/], and the [exact]truth[/] is "
            "[strong]{truth}[/].",
            partial(_gathering, False),
            "histogram",
        ),
        Beat(
            "Fold it back",
            "Multiply the spread back in, and the [footprint]footprints[/] run right down the neck. "
            "When your own model diverges, try its non-centred form.",
            partial(_morph, False),
            "map",
        ),
    ),
    "Can smaller steps ([key]-[/]) reach the neck, and at what cost? [key]r[/] starts the count "
    "again. Then [key]u[/] unfolds the funnel, and folds it back.",
    _play,
)
