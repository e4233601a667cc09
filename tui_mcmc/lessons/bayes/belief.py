"""A coin's chance of heads: what was believed, what the tosses say, and the two multiplied."""

from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask

BIAS = 0.7  # the coin's true chance of heads
FEW, MANY = 10, 2_000  # tosses
OPENING_HEADS = 8  # of the first few
GUESSES = (np.arange(400) + 0.5) / 400


class Belief(NamedTuple):
    """As if so many heads and tails had been seen: a beta density. To multiply two is to add their counts."""

    heads: float = 0
    tails: float = 0

    @classmethod
    def about(cls, centre: float, worth: float) -> "Belief":
        """Highest at `centre`, and as firm as `worth` tosses would make it."""
        return cls(centre * worth, (1 - centre) * worth)

    @classmethod
    def of(cls, tosses: Mask) -> "Belief":
        return cls(int(tosses.sum()), int((~tosses).sum()))

    def times(self, other: "Belief", share: float = 1) -> "Belief":
        return Belief(self.heads + share * other.heads, self.tails + share * other.tails)

    @property
    def peak(self) -> float:
        return self.heads / (self.heads + self.tails) if any(self) else 0.5

    def score(self, guesses: Array) -> Array:
        """The log of the chance that each guess gives to those very tosses."""
        inside = guesses.clip(1e-12, 1 - 1e-12)
        score = self.heads * np.log(inside) + self.tails * np.log1p(-inside)
        return np.where((guesses >= 0) & (guesses <= 1), score, -np.inf)

    def height(self, guesses: Array) -> Array:
        """As a share of the highest."""
        return np.exp(self.score(guesses) - self.score(np.array(self.peak)))


@cache
def _coin(seed: int) -> Mask:
    runs = (np.random.default_rng([seed, attempt]).random(MANY) < BIAS for attempt in count())
    return next(run for run in runs if run[:FEW].sum() == OPENING_HEADS)


def tossed(seed: int, times: int) -> Mask:
    """True for heads. It is the first run from this seed whose opening tells the prior and the fit apart."""
    return _coin(seed)[:times]
