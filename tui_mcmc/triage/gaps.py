"""Blanks and absent times. The score sees only the points that are there, side by side."""

import numpy as np

from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.segments import Rows
from tui_mcmc.series import Timeline


def ticks(timeline: Timeline) -> Rows | None:
    """Each row's place on an even clock that has room for absent times; None where that is just its row."""
    steps = np.diff(timeline.times).astype(float)
    usual = np.sort(steps)[len(steps) // 2]
    if not usual > 0:
        return None
    steps = np.maximum(np.round(steps / usual), 1)
    if not len(steps) < steps.sum() <= 4 * len(steps):
        return None
    return np.concatenate([[0], steps.cumsum()]).astype(np.intp)


def climbs(values: Array, clock: Rows) -> Array | None:
    """How far a trend has climbed inside the gaps before each point. Closing the gaps would make that a step."""
    n, missed = len(values), np.diff(clock) - 1
    steps = np.abs(np.diff(values))
    if missed.max() < 4 and abs(values[-1] - values[0]) < steps.sum() / 10:
        return None
    after = np.flatnonzero(missed) + 1
    gap, noise = missed[after - 1], np.median(steps) * 1.05
    totals = np.zeros((2, n + 1))
    np.cumsum([values - values[0], clock], axis=1, out=totals[:, 1:])
    slopes, sure = [], np.ones(len(after), bool)
    for way, room in ((-1, after), (1, n - after)):
        half = np.minimum(np.maximum(2 * gap, 6), room // 2)
        rise, run = totals[:, after + 2 * way * half] - 2 * totals[:, after + way * half] + totals[:, after]
        slopes.append(rise / np.maximum(run, 1))
        sure &= np.abs(rise) > 1.5 * noise * np.sqrt(2 * half)
    climbed = np.zeros(n)
    climbed[after] = (sure & (slopes[0] * slopes[1] > 0)) * gap * (slopes[0] + slopes[1]) / 2
    return climbed.cumsum() if climbed.any() else None
