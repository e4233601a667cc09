"""An even clock for a chart's times, on which its cycles are looked for and by which they are named."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.series import Timeline

CALENDAR = {"hourly": 1 / 24, "daily": 1, "weekly": 7, "monthly": 365.25 / 12, "yearly": 365.25}  # in days
SPARSEST = 16  # ticks to a row, beyond which the rows are only counted
FINER = 4  # ticks to the usual wait, where the times keep to no grid
NEAR = 0.06  # how closely a period must match the calendar's to take its name


class Cycle(NamedTuple):
    name: str  # one of CALENDAR, or else such as "every 17.3 points"
    period: float  # in days on a dated chart, and otherwise in the units of its times


class Clock(NamedTuple):
    ticks: Rows | None  # each row's, or None where that is just its row
    tick: float  # in days, or in the units of the times
    calendar: Array  # the periods of CALENDAR in ticks; 0 for those that mean nothing here
    even: bool = True  # the times keep to a grid, so that a cycle of any period can be seen

    def of_rows(self, rows: Rows) -> "Clock":
        ticks = rows if self.ticks is None else self.ticks[rows]
        return self._replace(ticks=ticks - ticks[0] if (np.diff(ticks) != 1).any() else None)

    def named(self, period: float, found: tuple[Cycle, ...]) -> Cycle:
        """A cycle of so many ticks. One that fits several times into a cycle `found` is part of its shape."""
        for name, own in zip(CALENDAR, self.calendar.tolist(), strict=True):
            cycle = Cycle(name, CALENDAR[name])
            if abs(period * (round(own / period) if cycle in found else 1) - own) < NEAR * own:
                return cycle
        for cycle in found:  # one that keeps no exact time has several peaks
            if abs(period * self.tick / cycle.period - 1) < 2 * NEAR:
                return cycle
        tidy = round(period) if abs(period - round(period)) < period / 100 else round(period, 1)
        return Cycle(f"every {tidy:,g} points", period * self.tick)


def clock_of(timeline: Timeline) -> Clock:
    times = (timeline.times - timeline.times[0]) / (np.timedelta64(1, "D") if timeline.dated else 1)
    waits, days = np.diff(times), np.array([*CALENDAR.values()]) * timeline.dated
    usual = float(np.sort(waits)[len(waits) // 2])
    if not usual > 0 or times[-1] > SPARSEST * usual * len(times):
        return Clock(None, float(times[-1]) / len(waits), 0 * days)
    # Months are not all as long, and timers slip, so the tick is the mean of the waits that are about usual.
    alike = np.abs(waits / usual - 1) < 0.15
    tick = float(waits[alike].mean())
    steps = np.round(waits / tick)
    even = bool(np.mean((np.abs(waits / tick - steps) < 0.25) & (steps > 0)) > 0.8)
    if even and timeline.dated:
        tick = float(times[-1] / steps.sum()) if np.allclose(waits / tick, steps, atol=0.25) else tick
    tick /= 1 if even or not timeline.dated else FINER
    ticks = np.round(times / tick) if timeline.dated else np.append(0, np.maximum(steps, 1).cumsum())
    periods = days / tick
    whole = np.abs(periods - periods.round()) * times[-1] < 0.1 * days * periods  # it slips a tenth of a turn
    calendar = np.where(whole, periods.round(), periods) * (periods > (1.9 if even else 2 * FINER))
    clock = Clock(None, tick, calendar, even or not timeline.dated)
    return clock._replace(ticks=ticks.astype(np.intp)).of_rows(np.arange(len(times)))
