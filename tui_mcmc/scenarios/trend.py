"""How steep is it really?"""

from typing import Any, Self

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, figure, percent
from tui_mcmc.core.series import Series, Timeline
from tui_mcmc.draws.summary import estimate
from tui_mcmc.scenarios.line import NoisyLine, wild
from tui_mcmc.scenarios.scenario import Checkable, Dice, Picture, Quantities, Shown, Sketch

FEWEST = 5  # points; with fewer, the slope has no variance
MEMORY_NEEDS = 20  # distinct times; with fewer, values at one time are taken as replicates
# The longest first: seconds in each, and the least spacing of the data for which it is the natural one.
PERIODS = {"year": (31_556_952, 27 * 86_400), "day": (86_400, 3_500), "hour": (3_600, 59), "second": (1, 0)}


class Trend(Checkable):
    """Walks on slope × starting level, with flat priors. The spread and memory are integrated out."""

    title = "Trend"
    question = "How steep is it really?"

    def __init__(self, series: Series, size: float = 1.0) -> None:
        rows = np.flatnonzero(np.isfinite(series.values))
        times, y = series.timeline.times[rows], series.values[rows]
        if times[0] == times[-1]:
            raise InputError(f"{series.name}: every value has the same time. Choose another --time column.")
        self.series, self.notes, self.size = series, series.notes, size
        t = self._measure_time(times)
        self._span, self._fit = float(t[-1]), NoisyLine(*self._tidy(t, y, rows))
        self.origin, self.unit = self._fit.centre, 1.15 * self._fit.doubt
        reach = 5.5 * self._fit.doubt * max(size, 1) ** 0.5
        names = ("slope", "starting level")
        self.axes = tuple(map(Axis, self.origin - reach, self.origin + reach, names))
        self.shown = [Shown("slope", split=0.0), Shown("starting level"), Shown("spread")]
        x = Axis(-0.01, 1.01, timeline=Timeline(series.timeline.name, times[[0, -1]]))
        self.picture = Picture(series.name, x, Axis.around(y[~wild(t, y)], margin=0.02), (t / self._span, y))

    def _measure_time(self, times: Any) -> Array:
        """Time since the first point, in the unit that the slope is given in."""
        if self.series.timeline.dated:
            seconds = (times - times[0]) / np.timedelta64(1, "s")
            spacing = np.median(np.diff(np.unique(seconds)))
            self.per = word = next(name for name, (_, least) in PERIODS.items() if spacing >= least)
            t = seconds / PERIODS[self.per][0]
        else:
            self.per, word, t = "unit", self.series.timeline.name.lower(), times - times[0]
            if times[0] >= 1500 and times[-1] <= 2200 and word in ("time", "date", "t"):
                word = "year"
        natural = word in ("year", "month", "week", "day", "hour", "minute", "second", "row")
        article = "an" if word == "hour" else "a"
        self._each = f"{article} {word}" if natural else f"per unit of {self.series.timeline.name}"
        return t

    def _tidy(self, t: Array, y: Array, rows: Any) -> tuple[Array, Array]:
        if (far := wild(t, y)).any():
            first = f"{figure(y[far][0])} at {self.series.timeline.label(rows[far][0])}"
            self.notes += (f"Left out {count(far.sum(), 'wild value')}, far from any line, such as {first}.",)
        t, y = t[~far], y[~far]
        distinct, group, sizes = np.unique(t, return_inverse=True, return_counts=True)
        if MEMORY_NEEDS <= len(distinct) < len(t):
            self.notes += ("Values that share a time were averaged.",)
            return distinct, np.bincount(group, y) / sizes
        return t, y

    @classmethod
    def invent(cls, seed: int, size: float = 1.0) -> Self:
        rng = np.random.default_rng([seed, 6])
        slope, level = rng.choice([-1, 1]) * rng.uniform(0.03, 0.09), rng.uniform(12, 16)
        years = np.linspace(1985, 2025, round(40 * size) + 1)
        values = level + slope * (years - 1985) + rng.standard_normal(len(years))
        scenario = cls(Series("made-up data", values, Timeline("year", years)), size)
        scenario.truth = {"slope": slope, "starting level": level, "spread": 1.0}
        return scenario

    def score(self, guesses: Array) -> Array:
        return self._fit.score(guesses)

    def derive(self, guesses: Array, dice: Dice) -> Quantities:
        spread, memory = self._fit.draw_noise(guesses, dice)
        return {"spread": spread, "memory": memory}

    def sketch(self, guesses: Quantities) -> Sketch:
        ends = np.array([0.0, 1.0])
        y = guesses["starting level"][:, None] + guesses["slope"][:, None] * self._span * ends
        return Sketch(ends + 0 * y, y, guesses["spread"][:, None] + 0 * y)

    def _slope(self, footprints: Quantities) -> list[str]:
        slope = estimate(footprints["slope"])
        width = slope.high - slope.low or self.unit[0]
        return [figure(x, width, signed=True) for x in (slope.median, slope.low, slope.high)]

    def answer(self, footprints: Quantities) -> list[str]:
        slope, low, high = self._slope(footprints)
        level, spread = (float(np.median(footprints[name])) for name in ("starting level", "spread"))
        return [
            f"Slope {slope} {self._each}",
            f"95% from {low} to {high}",
            f"Chance it rises: {percent(np.mean(footprints['slope'] > 0))}",
            f"Starts at {figure(level, 10 * self.unit[1])}, spread {figure(spread, spread)}",
            f"Memory in the noise: {np.mean(footprints['memory']):.2f}",
        ]

    def conclusion(self, footprints: Quantities) -> list[str]:
        if self._fit.noiseless:
            flat = abs(self.origin[0]) < 10 * self.unit[0]
            line = (
                "are all the same" if flat else f"lie exactly on a line: {self.origin[0]:+.6g} {self._each}"
            )
            return [f"The values of {self.series.name} {line}."]
        slope, low, high = self._slope(footprints)
        rising, memory = np.mean(footprints["slope"] > 0), np.mean(footprints["memory"])
        way = "A rise" if rising > 0.975 else "A fall" if rising < 0.025 else "No clear trend"
        lines = [
            f"{way} in {self.series.name}: {slope} {self._each} (95% between {low} and {high}).",
            f"The chance that it rises is {percent(rising)}.",
            f"The line starts at {estimate(footprints['starting level'])}.",
            f"Points scatter about it by {estimate(footprints['spread'])}.",
        ]
        if memory > 0.15:
            lines.append(
                f"The scatter has memory ({memory:.2f} from point to point), which widens these intervals."
            )
        return lines

    def fields(self, footprints: Quantities) -> dict[str, Any]:
        names = {"slope": "slope", "level": "starting level", "spread": "spread", "memory": "memory"}
        estimates = {field: estimate(footprints[name]).to_dict() for field, name in names.items()}
        about = {"name": self.series.name, "n": len(self.series.values), "per": self.per}
        about["columns"] = self.series.origin and self.series.origin.to_dict()
        return about | estimates | {"p_rising": float(np.mean(footprints["slope"] > 0))}
