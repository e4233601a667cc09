"""What a person made of each change, remembered from one scan to the next."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tui_mcmc.figures import count
from tui_mcmc.files.marks import Mark, add_marks, read_marks
from tui_mcmc.series import Series
from tui_mcmc.triage.results import Change, ChartResult, ScanResult

# A change's state, in the order that a person should meet them. It is new if an earlier review never saw it.
STATES = ("new", "open", "confirmed", "dismissed")
MARKED = STATES[2:]


class Marks:
    """The marks for the charts in `names`. With no path they last as long as the process."""

    def __init__(self, path: Path | None = None, names: Collection[str] = ()) -> None:
        self.path = path
        self._charts: dict[str, list[Mark]] = {}
        marks, damaged = read_marks(path) if path else ([], [])
        self._keep(mark for mark in marks if mark.chart in names)
        self.reviewed_before = bool(self._charts)
        self.notes: tuple[str, ...] = ()
        if damaged:
            self.notes = (
                f"{path}: passed over {count(len(damaged), 'damaged line')}, first line {damaged[0]}.",
            )

    def states(self, chart: ChartResult) -> list[str]:
        """One of STATES for each change, or for the doubt about a chart that lists none."""
        return [
            mark if mark in MARKED else "new" if mark is None and self.reviewed_before else "open"
            for mark in self._last_marks(chart)
        ]

    def state(self, chart: ChartResult) -> str:
        """The chart's most pressing state."""
        return min(self.states(chart), key=STATES.index, default="open")

    def rank(self, chart: ChartResult) -> tuple[int, int, float]:
        """A sort key, lowest first: what is new comes before the rest, and what is marked comes last."""
        return STATES.index(self.state(chart)), *chart.rank

    def put(self, chart: ChartResult, mark: str) -> None:
        """Mark the changes that have no mark yet or, if all have one, all of them."""
        pairs = list(zip(_subjects(chart), self.states(chart), strict=True))
        unmarked = [change for change, state in pairs if state not in MARKED and mark in MARKED]
        marks = [_to_mark(chart, change, mark) for change in unmarked or _subjects(chart)]
        self._write(marks)
        self._keep(marks)

    def see(self, charts: Iterable[ChartResult]) -> None:
        """Put on file that these changes have been on show, so that the next scan can tell what is new."""
        self._write(
            [
                _to_mark(chart, change, "seen")
                for chart in charts
                for change, mark in zip(_subjects(chart), self._last_marks(chart), strict=True)
                if mark is None
            ]
        )

    def _write(self, marks: list[Mark]) -> None:
        if marks and self.path:
            add_marks(self.path, marks)

    def _keep(self, marks: Iterable[Mark]) -> None:
        for mark in marks:
            self._charts.setdefault(mark.chart, []).append(mark)

    def _last_marks(self, chart: ChartResult) -> list[str | None]:
        """Each mark belongs to the nearest change that it fits, and "seen" never undoes another mark."""
        subjects = _subjects(chart)
        last: list[str | None] = [None] * len(subjects)
        for mark in self._charts.get(chart.name, ()):
            gaps = [
                (gap, place)
                for place, change in enumerate(subjects)
                if (gap := _gap(mark, change)) is not None
            ]
            if gaps and (mark.mark != "seen" or last[min(gaps)[1]] is None):
                last[min(gaps)[1]] = mark.mark
        return last


def _subjects(chart: ChartResult) -> list[Change | None]:
    return [*chart.changes] if chart.changes or not chart.review else [None]


def _to_mark(chart: ChartResult, change: Change | None, mark: str) -> Mark:
    if change is None:
        return Mark(chart.name, mark)
    levels = change.level_before.median, change.level_after.median
    spread = max(change.spread_before.median, change.spread_after.median)
    return Mark(chart.name, mark, change.at, change.low, change.high, *levels, spread)


def _gap(mark: Mark, change: Change | None) -> Any:
    """How far the marked time is from the change's, or None if they are not the same change."""
    if change is None or mark.at is None:
        return 0 if change is None and mark.at is None else None
    read: Any = np.datetime64 if isinstance(change.time, np.datetime64) else float
    if any(
        label is None or (read is not float and "-" not in label) for label in (mark.at, mark.low, mark.high)
    ):
        return None
    try:
        then, low, high = map(read, (mark.at, mark.low, mark.high))
    except ValueError:
        return None
    now = read(change.at)
    meets = low <= now <= high or read(change.low) <= then <= read(change.high)
    shift = mark.after - mark.before
    alike = abs(change.level_before.median - mark.before) <= max(abs(shift) / 2, 2 * mark.spread)
    reversed_ = change.kind == "level" and change.shift * shift < 0 and abs(shift) > mark.spread / 2
    return abs(now - then) if meets and alike and not reversed_ else None


@dataclass(frozen=True)
class MarkedScan(ScanResult):
    """A scan beside its data and its marks. `series` is in the order of `charts`."""

    series: tuple[Series, ...] = field(default=(), repr=False, compare=False)
    marks: Marks = field(default_factory=Marks, repr=False, compare=False)
    made_up: bool = False

    @property
    def changed(self) -> bool:
        """Whether any change is listed that nobody has dismissed."""
        return any(chart.changes and self.marks.state(chart) != "dismissed" for chart in self.charts)

    def to_dict(self) -> dict[str, Any]:
        document = super().to_dict() | {"made_up": self.made_up}
        for chart, entry in zip(self.charts, document["charts"], strict=True):
            for change, state in zip(entry["changes"], self.marks.states(chart), strict=False):
                change["state"] = state
        return document

    def to_columns(self) -> dict[str, list[Any]]:
        """A row a chart, in input order, with the change that matters most."""
        order = sorted(range(len(self.charts)), key=lambda place: self.charts[place].rank)
        heads = [chart.headline for chart in self.charts]
        columns: dict[str, list[Any]] = {
            name: [getattr(chart, name) for chart in self.charts]
            for name in ("name", "n", "verdict", "p_change")
        }
        columns["rank"] = (np.argsort(order) + 1).tolist()
        for name in ("kind", "at", "low", "high", "index", "low_index", "high_index", "probability"):
            columns[name] = [head and getattr(head, name) for head in heads]
        for name in ("level_before", "level_after", "spread_before", "spread_after"):
            columns[name] = [head and getattr(head, name).median for head in heads]
        return columns | {
            "changes": [len(chart.changes) for chart in self.charts],
            "all_at": [" ".join(change.at for change in chart.changes) or None for chart in self.charts],
            "review": [chart.review for chart in self.charts],
            "state": [self.marks.state(chart) if _subjects(chart) else None for chart in self.charts],
            "notes": [" ".join(chart.notes) or None for chart in self.charts],
        }
