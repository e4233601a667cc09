"""How steep is it really?"""

from functools import cached_property
from typing import Any, Self

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.series import Series, Timeline
from tui_mcmc.draws.summary import Estimate, estimate
from tui_mcmc.scenarios.scenario import Checkable, Dice, Future, MarkNames, Picture, Quantities, Shown, Sketch
from tui_mcmc.scenarios.trend import words
from tui_mcmc.scenarios.trend.course import Course
from tui_mcmc.scenarios.trend.forecast import Forecast
from tui_mcmc.scenarios.trend.line import Fits
from tui_mcmc.scenarios.trend.terms import Bend, LevelStep, Term, Wave, columns

FEWEST = 5  # points; with fewer, the slope has no variance
EXACT_DRAWS = 20_000  # of what the walker does not walk on
SKETCH_POINTS = 240
MOST_TURNS = 50  # of a wave across the picture; with more, it is left out of the lines
FUTURE_SHOWN = (0.25, 4.0)  # the least and the most, in lengths of the data


class Trend(Checkable):
    """Walks on slope × starting level, with flat priors. Seasons, steps and the noise are integrated out.

    Where a steady percentage fits better, the line is through the logs, and its slope is called growth.
    """

    title = "Trend"
    question = "How steep is it really?"

    def __init__(
        self, series: Series, size: float = 1.0, reaches: float | None = None, plain: bool = False
    ) -> None:
        """A `plain` series is known to be a line and noise."""
        if reaches is not None and not abs(reaches) < 1e100:
            raise InputError(f"--reaches {reaches:g} cannot be reached. Give a number in the data's units.")
        self.series, self.size, self.course = series, size, Course(series, plain)
        self.clock, self.shape, self.notes = (
            self.course.clock,
            self.course.best,
            (*series.notes, *self.course.notes),
        )
        self._fit, logs = self.shape.line, self.shape.logs
        self.origin, self.unit = self._fit.centre, 1.15 * self._fit.doubt
        reach = 5.5 * self._fit.doubt * max(size, 1) ** 0.5
        names = ("log growth", "log start") if logs else ("slope", "starting level")
        self.axes = tuple(map(Axis, self.origin - reach, self.origin + reach, names))
        self.shown = [Shown("growth" if logs else "slope", 0.0, logs), Shown("starting level")]
        self.shown.append(Shown("spread", percent=logs))
        forecast = None if reaches is None else Forecast(self.course, reaches)
        self.reaching = forecast.reaching() if forecast else None
        self.goal = "" if reaches is None else f"{reaches:,.12g}".replace("-", "−", reaches < 0)
        self._end = float(self.clock.t[-1])  # of the picture, whose x runs from 0 to 1
        self._frame(self._future(forecast) if forecast else None)

    def _future(self, forecast: Forecast) -> Future:
        """It moves the picture's end on, to take in the dates."""
        assert self.reaching
        now, dates = forecast.now, self.reaching.interval
        ahead = 1.15 * (dates[np.isfinite(dates)].max() - now) if np.isfinite(dates[0]) else now
        self._end = min(now + np.clip(ahead, *np.multiply(now, FUTURE_SHOWN)), self.clock.end_of_time)
        t = np.linspace(now, self._end, SKETCH_POINTS // 2)
        middle, low, high = forecast.fan(t, [*filter(self._can_draw, forecast.waves)])
        goal, when = self.reaching.value, dates[0] / self._end
        return Future(t / self._end, middle, low, high, goal, f"reaches {self.goal}", when)

    def _can_draw(self, term: Term) -> bool:
        return not isinstance(term, Wave) or term.frequency * self._end < MOST_TURNS

    def _frame(self, future: Future | None) -> None:
        course, now, terms = self.course, float(self.clock.t[-1]), self._fit.terms
        heights = course.values[~course.far]
        if future:  # the fan may take a little more room than the data and the goal
            heights = np.append(heights, future.value)
            room = Axis.around(heights, margin=0.3)
            heights = np.append(heights, np.clip([future.low, future.high], room.low, room.high))
        drawn = np.array([*map(self._can_draw, terms)], bool)
        edges = [
            at for term in terms if isinstance(term, LevelStep) for at in (np.nextafter(term.at, 0), term.at)
        ]
        points = SKETCH_POINTS if self.shape.logs or drawn.sum() > len(edges) / 2 else 2
        self._sketched = np.sort(np.append(np.linspace(0, now, points), edges))
        self._sketched_terms = (columns(terms, self._sketched) * drawn).T
        timeline = Timeline(self.series.timeline.name, self.clock.times(np.array([0, self._end])))
        self.picture = Picture(
            self.series.name,
            Axis(-0.01, 1.01, timeline.name, timeline=timeline),
            Axis.around(heights, self.series.name, margin=0.02),
            (self.clock.t / self._end, course.values),
            key=MarkNames("data", guess="guess", fan="plausible trends"),
            future=future,
        )

    @classmethod
    def invent(cls, seed: int, size: float = 1.0, reaches: float | None = None) -> Self:
        rng = np.random.default_rng([seed, 6])
        slope, level = rng.choice([-1, 1]) * rng.uniform(0.03, 0.09), rng.uniform(12, 16)
        years = np.linspace(1985, 2025, round(40 * size) + 1)
        values = level + slope * (years - 1985) + rng.standard_normal(len(years))
        scenario = cls(Series("made-up data", values, Timeline("year", years)), size, reaches, plain=True)
        scenario.truth = {"slope": slope, "starting level": level, "spread": 1.0}
        return scenario

    def resized(self, seed: int, size: float) -> Self:
        return self.invent(seed, size, self.reaching.value if self.reaching else None)

    def score(self, guesses: Array) -> Array:
        return self._fit.score(guesses)

    def derive(self, guesses: Array, dice: Dice) -> Quantities:
        spread, memory = self._fit.draw_noise(guesses, dice)
        if not self.shape.logs:
            return {"spread": np.hypot(spread, self.course.within), "memory": memory}
        growth, start = self.shape.back(guesses.T)
        return {"growth": growth - 1, "starting level": start, "spread": spread, "memory": memory}

    def sketch(self, guesses: Quantities) -> Sketch:
        lines = np.column_stack([guesses[axis.name] for axis in self.axes])
        y = lines[:, 1:] + lines[:, :1] * self._sketched + self._fit.sizes_given(lines) @ self._sketched_terms
        y, spread = self.shape.back(y), guesses["spread"][:, None]
        return Sketch(
            self._sketched / self._end + 0 * y, y, spread * y if self.shape.logs else spread + 0 * y
        )

    @cached_property
    def _fits(self) -> Fits:
        return self.shape.bent.draw(EXACT_DRAWS, np.random.default_rng(0))

    def straight(self, footprints: Quantities) -> Quantities:
        """The straight line in the data's units, whichever line the walker is on."""
        if not self.shape.logs:
            return footprints
        fits = self.course.straight.line.draw(EXACT_DRAWS, np.random.default_rng(0))
        noise = {"spread": np.hypot(fits.spread, self.course.within), "memory": fits.phi * (1 - fits.white)}
        return {"slope": fits.slope, "starting level": fits.level} | noise

    def _size(self, change: Array) -> Estimate:
        """A change on the line's scale, in the data's units or as a share."""
        return estimate(np.expm1(change.clip(max=700)) if self.shape.logs else change)

    @cached_property
    def seasons(self) -> dict[str, float]:
        """Each cycle's swing, from trough to peak."""
        fit, swings = self.shape.bent, {}
        terms = columns(fit.terms, self.course.t)
        for name in dict.fromkeys(term.cycle for term in fit.terms if isinstance(term, Wave)):
            own = [isinstance(term, Wave) and term.cycle == name for term in fit.terms]
            swings[name] = self._size(np.ptp(terms @ (fit.sizes * own), keepdims=True)).mean
        return swings

    @cached_property
    def steps(self) -> dict[str, Estimate]:
        """Each step's size, by its first time."""
        sized = zip(self.shape.bent.terms, self._fits.sizes.T, strict=True)
        return {
            self.clock.label(term.at): self._size(size) for term, size in sized if isinstance(term, LevelStep)
        }

    @cached_property
    def stretches(self) -> list[tuple[str, Estimate]]:
        """Where a line is the wrong shape: the start of each straight stretch, and its slope or growth."""
        starts, slopes = [0.0], [self._fits.slope]
        for term, size in zip(self.shape.bent.terms, self._fits.sizes.T, strict=True):
            if isinstance(term, Bend):
                starts.append(term.at)
                slopes.append(slopes[-1] + size / term.span)
        return [
            (self.clock.label(at), self._size(slope)) for at, slope in zip(starts, slopes, strict=True)
        ] * (len(starts) > 1)

    def dates(self) -> list[str | None]:
        """When it reaches the value: the median, and the ends of the central 95%. None is never."""
        assert self.reaching
        return [self.clock.label(t) if np.isfinite(t) else None for t in self.reaching.interval]

    @property
    def subject(self) -> str:
        return f"{super().subject} {self.clock.each}"

    def answer(self, footprints: Quantities) -> list[str]:
        return words.so_far(self, footprints)

    def conclusion(self, footprints: Quantities) -> list[str]:
        return words.conclusion(self, footprints)

    def fields(self, footprints: Quantities) -> dict[str, Any]:
        names = {"slope": "slope", "level": "starting level", "spread": "spread", "memory": "memory"}
        straight, logs = self.straight(footprints), self.shape.logs
        reaches: dict[str, Any] | None = None
        if self.reaching:
            reaches = {"value": self.reaching.value, "chance": self.reaching.chance}
            reaches |= dict(zip(("median", "low", "high"), self.dates(), strict=True))
            reaches |= {"by": self.clock.label(self.reaching.horizon), "already": self.reaching.already}
        return {
            "name": self.series.name,
            "n": len(self.series.values),
            "per": self.clock.per,
            "columns": self.series.origin and self.series.origin.to_dict(),
            **{field: estimate(straight[name]).to_dict() for field, name in names.items()},
            "p_rising": float(np.mean(footprints[self.shown[0].name] > 0)),
            "shape": "bent" if self.stretches else "percentage" if logs else "line",
            "growth": estimate(footprints["growth"]).to_dict() if logs else None,
            "seasons": [{"name": name, "swing": swing} for name, swing in self.seasons.items()],
            "steps": [{"at": at, "size": size.to_dict()} for at, size in self.steps.items()],
            "stretches": [
                {"from": at, "growth" if logs else "slope": size.to_dict()} for at, size in self.stretches
            ],
            "reaches": reaches,
        }
