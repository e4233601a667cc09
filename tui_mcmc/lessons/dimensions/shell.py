"""A round hill of many dials, seen from its summit.

A guess is drawn at its true distance, in the direction of its first two dials. With two dials that is the
ordinary map. With more, the distance has the chi distribution, and its density in the picture is a ring.
"""

from collections.abc import Sequence
from functools import cache
from math import sqrt

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.lessons.looks import SHADES
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot.canvas import Canvas
from tui_mcmc.views.plot.marks import Dots, Hill, Histogram, Line, Mark, Plot, Terrain, Words
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.motion import DEPTHS

FURTHEST = 13  # from the summit, with 100 dials
OUTMOST = 3.8  # and with four


def distances(guesses: Array) -> Array:
    return np.sqrt(np.vecdot(guesses, guesses))


def seen(guesses: Array) -> tuple[Array, Array]:
    stretch = distances(guesses) / distances(guesses[:, :2])
    return guesses[:, 0] * stretch, guesses[:, 1] * stretch


def rim(dials: int) -> float:
    """The distance within which 99% of the answer lies, by Wilson and Hilferty's (1931) approximation."""
    spread = 2 / (9 * dials)
    return sqrt(dials * (1 - spread + 2.326 * sqrt(spread)) ** 3)


@cache
def _answer(dials: int) -> tuple[Mark, ...]:
    def score(places: Array) -> Array:
        squares = np.vecdot(places, places) + 1e-9
        return (dials - 2) / 2 * np.log(squares) - squares / 2

    return (Terrain(score, score(np.array([[sqrt(dials - 2), 0]])) - DEPTHS / 3),)


def from_summit(dials: int, reach: float, marks: Sequence[Mark], width: int, height: int) -> Canvas:
    """Circles stay round, since a cell is twice as tall as it is wide."""
    wide = width / height / 2
    x, y = (Axis(-reach * room, reach * room, kind="bare") for room in (max(wide, 1), max(1 / wide, 1)))
    return draw(Plot(x, y, marks, _answer(dials)), width, height, 0)


def shell_card(guesses: Array, width: int, height: int) -> Card:
    dials = guesses.shape[1]
    marks: list[Mark] = [Dots(*seen(guesses), "footprint"), Words(0, 0, "▲", "strong")]
    if dials >= 12:
        marks.append(Words(0, 0, "summit", "strong", -1))
    title = Text.assemble("From the summit", (f" {dials} dials", "walker"))
    return Card(title, from_summit(dials, sqrt(dials) + 2.2, marks, width, height))


def distance_card(guesses: Array, width: int, height: int) -> Card:
    plot = Plot(Axis(0, FURTHEST), marks=[Histogram(distances(guesses), "footprint")])
    return Card(Text.assemble("Distance", (" from the summit", "caption")), draw(plot, width, height))


def darts_card(darts: Array, width: int, height: int) -> Card:
    dials, hit = darts.shape[1], distances(darts) < rim(darts.shape[1])
    marks: list[Mark] = [Dots(*seen(darts[~hit]), "refused"), Dots(*seen(darts[hit]), "taken")]
    note = Text.assemble(
        ("■ the answer  ", "exact"), (f"{hit.sum()} hit  ", "taken"), (f"{(~hit).sum()} miss", "refused")
    )
    title = Text.assemble("Darts", (f" {dials} dials", "walker"))
    return Card(title, from_summit(dials, 1.75 * sqrt(dials) + 1.5, marks, width, height), note)


def circle_card(dials: int, out: float, width: int, height: int) -> Card:
    """Every guess that is this far `out`."""
    circle = out * np.exp(2j * np.pi * np.linspace(0, 1, 60))
    marks: list[Mark] = [Line(circle.real, circle.imag, "prior"), Words(0, 0, "▲", "strong")]
    title = Text.assemble("From the summit", (f" {dials} dials", "walker"))
    return Card(title, from_summit(dials, OUTMOST, marks, width, height))


def room_card(dials: int, out: float, width: int, height: int) -> Card:
    """Score, room and their product, each on its own scale, as far `out` as the circle has gone."""
    best, r = sqrt(dials - 1), np.linspace(0, out, 80)

    def both(far: Array) -> Array:
        product = (far[:, 0] / best) ** (dials - 1) * np.exp((best**2 - far[:, 0] ** 2) / 2)
        return np.where(far[:, 0] <= out, 0.65 * product, np.nan)

    marks: list[Mark] = [
        Hill(both, 0.65 * SHADES, "exact"),
        Line(r, np.exp(-(r**2) / 2), "footprint"),
        Line(r, (r / (1.8 * best)) ** (dials - 1), "prior"),
    ]
    names = (
        (0.5, 1.05, "score", "footprint"),
        (best, 0.75, "score × room", "exact"),
        (2.8, 1.05, "room", "prior"),
    )
    marks += [Words(*name) for name in names if name[0] < out]
    plot = Plot(Axis(0, OUTMOST), Axis(0, 1.1, kind="bare"), marks)
    return Card(Text.assemble("Distance", (" from the summit", "caption")), draw(plot, width, height, 0))
