"""A typed formula as a scenario, on a map that is fitted to its mass."""

from functools import cached_property

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.errors import InputError
from tui_mcmc.sampling.target import Target
from tui_mcmc.sampling.targets.gradient import with_gradient
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.formula.arithmetic import read_formula
from tui_mcmc.scenarios.formula.mass import Marginal, marginal
from tui_mcmc.scenarios.scenario import Shown
from tui_mcmc.scenarios.shapes import Shapes

FOOTHILLS = 30  # the depth of log score at which a walker may start
CELLS = 90  # a dial has so many even cells across the map, and as many that hold equal mass


class Formula(Shapes):
    def __init__(self, text: str) -> None:
        self.text, self._score = text, read_formula(text)
        with np.errstate(all="ignore"):
            self._marginals = marginal(self._score, "x"), marginal(lambda y, x: self._score(x, y), "y")
        self.axes = tuple(map(_axis, self._marginals, "xy"))
        low, self.origin, high = np.transpose([m.quantile([0.16, 0.5, 0.84]) for m in self._marginals])
        self.unit, self.shown, self.about = (high - low) / 2, [Shown("x"), Shown("y")], "your formula"
        with np.errstate(all="ignore"):
            if not np.isfinite(exact(self).summit):
                raise InputError("It is too thin, or rises too steeply, to be drawn. Widen it.")

    @classmethod
    def invent(cls, seed: int, size: float = 1.0) -> Shapes:  # type: ignore[override]
        return Shapes.invent(seed)

    def score(self, guesses: Array) -> Array:
        return self._score(guesses[:, 0], guesses[:, 1])

    @cached_property
    def target(self) -> Target:
        return with_gradient(Target(("x", "y"), self._score_at))

    def cells(self) -> list[Array]:
        tails = np.geomspace(1e-5, 1 / CELLS, 10)
        shares = np.concatenate([tails, np.arange(1, CELLS) / CELLS, 1 - tails])
        pairs = zip(self._marginals, self.axes, strict=True)
        return [np.union1d(mass.quantile(shares), axis.at(np.linspace(0, 1, CELLS))) for mass, axis in pairs]

    def starts(self, walkers: int, rng: np.random.Generator) -> Array:
        """A walker that would start behind a wall, or far down a cliff, starts on the hill."""
        starts, known = super().starts(walkers, rng), exact(self)
        on_the_hill = rng.choice(np.column_stack([known.quantities[name] for name in "xy"]), walkers)
        lost = self.target.score(starts) < known.summit - FOOTHILLS
        return np.where(lost[:, None], self.positions(on_the_hill), starts)

    def answer(self, footprints: dict[str, Array]) -> list[str]:
        said = zip(self.axes, self.unit, (footprints[name] for name in "xy"), strict=True)
        return [f"{a.name} averages {a.say(v.mean(), u / 3)} ± {a.say(v.std(), u / 3)}" for a, u, v in said]


def _axis(mass: Marginal, name: str) -> Axis:
    """Nearly all of it, unless long tails would leave the hill a speck."""
    least, low, high, most = mass.quantile([0.002, 0.1, 0.9, 0.998])
    return Axis.around([max(least, 3 * low - 2 * high), min(most, 3 * high - 2 * low)], name, 0.12)
