"""Trying every guess on a grid, and what that costs."""

from math import hypot, log10

import numpy as np
from rich.text import Text

from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import count, two_digits
from tui_mcmc.views.card import Card
from tui_mcmc.views.palette import HEAT
from tui_mcmc.views.plot.canvas import Canvas
from tui_mcmc.views.plot.marks import Dots, Line, Mark, Plot, Post, Symbols, Words
from tui_mcmc.views.plot.terminal import draw

REACH, SETTINGS = 3.0, 10  # each dial is tried at so many settings, between ± so many sds
TICKS = (np.arange(SETTINGS) + 0.5) * 2 * REACH / SETTINGS - REACH
BILLION = 1e9  # scores a second
YEAR = 365.25 * 86_400
UNIVERSE = 13.8e9 * YEAR
SPANS = {"second": 1.0, "minute": 60.0, "hour": 3_600.0, "day": 86_400.0, "year": YEAR}
LANDMARKS = {"a second": 1.0, "a year": YEAR, "the age of the universe": UNIVERSE}
BRIGHTER = (2.4, 1.7, 1.0)  # distances from the summit, within which a guess is drawn a shade brighter
TILT = 0.35  # radians, from which the cube is seen


def _title(dials: int) -> Text:
    return Text.assemble("Grid", (f" {count(dials, 'dial')}", "caption"))


def _scored(tried: int) -> Text:
    return Text(count(tried, "score"), "walker")


def line_card(tried: int, width: int, height: int) -> Card:
    x, y = TICKS[:tried], np.exp(-(TICKS[:tried] ** 2) / 2)
    marks: list[Mark] = [Post(at, score, "footprint") for at, score in zip(x, y, strict=True)]
    marks.append(Symbols(TICKS[tried:], np.full(SETTINGS - tried, 0.01), "small ring", "muted"))
    if tried == SETTINGS:
        fine = np.linspace(-REACH, REACH, 80)
        marks.append(Line(fine, np.exp(-(fine**2) / 2), "exact", "behind"))
    elif tried:
        marks.append(Words(x[-1], y[-1], "●", "walker", 1))
    plot = Plot(Axis(-REACH, REACH), Axis(0, 1.1), marks)
    return Card(_title(1) + Text(", and its score", "caption"), draw(plot, width, height), _scored(tried))


def square_card(tried: int, width: int, height: int) -> Card:
    """A tile for each guess, once it has been tried. Brighter tiles score higher."""
    canvas = Canvas(width, height, Axis(0, 1, kind="bare"))
    tall, wide = max(height // SETTINGS, 1), max(min(width, 4 * height) // SETTINGS, 2)
    left, top = (width - SETTINGS * wide + 1) // 2, (height - SETTINGS * tall) // 2
    for number, (down, across) in enumerate(np.ndindex(SETTINGS, SETTINGS)):
        column, row = left + across * wide, top + down * tall
        if number >= tried:
            glyph, role = ("●", "walker") if number == tried else ("·", "muted")
            canvas.write(column + wide // 2 - 1, row + tall // 2, glyph, role)
            continue
        role = HEAT[sum(hypot(TICKS[down], TICKS[across]) < reach for reach in BRIGHTER)]
        for line, glyph in enumerate("▆" if tall == 1 else "▄".ljust(tall, "█")):
            canvas.write(column, row + line, glyph * (wide - 1), role)
    return Card(_title(2), canvas, _scored(tried))


def cube_card(tried: int, turn: float, width: int, height: int) -> Card:
    """Layer by layer, turning by `turn` radians. Brighter points score higher."""

    def seen(east: np.ndarray, north: np.ndarray, up: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        turned = (east + 1j * north) * np.exp(1j * turn)
        return turned.real, up * np.cos(TILT) + turned.imag * np.sin(TILT)

    up, north, east = (ticks.ravel()[:tried] for ticks in np.meshgrid(TICKS, TICKS, TICKS, indexing="ij"))
    (x, y), distance = seen(east, north, up), np.sqrt(east**2 + north**2 + up**2)
    marks: list[Mark] = [Dots(x, y, HEAT[0])]
    marks += [
        Dots(x[distance < r], y[distance < r], role) for r, role in zip(BRIGHTER, HEAT[1:], strict=True)
    ]
    rim = TICKS[-1] * np.array([[1, 1, -1, -1, 1], [1, -1, -1, 1, 1]])
    ends = TICKS[[0, -1], None]
    marks.append(Line(*seen(*np.broadcast_arrays(rim[0], rim[1], ends)), "frame", "behind"))
    marks.append(Line(*seen(*np.broadcast_arrays(*rim[:, :, None], ends.T)), "frame", "behind"))
    if 0 < tried < SETTINGS**3:
        marks.append(Line(*seen(rim[0], rim[1], up[-1]), "walker"))
    plot = Plot(
        Axis(-4 * width / height / 2.6, 4 * width / height / 2.6, kind="bare"),
        Axis(-4, 4, kind="bare"),
        marks,
    )
    return Card(_title(3), draw(plot, width, height, 0), _scored(tried))


def wait(dials: int) -> str:
    """How long the grid takes, at a billion scores a second."""
    seconds = SETTINGS**dials / BILLION
    if seconds < 1:
        return "under a second"
    if seconds > UNIVERSE:
        ages = seconds / UNIVERSE
        if round(ages) == 2:
            return "twice the age of the universe"
        return f"{f'{ages:,.0f}' if ages < 1e6 else f'10^{log10(ages):.0f}'} times the age of the universe"
    name = [name for name, span in SPANS.items() if span <= seconds][-1]
    return count(round(two_digits(seconds / SPANS[name])), name)


def number_card(dials: int, width: int, height: int) -> Card:
    """Written out in full."""
    groups, across = f"{SETTINGS**dials:,}".replace(",", ", ").split(), max(width // 4, 1)
    lines = [
        "".join(groups[first : first + across]).replace(",", " ") for first in range(0, len(groups), across)
    ]
    return Card(_title(dials) + Text(", in scores", "caption"), Text("\n".join(lines), "walker"))


def cost_card(dials: int, framed: float, width: int, height: int) -> Card:
    """A bar for each number of dials, up to `dials`. The camera has room for `framed` of them."""
    canvas = draw(Plot(Axis(0.5, framed + 0.5), Axis(0, framed, kind="bare")), width, height, 0)
    under = np.rint(canvas.centres()[0])
    beyond = under > log10(UNIVERSE * BILLION)
    canvas.bars((under <= dials) * under / framed, np.where(beyond, "refused", "footprint"))
    rows = {canvas.row(log10(seconds * BILLION)): (name, seconds) for name, seconds in LANDMARKS.items()}
    for row, (name, seconds) in rows.items():
        line = canvas.blank()
        line.write(0, row, "╌" * width, "faint")
        canvas.lay_over(line)
        canvas.write(0, row, f"{name} ", "strong" if dials > log10(seconds * BILLION) else "muted")
    return Card(
        Text.assemble("Time", (" by number of dials", "caption")),
        canvas,
        "10 times as long with each dial",
    )
