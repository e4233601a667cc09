"""Named lanes in character cells, and the box plots, whiskers and stems that lie in them."""

from collections import Counter

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.views.plot.canvas import SYMBOLS, Canvas
from tui_mcmc.views.plot.marks import Boxes, Lanes, Pin, Stem, Whiskers

_TALLEST = 8  # rows for one lane


def canvas(x: Axis, lanes: Lanes, width: int, height: int) -> Canvas:
    """With the names down its side."""
    widest = max(len(name) for name, _ in lanes.names) + 2 * (lanes.chosen is not None)
    made = Canvas(width, height, x, gutter=min(widest + 2, width // 3))
    made.lanes = _deep_rows(lanes, height) if lanes.depth else _rows(len(lanes.names), height)
    room = max(made.gutter - 2, 0)
    for place, ((name, role), rows) in enumerate(zip(lanes.names, made.lanes, strict=True)):
        name = "▸ " * (place == lanes.chosen) + name
        name = name if len(name) <= room else name[: max(room - 1, 0)] + "…"
        made.write_in_gutter(rows[0 if lanes.depth else -1], name.rjust(room), role)
    return made


def _rows(lanes: int, height: int) -> list[range]:
    pitch = min(max((height + 1) // lanes, 1), _TALLEST)
    tall = pitch - (pitch > 3 or pitch * lanes > height) or 1  # the rest is a gap
    top = (max(height - pitch * (lanes - 1) - tall, 0) + 1) // 2
    return [range(top + pitch * place, top + pitch * place + tall) for place in range(lanes)]


def _deep_rows(lanes: Lanes, height: int) -> list[range]:
    """A row for each stem that there is room for."""
    count = len(lanes.names)
    pitch = max(min(height // count, lanes.depth + 2), 1)
    tall = min(lanes.depth, pitch)
    top = max(height - pitch * count, 0) // 2 + (pitch - tall) // 2
    return [range(top + pitch * place, top + pitch * place + tall) for place in range(count)]


def whiskers(canvas: Canvas, mark: Whiskers) -> None:
    left, right = canvas.column(mark.low), canvas.column(mark.high)
    text = "├" + "─" * (right - left - 1) + "┤" * (right > left)
    canvas.write(left, canvas.lanes[mark.lane][-1], text, mark.role)


def pin(canvas: Canvas, mark: Pin) -> None:
    rows = canvas.lanes[mark.lane]
    row = rows[-2:][0] if mark.symbol == "pointer" else rows[-1]
    canvas.write(canvas.column(mark.x), row, SYMBOLS[mark.symbol], mark.role)


def stem(canvas: Canvas, mark: Stem) -> None:
    zero, end = canvas.column(0), canvas.column(mark.x)
    for row in canvas.lanes[mark.lane][mark.place : mark.place + 1]:
        canvas.write(min(zero, end), row, "━" * (abs(end - zero) + 1), mark.role)
        canvas.write(end, row, SYMBOLS["ball"], mark.role)
        canvas.write(max(zero, end) + 2, row, mark.label, "faint")


def boxes(canvas: Canvas, mark: Boxes) -> None:
    """The values are large dots if they fit in every lane, and otherwise small in all."""
    laid = list(zip(mark.boxes, canvas.lanes, strict=True))
    piles = [_piled(canvas, box.values, min(len(rows), rows[-1])) for box, rows in laid]
    large = all(pile is not None for pile in piles)
    for lane, (((values, role, remark, remark_role), rows), pile) in enumerate(zip(laid, piles, strict=True)):
        for column, level in pile if large and pile else ():
            canvas.write(column, rows[-2] - level, SYMBOLS["ball"], role)
        if len(values):
            _box(canvas, values, lane, role)
            if not large:
                _small_dots(canvas, values, rows[:-1] or rows, role)
            middle = canvas.column(float(np.median(values)))
            canvas.write(middle, rows[-1], "┃", role if len(rows) == 1 else "strong")
        on_right = len(values) and canvas.column(values.min()) < canvas.columns - canvas.column(values.max())
        canvas.write(max(canvas.columns - len(remark), 0) if on_right else 1, rows[-1], remark, remark_role)


def _box(canvas: Canvas, values: Array, lane: int, role: str) -> None:
    first, third = np.quantile(values, [0.25, 0.75])
    near = values[np.abs(values - (first + third) / 2) <= 2 * (third - first) + 1e-12]
    left, right, rows = canvas.column(first), canvas.column(third), canvas.lanes[lane]
    if len(rows) == 1:
        canvas.write(left, rows[0], " " * (right - left + 1), role, "selected")
        return
    whiskers(canvas, Whiskers(lane, near.min(), near.max(), role))
    canvas.write(left, rows[-1], "█" * (right - left + 1), role)


def _piled(canvas: Canvas, values: Array, rows: int) -> list[tuple[int, int]] | None:
    """A cell for each value, in its own column or the next; or None if they do not fit."""
    if rows < 4:
        return None
    heights: Counter[int] = Counter()
    cells = []
    for exact in np.sort(canvas.x.share(values)) * canvas.columns:
        free = [column for column in range(int(exact) - 1, int(exact) + 2) if heights[column] < rows]
        if not free:
            return None
        column = min(free, key=lambda column: abs(column + 0.5 - exact))
        cells.append((column, heights[column]))
        heights[column] += 1
    return cells


def _small_dots(canvas: Canvas, values: Array, rows: range, role: str) -> None:
    """A braille dot for each value, piled up. Piles too tall for the lane are scaled to fit."""
    places = np.sort((canvas.x.share(values) * canvas.columns * 2).astype(int))
    levels = np.arange(len(places)) - places.searchsorted(places)
    levels = np.minimum(levels, levels * 4 * len(rows) // (levels.max() + 1))
    x = canvas.x.at((places + 0.5) / (2 * canvas.columns))
    canvas.dots(x, 1 - (rows.stop - (levels + 0.5) / 4) / canvas.rows, role)
