"""Where the data ends: the present that --since counts back from, and the charts that have fallen silent."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.changes.model.priors import FEWEST_POINTS
from tui_mcmc.changes.results import ChartResult
from tui_mcmc.core.series import Series

# A wait is long at this many times a chart's ninth decile. Readings that come at random wait so long once in
# a thousand times, and a chart of working days does not over Easter.
LONG_WAIT = 3


def last_time(chart: Series) -> Any:
    """Of a value, since a sheet's dates are often filled in ahead."""
    blanks = 0 if math.isfinite(chart.values[-1]) else np.isfinite(chart.values[::-1]).argmax()
    return chart.timeline.times[-1 - blanks]


def present(charts: Iterable[Series]) -> Any:
    """The latest time that any of the charts vouches for, or None. One mistyped year must not move it."""
    latest = None
    for chart in sorted(charts, key=last_time, reverse=True):
        if latest is not None and last_time(chart) <= latest:
            break
        times = _times(chart)
        if len(times) >= FEWEST_POINTS:
            waits = np.diff(times)
            # Too few times to be a chart, after a long wait, are strays.
            strays = np.flatnonzero(waits[1 - FEWEST_POINTS :] > _long_wait(waits))
            end = times[strays[0] - FEWEST_POINTS if len(strays) else -1]
            latest = end if latest is None else max(latest, end)
    return latest


class Silences:
    """Finds the charts whose values have stopped while others' go on.

    Dates mean the same in any file. Numbers are compared only within `one_table`.
    """

    def __init__(self, charts: Sequence[Series] = (), one_table: bool = False) -> None:
        filled = [chart for chart in charts if len(chart.values)]
        self._date = present(chart for chart in filled if chart.timeline.dated)
        self._number = present(chart for chart in filled if one_table and not chart.timeline.dated)

    def noted(self, series: Series, chart: ChartResult) -> ChartResult:
        """The result, sent for review if its chart has been silent for longer than ever before."""
        now = self._date if series.timeline.dated else self._number
        if chart.verdict == "skipped" or now is None or last_time(series) >= now:
            return chart
        times = _times(series)
        waits = np.diff(times)
        if not len(waits) or now - times[-1] <= max(_long_wait(waits), waits.max()):
            return chart
        last = series.timeline.label(int(np.searchsorted(series.timeline.times, times[-1])))
        silence = f"It has had no value since {last}, while other charts go on."
        return replace(chart, stopped=last, review=" ".join(filter(None, [silence, chart.review])))


def _times(chart: Series) -> NDArray[Any]:
    """Each time that has a value, once. They are in order already."""
    times = chart.timeline.times[np.isfinite(chart.values)]
    return np.concatenate([times[:1], times[1:][times[1:] != times[:-1]]])


def _long_wait(waits: NDArray[Any]) -> Any:
    return LONG_WAIT * np.sort(waits)[(len(waits) - 1) * 9 // 10]
