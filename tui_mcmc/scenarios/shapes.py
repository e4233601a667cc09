"""The classic hard grounds, on which samplers show what they are made of."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import figure, percent
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets import grounds
from tui_mcmc.scenarios.scenario import Quantities, Scenario, Shown


class Shape(NamedTuple):
    ground: Callable[[], grounds.Ground]
    x: tuple[float, float]  # the ends of its map
    y: tuple[float, float]
    split: float  # the x that its answer asks about
    hard: str


SHAPES = {
    "ring": Shape(
        grounds.ring,
        (-5.5, 5.5),
        (-4.2, 4.2),
        0,
        "A thin ridge, so steps must be short and the way round is long",
    ),
    "hills": Shape(
        grounds.hills,
        (-7, 7),
        (-3.5, 3.5),
        0,
        "A walker seldom crosses the valley, so the shares are slow to settle",
    ),
    "funnel": Shape(
        partial(grounds.funnel, 2),
        (-9, 7),
        (-12, 12),
        -3,
        "No one step size suits both the mouth and the neck",
    ),
    "banana": Shape(
        grounds.banana, (-3.5, 3.5), (-3, 9), 1.5, "The ridge bends, so no one direction is right for long"
    ),
    "ridge": Shape(
        lambda: replace(grounds.correlated(2, 0.97), title="Ridge"),
        (-3.6, 3.6),
        (-3.4, 3.4),
        1,
        "The dials go together, so a nudge to either one falls off",
    ),
    "round": Shape(
        lambda: replace(grounds.normal(2), title="Round hill"),
        (-4.4, 4.4),
        (-3.2, 3.2),
        1,
        "The easiest ground there is",
    ),
}
IN_TURN = ("ring", "hills", "funnel", "banana")  # the seed chooses among these


class Shapes(Scenario):
    title = "Shapes"
    question = "Can the walker cover hard ground?"

    def __init__(self, shape: Shape) -> None:
        self._ground, self._split = shape.ground(), shape.split
        self.axes = Axis(*shape.x, "east"), Axis(*shape.y, "north")
        self.origin, self.unit = np.zeros(2), np.ones(2)
        self.shown = [Shown("east", self._split), Shown("north")]
        self.about = self._ground.title
        self.notes = (
            f"{shape.hard}. Press m for another sampler, d for another shape, or C for a challenge.",
        )

    @classmethod
    def invent(cls, seed: int, size: float = 1.0) -> Self:
        return cls(SHAPES[IN_TURN[seed % len(IN_TURN)]])

    def score(self, guesses: Array) -> Array:
        return self._ground.target.score(guesses)

    @cached_property
    def target(self) -> Target:
        return Target(("east", "north"), self.score, self._ground.target.score_and_gradient)

    def cells(self) -> list[Array]:
        y = np.linspace(-5, 5, 241) if self.axes[1].high < 5 else np.sinh(np.linspace(-8, 8, 401)) / 10
        return [1.4 * self.axes[0].at(np.linspace(0, 1, 201)), y]

    def answer(self, footprints: Quantities) -> list[str]:
        x, y = footprints["east"], footprints["north"]
        return [
            f"East averages {figure(x.mean(), 0.1)} ± {figure(x.std(), 0.1)}",
            f"East of {figure(self._split, 1)}: {percent(np.mean(x > self._split))}",
            f"North averages {figure(y.mean(), 0.1)} ± {figure(y.std(), 0.1)}",
        ]


@cache
def shape_named(name: str) -> Shapes:
    """Always the same object, so that its exact answer is worked out once."""
    return Shapes(SHAPES[name])
