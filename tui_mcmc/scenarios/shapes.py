"""The classic hard grounds, on which samplers show what they are made of."""

from functools import cached_property
from typing import Self

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import figure, percent
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets import grounds
from tui_mcmc.scenarios.scenario import Quantities, Scenario, Shown

# (the ground, its map's x and y, where to split x, what makes it hard)
SHAPES = (
    (
        grounds.ring,
        (-5.5, 5.5),
        (-4.2, 4.2),
        0.0,
        "a thin ridge, so steps must be short and the way round is long",
    ),
    (
        grounds.hills,
        (-7, 7),
        (-3.5, 3.5),
        0.0,
        "a walker seldom crosses the valley, so it misjudges the shares",
    ),
    (grounds.funnel, (-9, 7), (-12, 12), -3.0, "no one step size suits both the mouth and the neck"),
    (grounds.banana, (-3.5, 3.5), (-3, 9), 1.5, "the ridge bends, so no one direction is right for long"),
)


class Shapes(Scenario):
    title = "Shapes"
    question = "Can the walker cover hard ground?"

    def __init__(self, index: int) -> None:
        make, x, y, self._split, hard = SHAPES[index % len(SHAPES)]
        self._ground = make(2)
        self.axes = Axis(x[0], x[1], "east"), Axis(y[0], y[1], "north")
        self.origin, self.unit = np.zeros(2), np.ones(2)
        self.shown = [Shown("east", self._split), Shown("north")]
        self.about = self._ground.title
        self.notes = (f"{hard.capitalize()}. Press m for another sampler, or d for another shape.",)

    @classmethod
    def invent(cls, seed: int, size: float = 1.0) -> Self:
        return cls(seed)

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
