"""Blanks and absent times. The score sees only the points that are there, side by side."""

import numpy as np

from tui_mcmc.changes.model.priors import FEWEST_POINTS
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.core.arrays import Array


def open_hours(values: Array, ticks: Rows, period: float) -> Rows | None:
    """The points to keep, in a chart that is zero at the same times in every turn of its cycle."""
    if period % 1 or values.all():
        return None
    slot = ticks % int(period)
    shut = (np.bincount(slot, values != 0) == 0) & (np.bincount(slot) >= 3)
    opened = np.flatnonzero(~shut[slot])
    # A chart of rare counts is zero by chance, and as often when it is open.
    return (
        opened if FEWEST_POINTS <= len(opened) < len(values) and np.mean(values[opened] != 0) > 0.8 else None
    )


def fresh_readings(values: Array) -> Rows | None:
    """Where each reading starts, in a chart that holds every reading for the same few rows."""
    if len(values) < 24 or not (values[0] == values[1] or values[1] == values[2]):
        return None
    starts = np.flatnonzero(values[1:] != values[:-1]) + 1
    if not 10 <= len(starts) <= len(values) / 2:
        return None
    holds = np.bincount(np.diff(starts))
    return np.append(0, starts) if holds[2:].max(initial=0) > 0.6 * len(starts) else None


def climbs(values: Array, clock: Rows) -> Array | None:
    """How far a trend climbed inside the gaps before each point. Closing them would make that a step."""
    n, missed = len(values), np.maximum(np.diff(clock) - 1, 0)
    steps = np.abs(np.diff(values))
    if missed.max() < 4 and abs(values[-1] - values[0]) < steps.sum() / 10:
        return None
    after = np.flatnonzero(missed) + 1
    gap, noise = missed[after - 1], np.median(steps) * 1.05
    totals = np.zeros((2, n + 1))
    np.cumsum([values - values[0], clock], axis=1, out=totals[:, 1:])
    slopes, weights = np.empty((2, 2, len(after)))
    for side, (way, room) in enumerate(((-1, after), (1, n - after))):
        half = np.minimum(np.maximum(2 * gap, max(6, n // 16)), room // 2)
        rise, run = totals[:, after + 2 * way * half] - 2 * totals[:, after + way * half] + totals[:, after]
        slopes[side], weights[side] = rise / np.maximum(run, 1), run**2 / (2 * half + 1e-9) + 1e-9
    slope = np.average(slopes, axis=0, weights=weights)
    plain = np.abs(slope) * np.sqrt(weights.sum(axis=0)) > 2.5 * noise
    agreed = (
        np.abs(slopes - slope) * np.sqrt(weights) < 2 * noise + np.abs(slope) * np.sqrt(weights) / 4
    ).all(axis=0)
    climbed = np.zeros(n)
    climbed[after] = (plain & agreed & (np.abs(gap * slope) > noise / 4)) * gap * slope
    return climbed.cumsum() if climbed.any() else None
