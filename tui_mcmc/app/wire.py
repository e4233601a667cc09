"""What goes down the line to the terminal: only the cells that changed, and no faster than it can take.

Textual does not compare frames, so this reads its compositor's updates. They are private, which is why
Textual is held below its next major version.
"""

from collections.abc import Iterator
from time import monotonic

from rich.color import ColorSystem
from rich.console import COLOR_SYSTEMS, Console
from rich.style import Style
from textual._compositor import ChopsUpdate, CompositorUpdate, LayoutUpdate
from textual.strip import Strip

from tui_mcmc.views.glyphs import graphemes, one_cell_wide, to_ascii

Cell = tuple[str, str]  # a character (none, for the right half of a wide one) and its SGR codes

# Bytes a second. SSH buffers megabytes before a write blocks, so a slow link cannot be felt in time,
# and a probe's reply would land in recordings. Wherever the terminal may be remote, the pace is one that
# 256 kbit/s carries.
LOCAL, REMOTE = 500_000, 26_000


class Wire(CompositorUpdate):
    """Holds the screen as it should be and as it was last sent, so frames can be dropped without loss."""

    def __init__(self, colours: str | None, pace: int, ascii: bool) -> None:
        self._colours = COLOR_SYSTEMS.get(colours or "", ColorSystem.STANDARD)
        self._pace, self._ascii = pace, ascii
        self._wanted: dict[int, list[Cell]] = {}
        self._sent: dict[int, list[Cell]] = {}
        self._stale: set[int] = set()
        self._free_at = 0.0

    @property
    def waiting(self) -> bool:
        return bool(self._stale)

    @property
    def free(self) -> bool:
        return monotonic() >= self._free_at

    def stage(self, update: LayoutUpdate | ChopsUpdate) -> None:
        if isinstance(update, LayoutUpdate):  # a resize or a resume: the terminal may hold anything
            self._sent.clear()
            self._wanted = {y: self._cells(Strip.join(row)) for y, row in enumerate(update.strips)}
            self._stale = set(self._wanted)
            return
        for y, start, stop in update.spans:
            for x, strip in update.chops[y].items():
                if strip is not None and y in self._wanted and start - strip.cell_length < x < stop:
                    cells = self._cells(strip)[: stop - x]
                    self._wanted[y][x : x + len(cells)] = cells
                    self._stale.add(y)

    def _cells(self, strip: Strip) -> list[Cell]:
        cells: list[Cell] = []
        for text, style, _ in strip:
            codes = Strip.render_ansi(style or Style.null(), self._colours)
            if self._ascii:
                text = to_ascii(text)
            if one_cell_wide(text):
                cells += [(character, codes) for character in text]
                continue
            for character, width in graphemes(text):
                if width:
                    cells += [(character, codes), *[("", codes)] * (width - 1)]
                elif cells:
                    cells[-1] = (cells[-1][0] + character, codes)
        return cells

    def render_segments(self, console: Console) -> str:
        output = "".join(self._differences())
        self._stale.clear()
        self._free_at = max(self._free_at, monotonic() - 0.05) + len(output.encode()) / self._pace
        return output

    def _differences(self) -> Iterator[str]:
        pen = None
        for y in sorted(self._stale):
            row, old = self._wanted[y], self._sent.get(y, [])
            changed = [x for x, cell in enumerate(row) if x >= len(old) or cell != old[x]]
            cursor = -1
            for x in changed:
                character, codes = row[x]
                if x != cursor and character:
                    yield f"\x1b[{y + 1};{x + 1}H" if cursor < 0 else f"\x1b[{x + 1}G"
                if codes != pen:
                    yield f"\x1b[0;{codes}m"
                yield character
                # Terminals disagree on the width of joined characters, so the cursor is placed after one.
                pen, cursor = codes, x + 1 if len(character) == 1 or (x == cursor and not character) else -1
            self._sent[y] = row.copy()
        yield "\x1b[0m"
