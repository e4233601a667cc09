"""So many out of so many: what the A/B test and the coin have in common."""

import re
from dataclasses import dataclass
from math import lgamma
from typing import Self

import numpy as np

from tui_mcmc.errors import InputError
from tui_mcmc.sampling.target import Array

MOST = 999_999_999
_WHOLE = r"\s*(-?\d{1,3}(?:,\d{3})+|-?\d{1,30})\s*"


@dataclass(frozen=True)
class Count:
    hits: int
    tries: int

    @classmethod
    def parse(cls, text: str, name: str, form: str) -> Self:
        """`name` and `form` word the error: "arm A" and "conversions/visitors"."""
        if not (match := re.fullmatch(f"{_WHOLE}/{_WHOLE}", text)):
            raise InputError(f'{name}: "{text}" is not {form}. Write two whole numbers, such as 61/100.')
        hits, tries = (int(part.replace(",", "")) for part in match.groups())
        part, whole = form.split("/")
        if not 0 < tries <= MOST:
            raise InputError(f"{name}: {text} cannot be used. The {whole} must number from 1 to {MOST:,}.")
        if not 0 <= hits <= tries:
            raise InputError(f"{name}: {text} is impossible. Write {form}, with {part} from 0 to {tries:,}.")
        return cls(hits, tries)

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


def rate_cells(edges: list[Array]) -> list[Array]:
    return [np.unique(dial.clip(0, 1)) for dial in edges]
