"""What the Fit and Draws screens share: every dial, the chosen one drawn large, and the verdict."""

import gc
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from time import monotonic
from typing import Any, ClassVar

import numpy as np
from rich.console import Group, RenderableType
from rich.text import Text
from textual import events, on
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from tui_mcmc.app.filtered import FilteredPage
from tui_mcmc.app.fit.table import FIGURES, ORDERS, columns, ordered
from tui_mcmc.app.page import Report
from tui_mcmc.app.pane import Pane
from tui_mcmc.app.rows import Rows
from tui_mcmc.app.watching import JobPage
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import count, printable
from tui_mcmc.core.job import Job
from tui_mcmc.draws.assessment import Assessment
from tui_mcmc.draws.findings import gatherings
from tui_mcmc.views.card import Card
from tui_mcmc.views.fit import mixing, plots
from tui_mcmc.views.fit.cells import DialView
from tui_mcmc.views.fit.verdict import explanation, verdict_lines

REORDER_SECONDS = 2.0
FOR_A_FRAME, FOR_A_KEY = 0.02, 0.1  # seconds for which the fit gives way to the screen
TABS = ("Overview", "Dials", "Traces", "Map", "Chains")


class DialsPage(FilteredPage, JobPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "order", "order", tooltip="Order the dials another way"),
        Binding("enter", "pin", "pin", tooltip="Put this dial on the map's upright axis"),
        Binding("x", "other", "map", tooltip="Another dial on the map's upright axis"),
        Binding("s", "save", "save", tooltip="Save the draws"),
        Binding("t", "traces", show=False, tooltip="The traces, drawn large"),
        Binding("right", "turn_tab(1)", show=False, key_display="←→", tooltip="Another tab"),
        Binding("left", "turn_tab(-1)", show=False),
    ]
    AUTO_FOCUS = "Rows"
    place_name = "fit"

    def __init__(self, job: Job[Any]) -> None:
        super().__init__(job)
        self.fit: Assessment | None = None
        self.places: list[int] = []  # of the table's rows among the fit's names
        self.order, self.pinned = 0, 0
        self.rows = Rows((), self._cell, id="dials")
        self.verdict = Pane(self._verdict, id="outcome")
        self._dial: Callable[[int], DialView]
        self._drawn = lru_cache(1024)(lambda draw, *args: draw(*args))
        self._figures = 8  # the widest number met so far
        self._steered = self._cramped = False
        self._next_reorder = 0.0

    # What is on the screen

    def body(self) -> Iterable[Widget]:
        histogram = Pane(partial(self._plot, "Histogram", plots.histogram_card), id="spread")
        traces = Pane(partial(self._plot, "Traces", plots.traces_card), id="traces")
        yield self.rows
        ranks, energy = (
            Pane(partial(self._plot, "Ranks", mixing.ranks_card), id="ranks"),
            Pane(self._energy, id="energy"),
        )
        one = Vertical(histogram, traces, id="one")
        yield Horizontal(one, Pane(self._map, id="pair"), ranks, energy, id="chosen")
        yield from self.more_panes()
        yield self.verdict

    def more_panes(self) -> Iterable[Widget]:
        """For a page's own tabs."""
        return ()

    def tabs(self) -> Sequence[str]:
        return TABS

    def trail(self) -> tuple[Array, ...]:
        """The latest steps of warm-up, to show until there are draws."""
        return ()

    def rows_above(self, height: int) -> int:
        """Arrange any pane that stands above the table, and say how much of the height it takes."""
        return 0

    def explain(self) -> RenderableType:
        return explanation(self.fit)

    def report(self) -> Report | None:
        from tui_mcmc.views.fit.report import fit_report

        self.job.finish()
        return partial(fit_report, self.job.result) if self.job.result and not self.job.failed else None

    @property
    def place(self) -> int | None:
        """The dial under the cursor."""
        return self.rows.chosen(self.places)

    @property
    def other(self) -> int:
        """The map's upright axis: the pinned dial, or the next if the cursor is on that."""
        return (self.pinned + (self.pinned == self.place)) % len(self.fit.names) if self.fit else 0

    def _cell(self, row: int, column: int, width: int) -> Text:
        heading = self.rows.columns[column].title
        cell = self._drawn(DialView.cell, self._dial(self.places[row]), heading, width)
        if heading in FIGURES and cell.cell_len > width:
            self._figures, self._cramped = max(self._figures, cell.cell_len), True
        return cell

    def _plot(self, title: str, draw: Callable[[DialView, int, int], Card], width: int, height: int) -> Card:
        if self.place is None:
            return plots.waiting(title)
        return self._drawn(draw, self._dial(self.place), width, height)

    def _map(self, width: int, height: int) -> Card:
        if self.place is None or self.place == self.other:
            return plots.waiting("Map", "A map needs two dials.") if self.places else plots.waiting("Map")
        return self._drawn(plots.map_card, self._dial(self.place), self._dial(self.other), width, height)

    def _energy(self, width: int, height: int) -> Card:
        return (
            self._drawn(mixing.energy_card, self.fit, width, height) if self.fit else plots.waiting("Energy")
        )

    def lines(self, width: int) -> list[Text]:
        if self._over and not self.fit:
            return [Text("Stopped before the first step.", "refused")]
        return verdict_lines(self.fit, width)

    def _verdict(self, width: int, height: int) -> Card:
        lines = [line for text in self.lines(width) for line in text.wrap(self.app.console, width)]
        foot = "? for the rest" if len(lines) > height else ""
        return Card("Verdict", Group(*lines), self.fit.method if self.fit else "", foot)

    def _arrange(self, reorder: bool = True) -> None:
        """Fill the table, keeping the cursor on the dial that it was moved to, and share out the height."""
        fit, rows, kept, (width, height) = self.fit, self.rows, self.place, self.app.size
        if fit:
            if reorder:
                self.places = ordered(fit, self.order, self.filter)
                rows.cursor = self.places.index(kept) if self._steered and kept in self.places else 0
            derived = len(fit.names) - fit.dials
            rows.title = count(fit.dials, "dial") + (f", {derived:,} derived" if derived else "")
            passing = f"{np.count_nonzero(fit.passes):,} of {len(fit.names):,} pass · "
            query = f'"{printable(self.filter)}" · ' if self.filter else ""
            rows.note = (query or passing * fit.has_figures) + ORDERS[self.order]
            rows.columns, rows.count = columns(fit, self._figures, width), len(self.places)
        rows.title = rows.title or "Dials"
        rows.empty = "No name fits the filter." if fit else ""
        needed = sum(len(line.wrap(self.app.console, max(width - 4, 1))) for line in self.lines(width - 4))
        tab, above = self.tabs()[self.tab], self.rows_above(height)
        told = min(needed, max(height // (4 if tab in ("Overview", "Checks") else 12), 1))
        self.verdict.styles.height, left = 2 + told, self.room.height + 2 - above - told
        most = left * (45 if tab == "Overview" else 22) // 100
        whole = tab == "Dials" or height < 16 or (tab == "Overview" and left < 17 and above > 0)
        rows.styles.height = "1fr" if whole else max(min(3 + len(fit.names) if fit else most, most), 4)
        if height < 9:
            rows.styles.height, self.verdict.styles.height = 0, "1fr"
        self.query_one("#chosen").display = not whole and tab in TABS
        self.set_class(fit is not None and len(fit.names) == 1, "-lone")
        for each in self.tabs():
            self.set_class(each == tab, f"-{each.lower()}")

    # The fit in the background

    def on_mount(self) -> None:
        self._arrange()

    def on_resize(self) -> None:
        self._arrange(reorder=False)

    def animate_frame(self) -> None:
        if self._cramped:
            self._cramped = False
            self._arrange(reorder=False)
            self.rows.repaint()
        super().animate_frame()

    def take(self, latest: Assessment | None) -> None:
        self.job.give_way(FOR_A_FRAME)
        now, first, self.fit = monotonic(), self.fit is None, latest
        if first:
            gc.freeze()  # or the collector would stop the screen to look through SciPy's modules
        if self.fit:
            self._dial = lru_cache(None)(partial(DialView, self.fit, trail=self.trail()))
            self._drawn.cache_clear()
        gathered = gatherings(self.fit.sample) if self.fit and self._over and not self._steered else []
        # Rows that jumped about under the cursor would be impossible to read.
        reorder = first or self._over or (now > self._next_reorder and not self._steered)
        if reorder:
            self._next_reorder = now + REORDER_SECONDS
        self._arrange(reorder)
        if gathered and gathered[0].place in self.places:  # so that the map opens on the divergences
            self.rows.cursor, self.pinned = self.places.index(gathered[0].place), gathered[-1].place

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "save":
            return bool(self.fit and len(self.fit.values))
        return super().check_action(action, parameters)

    @on(events.Key)
    def _give_way(self) -> None:
        self.job.give_way(FOR_A_KEY)

    def on_rows_moved(self) -> None:
        self._steered = True
        self.paint()

    def action_tab(self, index: int) -> None:
        super().action_tab(index)
        self._arrange(reorder=False)

    def action_traces(self) -> None:
        self.action_tab(0 if self.tabs()[self.tab] == "Traces" else TABS.index("Traces"))

    def action_order(self) -> None:
        self.order, self._steered = (self.order + 1) % len(ORDERS), False
        self._arrange()

    def action_pin(self) -> None:
        if self.place is not None:
            self.pinned = self.place
            self.say(f"Move to another dial to map it against {self._dial(self.place).name}.")

    def action_other(self) -> None:
        if self.fit:
            self.pinned = (self.other + 1) % len(self.fit.names)

    def filtered(self) -> None:
        self._steered = self._steered or not self.filter
        self._arrange()
