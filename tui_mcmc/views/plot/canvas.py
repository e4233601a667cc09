"""Character cells between two axes, built up in layers: shaded ground, braille dots and lines, bars, text.

It is plain NumPy, since the map needs backgrounds under braille, and thirty frames a second.
"""

from collections.abc import Sequence
from copy import copy
from os.path import commonprefix
from typing import Any

import numpy as np
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.text import Text

from tui_mcmc.core.axis import Axis
from tui_mcmc.views.glyphs import BRAILLE, DOT_BITS, RISING, one_cell_each
from tui_mcmc.views.palette import GROUND

# Where the terminal has no backgrounds to spare, empty ground is drawn with these.
_TEXTURES = dict(zip(GROUND[2:6], "·░░▒", strict=True))
SYMBOLS = {
    "ball": "●",
    "bead": "•",
    "ring": "○",
    "small ring": "∘",
    "cross": "×",
    "fault": "✗",
    "pointer": "▼",
    "diamond": "◆",
}
_GLYPHS, _INKS, _PAPERS = range(3)  # the layers of the cells
_SOLID = [ord(glyph) for glyph in "█•"]


def gutter_for(y: Axis, height: int) -> int:
    """The width of an axis's labels and its line. Plots stacked on one x axis share the widest."""
    return max((len(label) for _, label in _y_ticks(y, height)), default=0) + 2


def columns_for(y: Axis, width: int, height: int) -> int:
    """How many columns are left to draw in, beside an axis's labels."""
    return max(width - _fitted(gutter_for(y, max(height, 1)), width), 1)


def _fitted(gutter: int, width: int) -> int:
    return gutter if width >= 3 * gutter else 0


def _y_ticks(y: Axis, height: int) -> list[tuple[float, str]]:
    ticks = y.ticks(min(height // 3 + 1, 7))
    ticks = ticks if len(ticks) > 1 else y.ticks(min(height, 5))
    # Labels that share a long start, as with an offset of a billion, show only their ends.
    alike = len(commonprefix([label for _, label in ticks]))  # noqa: RUF071
    return [(value, f"…{label[alike - 2 :]}" if alike > 6 else label) for value, label in ticks]


class Canvas:
    """`width` includes the y labels. Printed by itself it adds a row to `height`, for the x labels.

    Drawing is in the axes' own values. A later layer covers an earlier one, a cell at a time,
    and whatever is off the plot or not finite is left out.
    """

    def __init__(
        self, width: int, height: int, x: Axis, y: Axis | None = None, gutter: int | None = None
    ) -> None:
        self.x, self.y, self.has_y = x, y or Axis(0, 1), y is not None
        self.lanes: list[range] = []  # the rows of each, where y is a list of names
        self.rows = max(height, 1)
        gutter = (gutter_for(y, self.rows) if y else 0) if gutter is None else gutter
        self.gutter = _fitted(gutter, width)
        self.columns = max(width - self.gutter, 1)
        self._roles = {"": 0}
        self._cells = np.zeros((3, self.rows, self.gutter + self.columns), np.uint32)
        self._cells[_GLYPHS] = ord(" ")
        if self.gutter:
            self._cells[:_PAPERS, :, self.gutter - 1] = [[ord("│")], [self._role("frame")]]
            for value, label in _y_ticks(y, self.rows) if y else ():
                row = min(self.row(value), self.rows - 1)
                self.write_in_gutter(row, label.rjust(self.gutter - 1)[: self.gutter - 1], "muted")
                self._put(self.gutter - 1, row, "┤", "frame")

    def copy(self) -> "Canvas":
        """To draw what moves over a backdrop that is kept."""
        other = copy(self)
        other._roles, other._cells = dict(self._roles), self._cells.copy()
        return other

    def blank(self) -> "Canvas":
        """The same axes, with nothing drawn."""
        other = self.copy()
        other._cells[:, :, self.gutter :] = [[[ord(" ")]], [[0]], [[0]]]
        return other

    def _role(self, name: str) -> int:
        return self._roles.setdefault(name, len(self._roles))

    def _layer(self, index: int) -> Any:
        """Without the gutter."""
        return self._cells[index, :, self.gutter :]

    def column(self, x: float) -> int:
        return int(np.floor(np.clip(np.nan_to_num(self.x.share(x), nan=-1), -1, 2) * self.columns))

    def row(self, y: float) -> int:
        return int(np.floor(np.clip(np.nan_to_num(1 - self.y.share(y), nan=-1), -1, 2) * self.rows))

    def centres(self, across: int = 1, down: int = 1) -> tuple[Any, Any]:
        """The x of each column and the y of each row, with every cell split `across` by `down`."""
        columns, rows = self.columns * across, self.rows * down
        return self.x.at((np.arange(columns) + 0.5) / columns), self.y.at(1 - (np.arange(rows) + 0.5) / rows)

    def _counts(self, x: Any, y: Any, across: int, down: int) -> Any:
        """How many points fall in each part of each cell, with cells split `across` by `down`."""
        columns, rows = across * self.columns, down * self.rows
        column, row = self.x.share(x) * columns, (1 - self.y.share(y)) * rows
        inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        places = row[inside].astype(int) * columns + column[inside].astype(int)
        counts = np.bincount(places, minlength=rows * columns).reshape(self.rows, down, self.columns, across)
        return counts.transpose(0, 2, 1, 3).reshape(-1, across * down)

    def stamp(self, x: Any, y: Any, glyph: str, role: str, paper: str | None = None) -> None:
        """One glyph in every cell that holds a point."""
        drawn = self._counts(x, y, 1, 1).reshape(self.rows, self.columns) > 0
        self._layer(_GLYPHS)[drawn], self._layer(_INKS)[drawn] = ord(glyph), self._role(role)
        if paper:
            self._layer(_PAPERS)[drawn] = self._role(paper)

    def lay_over(self, under: "Canvas") -> None:
        """Let another canvas's glyphs show wherever this one has none."""
        np.copyto(self._cells[:_PAPERS], self._adopt(under)[:_PAPERS], where=self._cells[_GLYPHS] == ord(" "))

    def extend(self, below: "Canvas") -> None:
        """Add the rows of another plot on the same x axis. Nothing more can be drawn by its y."""
        self._cells = np.concatenate([self._cells, self._adopt(below)], axis=1)
        self.rows += below.rows

    def _adopt(self, other: "Canvas") -> Any:
        roles = np.array([self._role(name) for name in other._roles], np.uint32)
        return np.concatenate([other._cells[:_INKS], roles[other._cells[_INKS:]]])

    def dots(self, x: Any, y: Any, role: str | Sequence[str], merge: bool = False) -> None:
        """Braille dots. Given several roles, crowded cells take later ones.

        With `merge`, dots already in a cell stay, and so do solid bars and points.
        """
        counts = self._counts(x, y, 2, 4)
        bits = ((counts > 0) @ DOT_BITS.ravel()).reshape(self.rows, self.columns)
        drawn = (bits > 0) & ~(merge & np.isin(self._layer(_GLYPHS), _SOLID))
        under = self._layer(_GLYPHS)[drawn]
        self._layer(_GLYPHS)[drawn] = bits[drawn] | np.where(
            merge & (under >> 8 == BRAILLE >> 8), under, BRAILLE
        )
        if isinstance(role, str):
            self._layer(_INKS)[drawn] = self._role(role)
        elif drawn.any():
            crowds = counts.sum(1)[drawn.ravel()]
            levels = (len(role) * np.sqrt(crowds / max(crowds.max() + 1, 24))).astype(int)
            self._layer(_INKS)[drawn] = np.array([self._role(name) for name in role])[levels]

    def flock(self, x: Any, y: Any, roles: Sequence[str]) -> None:
        """Dots for each column of `x` and `y`. A cell takes the role of the one that has most in it."""
        self.dots(x.ravel(), y.ravel(), roles[0])
        crowds = np.hstack([self._counts(*cloud, 1, 1) for cloud in zip(x.T, y.T, strict=True)])
        crowds = crowds.reshape(self.rows, self.columns, -1)
        inks = np.array([self._role(name) for name in roles], np.uint32)
        np.copyto(self._layer(_INKS), inks[crowds.argmax(2)], where=crowds.any(2))

    def line(self, x: Any, y: Any, role: str | Sequence[str], merge: bool = False) -> None:
        """Braille lines through the points, broken at NaN. Each row of a 2-D `y` is a line."""
        x, y = np.broadcast_arrays(np.atleast_2d(x), np.atleast_2d(y))
        pieces = np.stack([x[:, :-1], y[:, :-1], x[:, 1:], y[:, 1:]]).reshape(4, -1).astype(float)
        x0, y0, x1, y1 = self._cropped(pieces[:, np.isfinite(pieces).all(0)])
        across = abs(x1 - x0) / abs(self.x.high - self.x.low) * 2 * self.columns
        down = abs(y1 - y0) / abs(self.y.high - self.y.low) * 4 * self.rows
        lengths = np.minimum(np.maximum(across, down), 8 * self.columns).astype(int) + 2
        piece = np.repeat(np.arange(len(lengths)), lengths)
        along = (np.arange(len(piece)) - (lengths.cumsum() - lengths)[piece]) / (lengths - 1)[piece]
        self.dots(x0[piece] + along * (x1 - x0)[piece], y0[piece] + along * (y1 - y0)[piece], role, merge)

    @np.errstate(all="ignore")
    def _cropped(self, pieces: Any) -> Any:
        """Rows of x0, y0, x1, y1. A piece that runs far off the plot is cut short, so that it stays solid."""
        starts, ends = (np.array([self.x.share(x), self.y.share(y)]) for x, y in (pieces[:2], pieces[2:]))
        if not pieces.size or max(abs(starts).max(), abs(ends).max()) < 3:
            return pieces
        near, far = np.sort([(side - starts) / (ends - starts) for side in (-0.1, 1.1)], axis=0)
        enter, leave = np.fmax(near.max(0), 0), np.fmin(far.min(0), 1)
        way = pieces[2:] - pieces[:2]
        cut = np.concatenate([pieces[:2] + enter * way, pieces[:2] + leave * way])
        return cut[:, (enter <= leave) & np.isfinite(cut).all(0)]

    def bars(self, heights: Any, role: Any, floor: int = 0) -> None:
        """A bar in every column, each a share of the plot's height, standing `floor` rows up.

        There is one role, or one for each column, or one for each cell.
        """
        eighths = np.round(np.nan_to_num(heights) * 8 * self.rows).astype(int)
        fill = np.clip(eighths - 8 * np.arange(-floor, self.rows - floor)[::-1, None], 0, 8)
        fill[self.rows - floor :] = 0
        names, which = np.unique(role, return_inverse=True)
        inks = np.array([self._role(str(name)) for name in names])[which].reshape(np.shape(role))
        np.copyto(
            self._layer(_GLYPHS), np.array([ord(glyph) for glyph in RISING], np.uint32)[fill], where=fill > 0
        )
        np.copyto(self._layer(_INKS), np.array(inks, np.uint32), where=fill > 0)

    def shade(self, levels: Any, roles: Sequence[str]) -> None:
        """Backgrounds for (rows, columns) cells. Level 0 is left as it is."""
        levels = np.asarray(levels, int)
        papers = np.array([self._role(name) for name in roles], np.uint32)
        np.copyto(self._layer(_PAPERS), papers[levels], where=levels > 0)

    def ground(self, levels: Any) -> None:
        """Levels of `GROUND` for (2 × rows, columns) half cells."""
        upper, lower = levels[::2], levels[1::2]
        self.shade(lower, GROUND)
        inks = np.array([self._role(f"{name}.upper") for name in GROUND], np.uint32)
        np.copyto(self._layer(_GLYPHS), ord("▀"), where=upper != lower)
        np.copyto(self._layer(_INKS), inks[upper], where=upper != lower)

    def band(self, low: Any, high: Any, role: str = "band") -> None:
        """A background between two heights: numbers, or one a column."""
        y = self.centres()[1][:, None] + np.zeros(self.columns)
        self.shade((y >= low) & (y <= high), ["", role])

    def upright(self, x: float, glyph: str, role: str) -> None:
        if 0 <= (column := self.column(x)) < self.columns:
            self._cells[:_PAPERS, :, self.gutter + column] = [[ord(glyph)], [self._role(role)]]

    def write(self, column: int, row: int, text: str, role: str, paper: str | None = None) -> None:
        """Text at a cell, cut at the plot's edges."""
        self._put(self.gutter + max(column, 0), row, text[max(-column, 0) :], role, paper)

    def write_in_gutter(self, row: int, text: str, role: str) -> None:
        self._put(0, row, text[: self.gutter], role)

    def _put(self, start: int, row: int, text: str, role: str, paper: str | None = None) -> None:
        """A character that is not one cell wide becomes a question mark."""
        if 0 <= row < self.rows:
            cells = self._cells[:, row, start : start + len(text)]
            cells[_GLYPHS] = [ord(character) for character in one_cell_each(text[: cells.shape[1]])]
            cells[_INKS] = self._role(role)
            if paper:
                cells[_PAPERS] = self._role(paper)

    def lines(self, console: Console) -> list[list[Segment]]:
        styles = [console.get_style(name or "none") for name in self._roles]
        glyphs, inks, papers = self._cells.copy()
        if not console.get_style("paper").bgcolor:
            glyphs[glyphs == ord("▀")] = ord(" ")
            # Of sixteen colours, none is dim enough to draw on, so the ground gives way to what is on it.
            grounds = [self._roles[name] for name in GROUND if name in self._roles]
            papers[np.isin(papers, grounds) & (glyphs != ord(" "))] = 0
        for name, paper in self._roles.items():
            if name in _TEXTURES and not styles[paper].bgcolor:
                bare = (papers == paper) & (glyphs == ord(" "))
                glyphs[bare], inks[bare] = ord(_TEXTURES[name]), len(styles)
        styles.append(console.get_style("faint"))
        # A blank takes the ink of the glyph before it, which halves the colour runs.
        inked = np.where(glyphs.ravel() != ord(" "), np.arange(glyphs.size), 0)
        looks = inks.ravel()[np.maximum.accumulate(inked)] << 8 | papers.ravel()
        width = glyphs.shape[1]
        breaks = np.append(True, looks[1:] != looks[:-1])
        breaks[::width] = True
        starts = np.flatnonzero(breaks).tolist()
        text = glyphs.astype("<u4").tobytes().decode("utf-32-le")
        lines: list[list[Segment]] = [[] for _ in range(self.rows)]
        for start, stop, look in zip(starts, [*starts[1:], len(text)], looks[breaks].tolist(), strict=True):
            lines[start // width].append(Segment(text[start:stop], styles[look & 255] + styles[look >> 8]))
        return lines

    def ruler(self) -> Text:
        """The x axis as one line, each label centred on its value."""
        for most in range(max(self.columns // 8, 4), 0, -1):
            ticks = self.x.ticks(most)
            if sum(len(label) + 5 for _, label in ticks) <= self.columns + 2:
                break
        ruler = Text("─" * (self.gutter - 1) + "┴" if self.gutter else "", "frame")
        width = self.gutter + self.columns
        for value, label in ticks:
            centre = self.gutter + min(self.column(value), self.columns - 1)
            start = centre - (len(label) + 1) // 2
            if len(ruler) <= start <= width - len(label) - 2:
                ruler.append("─" * (start - len(ruler))).append(f" {label} ", "muted")
        return ruler.append("─" * (width - len(ruler)))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in self.lines(console):
            yield from line
            yield Segment.line()
        ruler = self.ruler()
        if self.gutter:
            ruler.plain = "╰".rjust(self.gutter) + ruler.plain[self.gutter :]
        yield ruler
