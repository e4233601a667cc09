"""The titled frame around every panel."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.text import Text

from tui_mcmc.views.plot.canvas import Canvas


@dataclass(frozen=True)
class Card:
    """`note` sits at the top right and `foot` at the bottom right. A plot's x labels sit in the frame."""

    title: Text | str
    body: RenderableType
    note: Text | str = ""
    foot: Text | str = ""


@dataclass(frozen=True)
class Frame:
    """How a card is framed: stacked cards share the line between them."""

    lit: bool = False
    lit_above: bool = False
    joins_above: bool = False
    joins_below: bool = False

    def inside(self, width: int, height: int) -> tuple[int, int]:
        return max(width - 4, 1), max(height - 2 + self.joins_below, 1)

    def lines(self, card: Card, console: Console, width: int, height: int) -> list[list[Segment]]:
        role = "lit" if self.lit else "frame"
        title = Text.assemble(" ", card.title, " ", style="lit" if self.lit else "strong")
        top = _edge(
            "├┤" if self.joins_above else "╭╮", title, card.note, width, "lit" if self.lit_above else role
        )
        left, right = (Segment(side, console.get_style(role)) for side in ("│ ", " │"))
        inner = self.inside(width, height)
        body = [[left, *line, right] for line in render(card.body, console, *inner)]
        lines = [list(top.render(console)), *body]
        if not self.joins_below:
            ruler = Text()
            if isinstance(card.body, Canvas):
                ruler = Text.assemble(("─", role), card.body.ruler())
                looks = {"frame": role, "muted": "caption"}
                ruler.spans = [span._replace(style=looks.get(str(span.style), role)) for span in ruler.spans]
            lines.append(list(_edge("╰╯", ruler, card.foot, width, role).render(console)))
        return lines


@dataclass(frozen=True)
class Printed:
    """Cards side by side in a report, each of this size."""

    cards: list[Card]
    width: int
    height: int

    def __rich_console__(self, console: Console, _: object) -> Iterator[Segment]:
        framed = [Frame().lines(card, console, self.width, self.height) for card in self.cards]
        for row in zip(*framed, strict=True):
            yield from (*chain(*row), Segment.line())


def render(body: RenderableType, console: Console, width: int, height: int) -> list[list[Segment]]:
    """Exactly `height` lines of `width` cells. A plain string is text, never markup."""
    if isinstance(body, Canvas):
        lines = body.lines(console)
        if (body.gutter + body.columns, body.rows) == (width, height):
            return lines
    else:
        options = console.options.update(width=width, height=None, markup=False, highlight=False)
        lines = console.render_lines(body, options, pad=False)
    return Segment.set_shape(lines[:height], width, height)


def _edge(corners: str, left: Text, right: Text | str, width: int, role: str) -> Text:
    """A top or bottom line. The text on the right is shown only if there is room for it."""
    room = max(width - 2, 0)
    right = Text.assemble(" ", right, " ", style="muted") if right else Text()
    if left.cell_len + right.cell_len > room:
        right = Text()
        left.truncate(room, overflow="ellipsis")
    line = "─" * (room - left.cell_len - right.cell_len)
    return Text.assemble((corners[0], role), left, (line, role), right, (corners[1], role), end="")
