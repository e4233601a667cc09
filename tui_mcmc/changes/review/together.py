"""Charts that changed at the same moment, more of them than chance would bring together."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tui_mcmc.changes.results import Change, ChartResult
from tui_mcmc.core.series import Series

BY_CHANCE = 0.2  # events that a scan of unrelated charts may be expected to show
CORE = 2  # rows
NEARBY = 0.2  # of the rows: changes are commoner in some stretches than in others
NEWEST_BLIPS = 0.01  # of charts, which have a provisional change whether or not anything happened


@dataclass(frozen=True)
class Event:
    """`first` is a change that fell on the very moment. A member is a chart's name and its change's row."""

    first: Change
    members: tuple[tuple[str, int], ...]

    @property
    def at(self) -> str:
        return self.first.at

    @property
    def charts(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.members))

    def to_dict(self) -> dict[str, Any]:
        first = self.first
        return {
            "at": self.at,
            "label": first.label,
            "label_before": first.label_before,
            "charts": self.charts,
        }


def events(charts: Sequence[ChartResult], series: Sequence[Series]) -> list[Event]:
    """Newest first. A change belongs to one event at most, whose moment lies in its 95% interval."""
    found: list[Event] = []
    for dated in (True, False):
        own = [
            (chart, data)
            for chart, data in zip(charts, series, strict=True)
            if chart.changes and data.timeline.dated == dated
        ]
        if len(own) > 1:
            found += sorted(_events(own, len(charts)), key=lambda event: event.first.time, reverse=True)
    return found


def _events(charts: list[tuple[ChartResult, Series]], scanned: int) -> Iterator[Event]:
    listed = [(chart, change, data.timeline) for chart, data in charts for change in chart.changes]
    at, low, high = np.array([line.times[[c.index, c.low_index, c.high_index]] for _, c, line in listed]).T
    # A vague change may join an event, but only the rows nearest its likeliest are evidence for one.
    cores = [(max(c.low_index, c.index - CORE), min(c.high_index, c.index + CORE)) for _, c, _ in listed]
    start, end = np.array([line.times[list(core)] for core, (*_, line) in zip(cores, listed, strict=True)]).T
    # The chance that each core would hold a moment picked at random.
    reach = (np.diff(cores)[:, 0] + 1) / np.array([chart.n for chart, *_ in listed])
    along = np.array([change.index / chart.n for chart, change, _ in listed])
    moments, moment_of = np.unique(at, return_inverse=True)
    free = np.ones(len(listed), bool)
    while free.sum() > 1:
        exact = np.bincount(moment_of[free], minlength=len(moments))
        begun = np.searchsorted(np.sort(start[free]), moments, "right")
        held = begun - np.searchsorted(np.sort(end[free]), moments)
        best = int(np.argmax((held + exact) * (exact > 0)))
        inside = free & (low <= moments[best]) & (moments[best] <= high)
        hits = np.flatnonzero(inside & (moment_of == best))
        first = next((listed[hit][1] for hit in hits if listed[hit][1].label), listed[hits[0]][1])
        # Were the changes unrelated, those that met any one of them would be a Poisson count.
        nearby = free & ~inside & (np.abs(along - along[hits[0]]) < NEARBY / 2)
        expected = max(reach[free].sum() - reach[hits[0]], reach[nearby].sum() / NEARBY)
        expected += NEWEST_BLIPS * (scanned - 1) * first.provisional
        event = Event(first, tuple((listed[p][0].name, listed[p][1].index) for p in np.flatnonzero(inside)))
        size = min(int(held[best]), len(event.charts))
        if size > 1 and _at_least(size - 1, expected) * free.sum() / size < BY_CHANCE:
            yield event
        elif not first.provisional:
            return
        free &= ~inside


def _at_least(count: int, mean: float) -> float:
    """The Poisson tail. Importing SciPy for it would add a tenth to a small scan's time."""
    return 1 - sum(math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in range(count))
