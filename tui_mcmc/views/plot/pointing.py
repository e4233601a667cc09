"""Arrows in character cells."""

from typing import Any

import numpy as np

from tui_mcmc.views.plot.canvas import Canvas
from tui_mcmc.views.plot.marks import Arrow, Beyond

COMPASS = "→↗↑↖←↙↓↘"
BARB, BARB_ANGLE = 4.5, 0.55  # braille dots, and radians off the shaft


def _in_dots(canvas: Canvas, point: Any) -> complex:
    """Braille dots are about square, so angles between them are as the eye sees them."""
    return complex(2 * canvas.columns * canvas.x.share(point[0]), 4 * canvas.rows * canvas.y.share(point[1]))


def arrow(canvas: Canvas, mark: Arrow) -> None:
    start, end = _in_dots(canvas, mark.start), _in_dots(canvas, mark.end)
    if not (np.isfinite(end - start) and end != start):
        return
    back = (start - end) * min(BARB / abs(start - end), 0.5)
    left, right = end + back * np.exp([1j * BARB_ANGLE, -1j * BARB_ANGLE])
    dots = np.array([start, end, left, end, right])
    x, y = canvas.x.at(dots.real / (2 * canvas.columns)), canvas.y.at(dots.imag / (4 * canvas.rows))
    canvas.line(x, y, mark.role)


def beyond(canvas: Canvas, mark: Beyond) -> None:
    place, corner = _in_dots(canvas, mark.place), complex(2 * canvas.columns, 4 * canvas.rows)
    if not np.isfinite(place) or (0 <= place.real < corner.real and 0 < place.imag <= corner.imag):
        return
    origin = _in_dots(canvas, mark.origin)
    origin = complex(np.clip(origin.real, 0, corner.real), np.clip(origin.imag, 0, corner.imag))
    way = place - origin
    sides = (origin.real, way.real, corner.real), (origin.imag, way.imag, corner.imag)
    edge = origin + way * min([((way > 0) * far - at) / way for at, way, far in sides if way], default=0)
    column = min(max(int(edge.real / 2), 0), canvas.columns - 1)
    row = min(max(int((corner.imag - edge.imag) / 4), 0), canvas.rows - 1)
    canvas.write(column, row, COMPASS[round(np.angle(way) / (np.pi / 4)) % 8], mark.role)
