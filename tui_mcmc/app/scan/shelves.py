"""Results filed under their tabs in rank order, and narrowed by a search."""

import math
from collections.abc import Iterable

from tui_mcmc.api.scan import Scanning
from tui_mcmc.changes.results import GROUPS, PRESSING, ChartResult
from tui_mcmc.changes.review.together import Event
from tui_mcmc.views.scan.timeline import Entry, entries
from tui_mcmc.views.scan.words import TIMELINE


class Shelves:
    """Charts are known by their place in the scan. A mark moves none: it would jump from the cursor."""

    def __init__(self, scan: Scanning) -> None:
        self._scan = scan
        self._ranks = [0.0] * len(scan.series)
        self._all: dict[str, list[int]] = {group: [] for group in GROUPS}
        self._found: dict[str, list[int]] = {group: [] for group in GROUPS}
        self._names: dict[int, str] = {}
        self._unsorted: set[str] = set()
        self._timeline: list[Entry] | None = None
        self._timeline_places: list[int] = []
        self._events: dict[tuple[str, int], Event] = {}
        self.query = ""

    def __len__(self) -> int:
        return len(self._names)

    @property
    def counts(self) -> dict[str, int]:
        return {group: len(places) for group, places in self._found.items()}

    def __getitem__(self, group: str) -> list[int]:
        if group == TIMELINE:
            return self._timeline_places if self.timeline else []
        if group in self._unsorted:
            self._unsorted.remove(group)
            self._found[group].sort(key=self._ranks.__getitem__)
        return self._found[group]

    @property
    def timeline(self) -> list[Entry]:
        if self._timeline is None:
            charts = {place: self._scan.results[place] for group in PRESSING for place in self._found[group]}
            self._timeline = entries(charts, self._events)
            self._timeline_places = [entry.place for entry in self._timeline]
        return self._timeline

    def event_of(self, chart: ChartResult) -> Event | None:
        return self._events.get((chart.name, chart.headline.index)) if chart.headline else None

    def most_pressing(self) -> int | None:
        """The tab to open on."""
        doubtful, sure = ([self._scan.results[place] for place in self[group][:1]] for group in PRESSING)
        if doubtful and sure and self._scan.marks.leads(sure[0], doubtful[0]):
            return 1
        return next((tab for tab, number in enumerate(self.counts.values()) if number), None)

    def add(self, places: Iterable[int]) -> None:
        fresh: dict[str, list[int]] = {}
        for place in places:
            chart = self._scan.results[place]
            state, kind, weight = self._scan.marks.rank(chart)
            self._ranks[place] = 100 * state + 10 * kind + math.atan(weight)  # floats sort faster than tuples
            self._names[place] = chart.name.casefold()
            fresh.setdefault(chart.group, []).append(place)
        for group, added in fresh.items():
            self._all[group] += added
            self._found[group] += self._matching(added)
        self._unsorted |= fresh.keys()
        self._timeline = None
        if fresh and len(self) == len(self._scan.series):
            self._events = {
                member: event for event in self._scan.result().together for member in event.members
            }

    def search(self, query: str) -> None:
        """Keep the charts whose names hold every word of `query`."""
        among = self._found if query.startswith(self.query) else self._all
        self.query = query
        self._found = {group: self._matching(places) for group, places in among.items()}
        self._unsorted, self._timeline = set(GROUPS), None

    def _matching(self, places: list[int]) -> list[int]:
        names, places = self._names, list(places)
        for word in self.query.casefold().split():
            places = [place for place in places if word in names[place]]
        return places
