"""Warm-up: a crowd of walkers forgets the corner that it came from."""

from functools import partial

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.lessons.film import Film, Reel, nudged
from tui_mcmc.lessons.looks import WALKER
from tui_mcmc.sampling.targets import grounds
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel
from tui_mcmc.views.plot.marks import Band, Dots, Line, Mark, Plot, Rule, Terrain, Words
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.motion import DEPTHS
from tui_mcmc.walk.walk import Settings

WALKERS, CORNER, NUDGE = 500, (-3.6, -3.4), 0.7
WARMUP, AFTERWARDS = 100, 60  # steps
TRACED, TRAIL = 12, 12  # walkers, and steps
BANANA = grounds.banana().target
GROUND = (Terrain(BANANA.score, -DEPTHS),)
EAST, NORTH = Axis(-4, 3.4), Axis(-4, 5)


def crowd(given: Settings) -> Reel:
    return nudged(BANANA, [CORNER] * WALKERS, given.seed, NUDGE, 2 * WARMUP)


def _map_card(walked: Array, followed: bool, width: int, height: int) -> Card:
    east, north = walked[..., 0], walked[..., 1]
    marks: list[Mark] = [Dots(east[-1], north[-1], "footprint" if followed else "walker")]
    if followed:
        marks.append(Line(east[-TRAIL:, 0], north[-TRAIL:, 0], "trail"))
        marks.append(Words(east[-1, 0], north[-1, 0], WALKER, "walker"))
    elif len(walked) < 4:
        marks.append(Words(*CORNER, f"{WALKERS} walkers", "walker", 3))
    title = Text.assemble("Map", (" a dot for each walker", "caption"))
    return Card(title, draw(Plot(EAST, NORTH, marks, GROUND), width, height), f"step {len(walked) - 1}")


def _trace_card(walked: Array, width: int, height: int) -> Card:
    east, steps = walked[..., 0], np.arange(len(walked))
    marks: list[Mark] = [
        Band(np.array([0, WARMUP]), np.full(2, EAST.low), np.full(2, EAST.high), "band"),
        Rule(WARMUP, "muted"),
        Line(steps[: WARMUP + 1], east[: WARMUP + 1, :TRACED].T, "warmup"),
        Line(steps[WARMUP:], east[WARMUP:, :TRACED].T, "heat0"),
        Line(steps, east.mean(1), "walker"),
        Words(WARMUP / 2, EAST.low, "warm-up: thrown away", "strong"),
    ]
    if len(walked) > WARMUP:
        marks.append(Words(1.5 * WARMUP, EAST.low, "kept", "footprint"))
    title = Text.assemble("Trace", (" east, step by step", "caption"))
    note = Text.assemble((f"─ {TRACED} walkers  ", "muted"), (f"─ the mean of all {WALKERS}", "walker"))
    return Card(title, draw(Plot(Axis(0, 2 * WARMUP), EAST, marks), width, height), note)


def leaving(given: Settings) -> Film:
    reel = crowd(given)

    def show(share: float) -> Layout:
        return Panel("map", partial(_map_card, reel.upto(WARMUP * share**2), False))

    return Film(17, show, frames=6)


def forgetting(given: Settings) -> Film:
    reel = crowd(given)
    return Film(
        10, lambda share: Panel("trace", partial(_trace_card, reel.upto(share * reel.length))), frames=12
    )


def settled(given: Settings) -> Film:
    reel = crowd(given)

    def show(share: float) -> Layout:
        return Panel("map", partial(_map_card, reel.upto(WARMUP + share * AFTERWARDS), True))

    return Film(12, show, frames=5)
