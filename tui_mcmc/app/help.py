"""The help: a screen's explanation and its keys."""

from typing import ClassVar

from rich.console import Group, RenderableType
from rich.segment import SegmentLines
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from tui_mcmc.app.overlay import Overlay
from tui_mcmc.app.pane import Draw, Pane
from tui_mcmc.views.card import Card

SIDE_BY_SIDE = 116  # columns


class Help(Overlay):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,question_mark,q,enter", "dismiss"),
        Binding("down,j", "move(1)"),
        Binding("up,k", "move(-1)"),
        Binding("pagedown,space", "move(15)"),
        Binding("pageup", "move(-15)"),
    ]

    def __init__(self, explanation: RenderableType, keys: list[tuple[str, str]], bar: Draw) -> None:
        super().__init__()
        table = Table.grid(padding=(0, 2))
        for key, meaning in [
            *keys,
            ("ctrl+p", "Command palette: every action, and the themes"),
        ]:
            table.add_row(Text(key, "key", justify="right"), Text(meaning))
        self._parts = explanation, Group(Text("Keys", "strong"), table)
        self._top = 0
        self.pane, self._bar = Pane(self._draw), Pane(bar, framed=False, id="top")

    def compose(self) -> ComposeResult:
        self.pane.reframe(lit=True)
        yield self._bar
        yield self.pane

    def _draw(self, width: int, height: int) -> Card:
        page: RenderableType = Group(self._parts[0], Text(), self._parts[1])
        if width >= SIDE_BY_SIDE:
            page = Table.grid(padding=(0, 4), expand=True)
            page.add_column(ratio=3)
            page.add_column(ratio=2)
            page.add_row(*self._parts)
        lines = self.app.console.render_lines(page, self.app.console.options.update_width(width))
        self._top = max(min(self._top, len(lines) - height), 0)
        more = Text.assemble(("space", "key"), " more  ") if self._top + height < len(lines) else ""
        foot = Text.assemble(more, ("esc", "key"), " close")
        return Card("Help", SegmentLines(lines[self._top :], new_lines=True), foot=foot)

    def action_move(self, rows: int) -> None:
        self._top += rows
        self.pane.repaint()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(3)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-3)

    def on_click(self) -> None:
        self.dismiss()
