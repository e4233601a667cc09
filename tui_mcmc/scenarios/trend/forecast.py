"""When a series will first reach a value, counted from simulated futures.

They have no new steps. A series that has bent may bend again, as much as it has.
"""

from dataclasses import dataclass

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.scenarios.trend.course import Course
from tui_mcmc.scenarios.trend.line import Fits
from tui_mcmc.scenarios.trend.terms import Bend, LevelStep, Wave, columns
from tui_mcmc.scenarios.words import SURE

FUTURES = 2000
STEPS = 500  # of each future, spent where it could reach the value
WITHIN_REACH = 5.0  # spreads from the line
HORIZON = 20  # times the data's length; later is "never", unless the line is surely on its way
CYCLE_POINTS = 4096


@dataclass(frozen=True, eq=False)
class Reaching:
    value: float
    times: Array  # for each future; infinite if it is beyond the horizon
    horizon: float
    already: bool = False

    @property
    def chance(self) -> float:
        return float(np.isfinite(self.times).mean())

    @property
    def interval(self) -> Array:
        """The median, and the ends of the central 95%."""
        return np.quantile(self.times, [0.5, 0.025, 0.975], method="inverted_cdf")


class Forecast:
    """Futures on the scale of the best shape. Beyond the data, its steps and bends make one straight line."""

    def __init__(self, course: Course, value: float) -> None:
        self._course, self._shape, self.now = course, course.best, float(course.clock.t[-1])
        self._value = value
        self._fits: Fits = self._shape.bent.draw(FUTURES, np.random.default_rng(0))
        terms, sizes = self._shape.bent.terms, self._fits.sizes
        lasting = np.array([isinstance(term, LevelStep | Bend) for term in terms], bool)
        turns = np.array([1 / term.span if isinstance(term, Bend) else 0 for term in terms])
        self._slope = self._fits.slope + sizes @ turns
        self._level = self._fits.level + self._fits.slope * self.now
        self._level += sizes @ (columns(terms, np.array([self.now]))[0] * lasting)
        self._slope += self._further_bends(sizes * turns)
        self.waves, self._wave_sizes = [term for term in terms if isinstance(term, Wave)], sizes[:, ~lasting]

        # The noise from point to point, where the fit's is from one average of a run to the next.
        fits, within = self._fits, course.within / (course.y[-1] if self._shape.logs else 1)
        self._phi, self._slow = fits.phi ** (1 / course.run), fits.spread * (1 - fits.white) ** 0.5
        self._quick = np.hypot(fits.spread * fits.white**0.5, within)

    def _further_bends(self, turns: Array) -> Array:
        """What bends to come add to each future's mean slope, on its way to the value.

        They make the slope a random walk, and the mean of one has a third of the variance of its end.
        """
        goal = self._shape.onto(self._value) if self._value > 0 or not self._shape.logs else -np.inf
        with np.errstate(divide="ignore", invalid="ignore"):
            ahead = (goal - np.median(self._level)) / np.median(self._slope) / self.now  # in data's lengths
        variance = np.square(turns).sum(1) * (min(ahead, 1) if ahead > 0 else 1) / 3
        return np.sqrt(variance) * np.random.default_rng(3).standard_normal(FUTURES)

    def fan(self, t: Array, drawn: list[Wave]) -> Array:
        """The median and the central 95% of the values at each time to come, in the data's units.

        Waves that are not to be `drawn` widen the fan.
        """
        kept = self._phi[:, None] ** ((t - self.now) / self._course.clock.spacing)
        middles = (
            self._level[:, None] + self._slope[:, None] * (t - self.now) + self._fits.carried[:, None] * kept
        )
        spreads = np.sqrt(self._slow[:, None] ** 2 * (1 - kept**2) + self._quick[:, None] ** 2)
        rng = np.random.default_rng(1)
        shown = self._wave_sizes * [wave in drawn for wave in self.waves]
        anywhen = columns(self.waves, rng.uniform(0, self.now, FUTURES))
        middles += shown @ columns(self.waves, t).T + ((self._wave_sizes - shown) * anywhen).sum(1)[:, None]
        values = middles + spreads * rng.standard_normal((FUTURES, 1))
        return self._shape.back(np.quantile(values, [0.5, 0.025, 0.975], axis=0))

    def reaching(self) -> Reaching:
        course, span, value = self._course, self.now, self._value
        t, y = course.clock.t[~course.far], course.values[~course.far]
        heading = np.sign(np.median(self._slope))
        sure = np.mean(self._slope * heading > 0) > SURE
        past = heading * (y - value) >= 0
        if y[-1] == value or (sure and past[-1] and not past.all()):
            since = t[np.flatnonzero(~past)[-1] + 1] if past[-1] and not past.all() else t[-1]
            return Reaching(value, np.full(FUTURES, since), span, already=True)
        horizon = min((1 + HORIZON) * span, course.clock.end_of_time)
        if self._shape.logs and value <= 0:
            return Reaching(value, np.full(FUTURES, np.inf), horizon)
        way = np.sign(value - y[-1])
        waits = self._waits(way * (self._shape.onto(value) - self._level), way, HORIZON * span)
        if sure and way == heading:
            horizon = min(max(horizon, span + HORIZON * np.median(waits)), course.clock.end_of_time)
        return Reaching(value, np.where(span + waits <= horizon, span + waits, np.inf), horizon)

    def _waits(self, distance: Array, way: float, longest: float) -> Array:
        """The first passage of each future, turned so that it has to rise by `distance`."""
        from scipy.special import ndtri

        rng, spacing, slope = np.random.default_rng(2), self._course.clock.spacing, way * self._slope
        typical = columns(self.waves, np.linspace(0, self.now, CYCLE_POINTS)) @ self._wave_sizes.mean(0)
        reach = WITHIN_REACH * np.hypot(self._slow, self._quick) + abs(typical).max()
        with np.errstate(divide="ignore", invalid="ignore"):
            nearing, crossing, leaving = np.nan_to_num(
                ((distance + [[-1], [0], [1]] * reach) / slope).clip(0)
            )
        first = np.floor(np.where(slope > 0, nearing.clip(max=1e6 * longest), 0) / spacing)  # in points
        last = np.where(slope > 0, leaving, nearing).clip(max=first * spacing + longest) / spacing
        # Steps begin a point apart, and lengthen evenly if they must.
        stretch = np.maximum(last - first - STEPS, 0) / STEPS**2
        waits, done = (
            np.where(slope > 0, np.maximum(crossing, last * spacing), np.inf),
            np.zeros(FUTURES, bool),
        )
        slow, before, sizes = way * self._fits.carried, np.zeros(FUTURES), way * self._wave_sizes
        for step in range(1, STEPS + 1):
            point = first + step + np.floor(stretch * step**2)
            kept, stride = self._phi ** (point - before), point - np.maximum(before, first)
            fresh = self._slow * np.sqrt(1 - kept**2)
            # A long step stands for many tries: it takes the highest of so many draws of whatever is new.
            slow, before, luck = (
                kept * slow + fresh * rng.standard_normal(FUTURES),
                point,
                rng.random(FUTURES),
            )
            forgets = (kept < 0.5) & (stride > 1)
            spread = np.where(forgets, np.hypot(self._slow, self._quick), self._quick)
            tries = np.where(
                forgets & (self._quick < self._slow), np.maximum(stride * (1 - self._phi**2), 1), stride
            )
            height = (
                slope * point * spacing + np.where(forgets, 0, slow) + spread * ndtri(luck ** (1 / tries))
            )
            height += (columns(self.waves, self.now + point * spacing) * sizes).sum(1)
            reached = ~done & (height >= distance)
            waits[reached] = (point - stride // 2)[reached] * spacing
            if (done := done | reached | (point > last)).all():
                break
        return waits
