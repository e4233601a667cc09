"""From a user's series to the points that are scored: blanks closed up, logs taken and cycles removed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tui_mcmc.changes.model.priors import CYCLE_ERROR, FEW_WEEKS, FEWEST_POINTS, MOST_CYCLES
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.prepare.blocks import blocks, sized
from tui_mcmc.changes.prepare.clock import Clock, Cycle, clock_of
from tui_mcmc.changes.prepare.cycles import find_cycles, with_weekends
from tui_mcmc.changes.prepare.gaps import climbs, fresh_readings, open_hours
from tui_mcmc.changes.prepare.scale import caps, proportional
from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.core.figures import count
from tui_mcmc.core.series import Series

LARGEST = 1e300  # anything larger is taken for a blank
BLOCK = 2**18  # points


@dataclass(slots=True)
class Points:
    """A chart's values without its blanks, and what has been done to them."""

    series: Series
    values: Array
    rows: Rows | None = None  # each point's row in the series, where some rows are not points
    climbed: Array | None = None  # inside the gaps, up to each point
    logged: bool = False
    cycles: tuple[Cycle, ...] = ()
    blur: float = 0.0  # how far out its cycles may have been fitted, so that nothing less is a change
    notes: tuple[str, ...] = ()  # on the values that are not among the points

    @property
    def fault(self) -> str | None:
        if self.series.fault or len(self.values) >= FEWEST_POINTS:
            return self.series.fault
        return f"It has {count(len(self.values), 'point')}, and at least {FEWEST_POINTS} are needed."

    def restored(self, level: Array, point: int | slice = slice(None)) -> Array:
        """Levels at these points, back in the data's units."""
        if self.climbed is not None:
            level = level + self.climbed[point]
        return np.exp(np.minimum(level, 700)) if self.logged else level

    def keep(self, points: Rows, note: str) -> None:
        """Pass over the other points, and say how many in `note`."""
        self.notes += (note.format(count(len(self.values) - len(points), "row")),)
        self.rows, self.values = points if self.rows is None else self.rows[points], self.values[points]


Timed = tuple[Points, Clock]


def prepare(charts: Sequence[Series]) -> list[Points]:
    clocks: dict[int, Clock] = {}
    prepared, timed = list(map(_points, charts)), []
    for points in prepared:
        if not points.fault:
            timeline = points.series.timeline
            clock = clocks.get(id(timeline)) or clocks.setdefault(id(timeline), clock_of(timeline))
            timed.append((points, clock if points.rows is None else clock.of_rows(points.rows)))
    cyclic = timed
    for turn in range(MOST_CYCLES + 2):  # a chart may first be found to shut, and then to need logs
        cyclic = [pair for pair in _remove_a_cycle(cyclic, turn == 0) if len(pair[0].cycles) < MOST_CYCLES]
    for points, (ticks, _, _, even) in timed:
        if ticks is None or not even or len(ticks) > len(points.values):
            continue
        if (climbed := climbs(points.values, ticks)) is not None:
            points.values, points.climbed = points.values - climbed, climbed
    return prepared


def _points(series: Series) -> Points:
    points = Points(series, np.asarray(series.values, float))
    if not np.vdot(points.values, points.values) < LARGEST:  # which settles most charts in one pass
        rows = np.flatnonzero(np.abs(points.values) < LARGEST)
        if huge := int(np.isfinite(points.values).sum()) - len(rows):
            points.notes += (f"Took {count(huge, 'value')} beyond ±{LARGEST:g} for blank.",)
        if len(rows) < len(points.values):
            points.rows, points.values = rows, points.values[rows]
    if (fresh := fresh_readings(points.values)) is not None:
        points.keep(fresh, "Passed over {} in which the last reading is only held.")
    return points


def _remove_a_cycle(charts: list[Timed], first: bool) -> list[Timed]:
    """Take out each chart's plainest cycle, and return the charts that may have another."""
    filled = [
        points.values if ticks is None else np.interp(np.arange(ticks[-1] + 1), ticks, points.values)
        for points, (ticks, *_) in charts
    ]
    again = []
    for members, block, lengths in blocks(filled, BLOCK):
        own, clocks = zip(*(charts[member] for member in members), strict=True)
        if first:
            _cap_and_log(own, block, lengths)
        block, size = sized(block)
        found = find_cycles(block, lengths, _present(clocks, lengths, block.shape[1]), clocks)
        for row, period, scales, cycle in zip(*(c.tolist() for c in found[:3]), found.values, strict=True):
            points, clock = own[row], clocks[row]
            ticks = np.arange(len(points.values)) if clock.ticks is None else clock.ticks
            untouched = not (points.cycles or points.logged)
            if untouched and (opened := open_hours(points.values, ticks, period)) is not None:
                points.keep(opened, "Passed over {} at the times when it is always zero.")
                clock = clock.of_rows(opened)
            elif untouched and scales and points.values.min() > 0:
                points.values, points.logged = np.log(points.values), True
            else:
                cycle = size[row] * cycle[ticks]
                points.cycles += (clock.named(period, points.cycles),)
                if points.cycles[-1].name == "daily" and lengths[row] < FEW_WEEKS * 7 * period:
                    times = points.series.timeline.times
                    cycle = with_weekends(
                        cycle, points.values, times if points.rows is None else times[points.rows]
                    )
                # In logs, the level is to stay the mean of a turn.
                points.values = points.values - cycle + (np.log(np.exp(cycle).mean()) if points.logged else 0)
                points.blur = max(points.blur, CYCLE_ERROR * float(cycle.max() - cycle.min()))
            again.append((points, clock))
    return again


def _present(clocks: Sequence[Clock], lengths: Rows, width: int) -> Mask:
    present = np.arange(width) < lengths[:, None]
    for row, clock in enumerate(clocks):
        if clock.ticks is not None:
            present[row] = False
            present[row, clock.ticks] = True
    return present


def _cap_and_log(charts: Sequence[Points], block: Array, lengths: Rows) -> None:
    lowest, highest = block.min(axis=1), block.max(axis=1)
    for row, cap in caps(block, lengths, np.maximum(highest, -lowest)):
        block[row], charts[row].values = block[row].clip(-cap, cap), charts[row].values.clip(-cap, cap)
    wide = np.flatnonzero((lowest > 0) & (highest / 3 > lowest))
    for row in wide[proportional(block[wide])].tolist():
        points = charts[row]
        block[row], points.values, points.logged = np.log(block[row]), np.log(points.values), True
