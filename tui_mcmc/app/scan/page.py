"""The Scan screen: charts stream into tabs, and a person works through the ones that need a look."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from time import monotonic
from typing import ClassVar

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input

from tui_mcmc.api.scan import Job, save
from tui_mcmc.app.page import Page
from tui_mcmc.app.pane import Pane
from tui_mcmc.app.rows import Rows
from tui_mcmc.app.scan import table
from tui_mcmc.app.scan.feed import Details, Feed
from tui_mcmc.app.scan.shelves import Shelves
from tui_mcmc.errors import InputError
from tui_mcmc.figures import count, printable
from tui_mcmc.files.out import unused
from tui_mcmc.triage.marks import MARKED
from tui_mcmc.triage.results import GROUPS
from tui_mcmc.views.bars import spread
from tui_mcmc.views.card import Card
from tui_mcmc.views.scan import cells, words
from tui_mcmc.views.scan.chart import Chosen, close_card, data_card, position_card
from tui_mcmc.views.scan.verdict import reason, verdict_card
from tui_mcmc.workers import Workers

REFRESH_SECONDS = 0.25


def demo(seed: int) -> Page:
    return ScanPage(Job.prepare(seed=seed))


class ScanPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "walk", key_display="⏎", tooltip="Open this chart in the walk"),
        Binding("c", "mark('confirmed')", "confirm", tooltip="Confirm: the change is real"),
        Binding("d", "mark('dismissed')", "dismiss", tooltip="Dismiss: it is nothing"),
        Binding("u", "unmark", "unmark", tooltip="Take back this chart's mark, or else the last one"),
        Binding("slash", "search", "filter", key_display="/", tooltip="Filter the charts by name"),
        Binding("escape", "back", "back", key_display="esc", tooltip="Clear the filter, or go back"),
        Binding("right", "turn_tab(1)", "tabs", key_display="←→", tooltip="Another tab"),
        Binding("s", "save", "save", tooltip="Save every chart's result as CSV"),
        Binding("left", "turn_tab(-1)", show=False),
    ]
    AUTO_FOCUS = "Rows"

    def __init__(self, job: Job, workers: Workers | None = None) -> None:
        super().__init__()
        self.job, self.shelves = job, Shelves(job)
        self.feed, self.details = Feed(job, workers), Details(job)
        self.rows = Rows((), self._cell, id="charts")
        self.search = Input(placeholder="part of a name", id="search", select_on_focus=False)
        self._cached_cell = lru_cache(2_000)(partial(table.cell, job))
        self._columns = lru_cache(10)(partial(table.columns, job))
        self._card = lru_cache(12)(lambda draw, chosen, width, height: draw(chosen, width, height))
        self._chosen: Chosen | None = None
        self._kept: dict[int, int] = {}  # for each tab, the chart that the cursor was moved to
        self._marked: list[int] = []
        self._steered = self._over = False
        self._next_refresh = 0.0

    # What is on the screen

    def body(self) -> Iterable[Widget]:
        data = Pane(partial(self._draw, data_card), id="chart")
        position = Pane(partial(self._draw, position_card), id="position")
        data.reframe(joins_below=True)
        position.reframe(joins_above=True)
        yield Pane(self._tally, framed=False, id="tally")
        yield self.search
        yield self.rows
        verdict = Pane(partial(self._draw, verdict_card), id="verdict")
        close = Pane(partial(self._draw, close_card), id="close")
        yield Horizontal(Vertical(data, position), Vertical(verdict, close, id="aside"), id="chosen")
        yield Pane(self._reason, framed=False, id="reason")

    def tabs(self) -> Sequence[str]:
        return [group.capitalize() for group in GROUPS]

    def status(self) -> Sequence[str]:
        done, total = len(self.shelves), len(self.job.series)
        progress = count(total, "chart") if done == total else f"{done:,} of {total:,}"
        return [
            printable(self.job.title),
            f"{self.job.seconds['scan']:.1f} s",
            f"seed {self.job.seed}",
            progress,
        ]

    def explain(self) -> RenderableType:
        return words.explanation(self.job.marks.path, self.job.result().notes if self._over else ())

    def answer(self) -> Feed:
        return self.feed

    def working(self) -> bool:
        return not self._over

    @property
    def places(self) -> list[int]:
        return self.shelves[GROUPS[self.tab]]

    @property
    def place(self) -> int | None:
        """The chart under the cursor."""
        return self.places[min(max(self.rows.cursor, 0), len(self.places) - 1)] if self.places else None

    def _choose(self) -> Chosen | None:
        """The same object for as long as nothing about it changes, so that its cards are drawn once."""
        if (place := self.place) is None:
            return None
        chart, was = self.job.results[place], self._chosen
        states, detail = self.job.marks.states(chart), self.details.of(place)
        if not (was and was.result is chart and was.states == states and was.detail is detail):
            truth = self.job.truths[place] if self.job.truths else None
            self._chosen = Chosen(self.job.series[place], chart, states, detail, truth)
        return self._chosen

    def _draw(self, draw: Callable[[Chosen, int, int], Card], width: int, height: int) -> Card:
        chosen = self._choose()
        return self._card(draw, chosen, width, height) if chosen else Card("", Text())

    def _reason(self, width: int, height: int) -> RenderableType:
        return Padding(reason(chosen), (0, 1)) if (chosen := self._choose()) else Text()

    def _cell(self, row: int, column: int, width: int) -> Text:
        place = self.places[row]
        state = self.job.marks.state(self.job.results[place])
        return self._cached_cell(place, self.rows.columns[column].title, width, state)

    def _tally(self, width: int, height: int) -> Text:
        counts = self.shelves.counts
        told = cells.tally(counts, empty=width >= 100)
        total = sum(counts.values()) if self.shelves.query else len(self.job.series)
        room = width - 4 - told.cell_len
        bar = cells.shares(counts, total, max(room - room % 8 if self.working() else room, 0))
        return spread(Text(" ") + bar, told + " ", width)

    def _arrange(self) -> None:
        """Bring the table into line with the tab, keeping the cursor on the chart that it was moved to."""
        group, places, kept = GROUPS[self.tab], self.places, self._kept.get(self.tab)
        self.rows.columns, self.rows.count = self._columns(group, self.app.size.width), len(places)
        self.rows.cursor = places.index(kept) if kept is not None and kept in places else 0
        self.rows.title = group.capitalize()
        self.rows.empty = "Scanning…" if self.working() else words.EMPTY[group]
        if self.shelves.query:
            self.rows.empty = "No name in this tab fits the filter."
        self._count_marks()

    def _count_marks(self) -> None:
        charts = map(self.job.results.__getitem__, self.places if self.tab < 2 else ())
        states = [self.job.marks.state(chart) for chart in charts]
        self.rows.note = words.table_note(GROUPS[self.tab], states, self.shelves.query)

    # The scan in the background

    def on_mount(self) -> None:
        self.search.display = False
        self._arrange()
        self.feed.start()

    def on_resize(self) -> None:
        self._arrange()
        self.rows.repaint()

    def on_unmount(self) -> None:
        self.feed.stop()

    def animate_frame(self) -> None:
        if self.details.ready:
            self.details.ready = False
            self.paint()
        if self._over or monotonic() < self._next_refresh:
            return
        self._over = not self.feed.running
        if not (self.feed.arrived or self._over):
            return
        self._next_refresh = monotonic() + REFRESH_SECONDS
        while self.feed.arrived:
            self.shelves.add(self.feed.arrived.popleft())
        gc.freeze()  # or the collector would stop the screen to look through every result, again and again
        if self._over:
            self._finish()
        self._arrange()
        self.paint()

    def _finish(self) -> None:
        if not self._steered:
            self.tab = next((tab for tab, group in enumerate(GROUPS) if self.shelves.counts[group]), 0)
        if isinstance(self.feed.error, InputError):
            self.say(str(self.feed.error), "refused")
        elif self.feed.error:
            raise self.feed.error
        elif self._marked:
            self._note_seen()
        elif self.job.truths:
            self.say("These charts were generated. Press ? to see how the scan did against their truth.")

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return (
                self.search.display or bool(self.shelves.query) or self is not getattr(self.app, "home", self)
            )
        if action in ("mark", "unmark"):
            return self.tab < 2 and bool(self.places)
        if action == "open":
            return bool(self.places) and GROUPS[self.tab] != "skipped"
        return action != "save" or self.job.finished

    def on_rows_moved(self) -> None:
        """A key has been followed by a paint already; a click or the wheel has not."""
        self._stay()
        if self._chosen is not self._choose():
            self.paint()

    def _stay(self) -> None:
        self._steered = True
        if self.place is not None:
            self._kept[self.tab] = self.place

    def action_tab(self, index: int) -> None:
        super().action_tab(index)
        self._steered = True
        self._arrange()

    def action_open(self) -> None:
        from tui_mcmc.app.walk.page import open_chart

        self._stay()
        if (place := self.place) is not None:
            with self._refusing():
                self.app.push_screen(open_chart(self.job.series[place], self.job.seed))

    def action_mark(self, mark: str) -> None:
        """A mark shows only once it is on the disk."""
        if (place := self.place) is None:
            return
        with self._refusing():
            self.job.marks.put(self.job.results[place], mark)
            self._marked.append(place)
            self.rows.cursor += 1
            self._stay()
            self._count_marks()
            if len(self._marked) == 1:
                self._note_seen()
                self.say(words.where_kept(self.job.marks.path))

    def _note_seen(self) -> None:
        """Once a person has marked anything, the scan counts as reviewed: what it lists is no longer new."""
        with self._refusing():
            self.job.marks.see(list(self.job.results.values()))

    def action_unmark(self) -> None:
        """A mark moves the cursor on, so the one to take back is often the chart just left."""
        for place in (self.place, *(p for p in reversed(self._marked) if p in self.places)):
            if place is not None and set(self.job.marks.states(self.job.results[place])) & set(MARKED):
                with self._refusing():
                    self.job.marks.put(self.job.results[place], "cleared")
                self._kept[self.tab] = place
                self._arrange()
                return

    def action_save(self) -> None:
        path = unused("scan.csv")
        with self._refusing():
            save(self.job.result(), path)
            self.say(f"Saved {count(len(self.job.results), 'chart')} to {path.resolve()}")

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.say(str(error), "refused")

    def action_search(self) -> None:
        self.search.display = True
        self.search.focus()

    def on_input_changed(self, event: Input.Changed) -> None:
        self.shelves.search(event.value)
        self._arrange()
        self.paint()

    def on_input_submitted(self) -> None:
        self._end_search()
        if not self.places:
            self.action_tab(
                next((t for t, group in enumerate(GROUPS) if self.shelves.counts[group]), self.tab)
            )
        self.paint()

    def _end_search(self) -> None:
        self.search.display = False
        self.rows.focus()

    def action_back(self) -> None:
        if self.search.display or self.shelves.query:
            self._stay()
            self.search.value = ""
            self._end_search()
        else:
            self.app.pop_screen()
