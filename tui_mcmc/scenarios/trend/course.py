"""A series made ready for a trend: its clock, the points that count, and the shape that they follow."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, figure
from tui_mcmc.core.series import Series, Timeline
from tui_mcmc.scenarios.trend.line import NoisyLine, wild
from tui_mcmc.scenarios.trend.terms import Bend, LevelStep, Term, bends, choose, waves

MEMORY_NEEDS = 20  # distinct times; with fewer, values at one time are taken as replicates
MOST_POINTS = 6000  # more are averaged in runs, which tell as much about a slope
FEWEST_TURNS = 1.9  # of a cycle, to tell it from a bend
PERCENT_NEEDS = 3.0  # in log evidence: odds of 20 to 1
PERCENT_SHOWS = 0.2  # the least growth over the whole series, in logs, at which it differs from a line
DAY = 86_400
# The longest first: seconds in each, and the least spacing of the data for which it is the natural one.
PERIODS = {"year": (31_556_952, 27 * DAY), "day": (DAY, 3_500), "hour": (3_600, 59), "second": (1, 0)}


class TrendClock:
    """Time since the first point, in the unit that the slope is given in."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, times = timeline, timeline.times
        self.days: float | None = None  # in one unit, where the calendar is known
        if timeline.dated:
            seconds = (times - times[0]) / np.timedelta64(1, "s")
            spacing = np.median(np.diff(np.unique(seconds)))
            self.per = word = next(name for name, (_, least) in PERIODS.items() if spacing >= least)
            self.t = seconds / PERIODS[word][0]
        else:
            self.per, word, self.t = "unit", timeline.name.lower(), times - times[0]
            if times[0] >= 1500 and times[-1] <= 2200 and word in ("time", "date", "t"):
                word = "year"
        if word in PERIODS:
            self.days = PERIODS[word][0] / DAY
        natural = word in (*PERIODS, "month", "week", "minute", "row")
        self.each = f"{'an' if word == 'hour' else 'a'} {word}" if natural else f"per unit of {timeline.name}"
        self.spacing = float(np.median(np.diff(np.unique(self.t))))

    def times(self, t: Any) -> Any:
        if not self.timeline.dated:
            return self.timeline.times[0] + t
        return self.timeline.times[0] + np.rint(np.multiply(t, PERIODS[self.per][0] * 1e6)).astype("m8[us]")

    @property
    def end_of_time(self) -> float:
        """The last `t` that has a name."""
        if not self.timeline.dated:
            return np.inf
        left = np.datetime64("9999-12-01") - self.timeline.times[0]
        return float(left / np.timedelta64(PERIODS[self.per][0], "s"))

    def label(self, t: float) -> str:
        """A point's own label; or between and beyond them, one about as fine as their spacing."""
        if t in self.t:
            return self.timeline.label(int(self.t.searchsorted(t)))
        if not self.timeline.dated:
            return f"{round(self.times(t), -int(np.floor(np.log10(self.spacing) + 1e-6))):.15g}"
        seconds = self.spacing * PERIODS[self.per][0]
        unit: Any = "D" if seconds > 0.9 * DAY else "m" if seconds > 59 else "s" if seconds > 0.9 else "ms"
        return str(np.datetime_as_string(self.times(t), unit=unit))


@dataclass(frozen=True, eq=False)
class TrendShape:
    """A fit to the values, or to their logs."""

    line: NoisyLine  # with the seasons and steps
    bent: NoisyLine  # and with the bends too, if there are any
    evidence: float
    logs: bool = False

    def onto(self, values: Any) -> Any:
        """From the data's units to the fit's."""
        return np.log(values) if self.logs else values

    def back(self, values: Any) -> Any:
        return np.exp(np.minimum(values, 700)) if self.logs else values


class Course:
    """`best` is `straight`, unless growth by a steady percentage fits better."""

    def __init__(self, series: Series, plain: bool = False) -> None:
        """A `plain` series is known to be a line and noise."""
        present = np.isfinite(series.values)
        timeline = replace(series.timeline, times=series.timeline.times[present])
        if timeline.times[0] == timeline.times[-1]:
            raise InputError(f"{series.name}: every value has the same time. Choose another --time column.")
        self.clock, self.values, self.notes = TrendClock(timeline), series.values[present], list[str]()
        self.far = wild(self.clock.t, self.values)
        self.run, self.within = 1, 0.0  # points in each average, and their spread about it
        self.t, self.y = t, y = self._tidy()
        self.straight = self.best = _shape(t, y, [] if plain else self._offered(y))
        if not plain and (y > 0).all() and abs(np.polyfit(t / t[-1], np.log(y), 1)[0]) > PERCENT_SHOWS:
            growth = replace(_shape(t, np.log(y), self._offered(np.log(y))), logs=True)
            self.best = growth if self._fits_better(growth) else self.straight

    def _fits_better(self, growth: TrendShape) -> bool:
        """In its course, and not only in its noise, which logs often suit."""
        t, y, rate = self.t, self.y, abs(growth.line.centre[0])
        # The flat priors are in the data's units or in logs, which differ by a typical value.
        gain = growth.evidence - np.log(y).mean() * (len(y) - 2) - self.straight.evidence
        its, lines = (
            np.abs(y - shape.back(shape.line.fitted(t))).mean() for shape in (growth, self.straight)
        )
        grows = rate * t[-1] > PERCENT_SHOWS and rate > 3 * growth.line.doubt[0]
        return bool(grows and gain > PERCENT_NEEDS and its < lines)

    def _tidy(self) -> tuple[Array, Array]:
        t, y, far = self.clock.t, self.values, self.far
        if far.any():
            first = f"{figure(y[far][0])} at {self.clock.label(t[far][0])}"
            self.notes.append(
                f"Left out {count(far.sum(), 'wild value')}, far from any line, such as {first}."
            )
        t, y = t[~far], y[~far]
        distinct, group, sizes = np.unique(t, return_inverse=True, return_counts=True)
        if MEMORY_NEEDS <= len(distinct) < len(t):
            self.notes.append("Values that share a time were averaged.")
            t, y = distinct, np.bincount(group, y) / sizes
        if len(t) <= MOST_POINTS or len(distinct) < MEMORY_NEEDS:
            return t, y
        self.run = -(-len(t) // MOST_POINTS)
        self.notes.append(f"The line was fitted to the averages of runs of {self.run:,} points.")
        group = np.arange(len(t)) // self.run
        means_t, means = (np.bincount(group, each) / np.bincount(group) for each in (t, y))
        self.within = float(np.std(y - means[group]))
        return means_t, means

    def _offered(self, y: Array) -> list[Term]:
        """The scan's cycles and steps; and the calendar's, for a season too faint to report tilts a line."""
        from tui_mcmc.changes.parts import CALENDAR, parts

        t, clock = self.t, self.clock
        if not np.diff(t).all():
            return []
        timeline, level = replace(clock.timeline, times=clock.times(t)), y - np.polyfit(t, y, 1)[0] * t
        found = [parts(Series("", values, timeline)) for values in (y, level)]
        unit = clock.days if timeline.dated and clock.days else 1
        periods = [(name, days / clock.days) for name, days in CALENDAR.items()] if clock.days else []
        periods.sort(key=lambda each: each[1])
        # What was seen goes first, or a month would take the harmonics of a clean-up every ten days.
        seen = [(cycle.name, cycle.period / unit) for each in found for cycle in each.cycles]
        periods = sorted(seen, key=lambda each: each[1]) + periods
        steps = sorted({row for each in found for row in each.steps if row})
        return [
            *waves([(name, period) for name, period in periods if t[-1] >= FEWEST_TURNS * period], t),
            *(LevelStep(t[row]) for row in steps),
            *bends(t),
        ]


def _shape(t: Array, y: Array, offered: list[Term]) -> TrendShape:
    terms, evidence = choose(t, y, offered)
    unbent = [term for term in terms if not isinstance(term, Bend)]
    line = NoisyLine(t, y, unbent)
    return TrendShape(line, NoisyLine(t, y, terms) if len(unbent) < len(terms) else line, evidence)
