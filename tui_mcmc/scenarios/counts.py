"""So many out of so many: what the A/B test and the coin have in common."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import lgamma
from typing import Self

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.scenarios.arms import day_weights

MOST = 999_999_999
_WHOLE = r"\s*(-?\d{1,3}(?:,\d{3})+|-?\d{1,30})\s*"


@dataclass(frozen=True)
class Count:
    hits: int
    tries: int

    def __post_init__(self) -> None:
        if not 0 < self.tries <= MOST:
            raise InputError(f"{self} cannot be used. The total must be from 1 to {MOST:,}.")
        if not 0 <= self.hits <= self.tries or self.hits % 1 or self.tries % 1:
            raise InputError(f"{self} is impossible. Give a whole number from 0 up to a whole total.")

    @classmethod
    def of(cls, hits: int, tries: int, name: str) -> Self:
        """`name` says whose count is at fault."""
        try:
            return cls(hits, tries)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    @classmethod
    def parse(cls, text: str, name: str, form: str) -> Self:
        """`name` and `form` word the error: "Arm A" and "conversions/visitors"."""
        if not (match := re.fullmatch(f"{_WHOLE}/{_WHOLE}", text)):
            raise InputError(f'{name}: "{text}" is not {form}. Write two whole numbers, such as 61/100.')
        hits, tries = (int(part.replace(",", "")) for part in match.groups())
        return cls.of(hits, tries, name)

    def __str__(self) -> str:
        return f"{self.hits:,}/{self.tries:,}"

    @property
    def beta(self) -> tuple[int, int]:
        """The rate's posterior under a uniform prior."""
        return self.hits + 1, self.tries - self.hits + 1


class Rates:
    """The `Means` of a conversion: a beta for each arm, from a uniform prior."""

    limits = (0.0, 1.0)
    hits: Array

    def __init__(self, counts: Sequence[Count], daily: Array | None = None) -> None:
        """Given `daily` counts, as (conversions and visitors, arms, days), it compares within days."""
        self.counts, self.within_days = counts, daily is not None
        pooled = np.array([(count.hits, count.tries) for count in counts], float).T
        self.hits, tries = pooled if daily is None else like_for_like(*daily)
        self.visitors, self.seen, self._misses = pooled[1], self.hits / tries, tries - self.hits
        self.centre, self.doubt = beta_moments(self.hits + 1, self._misses + 1)

    @property
    def thin(self) -> bool:
        outcomes = np.array([self.hits, self._misses])
        expected = np.outer(outcomes.sum(1), outcomes.sum(0)) / outcomes.sum()
        return bool((np.maximum(outcomes, expected) < 3).any())

    def ends(self, reach: float) -> Array:
        return np.clip(self.centre + np.array([[-reach], [reach]]) * self.doubt, *self.limits)

    def score(self, means: Array, arms: list[int]) -> Array:
        return rate_score(means, self.hits[arms], self._misses[arms])

    def draw(self, die: np.random.Generator, guesses: int, arms: list[int]) -> Array:
        return die.beta(self.hits[arms] + 1, self._misses[arms] + 1, (guesses, len(arms)))

    def below(self, values: Array) -> Array:
        from scipy.special import betainc

        return betainc(self.hits[:, None] + 1, self._misses[:, None] + 1, values)


def like_for_like(hits: Array, tries: Array) -> tuple[Array, Array]:
    """Counts by (arms, days) as one count an arm, with every arm's rate taken over the same mix of days.

    Each arm gets the tries that give its weighted rate's variance: with a steady split, they are its own.
    """
    each = day_weights(tries)
    rates = (each * hits).sum(1).clip(0, 1)
    spread = (each**2 * (hits * (1 - rates[:, None]) ** 2 + (tries - hits) * rates[:, None] ** 2)).sum(1)
    worth = 1 / (each**2 * tries).sum(1)  # for an arm whose outcomes are all alike
    np.divide(rates * (1 - rates), spread, out=worth, where=hits.any(1) & (hits < tries).any(1))
    return rates * worth, worth


def log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def beta_moments(a: Array, b: Array) -> tuple[Array, Array]:
    return a / (a + b), np.sqrt(a * b / (a + b + 1)) / (a + b)


def rate_score(rates: Array, hits: Array, misses: Array) -> Array:
    """Σ hits·log(rate) + misses·log(1 − rate) over the dials, and −∞ where a rate is impossible."""
    possible = (rates > 0) & (rates < 1)
    rates = np.where(possible, rates, 0.5)
    return np.where(possible, hits * np.log(rates) + misses * np.log1p(-rates), -np.inf).sum(1)
