"""The result that users are handed: a scan with its marks, its gate and its tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tui_mcmc.changes.results import Change, ChartResult, ScanResult
from tui_mcmc.changes.review.marks import PASSING, Marks, subjects
from tui_mcmc.changes.review.together import Event, events
from tui_mcmc.core.result import Result
from tui_mcmc.core.series import Series


@dataclass(frozen=True)
class MarkedScan(ScanResult, Result):
    """A scan beside its data and its marks. `series` is in the order of `charts`."""

    DOCUMENT = "scan"

    series: tuple[Series, ...] = field(default=(), repr=False, compare=False)
    marks: Marks = field(default_factory=Marks, repr=False, compare=False)
    made_up: bool = False
    title: str = "the charts"
    per_change: bool = False  # whether its table has a row for each change

    @property
    def changed(self) -> bool:
        """Whether any change is listed that is not for the better, and that nobody has let pass."""
        return any(map(self.failing, self.charts))

    def failing(self, chart: ChartResult) -> list[Change]:
        """Those of its changes that fail the gate."""
        stated = zip(chart.changes, self.marks.states(chart), strict=True) if chart.changes else ()
        return [change for change, state in stated if state not in PASSING and change.worse is not False]

    @cached_property
    def together(self) -> list[Event]:
        """The moments at which several charts changed, newest first."""
        return events(self.charts, self.series)

    def to_dict(self) -> dict[str, Any]:
        document: dict[str, Any] = super().to_dict() | {"made_up": self.made_up}
        document["together"] = [event.to_dict() for event in self.together]
        for chart, series, entry in zip(self.charts, self.series, document["charts"], strict=True):
            entry["columns"] = series.origin and series.origin.to_dict()
            if chart.changes:
                marked = zip(self.marks.states(chart), self.marks.remarks(chart), strict=True)
                for change, (state, note) in zip(entry["changes"], marked, strict=True):
                    change |= {"state": state, "note": note}
        return document

    def to_columns(self) -> dict[str, list[Any]]:
        """A row a chart, in input order, with the change that matters most."""
        if self.per_change:
            return self.to_change_columns()
        order = sorted(range(len(self.charts)), key=lambda place: self.charts[place].rank)
        heads = [chart.headline for chart in self.charts]
        columns: dict[str, list[Any]] = {
            name: [getattr(chart, name) for chart in self.charts]
            for name in ("name", "n", "verdict", "p_change")
        }
        columns["rank"] = (np.argsort(order) + 1).tolist()
        columns |= _figures(heads)
        return columns | {
            "changes": [len(chart.changes) for chart in self.charts],
            "all_at": [" ".join(change.at for change in chart.changes) or None for chart in self.charts],
            "review": [chart.review for chart in self.charts],
            "state": [self.marks.state(chart) if subjects(chart) else None for chart in self.charts],
            "notes": [" ".join(chart.notes) or None for chart in self.charts],
            **_standing(heads),  # last, for programs that take the columns by their places
        }

    def to_change_columns(self) -> dict[str, list[Any]]:
        """A row a change, in the order of the charts and then of time."""
        changed = [chart for chart in self.charts if chart.changes]
        rows = [(chart.name, change) for chart in changed for change in chart.changes]
        shared = {member: event.at for event in self.together for member in event.members}
        return {
            "name": [name for name, _ in rows],
            **_figures([change for _, change in rows]),
            **_standing([change for _, change in rows]),
            "together": [shared.get((name, change.index)) for name, change in rows],
            "review": [change.doubt for _, change in rows],
            "state": [state for chart in changed for state in self.marks.states(chart)],
            "note": [note for chart in changed for note in self.marks.remarks(chart)],
        }


def _figures(changes: Sequence[Change | None]) -> dict[str, list[Any]]:
    columns = {}
    for name in ("kind", "at", "low", "high", "index", "low_index", "high_index", "probability"):
        columns[name] = [change and getattr(change, name) for change in changes]
    for name in ("level_before", "level_after", "spread_before", "spread_after"):
        columns[name] = [change and getattr(change, name).median for change in changes]
    return columns


def _standing(changes: Sequence[Change | None]) -> dict[str, list[Any]]:
    names = "provisional", "worse", "label_before", "label"
    return {name: [change and getattr(change, name) for change in changes] for name in names}
