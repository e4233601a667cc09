"""What a scan says that the scans before it did not, as a chart grows."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from tui_mcmc.changes.results import Change, ChartResult
from tui_mcmc.changes.review.filters import SLOWEST_TO_SHOW
from tui_mcmc.core.series import Series


class NewsItem(NamedTuple):
    what: Literal["new", "confirmed", "withdrawn"]
    name: str
    change: Change


class _Told(NamedTuple):
    change: Change  # as it was last seen
    withdrawn: bool = False


class News:
    """Each change is new once, although its time may move as points arrive."""

    def __init__(self) -> None:
        self._told: dict[str, list[_Told]] = {}

    @property
    def charts(self) -> set[str]:
        return set(self._told)

    def forget(self, name: str) -> None:
        del self._told[name]

    def of(self, chart: ChartResult, series: Series, settled: int = 0) -> Iterator[NewsItem]:
        """Nothing before row `settled` is new: it was judged when more of its past was held."""
        if not (chart.changes or chart.name in self._told) or not len(times := series.timeline.times):
            return
        told = [
            each
            for each in self._told.pop(chart.name, ())
            if isinstance(each.change.time, np.datetime64) == series.timeline.dated
            and each.change.time >= times[0]
        ]
        pairs = sorted(
            (gap, old, new)
            for old, each in enumerate(told)
            for new, change in enumerate(chart.changes)
            if (gap := _gap(each, change, times)) is not None
        )
        earlier: dict[int, int] = {}
        for _, old, new in pairs:
            if new not in earlier and old not in earlier.values():
                earlier[new] = old
        for new, change in enumerate(chart.changes):
            if new not in earlier and change.index >= settled:
                yield NewsItem("new", chart.name, change)
            elif new in earlier and told[earlier[new]].change.provisional and not change.provisional:
                yield NewsItem("confirmed", chart.name, change)
        now = list(map(_Told, chart.changes))
        for old, each in enumerate(told):
            if old not in earlier.values():
                if each.change.provisional and not each.withdrawn:
                    yield NewsItem("withdrawn", chart.name, each.change)
                now.append(_Told(each.change, each.change.provisional))
        if now:
            self._told[chart.name] = now


def _gap(told: _Told, change: Change, times: np.ndarray) -> int | None:
    """The rows between two sightings, or None if they cannot be of one change."""
    then = told.change
    first, last = np.searchsorted(times, then.time), np.searchsorted(times, then.time, "right") - 1
    row = int(np.clip(change.index, first, max(first, last)))
    low, high = row - (then.index - then.low_index), row + (then.high_index - then.index)
    gap, meet = abs(row - change.index), low <= change.high_index and change.low_index <= high
    if then.kind == change.kind == "level" and then.way != change.way:
        return None
    # A blip has no doubt about its row, so a change that comes after it is another.
    return gap if meet or gap <= (1 if told.withdrawn or change.provisional else SLOWEST_TO_SHOW) else None
