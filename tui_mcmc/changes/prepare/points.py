"""From a user's series to the points that are scored: blanks closed up, logs taken and cycles removed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tui_mcmc.changes.model.priors import FEWEST_POINTS
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.prepare.blocks import blocks, sized
from tui_mcmc.changes.prepare.cycles import find_cycles
from tui_mcmc.changes.prepare.gaps import climbs, fresh_readings, ticks
from tui_mcmc.changes.prepare.outliers import running_median
from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.core.figures import count
from tui_mcmc.core.series import Series

MOST_CYCLES = 3
LARGEST = 1e300  # anything larger is taken for a blank
TOWERING = 1e4  # times the rest of the chart
BLOCK = 2**18  # points


@dataclass(slots=True)
class Points:
    """A chart's values without its blanks, and what has been done to them."""

    series: Series
    values: Array
    rows: Rows | None = None  # each point's row in the series, where there are blanks or held readings
    clock: Rows | None = None  # each point's tick, where there are blanks or absent times
    climbed: Array | None = None  # inside the gaps, up to each point
    logged: bool = False
    periods: tuple[float, ...] = ()
    later: int = 0  # where this is a piece of a chart, the points that come after it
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


def prepare(charts: Sequence[Series]) -> list[Points]:
    clocks: dict[int, Rows | None] = {}
    prepared, usable = [], []
    for series in charts:
        points = Points(series, np.asarray(series.values, float))
        if (rows := _present(points.values)) is not None:
            points.rows, points.values = rows, points.values[rows]
            if huge := int(np.isfinite(series.values).sum()) - len(rows):
                points.notes += (f"Took {count(huge, 'value')} beyond ±{LARGEST:g} for blank.",)
        prepared.append(points)
        if (fresh := fresh_readings(points.values)) is not None:
            held = count(len(points.values) - len(fresh), "row")
            points.notes += (f"Passed over {held} in which the last reading is only held.",)
            points.rows, points.values = (
                fresh if points.rows is None else points.rows[fresh],
                points.values[fresh],
            )
            usable.append(points)
        elif not points.fault:
            if id(series.timeline) not in clocks:
                clocks[id(series.timeline)] = ticks(series.timeline)
            points.clock = _own_clock(clocks[id(series.timeline)], points.rows)
            usable.append(points)
    cyclic = usable
    for turn in range(MOST_CYCLES):
        cyclic = _remove_a_cycle(cyclic, first=turn == 0)
    for points in usable:
        if points.clock is not None and (climbed := climbs(points.values, points.clock)) is not None:
            points.values, points.climbed = points.values - climbed, climbed
    return prepared


def _present(values: Array) -> Rows | None:
    """The rows that are not blank, or None if all are there."""
    if np.vdot(values, values) < LARGEST:  # which settles most charts in one pass
        return None
    rows = np.flatnonzero(np.abs(values) < LARGEST)
    return rows if len(rows) < len(values) else None


def _own_clock(clock: Rows | None, rows: Rows | None) -> Rows | None:
    if rows is None:
        return clock
    own = rows if clock is None else clock[rows]
    return own - own[0] if own[-1] - own[0] >= len(own) else None


def _remove_a_cycle(charts: list[Points], *, first: bool) -> list[Points]:
    """Take out each chart's plainest cycle, after logs where they suit, and return those that had one."""
    filled = [
        chart.values
        if chart.clock is None
        else np.interp(np.arange(chart.clock[-1] + 1), chart.clock, chart.values)
        for chart in charts
    ]
    cyclic = []
    for members, block, lengths in blocks(filled, BLOCK):
        own, present = [charts[member] for member in members], np.arange(block.shape[1]) < lengths[:, None]
        for row, chart in enumerate(own):
            if chart.clock is not None:
                present[row] = False
                present[row, chart.clock] = True
        if first:
            _cap_and_log(own, block, lengths)
        block, size = sized(block)
        for row, period, cycle in zip(*find_cycles(block, lengths, present), strict=True):
            own[row].values = own[row].values - size[row] * cycle[present[row]]
            own[row].periods += (float(period),)
            cyclic.append(own[row])
    return cyclic


def _cap_and_log(charts: list[Points], block: Array, lengths: Rows) -> None:
    lowest, highest = block.min(axis=1), block.max(axis=1)
    # A spike of 1e37, which some systems write for "no reading", would leave the other values no digits.
    largest, usual = np.maximum(highest, -lowest), np.sort(np.abs(block[:, :: block.shape[1] // 8]))[:, 4]
    odd = np.flatnonzero(largest / TOWERING > usual)
    tops = np.abs(running_median(block[odd], lengths[odd])).max(axis=1)
    for row, top in zip(odd.tolist(), tops.tolist(), strict=True):
        if 0 < top < largest[row] / TOWERING:
            cap = -top * TOWERING, top * TOWERING
            block[row], charts[row].values = block[row].clip(*cap), charts[row].values.clip(*cap)
    wide = np.flatnonzero((lowest > 0) & (highest / 3 > lowest))
    for row in wide[_proportional(block[wide])].tolist():
        block[row], charts[row].values, charts[row].logged = (
            np.log(block[row]),
            np.log(charts[row].values),
            True,
        )


def _proportional(block: Array) -> Mask:
    """Which of these positive charts range widely, with noise that is steadier as a share of their level."""
    runs = sized(block)[0].reshape(-1, block.shape[1] // 16, 16)
    # Medians and square roots, so that a step or a spike does not decide it.
    level = np.sqrt(np.sort(runs)[..., 8]) + 1e-150
    rough = np.sqrt(np.abs(np.diff(runs))).mean(axis=2)
    steadier = rough.mean(axis=1) > 1.02 * (rough / level).mean(axis=1) * np.exp(np.log(level).mean(axis=1))
    level.sort()
    tenth = level.shape[1] // 10
    return steadier & (level[:, -1 - tenth] ** 2 > 2.5 * level[:, tenth] ** 2)
