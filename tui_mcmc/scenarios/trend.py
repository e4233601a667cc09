"""How steep is it really?"""

from typing import Any, Self

import numpy as np

from tui_mcmc.axis import Axis
from tui_mcmc.errors import InputError
from tui_mcmc.figures import figure, percent
from tui_mcmc.sampling.summary import estimate
from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.scenario import (
    Checkable,
    Dice,
    Picture,
    Quantities,
    Shown,
    Sketch,
    normalised,
    pick,
    summed,
)
from tui_mcmc.series import Series, Timeline

FEWEST = 5  # points; with fewer, the slope has no variance
MEMORY_STEPS = 19
# The longest first: seconds in each, and the least spacing of the data for which it is the natural one.
PERIODS = {"year": (31_556_952, 27 * 86_400), "day": (86_400, 3_500), "hour": (3_600, 59), "second": (1, 0)}


class Trend(Checkable):
    """Walks on slope × starting level, with flat priors. The spread and memory are integrated out."""

    title = "Trend"
    question = "How steep is it really?"

    def __init__(self, series: Series, size: float = 1.0) -> None:
        present = np.isfinite(series.values)
        times, y = series.timeline.times[present], series.values[present]
        if times[0] == times[-1]:
            raise InputError(
                f"{series.name}: every value has the same time. Choose another column with --time."
            )
        self.series, self.notes, self.size = series, series.notes, size
        t = self._measure_time(times)
        self._span = float(t[-1])
        self._integrate(t, y)

        precision = self._gram[:, :2, :2]
        doubts = np.sqrt(self._least[:, None] / (len(y) - 2) * np.linalg.inv(precision).diagonal(0, 1, 2))
        doubt = np.exp(self._memory_weights @ np.log(doubts)) * self._scale
        self.origin, self.unit = self._line + self._memory_weights @ self._best * self._scale, 1.15 * doubt
        reach = 5.5 * doubt * max(size, 1) ** 0.5
        names = ("slope", "starting level")
        self.axes = tuple(map(Axis, self.origin - reach, self.origin + reach, names))
        self.shown = [Shown("slope", split=0.0), Shown("starting level"), Shown("spread")]
        x = Axis(-0.01, 1.01, timeline=Timeline(series.timeline.name, times[[0, -1]]))
        self.picture = Picture(series.name, x, Axis.around(y, margin=0.02), (t / self._span, y))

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

    def _integrate(self, t: Array, y: Array) -> None:
        """For each memory, the quadratic form that scores a line's departure from the least-squares one."""
        u, centred = t / t[-1], y - y.mean()
        slope = (u - u.mean()) @ centred / ((u - u.mean()) ** 2).sum()
        residuals = centred - slope * (u - u.mean())
        # Data that lies on a line still has the noise of its last digit.
        floor = max(1e-13 * np.abs(y).max(), 1e-150)
        noise = max(residuals.std(), floor)
        self._line = np.array([slope / t[-1], y.mean() - slope * u.mean()])
        self._scale, self._noise = np.array([noise / t[-1], noise]), noise

        # Half the prior is on no memory. The rest is even in φ, up to a memory as long as the series.
        phi = np.exp(-1 / np.geomspace(0.5, len(y), MEMORY_STEPS))
        self._memories, prior = np.append(0.0, phi), np.append(1.0, np.gradient(phi) / np.gradient(phi).sum())
        columns = np.column_stack([u, np.ones_like(u), residuals / noise])
        spacing = np.diff(t)
        gaps = np.clip(np.rint(spacing / np.median(spacing[spacing > 0])), 1, None)
        gaps = np.where(gaps > 16, 2 ** np.rint(np.log2(gaps)), gaps)
        self._gram = np.tile(np.outer(columns[0], columns[0]), (len(prior), 1, 1))
        self._base, changes = np.log(prior), np.diff(columns, axis=0)
        for gap in np.unique(gaps):  # memory fades across a gap
            here, change = columns[:-1][gaps == gap], changes[gaps == gap]
            lost, cross = 1 - self._memories[:, None, None] ** gap, change.T @ here
            fresh = lost * (2 - lost)
            self._gram += (change.T @ change + lost * (cross + cross.T) + lost**2 * (here.T @ here)) / fresh
            self._base -= len(here) / 2 * np.log(fresh[:, 0, 0])

        precision, pull = self._gram[:, :2, :2], self._gram[:, :2, 2]
        self._best = np.linalg.solve(precision, pull[..., None])[..., 0]
        self._least = np.maximum(self._gram[:, 2, 2] - (self._best * pull).sum(1), 0)
        self._least += len(y) * (floor / noise) ** 2 * (1 + self._memories**2) / (1 - self._memories**2)
        self._power = len(y) / 2
        volume = np.linalg.slogdet(precision)[1] / 2
        self._memory_weights = normalised(self._base - (self._power - 1) * np.log(self._least) - volume)
        # The form as a sum of two squares, so that one matrix product scores every memory.
        roots = np.linalg.cholesky(precision)
        self._roots = (roots / self._scale[:, None]).transpose(1, 2, 0).reshape(2, -1)
        self._centres = np.einsum("md,mdk->km", self._best, roots).ravel()

    @classmethod
    def invent(cls, seed: int, size: float = 1.0) -> Self:
        rng = np.random.default_rng([seed, 6])
        slope, level = rng.choice([-1, 1]) * rng.uniform(0.03, 0.09), rng.uniform(12, 16)
        years = np.linspace(1985, 2025, round(40 * size) + 1)
        values = level + slope * (years - 1985) + rng.standard_normal(len(years))
        scenario = cls(Series("made up", values, Timeline("year", years)), size)
        scenario.truth = {"slope": slope, "starting level": level, "spread": 1.0}
        return scenario

    def _misfit(self, guesses: Array) -> Array:
        squares = np.square((guesses - self._line) @ self._roots - self._centres)
        return self._least + squares[:, : len(self._least)] + squares[:, len(self._least) :]

    def score(self, guesses: Array) -> Array:
        return summed(self._base - self._power * np.log(self._misfit(guesses)))

    def derive(self, guesses: Array, dice: Dice) -> Quantities:
        misfit = self._misfit(guesses)
        memory = pick(self._base - self._power * np.log(misfit), dice[0])
        variance = (
            misfit[np.arange(len(memory)), memory] / 2 / dice[1].standard_gamma(self._power, len(memory))
        )
        return {"spread": self._noise * np.sqrt(variance), "memory": self._memories[memory]}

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
        slope, low, high = self._slope(footprints)
        rising, memory = np.mean(footprints["slope"] > 0), np.mean(footprints["memory"])
        way = "is rising" if rising > 0.975 else "is falling" if rising < 0.025 else "has no clear trend"
        start = self.picture.x.say(0) if self.picture else ""
        lines = [
            f"{self.series.name} {way}: {slope} {self._each} (95% between {low} and {high}).",
            f"The chance that it rises is {percent(rising)}.",
            f"At {start} the line stands at {estimate(footprints['starting level'])}.",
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
        about = {"name": self.series.name, "n": int(2 * self._power), "per": self.per}
        return about | estimates | {"p_rising": float(np.mean(footprints["slope"] > 0))}
