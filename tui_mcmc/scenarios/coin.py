"""Is it loaded?"""

from math import exp, lgamma, log, log1p
from typing import Any, Self

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import figure, percent
from tui_mcmc.draws.summary import estimate
from tui_mcmc.scenarios.counts import Count, beta_moments, log_beta, rate_score
from tui_mcmc.scenarios.scenario import Checkable, MarkNames, Picture, Quantities, Shown, Sketch

# name: (its centre, from 0 to 1 with ½ as the fair value; how many tosses it is worth)
PRIORS = {
    "open mind": (0.5, 0),
    "trusting": (0.5, 100),
    "expects tails": (0.3, 40),
    "expects heads": (0.8, 40),
}
TOSSES_DRAWN = 400


class Coin(Checkable):
    """Walks on the bias alone, with a beta prior."""

    title = "Coin"
    question = "Is it loaded?"
    has_priors = True

    def __init__(self, count: Count, fair: float = 0.5, heads: Array | None = None, prior: int = 0) -> None:
        """`heads` is the running count, where the order of the tosses is known."""
        if not 0 < fair < 1:
            raise InputError(f"--fair {fair:g} is not a chance. Give a number between 0 and 1, such as 0.5.")
        self.count, self.fair, self._heads, self._prior = count, fair, heads, prior
        name, (centre, worth) = list(PRIORS.items())[prior]
        centre = float(np.interp(centre, [0, 0.5, 1], [0, fair, 1]))
        self._belief = worth * np.array([[centre], [1 - centre]])
        self._seen = np.array([[count.hits], [count.tries - count.hits]], float)
        self._totals = tuple(self._seen + self._belief)
        self._fit_constant = -log_beta(*count.beta) - log(count.tries + 1)
        self._prior_constant = lgamma(worth + 2) - sum(lgamma(b + 1) for b in self._belief[:, 0])

        self.origin, doubt = beta_moments(self._totals[0] + 1, self._totals[1] + 1)
        self.unit = 2.4 * doubt
        middle, flat = beta_moments(*(self._seen + 1))  # the same axis under every prior
        low, high = min(middle[0] - 6 * flat[0], self.origin[0]), max(middle[0] + 6 * flat[0], self.origin[0])
        self.axes = (Axis(max(low, 0), min(high, 1), "bias", "percent"),)
        self.shown = [Shown("bias", fair, True)]
        self.picture, self.about = self._tosses(), f"prior: {name}"

    def _tosses(self) -> Picture:
        hits, tries = self.count.hits, self.count.tries
        tossed = np.unique(np.linspace(1, tries, min(tries, TOSSES_DRAWN)).round().astype(int))
        batches = np.diff(tossed, prepend=0)
        if self._heads is None:
            heads = np.random.default_rng(0).multivariate_hypergeometric(batches, hits).cumsum()
        else:
            heads = self._heads[tossed - 1]
        caption = f"{self.count} heads" + (", shuffled" if self._heads is None else "")
        each = (tossed, np.diff(heads, prepend=0) / batches) if tries <= TOSSES_DRAWN else None
        y = Axis(-0.02, 1.02, "heads", "percent")
        key = MarkNames("toss" if each else "", "heads so far", "guess", "plausible biases")
        return Picture(caption, Axis(0, tries + 1, "tosses"), y, each, (tossed, heads / tossed), key=key)

    @classmethod
    def invent(cls, seed: int, size: float = 1.0, prior: int = 0, fair: float = 0.5) -> Self:
        rng = np.random.default_rng([seed, 11])
        bias = rng.choice([0.5, rng.uniform(0.6, 0.75), rng.uniform(0.25, 0.4)])
        heads = (rng.random(round(80 * size)) < bias).cumsum()
        scenario = cls(Count(int(heads[-1]), len(heads)), fair, heads, prior)
        scenario.size, scenario.truth = size, {"bias": bias}
        return scenario

    def resized(self, seed: int, size: float) -> Self:
        return self.invent(seed, size, self._prior, self.fair)

    def with_next_prior(self) -> Self:
        other = type(self)(self.count, self.fair, self._heads, (self._prior + 1) % len(PRIORS))
        other.size, other.truth, other.notes, other.reading = self.size, self.truth, self.notes, self.reading
        return other

    def parts(self, guesses: Array) -> tuple[Array, Array]:
        fit, prior = rate_score(guesses, *self._seen), rate_score(guesses, *self._belief)
        return fit + self._fit_constant, prior + self._prior_constant

    def score(self, guesses: Array) -> Array:
        return rate_score(guesses, *self._totals) + (self._fit_constant + self._prior_constant)

    def cells(self) -> list[Array]:
        return [np.unique(dial.clip(0, 1)) for dial in super().cells()]

    def sketch(self, guesses: Quantities) -> Sketch:
        y = guesses["bias"][:, None] + np.zeros(2)
        return Sketch(np.array([0, self.count.tries + 1]) + 0 * y, y)

    def _said(self, footprints: Quantities) -> list[str]:
        bias = estimate(footprints["bias"])
        width = 10 * (bias.high - bias.low)
        return [
            figure(100 * x, max(width, 10 * self.unit[0])) + "%" for x in (bias.median, bias.low, bias.high)
        ]

    def answer(self, footprints: Quantities) -> list[str]:
        # The odds on "exactly fair" are the footprints' density at fair over the prior's (Savage and Dickey).
        # Few footprints fall right there, so their density is that of the beta with their mean and variance.
        mean, variance = footprints["bias"].mean(), max(footprints["bias"].var(), (self.unit[0] / 100) ** 2)
        a, b = np.array([mean, 1 - mean]) * (mean * (1 - mean) / variance - 1)
        density = (a - 1) * log(self.fair) + (b - 1) * log1p(-self.fair) - log_beta(a, b)
        odds = exp(min(density - self.parts(np.array([[self.fair]]))[1][0], 700))
        bias, low, high = self._said(footprints)
        return [
            f"Lands heads {bias} of the time",
            f"95% from {low} to {high}",
            f"Chance it is loaded: {percent(1 / (1 + odds))}",
            f"Above {100 * self.fair:.6g}%: {percent(np.mean(footprints['bias'] > self.fair))}",
        ]

    @property
    def p_loaded(self) -> float:
        """Exactly fair against a bias drawn from the prior, at even odds."""
        hits, misses = self._seen[:, 0]
        loaded = log_beta(*(self._seen + self._belief + 1)[:, 0]) + self._prior_constant
        return float(exp(-np.logaddexp(0, hits * log(self.fair) + misses * log1p(-self.fair) - loaded)))

    def conclusion(self, footprints: Quantities) -> list[str]:
        chance, above = self.p_loaded, np.mean(footprints["bias"] > self.fair)
        verdict = (
            "It is loaded" if chance > 0.95 else "It looks fair" if chance < 0.25 else "It may be loaded"
        )
        verdict = "Too few tosses to tell" if 0.25 <= chance <= 0.75 else verdict
        against = (
            f"a bias drawn from the prior ({list(PRIORS)[self._prior]})" if self._prior else "any bias at all"
        )
        return [
            f"{verdict}: the chance that it is loaded is {percent(chance)}.",
            f"That weighs exactly {100 * self.fair:.6g}% heads against {against}, at even odds.",
            "If it is loaded, it lands heads {} of the time (95% between {} and {}).".format(
                *self._said(footprints)
            ),
            f"The chance that such a bias is above {100 * self.fair:.6g}% is {percent(above)}.",
        ]

    def fields(self, footprints: Quantities) -> dict[str, Any]:
        return {"bias": estimate(footprints["bias"]).to_dict(), "p_loaded": self.p_loaded, "fair": self.fair}
