"""From a user's series to the points that are scored: blanks closed up, and cycles taken out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tui_mcmc.figures import count
from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.segments import Rows
from tui_mcmc.series import Series
from tui_mcmc.triage.blocks import blocks, sized
from tui_mcmc.triage.cycles import find_cycles
from tui_mcmc.triage.gaps import climbs, ticks

FEWEST_POINTS = 8
MOST_CYCLES = 3
CACHE = 2**16  # points in a block that is passed over many times


@dataclass(slots=True)
class Points:
    """A chart's values without its blanks."""

    series: Series
    values: Array
    rows: Rows | None = None  # each point's row in the series, where there are blanks
    clock: Rows | None = None  # each point's tick, where there are blanks or absent times
    climbed: Array | None = None  # taken out of the values, and to be added to any level
    periods: tuple[float, ...] = ()

    @property
    def fault(self) -> str | None:
        if self.series.fault or len(self.values) >= FEWEST_POINTS:
            return self.series.fault
        return f"It has {count(len(self.values), 'point')}, and at least {FEWEST_POINTS} are needed."

    def row(self, point: int) -> int:
        return point if self.rows is None else int(self.rows[point])


def prepare(charts: Sequence[Series]) -> list[Points]:
    clocks: dict[int, Rows | None] = {}
    prepared, usable = [], []
    for series in charts:
        points = Points(series, np.asarray(series.values, float))
        present = np.isfinite(points.values)
        if np.count_nonzero(present) < len(present):
            points.rows = np.flatnonzero(present)
            points.values = points.values[points.rows]
        prepared.append(points)
        if not points.fault:
            if id(series.timeline) not in clocks:
                clocks[id(series.timeline)] = ticks(series.timeline)
            clock = clocks[id(series.timeline)]
            if points.rows is not None:
                clock = points.rows if clock is None else clock[points.rows]
                clock = clock - clock[0] if clock[-1] - clock[0] >= len(clock) else None
            points.clock = clock
            usable.append(points)
    cyclic = usable
    for _ in range(MOST_CYCLES):
        cyclic = _remove_a_cycle(cyclic)
    for points in usable:
        if points.clock is not None and (climbed := climbs(points.values, points.clock)) is not None:
            points.values, points.climbed = points.values - climbed, climbed
    return prepared


def _remove_a_cycle(charts: list[Points]) -> list[Points]:
    """Take out each chart's plainest cycle, and return the charts that had one."""
    filled = [
        chart.values
        if chart.clock is None
        else np.interp(np.arange(chart.clock[-1] + 1), chart.clock, chart.values)
        for chart in charts
    ]
    cyclic = []
    for members, block, lengths in blocks(filled, CACHE):
        present = np.arange(block.shape[1]) < lengths[:, None]
        for row, member in enumerate(members):
            if (clock := charts[member].clock) is not None:
                present[row] = False
                present[row, clock] = True
        block, size = sized(block)
        for row, period, cycle in zip(*find_cycles(block, lengths, present), strict=True):
            chart = charts[members[row]]
            chart.values = chart.values - size[row] * cycle[present[row]]
            chart.periods += (float(period),)
            cyclic.append(chart)
    return cyclic
