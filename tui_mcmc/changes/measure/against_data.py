"""The answer checked against the chart as it was given, before anyone sees it."""

import math
from collections.abc import Sequence

import numpy as np

from tui_mcmc.changes.model.priors import STRAY
from tui_mcmc.changes.prepare.points import Points
from tui_mcmc.core.arrays import Array

PARTS, FEWEST_IN_A_PART = 20, 8
DAYS = {
    "second": 1 / 86_400,
    "minute": 1 / 1440,
    "hour": 1 / 24,
    "day": 1,
    "week": 7,
    "month": 30.44,
    "year": 365.25,
}


def within_data(points: Points, edges: Sequence[int], levels: Array) -> Array:
    """The two `levels` beside a change, each kept among the values of its own side.

    An interval may reach as far again beyond them, but not below zero in a chart that never goes there.
    """
    kept = []
    for (mean, sd, median, low, high), values in zip(levels.tolist(), _sides(points, edges), strict=True):
        least, most = float(values.min()), float(values.max())
        move, room = min(max(median, least), most) - median, 2 * (most - least) or math.inf
        low, high = max(low + move, least - room), min(high + move, most + room)
        if low < 0 <= least and np.nanmin(points.series.values) >= 0:
            low = 0.0
        kept.append((mean + move, sd, median + move, low, high))
    return np.array(kept)


def growth(points: Points, edges: Sequence[int]) -> tuple[tuple[float, float], str, float]:
    """The gain on each side of a turn, the time that a gain takes, and how far it has left the old line."""
    start, row, stop = edges
    timeline, own = points.series.timeline, slice(start, stop)
    times, unit = timeline.times[own if points.rows is None else points.rows[own]], timeline.name
    times = times - times[0]
    if timeline.dated:
        times = times / np.timedelta64(1, "D")
        unit = next((name for name, days in DAYS.items() if days > 0.9 * np.median(np.diff(times))), "year")
        times = times / DAYS[unit]
    elif unit.lower() not in DAYS:
        times, unit = np.arange(stop - start, dtype=float), "row"
    values, corner = points.restored(points.values[own], own), row - start - 1
    before, after = (_slope(times[side], values[side]) for side in (slice(corner + 1), slice(corner, None)))
    return (before, after), unit.lower(), (after - before) * float(times[-1] - times[corner])


def stray(points: Points) -> int | None:
    """The row of any stretch that stands far from the rest of a chart that is said to be steady."""
    size = max(len(points.values) // PARTS, FEWEST_IN_A_PART)
    if len(points.values) < 4 * size:
        return None
    ordered, n = np.sort(points.values), len(points.values)
    spread = (ordered[n * 9 // 10] - ordered[n // 10]) / 2.56
    away = np.abs(np.sort(points.values[n % size :].reshape(-1, size))[:, size // 2] - ordered[n // 2])
    if not away.max() > STRAY * spread > 0:
        return None
    point = n % size + int(away.argmax()) * size + size // 2
    return point if points.rows is None else int(points.rows[point])


def _sides(points: Points, edges: Sequence[int]) -> list[Array]:
    start, row, stop = edges
    values = points.series.values[slice(start, stop) if points.rows is None else points.rows[start:stop]]
    return [values[: row - start], values[row - start :]]


def _slope(times: Array, values: Array) -> float:
    times = times - times.mean()
    return float(times @ (values - values[0]) / (times @ times or 1))
