"""The terminal's back end: a plot's marks, drawn in character cells."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import assert_never

import numpy as np

from tui_mcmc.core.axis import Axis
from tui_mcmc.views.plot import bins, lanes, marks, pointing
from tui_mcmc.views.plot.canvas import SYMBOLS, Canvas
from tui_mcmc.views.plot.marks import Lanes, Mark, Plot

_KEY_NEEDS = 3  # rows, of which it takes one
_SAMPLES = SYMBOLS | {"line": "──", "whiskers": "├┤", "band": "  "}


def draw(plot: Plot, width: int, height: int, gutter: int | None = None) -> Canvas:
    """`width` includes the `gutter` for the y labels, which by default is as wide as they need."""
    if plot.key and height >= _KEY_NEEDS:
        return _keyed(plot.key, draw(replace(plot, key=()), width, height - 1, gutter))
    strip = max(height // 4, 1) if plot.below and height > 3 else 0
    still = plot.x, plot.y, plot.backdrop, width, height - strip, gutter
    canvas = _kept(*still).copy() if plot.backdrop else _backdrop(*still)
    for mark in plot.marks:
        _paint(canvas, mark)
    if plot.below and strip:
        canvas.extend(draw(plot.below, width, strip, canvas.gutter))
    return canvas


def _keyed(key: Sequence[marks.KeyEntry], canvas: Canvas) -> Canvas:
    """Under a row of the entries that fit."""
    head, column = Canvas(canvas.gutter + canvas.columns, 1, canvas.x, gutter=canvas.gutter), 0
    for look, text, role in key:
        sample = _SAMPLES[look]
        if column + len(sample) + 1 + len(text) <= head.columns:
            head.write(column, 0, sample, role, role if look == "band" else None)
            head.write(column + len(sample) + 1, 0, text, "muted")
            column += len(sample) + len(text) + 3
    head.extend(canvas)
    return head


def _backdrop(
    x: Axis, y: Axis | Lanes | None, still: tuple[Mark, ...], width: int, height: int, gutter: int | None
) -> Canvas:
    canvas = (
        lanes.canvas(x, y, width, height) if isinstance(y, Lanes) else Canvas(width, height, x, y, gutter)
    )
    for mark in still:
        _paint(canvas, mark)
    return canvas


_kept = lru_cache(maxsize=8)(_backdrop)


def _paint(canvas: Canvas, mark: Mark) -> None:
    match mark:
        case marks.Dots():
            _dots(canvas, mark)
        case marks.Flock(xs, ys, roles):
            canvas.flock(xs, ys, roles)
        case marks.Symbols():
            _symbols(canvas, mark)
        case marks.Strays():
            _strays(canvas, mark)
        case marks.Line():
            _line(canvas, mark)
        case marks.Arrow():
            pointing.arrow(canvas, mark)
        case marks.Beyond():
            pointing.beyond(canvas, mark)
        case marks.Post():
            _post(canvas, mark)
        case marks.Words():
            _words(canvas, mark)
        case marks.Band(x, low, high, role):
            across = canvas.centres()[0]
            under, over = (np.interp(across, x, edge, np.nan, np.nan) for edge in (low, high))
            canvas.band(under, over, role)
        case marks.Levels():
            _levels(canvas, mark)
        case marks.Rule(x, role, solid):
            canvas.upright(x, "┃" if solid else "┊", role)
        case marks.Pointer(x, role):
            if canvas.rows > 1:
                canvas.write(canvas.column(x), 0, SYMBOLS["pointer"], role)
        case marks.Terrain():
            _terrain(canvas, mark)
        case marks.Hill():
            _hill(canvas, mark)
        case marks.Caption():
            _caption(canvas, mark)
        case marks.LineNames():
            _line_names(canvas, mark)
        case marks.Histogram():
            bins.histogram(canvas, mark)
        case marks.Balance():
            bins.balance(canvas, mark)
        case marks.Chances():
            bins.chances(canvas, mark)
        case marks.Boxes():
            lanes.boxes(canvas, mark)
        case marks.Whiskers():
            lanes.whiskers(canvas, mark)
        case marks.Pin():
            lanes.pin(canvas, mark)
        case marks.Stem():
            lanes.stem(canvas, mark)
        case _:
            assert_never(mark)


def _dots(canvas: Canvas, dots: marks.Dots) -> None:
    roomy = canvas.rows >= 8 and np.size(dots.x) <= 1.6 * (canvas.gutter + canvas.columns)
    if dots.large and roomy and isinstance(dots.role, str):
        canvas.stamp(dots.x, dots.y, SYMBOLS["bead"], dots.role)
    else:
        canvas.dots(dots.x, dots.y, dots.role)


def _symbols(canvas: Canvas, symbols: marks.Symbols) -> None:
    x, y = np.atleast_1d(symbols.x, symbols.y)
    if symbols.held:
        x, y = (np.clip(v, axis.at(0.001), axis.at(0.999)) for v, axis in ((x, canvas.x), (y, canvas.y)))
    canvas.stamp(x, y, SYMBOLS[symbols.symbol], symbols.role, symbols.paper)


def _strays(canvas: Canvas, strays: marks.Strays) -> None:
    for off, row, glyph in (
        (strays.y > canvas.y.high, 0, "↑"),
        (strays.y < canvas.y.low, canvas.rows - 1, "↓"),
    ):
        for column in np.unique(np.floor(canvas.x.share(strays.x[off]) * canvas.columns)):
            canvas.write(int(column), row, glyph, strays.role)


def _line(canvas: Canvas, line: marks.Line) -> None:
    if line.lies == "behind":
        under = canvas.blank()
        under.line(line.x, line.y, line.role)
        canvas.lay_over(under)
    else:
        canvas.line(line.x, line.y, line.role, merge=line.lies == "among")


def _levels(canvas: Canvas, levels: marks.Levels) -> None:
    x = canvas.centres(2)[0]
    under = np.clip(np.round(x).astype(int), 0, len(levels.level) - 1)
    level, spread = levels.level[under], levels.spread[under]
    canvas.band((level - spread)[::2], (level + spread)[::2])
    canvas.dots(x, level, levels.role, merge=True)


def _terrain(canvas: Canvas, terrain: marks.Terrain) -> None:
    """A half cell takes the higher of two scores, one on its foot, so that a thin ridge is not lost."""
    places = np.stack(np.meshgrid(*canvas.centres(2, 2)), -1).reshape(-1, 2)
    places[::2, 1] -= (canvas.y.high - canvas.y.low) / (4 * canvas.rows)
    scores = terrain.score(places).reshape(2 * canvas.rows, canvas.columns, 2).max(2)
    canvas.ground(marks.shade(terrain.contours, scores))


def _hill(canvas: Canvas, hill: marks.Hill) -> None:
    across, heights = canvas.centres(1, 2)
    scores = hill.score(across[:, None])
    canvas.ground(np.maximum(marks.shade(hill.contours, scores), 2) * (heights[:, None] <= scores))
    fine = canvas.centres(2)[0]
    canvas.line(fine, hill.score(fine[:, None]), hill.role)


def _post(canvas: Canvas, post: marks.Post) -> None:
    near = abs(np.arange(canvas.columns) - canvas.column(post.x)) <= 1 + canvas.columns // 60
    canvas.bars(near * np.clip(canvas.y.share(post.y), 1 / (8 * canvas.rows), 1), post.role)


def _words(canvas: Canvas, words: marks.Words) -> None:
    column = min(canvas.column(words.x) - (len(words.text) - 1) // 2, canvas.columns - len(words.text))
    row = min(canvas.row(words.y), canvas.rows - 1) - words.lines
    canvas.write(max(column, 0), min(max(row, 0), canvas.rows - 1), words.text, words.role)


def _caption(canvas: Canvas, caption: marks.Caption) -> None:
    margin = int(canvas.has_y)
    column = margin if caption.corner.endswith("left") else canvas.columns - len(caption.text) - margin
    row = 0 if caption.corner.startswith("top") else canvas.rows - 1
    canvas.write(column, row, caption.text, caption.role)


def _line_names(canvas: Canvas, names: marks.LineNames) -> None:
    free = list(range(canvas.rows))
    for y, name, role in names.names[: canvas.rows]:
        row = free.pop(int(np.argmin(np.abs(np.array(free) - canvas.row(y)))))
        canvas.write(canvas.column(names.x) + 2, row, name, role)
