"""The Scan screen: charts stream into tabs, and a person works through the ones that need a look."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widget import Widget

from tui_mcmc.api.scan import ScanJob, Scanning
from tui_mcmc.app.filtered import FilteredPage
from tui_mcmc.app.page import Page, Report
from tui_mcmc.app.pane import Pane
from tui_mcmc.app.rows import Rows
from tui_mcmc.app.scan import table
from tui_mcmc.app.scan.panels import Panels, Shown
from tui_mcmc.app.scan.shelves import Shelves
from tui_mcmc.app.watching import JobPage
from tui_mcmc.changes.results import CALM, PRESSING
from tui_mcmc.changes.review.marks import MARKED
from tui_mcmc.changes.review.marks_file import Status
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.views.bars import spread
from tui_mcmc.views.scan import cells, words
from tui_mcmc.views.scan.timeline import Entry


def demo(seed: int) -> Page:
    return ScanPage(ScanJob(Scanning.prepare(seed=seed)))


class ScanPage(FilteredPage, JobPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "walk", tooltip="Open this chart in the walk"),
        Binding("c", "mark('confirmed')", "confirm", tooltip="Confirm: the change is real"),
        Binding("d", "mark('dismissed')", "dismiss", tooltip="Dismiss: it is nothing"),
        Binding("a", "accept", show=False, tooltip="Accept: it is real and known, and may pass"),
        Binding("u", "unmark", "unmark", tooltip="Take back this chart's latest mark, or else the last made"),
        Binding("right", "turn_tab(1)", show=False, key_display="←→", tooltip="Another tab"),
        Binding("s", "save", "save", tooltip="Save every chart's result as CSV"),
        Binding("left", "turn_tab(-1)", show=False),
    ]
    AUTO_FOCUS = "Rows"
    place_name = "scan"

    def __init__(self, job: ScanJob) -> None:
        super().__init__(job)
        self.job: ScanJob = job
        self.panels = Panels(job.scanning, self._shown, self)
        self.rows = Rows((), self._cell, id="charts")
        self._kept: dict[int, int] = {}  # for each tab, the chart that the cursor was moved to
        self._marked: list[int] = []
        self._steered = False
        self._look_at(job.scanning)

    def _look_at(self, scan: Scanning) -> None:
        self.scan, self.shelves = scan, Shelves(scan)
        self._cached_cell = lru_cache(2_000)(lambda place, _focus, *rest: table.cell(scan, place, *rest))
        self._entry_cell = lru_cache(2_000)(partial(table.entry_cell, scan))
        self._with_focus = lru_cache(1)(lambda place, change: replace(scan.results[place], focus=change))
        self._columns = lru_cache(10)(partial(table.columns, scan))

    # What is on the screen

    def body(self) -> Iterable[Widget]:
        yield Pane(self._tally, framed=False, id="tally")
        yield self.rows
        yield from self.panels.widgets()

    def tabs(self) -> Sequence[str]:
        return [group.capitalize() for group in words.TABS]

    def status(self) -> Sequence[str]:
        done, total = len(self.shelves), len(self.scan.series)
        progress = count(total, "chart") if done == total else f"{done:,} of {total:,}"
        if self._following:
            progress = f"following {count(total, 'chart')}"
        return [
            printable(self.scan.title),
            f"{self.scan.seconds['scan']:.1f} s",
            f"seed {self.scan.seed}",
            progress,
        ]

    def explain(self) -> RenderableType:
        chart = shown[1] if (shown := self._shown()) else None
        return words.explanation(chart, self.scan.marks.path, self.scan.result().notes if self._over else ())

    def report(self) -> Report | None:
        from tui_mcmc.views.scan.report import scan_report

        self.job.finish()
        return partial(scan_report, self.job.result) if self.job.result else None

    @property
    def _following(self) -> bool:
        return self.job.waiting is not None and not self._over

    @property
    def _group(self) -> str:
        return words.TABS[self.tab]

    @property
    def places(self) -> list[int]:
        return self.shelves[self._group]

    @property
    def place(self) -> int | None:
        """The chart under the cursor."""
        return self.rows.chosen(self.places)

    def _shown(self) -> Shown | None:
        if (place := self.place) is None:
            return None
        chart = self.scan.results[place]
        if self._group == words.TIMELINE:
            entry = self.shelves.timeline[min(max(self.rows.cursor, 0), len(self.places) - 1)]
            chart = self._with_focus(place, entry.change)
        return place, chart, self.shelves.event_of(chart)

    def _state(self, entry: Entry) -> str:
        chart = self.scan.results[entry.place]
        return self.scan.marks.states(chart)[chart.changes.index(entry.change)]

    def _cell(self, row: int, column: int, width: int) -> Text:
        if self._group == words.TIMELINE:
            entry = self.shelves.timeline[row]
            return self._entry_cell(entry, self.rows.columns[column].title, width, self._state(entry))
        place = self.places[row]
        chart = self.scan.results[place]
        title, state = self.rows.columns[column].title, self.scan.marks.state(chart)
        return self._cached_cell(place, chart.focus, title, width, state)

    def _tally(self, width: int, height: int) -> Text:
        counts = self.shelves.counts
        told = cells.tally(counts, empty=width >= 100)
        total = sum(counts.values()) if self.shelves.query else len(self.scan.series)
        room = width - 4 - told.cell_len
        bar = cells.shares(counts, total, max(room - room % 8 if not self._over else room, 0))
        return spread(Text(" ") + bar, told + " ", width)

    def _arrange(self) -> None:
        """Bring the table into line with the tab, keeping the cursor on the chart that it was moved to."""
        group, places, kept = self._group, self.places, self._kept.get(self.tab)
        self.rows.columns, self.rows.count = self._columns(group, self.app.size.width), len(places)
        if self.rows.title != group.capitalize() or self.place != kept:  # a timeline has a chart many times
            self.rows.follow(places.index(kept) if kept is not None and kept in places else 0)
        self.rows.title = group.capitalize()
        self.rows.empty = "Scanning…" if not (self._over or self._following) else words.EMPTY[group]
        if self._following and not self.scan.series:
            self.rows.empty = printable(f"Waiting for rows. {self.job.waiting}")
        if self.shelves.query:
            self.rows.empty = "No name in this tab fits the filter."
        self._count_marks()

    def _to_first_filled(self) -> None:
        if (tab := self.shelves.most_pressing()) is not None:
            self.tab = tab

    def _count_marks(self) -> None:
        charts = map(self.scan.results.__getitem__, self.places if self._group in PRESSING else ())
        states = [self.scan.marks.state(chart) for chart in charts]
        if self._group == words.TIMELINE:
            states = list(map(self._state, self.shelves.timeline))
        self.rows.note = words.table_note(self._group, states, self.shelves.query)

    # The scan in the background

    def on_mount(self) -> None:
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()
        self.rows.repaint()

    def animate_frame(self) -> None:
        if self.panels.stale():  # after a click or the wheel, too
            self.paint()
        super().animate_frame()

    def take(self, latest: object) -> None:
        if self.rows.cursor:  # a move whose message is still on its way
            self._stay()
        if self.job.scanning is not self.scan:
            self._move_on(self.job.scanning)
        self.shelves.add(list(self.scan.results)[len(self.shelves) :])  # they are in order of arrival
        if self.job.waiting is None:  # what is frozen is never freed, and a followed scan has no end
            gc.freeze()  # or the collector would stop the screen to look through every result, again
        elif not self._steered:
            self._to_first_filled()
        if self._over:
            self._finish()
        self._arrange()

    def _move_on(self, scan: Scanning) -> None:
        """More rows have come. Charts may have new places, so they are found again by name."""
        now = {chart.name: place for place, chart in enumerate(scan.series)}
        moved = {old: now[chart.name] for old, chart in enumerate(self.scan.series) if chart.name in now}
        self._kept = {tab: moved[place] for tab, place in self._kept.items() if place in moved}
        self._marked = [moved[place] for place in self._marked if place in moved]
        if self._marked:  # a mark may have been made since it read them
            scan.marks = scan.marks.read_again()
        self._look_at(scan)
        self.shelves.search(self.filter)
        self.panels.turn_to(scan)

    def _finish(self) -> None:
        if not self._steered:
            self._to_first_filled()
        if self._marked:
            self._note_seen()
        elif self.scan.truths:
            self.say("These charts are made up. Press ? to see how the scan did against the truth.")

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("mark", "accept", "unmark"):
            return self._group not in CALM and bool(self.places)
        if action == "open":
            return bool(self.places) and self._group != "skipped"
        return self.scan.finished if action == "save" else super().check_action(action, parameters)

    def on_rows_moved(self) -> None:
        self._stay()

    def _stay(self) -> None:
        self._steered = True
        if self.place is not None:
            self._kept[self.tab] = self.place

    def action_tab(self, index: int) -> None:
        super().action_tab(index)
        self._steered = True
        self._arrange()

    async def action_open(self) -> None:
        from tui_mcmc.app.walk.page import open_chart

        self._stay()
        if (place := self.place) is not None:
            chart = partial(open_chart, self.scan.series[place], self.scan.seed)
            if (page := await self.open("the walk", chart)) and self is self.app.screen:
                await self.app.push_screen(page)

    def action_accept(self) -> None:
        """The first time, it may have been meant for the Arena, and it would let a change through a gate."""
        if self._marked:
            self.action_mark("accepted")
        else:
            self.ask("Mark this change as accepted?", lambda: self.action_mark("accepted"))

    def action_mark(self, mark: Status) -> None:
        """Mark the change on show, and show the next. A mark shows only once it is on the disk."""
        if (shown := self._shown()) is None:
            return
        with self._refusing():
            place, chart, _ = shown
            self.scan.marks.put(chart, mark, chart.headline)
            self.scan.results[place] = self.scan.marks.focused(chart)
            self._marked.append(place)
            self.rows.cursor += self._group == words.TIMELINE or self.scan.marks.state(chart) in MARKED
            self._stay()
            self._count_marks()
            if len(self._marked) == 1:
                self._note_seen()
                self.say(words.where_kept(self.scan.marks.path))

    def _note_seen(self) -> None:
        """Once a person has marked anything, the scan counts as reviewed: what it lists is no longer new."""
        with self._refusing():
            self.scan.marks.see(list(self.scan.results.values()))

    def action_unmark(self) -> None:
        """A mark moves the cursor on, so the one to take back is often the chart just left."""
        if self._group == words.TIMELINE:
            self._unmark_entry()
            return
        for place in (self.place, *(p for p in reversed(self._marked) if p in self.places)):
            if place is not None and set(self.scan.marks.states(self.scan.results[place])) & set(MARKED):
                with self._refusing():
                    self.scan.marks.take_back(self.scan.results[place])
                self.scan.results[place] = self.scan.marks.focused(self.scan.results[place])
                self.rows.cursor = self.places.index(place)
                self._stay()
                self._count_marks()
                return

    def _unmark_entry(self) -> None:
        """In the log a row is one change: this one if it is marked, or else the nearest above that is."""
        for row, entry in reversed(list(enumerate(self.shelves.timeline[: self.rows.cursor + 1]))):
            if self._state(entry) in MARKED:
                chart = self.scan.results[entry.place]
                with self._refusing():
                    self.scan.marks.put(chart, "cleared", entry.change)
                self.scan.results[entry.place] = self.scan.marks.focused(chart)
                self.rows.cursor = row
                self._stay()
                self._count_marks()
                return

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.say(str(error), "refused")

    def filtered(self) -> None:
        if not self.filter and not self._typing:
            self._stay()
        self.shelves.search(self.filter)
        if self.filter and not self.places:
            self._to_first_filled()
        self._arrange()
