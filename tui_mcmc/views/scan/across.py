"""Where a chart's rows stand across a plot: at their times, so that a pause shows as a gap."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.series import Timeline

TICKS = 20_000  # finer than any screen, even for a close-up
EVEN = 0.005  # of the whole span: rows that stand this near their times are drawn as they are
HELD_FOR = 0.02  # of the span; a level drawn for longer, with no rows under it, would pass for data
LONGEST_PAUSE = 0.9  # of the span. One stray date must not squeeze every other row into a column


@dataclass(frozen=True, eq=False)
class Across:
    """A plot counts along a timeline of even ticks. `places` says where each row falls among them."""

    ticks: Timeline
    places: Array

    @classmethod
    def of(cls, timeline: Timeline) -> "Across":
        times, rows = timeline.times, np.arange(len(timeline.times), dtype=float)
        if len(times) < 3 or times[0] == times[-1]:
            return cls(timeline, rows)
        shares = (times - times[0]) / (times[-1] - times[0])
        if np.abs(shares - rows / rows[-1]).max() < EVEN or np.diff(shares).max() > LONGEST_PAUSE:
            return cls(timeline, rows)
        even = times[0] + (times[-1] - times[0]) * np.linspace(0, 1, TICKS)
        return cls(Timeline(timeline.name, even), shares * (TICKS - 1))

    def axis(self, start: int, stop: int) -> Axis:
        """For these rows, with half a row to spare at each end."""
        first, last = self.places[[start, stop - 1]] if stop > start else (0.0, 0.0)
        spare = max((last - first) / max(stop - start - 1, 1), 1) / 2
        return Axis(first - spare, last + spare, timeline=self.ticks)

    def before(self, row: int) -> float:
        """Where a change that begins at this row is drawn."""
        return float(self.places[row]) - 0.5

    def tick(self, row: int) -> int:
        return round(float(self.places[row]))

    def held(self, line: Array) -> Array:
        """A value for each tick: that of the last row so far, or a blank in a long pause."""
        ticks, rows = np.arange(len(self.ticks.times)), self._nearest
        last = np.searchsorted(rows, ticks, "right") - 1
        reach = max(HELD_FOR * len(ticks), 3 * np.median(np.diff(rows, prepend=0)))
        return np.where(ticks - rows[last] <= reach, line[last], np.nan)

    def summed(self, chances: Array) -> NDArray[Any]:
        return np.bincount(self._nearest, np.nan_to_num(chances), len(self.ticks.times))

    @property
    def _nearest(self) -> NDArray[Any]:
        return np.round(self.places).astype(int)
