"""Is B better, and by how much?"""

from dataclasses import replace
from math import inf
from typing import Any, Self

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import figure, percent
from tui_mcmc.draws.summary import Estimate, estimate
from tui_mcmc.scenarios.counts import Count, beta_moments, like_for_like, rate_cells, rate_score
from tui_mcmc.scenarios.scenario import Checkable, Dice, Picture, Quantities, Shown, Sketch

SURE, LIKELY = 0.975, 0.9
UNEVEN = 3.29  # standard errors from 50:50, which a fair split exceeds once in a thousand tests


class ABTest(Checkable):
    """Walks on rate A × rate B, with uniform priors."""

    title = "A/B test"
    question = "Is B better, and by how much?"
    diagonal = True
    _hits: Array

    def __init__(
        self, a: Count, b: Count, notes: tuple[str, ...] = (), size: float = 1.0, daily: Array | None = None
    ) -> None:
        """Given `daily` counts, as (conversions and visitors, arms, days), it compares within days."""
        self.a, self.b, self.size, self._within_days = a, b, size, daily is not None
        pooled = np.array([[a.hits, b.hits], [a.tries, b.tries]], float)
        self._hits, tries = pooled if daily is None else like_for_like(*daily)
        self._misses = tries - self._hits
        self.origin, doubt = beta_moments(self._hits + 1, self._misses + 1)
        self.unit = 1.6 * doubt
        reach = 4.5 * doubt * max(size, 1) ** 0.5
        lows, highs = np.maximum(self.origin - reach, 0), np.minimum(self.origin + reach, 1)
        both = Axis(lows.min(), highs.max(), kind="percent")
        if both.high - both.low < 5 * reach.min():  # one scale for both, where that hides neither
            lows[:], highs[:] = both.low, both.high
        self.axes = tuple(Axis(lows[i], highs[i], f"rate {arm}", "percent") for i, arm in enumerate("AB"))
        self.shown = [Shown("lift", 0.0, True), Shown("difference", 0.0, True)]
        self.shown += [Shown(axis.name, percent=True) for axis in self.axes]

        if a.hits < 5:  # the lift is then too wild to draw
            self.shown = [self.shown[1], self.shown[0], *self.shown[2:]]
        names = ("A", "B") if self._within_days else (f"A {a}", f"B {b}")
        arms = zip(names, self._hits / tries, (0.75, 0.25), strict=True)
        labels = [(rate, y, f"{name} {both.say(rate)}") for name, rate, y in arms]
        self.picture = Picture(
            "conversions" + ", like for like" * self._within_days, both, None, labels=labels
        )
        self.notes = (*notes, *self._cautions())

    @property
    def _thin(self) -> bool:
        """Whether an arm has seen so little that the prior speaks for it."""
        outcomes = np.array([self._hits, self._misses])
        expected = np.outer(outcomes.sum(1), outcomes.sum(0)) / outcomes.sum()
        return bool((np.maximum(outcomes, expected) < 3).any())

    def _cautions(self) -> list[str]:
        cautions, (a, b) = [], (self.a.tries, self.b.tries)
        if self._thin:
            cautions.append("With so few outcomes, the figures rest on the prior: uniform on each rate.")
        if abs(a - b) > UNEVEN * (a + b) ** 0.5 and not self._within_days:
            cautions.append(
                f"The arms ({a:,} and {b:,}) are too uneven for a 50:50 split. "
                "If it was meant to be even, find out who was lost before trusting this."
            )
        if not self.a.hits:
            cautions.append("A has no conversions, so the mean lift is infinite and is not given.")
        return cautions

    @classmethod
    def invent(cls, seed: int, size: float = 1.0) -> Self:
        rng = np.random.default_rng([seed, 8])
        rate, lift = rng.uniform(0.08, 0.12), rng.uniform(-0.05, 0.3)
        visitors, rates = round(1000 * size), np.array([rate, rate * (1 + lift)])
        a, b = (rng.random((visitors, 2)) < rates).sum(0).tolist()  # a larger test extends a smaller one
        scenario = cls(Count(a, visitors), Count(b, visitors), size=size)
        scenario.truth = {"lift": lift, "difference": rate * lift, "rate A": rate, "rate B": rates[1]}
        return scenario

    def score(self, guesses: Array) -> Array:
        return rate_score(guesses, self._hits, self._misses)

    def cells(self) -> list[Array]:
        return rate_cells(super().cells())

    def derive(self, guesses: Array, dice: Dice) -> Quantities:
        a, b = guesses.T
        return {"lift": b / a - 1, "difference": b - a}

    def sketch(self, guesses: Quantities) -> Sketch:
        a, b = guesses["rate A"], guesses["rate B"]
        return Sketch(
            np.column_stack([a, a, a, b, b]), np.tile([0.94, 0.56, np.nan, 0.44, 0.06], (len(a), 1))
        )

    def answer(self, footprints: Quantities) -> list[str]:
        difference = footprints["difference"]
        lift, low, high = _in_percent(estimate(footprints["lift"]), signed=True)
        loss = {"A": np.maximum(difference, 0).mean(), "B": np.maximum(-difference, 0).mean()}
        return [
            *(["Too little data to tell"] if self._thin else []),
            f"Chance B is better: {percent(np.mean(difference > 0))}",
            f"Lift {lift}%",
            f"95% from {low}% to {high}%",
            *(
                f"Expected loss with {arm}: {figure(100 * loss[arm], 10 * self.unit.min())} pts"
                for arm in "BA"
            ),
        ]

    def _tails(self) -> tuple[float, float, float]:
        """The chance that B is better and each arm's expected loss, by quadrature.

        Decisions hang on small tails, which 20,000 footprints cannot count to two digits.
        """
        from scipy.special import betainc

        spaced = np.sinh(np.linspace(-4.5, 4.5, 4001))
        x = np.unique(np.clip(self.origin[:, None] + self.unit[:, None] * spaced, 0, 1))
        a, b = betainc(self._hits[:, None] + 1, self._misses[:, None] + 1, x)
        better, loss_a, loss_b = (
            np.trapezoid(1 - b, a),
            np.trapezoid(a * (1 - b), x),
            np.trapezoid(b * (1 - a), x),
        )
        return min(float(better), 1.0), float(loss_a), float(loss_b)

    def conclusion(self, footprints: Quantities) -> list[str]:
        better, loss_a, loss_b = self._tails()
        leader, chance = ("B", better) if better > 0.5 else ("A", 1 - better)
        verdict = f"{leader} is {'' if chance > SURE else 'probably '}better"
        verdict = (
            "Too little data to tell" if self._thin else verdict if chance > LIKELY else "Too close to call"
        )
        said = {name: _in_percent(estimate(footprints[name]), name[0] != "r") for name in footprints}
        losses = (figure(100 * loss, max(10 * loss, self.unit.min())) for loss in (loss_b, loss_a))
        so = "; like for like," if self._within_days else ", so"
        saw = "{} saw {}" + so + " its rate is about {}% (95% between {}% and {}%)."
        return [
            f"{verdict}: the chance that B is better is {percent(better)}.",
            "B differs from A by {} points (95% between {} and {}).".format(*said["difference"]),
            "That is a lift of {}% (95% between {}% and {}%).".format(*said["lift"]),
            saw.format("A", self.a, *said["rate A"]),
            saw.format("B", self.b, *said["rate B"]),
            "The expected loss is {} points if you choose B, and {} if you keep A.".format(*losses),
        ]

    def fields(self, footprints: Quantities) -> dict[str, Any]:
        better, loss_a, loss_b = self._tails()
        estimates = {name.lower().replace(" ", "_"): estimate(v) for name, v in footprints.items()}
        if self.a.hits < 2:  # 1/A has no variance, and with no conversions no mean
            lift = estimates["lift"]
            estimates["lift"] = replace(lift, sd=inf, mean=lift.mean if self.a.hits else inf)
        return {
            "p_b_better": better,
            **{name: value.to_dict() for name, value in estimates.items()},
            "expected_loss": {"a": loss_a, "b": loss_b},
            "enough_data": not self._thin,
        }


def _in_percent(value: Estimate, signed: bool) -> list[str]:
    width = 100 * (value.high - value.low)
    return [
        figure(100 * x, min(width, 99) or None, signed=signed) for x in (value.median, value.low, value.high)
    ]
