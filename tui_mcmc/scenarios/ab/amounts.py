"""The mean of an amount, such as revenue a visitor: mostly zeros, with a long tail.

No family is assumed. The mean is the data's own, and so is its standard error. But a long tail's usual
sample lacks its rare large values, so it has a low mean and a small error at once, and a normal interval
falls short. So the error allows for a value larger than any yet seen, and the posterior leans upwards.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.scenarios.ab.days import day_weights, like_for_like
from tui_mcmc.scenarios.counts import beta_moments

# Set together, by the coverage of a mean and of a difference on gamma and log-normal orders with 30 to 400
# buyers. benchmarks/questions.py checks them on other outcomes.
LEAN = 1.3  # times the relative error; at 1 the posterior is log-normal
UNSEEN = 0.1  # the larger value is the one that the tail passes this often in a sample of this size
UNSEEN_WEIGHT = 0.8
TAIL = 4  # times the root of the number of values: how many of the largest the tail is fitted to
POWERS = (0.001, 0.1, 0.2, 0.33, 0.5, 1.0)  # Box and Cox's: from log-normal, through gamma, to normal
FEWEST_BUYERS = 5
WHALE = 0.5  # of an arm's total: with more from one visitor, the verdict would be that visitor's


class Leaning(NamedTuple):
    """A shifted log-normal an arm. At normal score z it is centre + doubt·(exp(lean·z) − 1)/lean."""

    centre: Array
    doubt: Array
    lean: Array

    @classmethod
    def of(cls, mean: Array, error: Array, size: Array, values: Array) -> "Leaning":
        """`size` is the mean without regard to sign, of so many `values`."""
        from scipy.special import ndtri, stdtrit

        doubt = error * stdtrit(np.maximum(values - 1, 1), 0.975) / ndtri(0.975)
        one_sided = np.divide(mean, size, out=np.ones_like(mean), where=size > 0)  # ±1, or less if mixed
        lean = LEAN * one_sided**3 * np.divide(error, size, out=np.ones_like(mean), where=size > 0)
        return cls(mean, doubt, np.copysign(abs(lean).clip(1e-9, 1), lean))

    def take(self, arms: list[int]) -> "Leaning":
        return Leaning(*(each[arms] for each in self))

    def at(self, scores: Array) -> Array:
        return self.centre + self.doubt * np.expm1(self.lean * scores) / self.lean

    def scores(self, values: Array) -> Array:
        """Infinite beyond the one end that there is."""
        with np.errstate(divide="ignore"):
            return np.log1p(np.maximum(self.lean * (values - self.centre) / self.doubt, -1)) / self.lean


class Amounts:
    """The `Means` of an amount."""

    limits = (-np.inf, np.inf)

    def __init__(self, posterior: Leaning, visitors: Array, buyers: Array | None = None) -> None:
        if not posterior.doubt.all():
            raise InputError("The amounts do not vary within the arms, so there is no doubt to weigh.")
        self.posterior, self.visitors, self.buyers = posterior, visitors, buyers
        self.seen, self.centre, self.doubt = posterior.centre, posterior.centre, posterior.doubt
        self.within_days, self.largest_share = False, 0.0  # one visitor's, of their arm's total
        self.orders: Orders | None = None

    @classmethod
    def of(cls, amounts: Sequence[Array], days: Sequence[Array] | None = None) -> Self:
        """Each arm's amounts, one a visitor. Given each visitor's day, from 0, it compares within days."""
        which = [np.zeros(len(each), int) for each in amounts] if days is None else days
        visitors = np.array([np.bincount(day) for day in which], float)
        buyers = np.array(
            [np.bincount(day, each != 0) for day, each in zip(which, amounts, strict=True)], float
        )
        weights = [by_day[day] for by_day, day in zip(day_weights(visitors), which, strict=True)]
        made = cls(_posterior(amounts, weights), visitors.sum(1), buyers.sum(1))
        made.within_days = days is not None
        made.largest_share = max(abs(each).max() / (abs(each).sum() or 1) for each in amounts)
        if not made.thin and buyers.sum() < visitors.sum() and min(each.min() for each in amounts) >= 0:
            made.orders = Orders(amounts, weights, *like_for_like(buyers, visitors))
        return made

    @classmethod
    def summarised(cls, visitors: Array, mean: Array, sd: Array) -> Self:
        return cls(Leaning.of(mean, sd / visitors**0.5, abs(mean), visitors), visitors)

    @property
    def thin(self) -> bool:
        fewest = (self.visitors if self.buyers is None else self.buyers).min()
        return bool(fewest < FEWEST_BUYERS or self.largest_share > WHALE)

    def ends(self, reach: float) -> Array:
        scores = np.array([[-reach], [reach]])
        return self.posterior.at(scores / (1 + np.maximum(self.posterior.lean * np.sign(scores), 0)))

    def score(self, means: Array, arms: list[int]) -> Array:
        these = self.posterior.take(arms)
        z = these.scores(means)
        return (-z * (z / 2 + these.lean)).sum(1)

    def draw(self, die: np.random.Generator, guesses: int, arms: list[int]) -> Array:
        return self.posterior.take(arms).at(die.standard_normal((guesses, len(arms))))

    def below(self, values: Array) -> Array:
        from scipy.special import ndtr

        return ndtr(self.posterior.scores(values[:, None])).T


class Orders:
    """A mean as the share of visitors who buy, times what a buyer spends."""

    def __init__(self, amounts: Sequence[Array], weights: Sequence[Array], hits: Array, tries: Array) -> None:
        spent = [each[each > 0] for each in amounts]
        theirs = [weight[each > 0] for weight, each in zip(weights, amounts, strict=True)]
        self._size = _posterior(spent, [weight / weight.sum() for weight in theirs])
        self._share, doubt = beta_moments(hits + 0.5, tries - hits + 0.5)
        self._odds_doubt = doubt / self._share / (1 - self._share)
        self._angle = np.arctan2(self._size.doubt / self._size.centre, doubt / self._share)

    def given(self, scores: Array, die: np.random.Generator) -> tuple[Array, Array]:
        """A share and a size for each of (guesses, arms), given the normal scores of their product."""
        other, cos, sin = die.standard_normal(scores.shape), np.cos(self._angle), np.sin(self._angle)
        odds = self._share / (1 - self._share) * np.exp(self._odds_doubt * (cos * scores + sin * other))
        return odds / (1 + odds), self._size.at(sin * scores - cos * other)


def _posterior(amounts: Sequence[Array], weights: Sequence[Array]) -> Leaning:
    """Each arm's weights sum to 1."""
    rows = []
    for values, weight in zip(amounts, weights, strict=True):
        mean, unseen = weight @ values, _beyond_the_largest(values[values > 0]) * (weight @ weight)
        variance = np.square(weight * (values - mean)).sum() * len(values) / max(len(values) - 1, 1)
        error = (variance + UNSEEN_WEIGHT * unseen**2) ** 0.5 * bool(np.ptp(values))
        rows.append((mean, error, weight @ abs(values), len(values)))
    mean, error, size, counts = np.array(rows).T
    # An arm whose values are all alike might next see a miss as large as the other arms' usual one.
    usual = (error**2 * counts**2).sum() / max(sum(map(np.count_nonzero, amounts)), 1)
    return Leaning.of(mean, np.where(error > 0, error, usual**0.5 / counts), size, counts)


def _beyond_the_largest(values: Array) -> float:
    """How far the tail would go on: a line through the top of a normal plot, on its straightest scale."""
    from scipy.special import ndtri

    if len(values) < 8 or (values == values.max()).sum() > 1:  # a largest value that recurs is a top price
        return 0.0
    largest, n = values.max(), len(values)
    ordered, scores = np.sort(values) / largest, ndtri((np.arange(n) + 0.5) / n)
    some = slice(None, None, -(n // 10_000 + 1))
    power = max(POWERS, key=lambda power: _straightness(ordered[some] ** power, scores[some]))
    top = slice(-min(int(TAIL * n**0.5), n // 2), None)
    slope, height = np.polyfit(scores[top], ordered[top] ** power, 1)
    return float(largest * (max(height - slope * ndtri(UNSEEN / n), 1) ** (1 / power) - 1))


def _straightness(values: Array, scores: Array) -> float:
    return float((values - values.mean()) @ scores / (values.std() or 1))
