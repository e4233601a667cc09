"""What the scan sees in a series besides its trend and its noise: its cycles, and its abrupt steps."""

from dataclasses import dataclass

import numpy as np

from tui_mcmc.changes.detect import detect
from tui_mcmc.changes.prepare.points import prepare
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.series import Series

CALENDAR = {"hourly": 1 / 24, "daily": 1, "weekly": 7, "yearly": 365.25}


@dataclass(frozen=True)
class Cycle:
    name: str  # "hourly", "daily", "weekly", "monthly" or "yearly"; or else such as "every 17.3 points"
    period: float  # in days on a dated chart, and otherwise in the units of its times


@dataclass(frozen=True, eq=False)
class Parts:
    cycles: tuple[Cycle, ...]
    seasonal: Array  # what the cycles add at each row, in the data's units; 0 at a blank
    steps: tuple[int, ...]  # the first row of each new level


def parts(series: Series) -> Parts:
    """A series that is too short for the scan has neither."""
    [points], [result] = prepare([series]), detect([series])
    seasonal, times = np.zeros(len(series.values)), series.timeline.times
    cycles = []
    if points.periods:
        rows = slice(None) if points.rows is None else points.rows
        seasonal[rows] = series.values[rows] - points.restored(points.values)
        dated = series.timeline.dated
        tick = np.median(np.diff(times) / (np.timedelta64(1, "D") if dated else 1))
        for period in points.periods:
            named = [Cycle(*c) for c in CALENDAR.items() if dated and abs(period * tick / c[1] - 1) < 0.04]
            cycles += named or [Cycle(f"every {period:.3g} points", float(period * tick))]
    steps = tuple(change.index for change in result.changes if change.kind == "level")
    return Parts(tuple(dict.fromkeys(cycles)), seasonal, steps)
