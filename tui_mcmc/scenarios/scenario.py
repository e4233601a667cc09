"""What every question provides, so that the walker and the screen never ask which one it is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.sampling.target import Target

Quantities = dict[str, Array]  # a value of each for every footprint
Dice = Sequence[np.random.Generator]  # one for each kind of draw, so that batching changes nothing
DICE = 4


class Lane(NamedTuple):
    """One arm of a test: what it saw, and the quantity that guesses at it."""

    name: str
    seen: float
    quantity: str
    priority: int  # 0 is the last to go when room is short


class MarkNames(NamedTuple):
    """What a picture's marks are called."""

    points: str = ""
    line: str = ""
    guess: str = "guess"
    fan: str = "plausible guesses"


class Future(NamedTuple):
    """The median and central 95% of values to come, and a value that they may reach at about `when`."""

    x: Array
    middle: Array
    low: Array
    high: Array
    value: float
    name: str
    when: float


@dataclass(frozen=True, eq=False)
class Picture:
    """The data as the screen shows it."""

    caption: str
    x: Axis
    y: Axis | None
    points: tuple[Array, Array] | None = None
    line: tuple[Array, Array] | None = None
    lanes: Sequence[Lane] = ()
    key: MarkNames | None = None
    future: Future | None = None


class Sketch(NamedTuple):
    """Guesses as lines over the data, a row each, with the half-width of the noise about them."""

    x: Array
    y: Array
    spread: Array | None = None


class Shown(NamedTuple):
    """A quantity that the histogram can show, and a value worth splitting it at."""

    name: str
    split: float | None = None
    percent: bool = False


class Scenario(ABC):
    """A *guess* is in the data's units. The walker's *position* is (guess − origin) / unit, with `unit`
    chosen so that a step size of 1 suits any data.

    The walker moves only on the dials that the map shows, and the rest are integrated out. With hidden dials,
    a move on to brighter ground could be downhill on the card.
    """

    title: ClassVar[str]
    question: str
    smooth: ClassVar[bool] = True  # whether the ground has a gradient
    aligned: ClassVar[bool] = False  # whether data, map and histogram share their x axis
    has_priors: ClassVar[bool] = False  # whether there are several to choose from

    axes: tuple[Axis, ...]  # the map's dials
    origin: Array
    unit: Array
    shown: Sequence[Shown]
    picture: Picture | None = None
    diagonal: tuple[str, ...] = ()  # what it means to be above, and below, where the two dials are equal
    about = ""  # the map's caption, where there is more to say than its dials
    notes: tuple[str, ...] = ()
    reading: Mapping[str, Any] = MappingProxyType({})  # JSON fields that say how a file was read
    truth: dict[str, float] | None = None  # hidden behind made-up data
    size = 1.0  # made-up data, relative to the usual amount

    @property
    def made_up(self) -> bool:
        return self.truth is not None

    @classmethod
    @abstractmethod
    def invent(cls, seed: int, size: float = 1.0) -> Self:
        """Made-up data. The seed alone fixes the truth."""

    @abstractmethod
    def score(self, guesses: Array) -> Array:
        """Log scores of (guesses, dials)."""

    @abstractmethod
    def answer(self, footprints: Quantities) -> list[str]:
        """Short lines counted from the footprints alone, the most needed first."""

    def derive(self, guesses: Array, dice: Dice) -> Quantities:
        """Quantities other than the dials: worked out, or drawn given each guess."""
        return {}

    def sketch(self, guesses: Quantities) -> Sketch | None:
        return None

    def parts(self, guesses: Array) -> tuple[Array, Array] | None:
        """The score split into fit and prior, where the prior is on show."""
        return None

    def with_next_prior(self) -> Self:
        return self

    def resized(self, seed: int, size: float) -> Self:
        """More or less of the same made-up data."""
        return self.invent(seed, size)

    def say(self, guess: Array) -> list[str]:
        """A guess in words, a dial at a time."""
        return [axis.say(v, unit) for axis, v, unit in zip(self.axes, guess, self.unit, strict=True)]

    def cells(self) -> list[Array]:
        """Each dial's cell edges for the exact answer: fine at the centre, and wide in the far tails."""
        spaced = np.sinh(np.linspace(-4.5, 4.5, 201 if len(self.axes) > 1 else 4001))
        return [origin + unit * spaced for origin, unit in zip(self.origin, self.unit, strict=True)]

    def starts(self, walkers: int, rng: np.random.Generator) -> Array:
        """Positions scattered over the map, away from its middle."""
        shares = 0.5 + rng.uniform(0.2, 0.45, (walkers, 2)) * rng.choice([-1, 1], (walkers, 2))
        shares[1:, 1] = rng.uniform(0.05, 0.95, walkers - 1)
        shares[1::2] = shares[1::2, ::-1]
        guesses = np.column_stack([axis.at(shares[:, i]) for i, axis in enumerate(self.axes)])
        return self.positions(guesses) / max(self.size, 1) ** 0.5  # more data, but no longer a climb

    def guesses(self, positions: Array) -> Array:
        return self.origin + self.unit * positions

    def positions(self, guesses: Array) -> Array:
        return (guesses - self.origin) / self.unit

    def quantities(self, positions: Array, dice: Dice) -> Quantities:
        guesses = self.guesses(positions)
        return {axis.name: guesses[:, i] for i, axis in enumerate(self.axes)} | self.derive(guesses, dice)

    def _score_at(self, positions: Array) -> Array:
        return self.score(self.origin + self.unit * positions)

    @cached_property
    def target(self) -> Target:
        return Target(tuple(axis.name for axis in self.axes), self._score_at)


class Checkable(Scenario):
    """A question whose checked answer comes from many walkers on this same ground."""

    @property
    def subject(self) -> str:
        """What the report's histogram is of."""
        return self.shown[0].name.capitalize()

    @property
    def chance_above(self) -> float | None:
        """That the histogram's quantity is above its split, where the sentences do not count footprints."""
        return None

    @abstractmethod
    def conclusion(self, footprints: Quantities) -> list[str]:
        """The report's sentences."""

    @abstractmethod
    def fields(self, footprints: Quantities) -> dict[str, Any]:
        """The JSON."""

    def rows(self, fields: dict[str, Any]) -> list[dict[str, Any]]:
        """The JSON's `fields`, as the rows of a saved table."""
        return [fields]

    def table(self, footprints: Quantities) -> list[list[str]]:
        """A table for the report, under its heading, where sentences would be too many."""
        return []


def pick(log_weights: Array, die: np.random.Generator) -> Any:
    """One column for each row, in proportion to its weight."""
    totals = np.exp(log_weights - log_weights.max(1, keepdims=True)).cumsum(1)
    return (totals < die.random((len(totals), 1)) * totals[:, -1:]).sum(1)


def summed(log_terms: Array) -> Array:
    """The log of each row's sum. One NumPy call is quickest for a few walkers, and slowest for many."""
    if log_terms.size < 400:
        return np.logaddexp.reduce(log_terms, axis=1)
    terms = log_terms.T.copy()
    top = terms.max(0)
    terms -= np.maximum(top, -1e300)
    return top + np.log(np.maximum(np.exp(np.maximum(terms, -50)).sum(0), 1))


def normalised(log_weights: Array) -> Array:
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()
