"""The one widget that draws: it keeps its last rows, and refreshes only those that differ."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rich.console import RenderableType
from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui_mcmc.views.card import Card, Frame, render

Draw = Callable[[int, int], Any]


class Pane(Widget):
    """`draw(width, height)` is given the room inside the frame and returns a `Card`.

    With `framed=False` it is given the whole pane and returns any Rich renderable.
    """

    ALLOW_SELECT = False

    def __init__(
        self, draw: Draw, *, framed: bool = True, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.draw = draw
        self.frame = Frame() if framed else None
        self._rows: list[list[Segment]] = []
        self._strips: list[Strip] = []
        self._drawn_at = (0, 0)

    @property
    def text(self) -> str:
        """What the pane shows, without colour."""
        return "\n".join(strip.text for strip in self._strips)

    @property
    def inside(self) -> tuple[int, int]:
        return self.frame.inside(*self.size) if self.frame else self.size

    def reframe(self, **changes: bool) -> None:
        if self.frame:
            self.frame = replace(self.frame, **changes)

    def repaint(self, afresh: bool = False) -> None:
        """Draw again. `afresh` is for a change of theme, which alters rows that look the same here."""
        if afresh:
            self._drawn_at = (0, 0)
        if changed := self._redraw():
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def _redraw(self) -> list[int]:
        width, height = size = self.size
        if not (width and height and self.display):
            self._drawn_at = (0, 0)  # so that it is drawn again when it comes back
            return []
        console = self.app.console
        drawn: Card | RenderableType = self.draw(*self.inside)
        if isinstance(drawn, Card):
            rows = (self.frame or Frame()).lines(drawn, console, width, height)[:height]
        else:
            rows = render(drawn, console, width, height)
        if size != self._drawn_at:
            self._drawn_at, self._rows, self._strips = size, [[]] * height, [Strip([])] * height
        base = console.get_style("text") + console.get_style("paper")
        changed = [y for y, row in enumerate(rows) if row != self._rows[y]]
        for y in changed:
            self._rows[y] = rows[y]
            segments = [Segment(text, base + style) for text, style, _ in rows[y]]
            self._strips[y] = Strip(segments).adjust_cell_length(width, base)
        return changed

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.size != self._drawn_at:
            self._redraw()
        return [strip.crop(crop.x, crop.right) for strip in self._strips[crop.y : crop.bottom]]
