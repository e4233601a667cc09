"""The widget that shows a scene: a pane for each panel, wherever the layout puts it."""

from functools import partial
from time import monotonic

from textual.app import ComposeResult
from textual.widget import Widget

from tui_mcmc.app.pane import Pane
from tui_mcmc.views.card import Card, Frame
from tui_mcmc.views.layout import Place

MOST_PANELS = 12


class Stage(Widget):
    DEFAULT_CSS = "Stage { height: 1fr; } Stage > Pane { position: absolute; }"

    def __init__(self) -> None:
        super().__init__()
        self.places: list[Place] = []
        self._pool = [Pane(partial(self._draw, index)) for index in range(MOST_PANELS)]
        self._drawn_at: dict[str, float] = {}
        self._shown: dict[int, tuple[Card, Frame | None]] = {}
        self._ready: Card | None = None  # drawn already, for the pane that is about to ask

    def compose(self) -> ComposeResult:
        yield from self._pool

    @property
    def panes(self) -> dict[str, Pane]:
        """Those on view, by name."""
        return {place.panel.name: pane for place, pane in zip(self.places, self._pool, strict=False)}

    def _draw(self, index: int, width: int, height: int) -> Card:
        if index >= len(self.places):
            return Card("", "")
        card, self._ready = self._ready or self.places[index].panel.draw(width, height), None
        self._shown[index] = card, self._pool[index].frame
        return card

    def show(self, places: list[Place]) -> None:
        self.places = places
        for index, pane in enumerate(self._pool):
            pane.display = index < len(places)
        for place, pane in zip(places, self._pool, strict=False):
            pane.styles.offset, pane.frame = (place.x, place.y), place.frame
            pane.styles.width, pane.styles.height = place.width, place.height

    def animate_frame(self) -> None:
        """Repaint the panels that want every frame, and of the others the one that is longest overdue."""
        now = monotonic()
        late = {p.name: now - self._drawn_at.get(p.name, 0) - p.every for p, *_ in self.places if p.every}
        due = [panel.name for panel, *_ in self.places if not panel.every]
        if late and late[latest := max(late, key=late.__getitem__)] >= 0:
            self._drawn_at[latest] = now
            due.append(latest)
        for index, (place, pane) in enumerate(zip(self.places, self._pool, strict=False)):
            if place.panel.name in due:
                self._ready = place.panel.draw(*pane.inside)
                if (self._ready, pane.frame) != self._shown.get(index):  # laying out text is most of the cost
                    pane.repaint()
                self._ready = None
