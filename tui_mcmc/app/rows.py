"""A table of any length: only the rows in view are ever drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from tui_mcmc.app.pane import Pane
from tui_mcmc.views.card import Card

GAP = 2


@dataclass(frozen=True)
class Column:
    """`grow` shares out spare room. When room is short, the column with the highest `spare` goes first."""

    title: str
    width: int
    align: Literal["left", "right"] = "left"
    grow: int = 0
    spare: int = 0


class Rows(Pane, can_focus=True):
    """`cell(row, column, width)` gives a cell. Set `count`, `title`, `note` and `empty`, then repaint."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("home", "end(-1)", show=False),
        Binding("end", "end(1)", show=False),
    ]

    class Moved(Message):
        """The cursor is on another row."""

    def __init__(
        self, columns: Sequence[Column], cell: Callable[[int, int, int], Text], *, id: str | None = None
    ) -> None:
        super().__init__(self._draw, id=id)
        self.columns, self.cell = columns, cell
        self.count = self.cursor = self._top = 0
        self.title: Text | str = ""
        self.note: Text | str = ""
        self.empty = ""

    def _widths(self, room: int) -> dict[int, int]:
        shown = dict(enumerate(self.columns))
        while (left := room + GAP - sum(c.width + GAP for c in shown.values())) < 0 and len(shown) > 1:
            del shown[max(shown, key=lambda index: (shown[index].spare, index))]
        shares = sum(column.grow for column in shown.values()) or 1
        return {index: c.width + max(left, 0) * c.grow // shares for index, c in shown.items()}

    def _line(self, cells: Sequence[Text], widths: dict[int, int]) -> Text:
        cells = [cell.copy() for cell in cells]
        for cell, (index, width) in zip(cells, widths.items(), strict=True):
            cell.truncate(width, overflow="ellipsis")
            cell.align(self.columns[index].align, width)
        return Text(" " * GAP).join(cells)

    def _draw(self, width: int, height: int) -> Card:
        widths, visible = self._widths(width - 2), max(height - 1, 1)
        self.cursor = max(min(self.cursor, self.count - 1), 0)
        self._top = max(min(self._top, self.cursor, self.count - visible), self.cursor - visible + 1, 0)
        lines = [Text("  ") + self._line([Text(self.columns[i].title, "muted") for i in widths], widths)]
        for row in range(self._top, min(self._top + visible, self.count)):
            line = self._line([self.cell(row, *column) for column in widths.items()], widths)
            line = Text.assemble(("▸ " if row == self.cursor else "  ", "lit"), line)
            if row == self.cursor:
                line.align("left", width)
                line.stylize("selected")
            lines.append(line)
        if not self.count:
            lines.append(Text(f"  {self.empty}", "muted"))
        body = Text("\n", no_wrap=True).join(lines[height < 2 :])  # one line of room goes to the row
        foot = f"{self.cursor + 1:,} of {self.count:,}" if self.count > visible else ""
        return Card(self.title, body, self.note, foot)

    def chosen(self, places: Sequence[int]) -> int | None:
        """The one under the cursor, of the places that the rows stand for."""
        return places[min(max(self.cursor, 0), len(places) - 1)] if places else None

    def follow(self, row: int) -> None:
        """The cursor's item has moved to `row`: scroll with it, so that it stays put on the screen."""
        self._top += row - self.cursor
        self.cursor = row

    def action_move(self, rows: int) -> None:
        self.cursor += rows
        self.repaint()
        self.post_message(self.Moved())

    def action_turn(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height - 3, 1))

    def action_end(self, direction: int) -> None:
        self.action_move(direction * self.count)

    def on_click(self, event: events.Click) -> None:
        if 2 <= event.y < self.size.height - 1:
            self.action_move(self._top + event.y - 2 - self.cursor)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(3)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-3)
