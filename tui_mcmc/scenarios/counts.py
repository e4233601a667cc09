"""So many out of so many: what the A/B test and the coin have in common."""

import re
from dataclasses import dataclass
from math import lgamma
from typing import Self

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError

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


def log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def beta_moments(a: Array, b: Array) -> tuple[Array, Array]:
    return a / (a + b), np.sqrt(a * b / (a + b + 1)) / (a + b)


def rate_score(rates: Array, hits: Array, misses: Array) -> Array:
    """Σ hits·log(rate) + misses·log(1 − rate) over the dials, and −∞ where a rate is impossible."""
    possible = (rates > 0) & (rates < 1)
    rates = np.where(possible, rates, 0.5)
    return np.where(possible, hits * np.log(rates) + misses * np.log1p(-rates), -np.inf).sum(1)
