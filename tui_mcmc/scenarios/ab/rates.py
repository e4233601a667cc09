"""The rate of a conversion, such as the share of visitors who buy."""

from collections.abc import Sequence

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.scenarios.ab.days import like_for_like
from tui_mcmc.scenarios.counts import Count, beta_moments, rate_score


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
