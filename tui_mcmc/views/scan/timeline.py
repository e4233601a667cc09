"""Every change in a row of its own, newest first. Those that came together stand in one bracket."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rich.text import Text

from tui_mcmc.changes.results import Change, ChartResult
from tui_mcmc.changes.review.together import Event
from tui_mcmc.core.figures import count, moment, printable


class Entry(NamedTuple):
    place: int  # of its chart
    change: Change
    event: Event | None = None
    bracket: str = ""

    def alone(self, chart: ChartResult) -> ChartResult:
        """Its chart, as if this were its only change."""
        return replace(chart, changes=(self.change,), focus=None)


def entries(charts: dict[int, ChartResult], event_of: dict[tuple[str, int], Event]) -> list[Entry]:
    groups: dict[int, list[Entry]] = {}
    for place, chart in charts.items():
        for change in chart.changes:
            event = event_of.get((chart.name, change.index))
            groups.setdefault(id(event or change), []).append(Entry(place, change, event))

    def when(group: list[Entry]) -> tuple[bool, float]:
        time = (group[0].event.first if group[0].event else group[0].change).time
        return isinstance(time, np.datetime64), float(time.astype(float))

    listed = []
    for group in sorted(groups.values(), key=when, reverse=True):
        group.sort(key=lambda entry: -charts[entry.place].weight(entry.change))
        brackets = "╭" + "│" * (len(group) - 2) + "╰" if len(group) > 1 else [""]
        listed += [entry._replace(bracket=bracket) for entry, bracket in zip(group, brackets, strict=True)]
    return listed


def event_line(event: Event) -> Text:
    """2026-03-12  7 charts, between c27d209 and 78cbf48"""
    where = f", {printable(event.first.between)}" * bool(event.first.between)
    return Text.assemble(
        (moment(event.at), "walker"), "  ", count(len(event.charts), "chart"), (where, "muted")
    )
