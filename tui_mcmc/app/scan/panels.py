"""The panels that show the chart under the cursor."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.text import Text
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from tui_mcmc.api.scan import Scanning
from tui_mcmc.app.pane import Pane
from tui_mcmc.app.scan.details import Details
from tui_mcmc.changes.results import ChartResult
from tui_mcmc.changes.review.together import Event
from tui_mcmc.views.card import Card
from tui_mcmc.views.scan.chart import Chosen, close_card, data_card, position_card
from tui_mcmc.views.scan.verdict import reason, verdict_card

_CARDS = {"Chart": data_card, "Position": position_card, "Verdict": verdict_card, "Close up": close_card}
Shown = tuple[int, ChartResult, Event | None]
_MORE = "… ? for the rest"


class Panels:
    """`shown()` says which of the scan's charts to show, if any: its place, its result and its event."""

    def __init__(self, scan: Scanning, shown: Callable[[], Shown | None], page: Widget) -> None:
        self._shown, self._page = shown, page
        self.turn_to(scan)
        self._card = lru_cache(12)(lambda name, chosen, *size: _CARDS[name](chosen, *size))
        self._console = Console()  # only to measure with
        self._chosen: Chosen | None = None
        self._drawn: dict[str, Chosen | None] = {}

    def turn_to(self, scan: Scanning) -> None:
        self._scan, self._details = scan, Details(scan, self._page)

    def widgets(self) -> Iterator[Widget]:
        data, position, verdict, close = (
            Pane(partial(self._draw, name), id=name.lower().split()[0]) for name in _CARDS
        )
        data.reframe(joins_below=True)
        position.reframe(joins_above=True)
        yield Horizontal(Vertical(data, position), Vertical(verdict, close, id="aside"), id="chosen")
        yield Pane(self._reason, framed=False, id="reason")

    def stale(self) -> bool:
        """Whether the cursor has moved, or a long chart's fit has come in, since they were drawn."""
        now = self._choose()
        if stale := any(drawn is not now for drawn in self._drawn.values()):
            self._drawn.clear()  # a panel that is hidden by now must not ask again
        return stale

    def _choose(self) -> Chosen | None:
        """The same object for as long as nothing about it changes, so that its cards are drawn once."""
        scan, was = self._scan, self._chosen
        if (shown := self._shown()) is None:
            self._chosen = None
            return None
        place, chart, event = shown
        states, detail = scan.marks.states(chart), self._details.of(place)
        if not (
            was
            and was.result is chart
            and was.states == states
            and was.detail is detail
            and was.event is event
        ):
            self._chosen = Chosen(
                scan.series[place], chart, states, detail, scan.truths[place] if scan.truths else None, event
            )
        return self._chosen

    def _draw(self, name: str, width: int, height: int) -> Card:
        chosen = self._drawn[name] = self._choose()
        return self._card(name, chosen, width, height) if chosen else Card(name, Text())

    def _reason(self, width: int, height: int) -> RenderableType:
        chosen = self._drawn["reason"] = self._choose()
        if not chosen:
            return Text()
        lines = list(reason(chosen.result).wrap(self._console, max(width - 2, 1)))
        if len(lines) > height:
            lines[height - 1].truncate(max(width - 2 - len(_MORE), 0))
            lines[height - 1].append(_MORE, "muted")
        return Padding(Group(*lines[:height]), (0, 1))
