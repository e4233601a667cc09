"""What a person made of each change, remembered from one scan to the next."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tui_mcmc.changes.results import Change, ChartResult
from tui_mcmc.changes.review.marks_file import UNNAMED, Mark, Status, add_marks, read_marks
from tui_mcmc.core.figures import count
from tui_mcmc.core.series import Series

# A change's state, in the order that a person should meet them. It is new if an earlier review never saw it.
STATES = ("new", "open", "confirmed", "accepted", "dismissed")
MARKED = STATES[2:]
PASSING = STATES[3:]  # these do not fail the gate

READINGS = 8  # kept with a mark
TELLING = 5  # different values among them; fewer, as in small counts or a setting, could be any chart's
GROWTH = 2  # times its marked size, give or take the noise, up to which a change is still the one marked

Subject = Change | None  # what a mark is about: a change, or the doubt about a chart that lists none


class Marks:
    """The marks for these `charts`, which come from `source`. With no path they last as the process does."""

    def __init__(self, path: Path | None = None, charts: Iterable[Series] = (), source: str = UNNAMED):
        self.path, self._source = path and path.absolute(), source
        self._series = {chart.name: chart for chart in charts}
        self._charts: dict[str, list[Mark]] = {}
        marks, damaged = read_marks(path) if path else ([], [])
        named = [self._in_present_units(mark) for mark in marks if mark.chart in self._series]
        own = list(filter(self._is_of_this_data, named))
        self._keep(own)
        self.reviewed_before = bool(own)
        self.notes: tuple[str, ...] = ()
        if damaged:
            self.notes += (
                f"{path}: passed over {count(len(damaged), 'damaged line')}, first line {damaged[0]}.",
            )
        if others := sum(m.mark in MARKED for m in named) - sum(m.mark in MARKED for m in own):
            self.notes += (f"{path}: passed over {count(others, 'mark')} on other data with these names.",)

    def read_again(self) -> "Marks":
        return Marks(self.path, self._series.values(), self._source)

    def states(self, chart: ChartResult) -> list[str]:
        """One of STATES for each change, or for the doubt about a chart that lists none."""
        unseen = "new" if self.reviewed_before else "open"
        return [
            unseen if mark is None else mark.mark if mark.mark in MARKED else "open"
            for mark in self._last_marks(chart)
        ]

    def remarks(self, chart: ChartResult) -> list[str | None]:
        """The note that came with each of those states."""
        return [mark.note if mark else None for mark in self._last_marks(chart)]

    def state(self, chart: ChartResult) -> str:
        """The chart's most pressing state."""
        return min(self.states(chart), key=STATES.index, default="open")

    def rank(self, chart: ChartResult) -> tuple[int, int, float]:
        """A sort key, lowest first: what is new comes before the rest, and what is marked comes last."""
        return STATES.index(self.state(chart)), *chart.rank

    def leads(self, sure: ChartResult, doubtful: ChartResult) -> bool:
        """Whether a sure change should be met before a doubt: it ranks higher, and is the newer."""
        ranks = self.rank(sure), self.rank(doubtful)
        if ranks[0][0] != ranks[1][0] or not (sure.headline and doubtful.headline):
            return ranks[0][0] < ranks[1][0]
        return ranks[0] < ranks[1] and sure.headline.index / sure.n > doubtful.headline.index / doubtful.n

    def focused(self, chart: ChartResult) -> ChartResult:
        """The chart, headed by its weightiest change in the most pressing state. What fails comes first."""
        if len(chart.changes) < 2 or (chart.name not in self._charts and chart.changes[0].worse is None):
            return chart
        order = [
            (state in PASSING or change.worse is False, STATES.index(state), -chart.weight(change))
            for change, state in zip(chart.changes, self.states(chart), strict=True)
        ]
        return replace(chart, focus=chart.changes[order.index(min(order))])

    def put(self, chart: ChartResult, mark: Status, change: Subject = None, note: str | None = None) -> None:
        """Mark one change: the one given, or else the most pressing."""
        made = replace(self._to_mark(chart, change or self.focused(chart).headline, mark), note=note)
        self._write([made])
        self._keep([made])

    def take_back(self, chart: ChartResult) -> None:
        """Clear the chart's latest mark, if it has any."""
        pairs = zip(self._last_marks(chart), subjects(chart), strict=True)
        standing = {mark: subject for mark, subject in pairs if mark and mark.mark in MARKED}
        if latest := next((m for m in reversed(self._charts.get(chart.name, ())) if m in standing), None):
            self.put(chart, "cleared", standing[latest])

    def see(self, charts: Iterable[ChartResult]) -> None:
        """Put on file that these changes have been on show, so that the next scan can tell what is new."""
        self._write(
            [
                self._to_mark(chart, change, "seen")
                for chart in charts
                for change, mark in zip(subjects(chart), self._last_marks(chart), strict=True)
                if mark is None
            ]
        )

    def _write(self, marks: list[Mark]) -> None:
        if marks and self.path:
            add_marks(self.path, marks)

    def _keep(self, marks: Iterable[Mark]) -> None:
        for mark in marks:
            self._charts.setdefault(mark.chart, []).append(mark)

    def _to_mark(self, chart: ChartResult, change: Subject, status: Status) -> Mark:
        values = self._series[chart.name].values
        earlier = values[: change.index if change else None]
        readings = tuple(earlier[np.isfinite(earlier)][-READINGS:].tolist())
        mark = Mark(chart.name, status, source=self._source, readings=readings)
        if change is None:
            return replace(mark, stopped=chart.stopped)
        mark = replace(mark, at=change.at, low=change.low, high=change.high, spread=_spread(change))
        before, after = change.level_before.median, change.level_after.median
        return replace(mark, before=before, after=after, provisional=change.provisional)

    def _in_present_units(self, mark: Mark) -> Mark:
        """A chart is read in its smallest unit, so one new row in ns can multiply all the old ones."""
        values, size = self._series[mark.chart].values, len(mark.readings)
        if mark.mark not in MARKED or mark.at is None or len(set(mark.readings)) < TELLING:
            return mark
        values = values[np.isfinite(values)]
        if len(values) < size or not all(mark.readings):
            return mark
        windows = sliding_window_view(values, size)
        for window in windows[
            np.isclose(windows[:, 0] * mark.readings[-1], windows[:, -1] * mark.readings[0])
        ]:
            times = float(window[0] / mark.readings[0])
            if times > 1 and np.allclose(window / mark.readings, times):
                figures = {name: times * getattr(mark, name) for name in ("before", "after", "spread")}
                return replace(mark, readings=tuple(window.tolist()), **figures)
        return mark

    def _is_of_this_data(self, mark: Mark) -> bool:
        """It is if the source has the same name, or the chart holds the same readings under another."""
        if mark.source is None or mark.source == self._source != UNNAMED:
            return True
        series = self._series[mark.chart]
        values, size = series.values[np.isfinite(series.values)], len(mark.readings)
        same = 0 < size <= len(values) and (sliding_window_view(values, size) == mark.readings).all(1).any()
        if mark.source != self._source:
            return bool(same) and len(set(mark.readings)) >= min(TELLING, size)
        # Every pipe has one name. Other readings at the very same time show that this is another pipe.
        return bool(same) or _time(mark.at, series.timeline.dated) not in series.timeline.times.tolist()

    def _last_marks(self, chart: ChartResult) -> list[Mark | None]:
        """Each mark belongs to the nearest change that it fits, and "seen" never undoes another mark."""
        listed = subjects(chart)
        last: list[Mark | None] = [None] * len(listed)
        for mark in self._charts.get(chart.name, ()):
            gaps = [
                (gap, place)
                for place, change in enumerate(listed)
                if (gap := _gap(mark, chart, change)) is not None
            ]
            if gaps and (mark.mark != "seen" or last[min(gaps)[1]] is None):
                last[min(gaps)[1]] = mark
        return last


def subjects(chart: ChartResult) -> list[Subject]:
    return [*chart.changes] if chart.changes or not chart.review else [None]


def _spread(change: Change) -> float:
    return max(change.spread_before.median, change.spread_after.median)


def _time(label: str | None, dated: bool) -> Any:
    """A label as a datetime or a number, or None if it is not of that kind."""
    if label is None or (dated and "-" not in label):
        return None
    try:
        return np.datetime64(label, "us").item() if dated else float(label)
    except ValueError:
        return None


def _gap(mark: Mark, chart: ChartResult, change: Subject) -> Any:
    """How far the marked time is from the change's, or None if they are not the same change."""
    if change is None or mark.at is None:
        return 0 if change is None and mark.at is None and mark.stopped == chart.stopped else None
    if not _is_alike(mark, change):
        return None
    if mark.provisional and not change.provisional and mark.mark in ("dismissed", "seen"):
        return None  # it was taken for a blip, and has lasted
    labels = mark.at, mark.low, mark.high, change.at, change.low, change.high
    times = [_time(label, isinstance(change.time, np.datetime64)) for label in labels]
    if None in times:
        return None
    then, low, high, now, earliest, latest = times
    return abs(now - then) if low <= now <= high or earliest <= then <= latest else None


def _is_alike(mark: Mark, change: Change) -> bool:
    """Whether the change starts from a like level, goes the same way, and is not far larger."""
    marked = mark.after - mark.before
    moved = change.level_after.median - change.level_before.median
    return (
        abs(change.level_before.median - mark.before) <= max(abs(marked) / 2, 2 * mark.spread)
        and not (change.kind == "level" and moved * marked < 0 and abs(marked) > mark.spread / 2)
        and abs(moved) <= GROWTH * abs(marked) + mark.spread
        and _spread(change) <= GROWTH * mark.spread + abs(marked)
    )
