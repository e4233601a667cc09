"""Which arm is best, and by how much?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import Any, Literal, Self

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.summary import Estimate, estimate
from tui_mcmc.scenarios.ab import words
from tui_mcmc.scenarios.ab.amounts import Amounts
from tui_mcmc.scenarios.ab.arms import Means, Standing, more_visitors, standing
from tui_mcmc.scenarios.ab.rates import Rates
from tui_mcmc.scenarios.counts import Count
from tui_mcmc.scenarios.scenario import Checkable, Dice, Lane, Picture, Quantities, Shown
from tui_mcmc.tables.limits import MOST_ARMS

PROBABLY = 0.75  # the chance that `more_visitors` settle it
MAP_REACH = 4.5  # doubts from its centre
OTHERS_SHOWN = 4  # in the histogram, beside the map's two


def letter(arm: int) -> str:
    """A to Z, then AA."""
    return (letter(arm // 26 - 1) if arm >= 26 else "") + chr(ord("A") + arm % 26)


class ABTest(Checkable):
    """Walks on the means of the control and its strongest rival. Any others are drawn exactly."""

    title = "A/B test"
    question = "Is B better, and by how much?"

    def __init__(
        self,
        means: Means,
        names: Sequence[str] = (),
        notes: tuple[str, ...] = (),
        size: float = 1.0,
        better: int = 1,
    ) -> None:
        """`better` is 1 where more is better, and −1 where less is."""
        arms = range(len(means.centre))
        if len(arms) > MOST_ARMS:
            raise InputError(f"There are {len(arms):,} arms. Give at most {MOST_ARMS}.")
        self.means, self.size, self.better = means, size, better
        self.names = list(names) or [letter(arm) for arm in arms]
        self.labels = (
            ["A", "B"]
            if len(arms) == 2
            else [f"arm {name}" if name.isdigit() else printable(name) for name in self.names]
        )
        self.is_rate = isinstance(means, Rates)
        self.dials = [f"{'rate' if self.is_rate else 'mean'} {label}" for label in self.labels]
        self.orders = means.orders if isinstance(means, Amounts) else None
        self.ranked = sorted(arms[1:], key=lambda arm: -better * means.centre[arm])  # without the control
        self.rival = self.ranked[0]
        self._walked = [0, self.rival]
        self.origin, self.unit = means.centre[self._walked], 1.6 * means.doubt[self._walked]
        if len(arms) > 2:
            self.question = "Which arm is best, and by how much?"
        sides = (f"{self.labels[arm]} is better" for arm in self._walked[::-better])
        self.diagonal = tuple(sides)
        self._frame()
        self.notes = (*notes, *words.cautions(self))

    @property
    def has_lift(self) -> bool:
        """A ratio means nothing if the control's mean could be zero or less."""
        means = self.means
        return not isinstance(means, Amounts) or bool(means.posterior.at(np.array(-5.0))[0] > 0)

    @property
    def subject(self) -> str:
        name, link = self.shown[0].name, "over" if self.shown[0].name == "lift" else "from"
        return f"{name.capitalize()} of {self.labels[self.rival]} {link} {self.labels[0]}"

    def _frame(self) -> None:
        means = self.means
        kind: Literal["percent", "number"] = "percent" if self.is_rate else "number"
        lows, highs = means.ends(MAP_REACH * max(self.size, 1) ** 0.5)
        every = Axis(lows.min(), highs.max(), "conversion rate" if self.is_rate else "mean a visitor", kind)
        lows, highs = lows[self._walked], highs[self._walked]
        if highs.max() - lows.min() < 2.5 * (highs - lows).min():  # one scale, where that hides neither
            lows[:], highs[:] = lows.min(), highs.max()
        self.axes = tuple(
            Axis(low, high, self.dials[arm], kind)
            for low, high, arm in zip(lows, highs, self._walked, strict=True)
        )
        gains = [*[Shown("lift", 0.0, True)] * self.has_lift, Shown("difference", 0.0, self.is_rate)]
        if isinstance(means, Rates) and means.hits[0] < 5:  # the lift is then too wild to draw
            gains.reverse()
        parts = [Shown(name, 0.0) for name in ("from buyers", "from order size")] * bool(self.orders)
        each = [Shown(self.dials[arm], percent=self.is_rate) for arm in [0, *self.ranked[: 1 + OTHERS_SHOWN]]]
        self.shown = [*gains, *parts, *each]
        places = {arm: place for place, arm in enumerate([0, *self.ranked])}
        lanes = [
            Lane(words.lane_name(self, arm), float(means.seen[arm]), self.dials[arm], places[arm])
            for arm in range(len(self.labels))
        ]
        self.picture = Picture(every.name + ", like for like" * means.within_days, every, None, lanes=lanes)

    @classmethod
    def invent(cls, seed: int, size: float = 1.0) -> Self:
        rng = np.random.default_rng([seed, 8])
        rate, lift = rng.uniform(0.08, 0.12), rng.uniform(-0.05, 0.3)
        visitors, rates = round(1000 * size), np.array([rate, rate * (1 + lift)])
        hits = (rng.random((visitors, 2)) < rates).sum(0).tolist()  # a larger test extends a smaller one
        scenario = cls(Rates([Count(each, visitors) for each in hits]), size=size)
        scenario.truth = {"lift": lift, "difference": rate * lift, "rate A": rate, "rate B": rates[1]}
        return scenario

    def score(self, guesses: Array) -> Array:
        return self.means.score(guesses, self._walked)

    def starts(self, walkers: int, rng: np.random.Generator) -> Array:
        """On one scale, a corner of the map may hold amounts that an arm's mean cannot be."""
        starts = super().starts(walkers, rng)
        if self.is_rate:
            return starts
        return self.positions(np.clip(self.guesses(starts), *self.means.ends(MAP_REACH)[:, self._walked]))

    def cells(self) -> list[Array]:
        return [np.unique(dial.clip(*self.means.limits)) for dial in super().cells()]

    def derive(self, guesses: Array, dice: Dice) -> Quantities:
        (a, b), others = guesses.T, self.ranked[1:]
        found = {"lift": b / a - 1, "difference": b - a}
        if others:
            drawn = self.means.draw(dice[0], len(guesses), others)
            found |= {self.dials[arm]: column for arm, column in zip(others, drawn.T, strict=True)}
        if isinstance(self.means, Amounts) and self.orders:
            every = self.every(found | {self.dials[0]: a, self.dials[self.rival]: b})
            both = self.orders.given(self.means.posterior.scores(every), dice[1])
            shares, sizes = (each[:, self._walked] for each in both)
            for name, pair in (("buyers", shares), ("order size", sizes)):
                found |= {f"{name} {self.labels[arm]}": pair[:, i] for i, arm in enumerate(self._walked)}
            # A product's change is each factor's change times the other's average.
            found["from buyers"] = np.diff(shares)[:, 0] * sizes.mean(1)
            found["from order size"] = np.diff(sizes)[:, 0] * shares.mean(1)
        return found

    def every(self, footprints: Quantities) -> Array:
        """The means as (footprints, arms)."""
        return np.column_stack([footprints[dial] for dial in self.dials])

    @cached_property
    def standing(self) -> Standing:
        return standing(self.means, self.better)

    @cached_property
    def wait(self) -> int:
        """The further visitors that would probably settle it."""
        return more_visitors(self.means, PROBABLY, self.better)

    def answer(self, footprints: Quantities) -> list[str]:
        return words.so_far(self, footprints)

    @property
    def chance_above(self) -> float:
        beats = float(self.standing.p_beats_control[self.rival])
        return beats if self.better > 0 else 1 - beats

    def conclusion(self, footprints: Quantities) -> list[str]:
        return words.conclusion(self, footprints)

    def lift(self, footprints: Quantities, arm: int) -> Estimate | None:
        if not self.has_lift:
            return None
        lift = estimate(footprints[self.dials[arm]] / footprints[self.dials[0]] - 1)
        if isinstance(self.means, Rates) and (hits := self.means.counts[0].hits) < 2:
            return replace(lift, sd=inf, mean=lift.mean if hits else inf)  # 1/A has no variance, or no mean
        return lift

    def _arm(self, footprints: Quantities, arm: int) -> dict[str, Any]:
        own, control = footprints[self.dials[arm]], footprints[self.dials[0]]
        lift = self.lift(footprints, arm) if arm else None
        return {
            "name": self.names[arm],
            "visitors": int(self.means.visitors[arm]),
            "mean": estimate(own).to_dict(),
            "p_best": float(self.standing.p_best[arm]),
            "expected_loss": float(self.standing.loss[arm]),
            "p_beats_control": float(self.standing.p_beats_control[arm]) if arm else None,
            "difference": estimate(own - control).to_dict() if arm else None,
            "lift": lift and lift.to_dict(),
        }

    def fields(self, footprints: Quantities) -> dict[str, Any]:
        arms, thin = [self._arm(footprints, arm) for arm in range(len(self.names))], self.means.thin
        trifling = self.standing.not_worth_waiting and not thin
        found: dict[str, Any] = {
            "outcome": "conversion" if self.is_rate else "amount",
            "arms": arms,
            "more_visitors": None if trifling or (self.standing.decided and not thin) else self.wait,
            "too_small_to_matter": trifling,
            "enough_data": not thin,
        }
        if self.orders:
            found["breakdown"] = {"arm": self.names[self.rival]} | {
                name.replace(" ", "_"): estimate(footprints[name]).to_dict()
                for name in ("from buyers", "from order size")
            }
        if len(arms) > 2:
            return found
        a, b = arms
        return {
            "p_b_better": b["p_best"],
            "rate_a": a["mean"],
            "rate_b": b["mean"],
            "lift": b["lift"],
            "difference": b["difference"],
            "expected_loss": {"a": a["expected_loss"], "b": b["expected_loss"]},
        } | found

    def rows(self, fields: dict[str, Any]) -> list[dict[str, Any]]:
        return fields["arms"]

    def table(self, footprints: Quantities) -> list[list[str]]:
        return words.table(self, footprints) if len(self.names) > 2 else []
