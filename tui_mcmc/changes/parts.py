"""What the scan sees in a series besides its trend and its noise: its cycles, and its abrupt steps."""

from dataclasses import dataclass

import numpy as np

from tui_mcmc.changes.detect import detect
from tui_mcmc.changes.prepare.clock import CALENDAR, Cycle
from tui_mcmc.changes.prepare.points import prepare
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.series import Series

__all__ = ["CALENDAR", "Cycle", "Parts", "parts"]


@dataclass(frozen=True, eq=False)
class Parts:
    cycles: tuple[Cycle, ...]
    seasonal: Array  # what the cycles add at each row, in the data's units; 0 at a blank
    steps: tuple[int, ...]  # the first row of each new level


def parts(series: Series) -> Parts:
    """A series that is too short for the scan has neither."""
    [points], [result] = prepare([series]), detect([series])
    seasonal = np.zeros(len(series.values))
    if points.cycles:
        rows = slice(None) if points.rows is None else points.rows
        seasonal[rows] = series.values[rows] - points.restored(points.values)
    steps = tuple(change.index for change in result.changes if change.kind == "level")
    return Parts(tuple(dict.fromkeys(points.cycles)), seasonal, steps)
