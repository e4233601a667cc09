"""One plot on Matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.lines import Line2D

from tui_mcmc.core.axis import Axis, Ticks
from tui_mcmc.core.figures import printable
from tui_mcmc.export.figures import bars, lanes, points
from tui_mcmc.export.figures.inks import ink
from tui_mcmc.views.plot import marks
from tui_mcmc.views.plot.marks import KeyEntry, Lanes, Mark, Plot

_LETTERS_AN_INCH = 13
_MOST_STEPS = 2000
_CORNERS = {"top left": (0.01, 0.99), "top right": (0.99, 0.99), "bottom right": (0.99, 0.02)}


def draw(axes: Axes, plot: Plot, inches: float) -> None:
    """`inches` is about how wide it will be, which settles how many ticks it can take."""
    axes.set_autoscale_on(False)
    axes.set_xlim(plot.x.low, plot.x.high)
    _set_ticks(axes.xaxis, plot.x, _fitting(plot.x, inches))
    if isinstance(plot.y, Lanes):
        lanes.name_lanes(axes, plot.y)
    elif plot.y:
        axes.set_ylim(plot.y.low, plot.y.high)
        _set_ticks(axes.yaxis, plot.y, plot.y.ticks(6 if inches > 2 else 4))
    else:
        axes.set(ylim=(0, 1), yticks=[])
        axes.spines["left"].set_visible(False)
    for mark in (*plot.backdrop, *plot.marks):
        _paint(axes, plot, mark)
    if plot.key:
        samples = [_sample(entry) for entry in plot.key]
        axes.legend(handles=samples, loc="lower right", bbox_to_anchor=(1, 1), ncols=min(len(samples), 3))


def _fitting(axis: Axis, inches: float) -> Ticks:
    """The most ticks whose labels do not touch."""
    options = (axis.ticks(most) for most in range(9, 1, -1))
    room = _LETTERS_AN_INCH * inches
    return next((t for t in options if sum(len(label) + 2 for _, label in t) <= room), axis.ticks(1))


def _set_ticks(side: XAxis | YAxis, axis: Axis, ticks: Ticks) -> None:
    inside = [tick for tick in ticks if axis.low <= tick[0] <= axis.high]
    side.set_ticks([value for value, _ in inside], [label for _, label in inside])
    side.set_label_text(printable(axis.name or (axis.timeline.name if axis.timeline else "")))


def _sample(entry: KeyEntry) -> Line2D:
    match entry.look:
        case "line" | "whiskers" | "band":
            return Line2D(
                [], [], color=ink(entry.role), lw=7 if entry.look == "band" else 1.5, label=entry.text
            )
        case symbol:
            return Line2D([], [], label=entry.text, **points.marker(symbol, entry.role))


def _paint(axes: Axes, plot: Plot, mark: Mark) -> None:
    match mark:
        case marks.Dots():
            points.dots(axes, mark)
        case marks.Symbols(x, y, symbol, role):
            axes.plot(x, y, **points.marker(symbol, role))
        case marks.Strays():
            _strays(axes, mark)
        case marks.Line():
            _line(axes, mark)
        case marks.Band(x, low, high, role):
            axes.fill_between(x, low, high, color=ink(role), lw=0, zorder=0)
        case marks.Levels():
            _levels(axes, mark)
        case marks.Rule(x, role, solid):
            axes.axvline(x, color=ink(role), lw=1, linestyle="-" if solid else (0, (3, 2)))
        case marks.Pointer(x, role):
            axes.plot(x, 0.96, transform=axes.get_xaxis_transform(), **points.marker("pointer", role))
        case marks.Caption(text, role, corner):
            up, side = corner.split()
            axes.text(*_CORNERS[corner], text, color=ink(role), ha=side, va=up, transform=axes.transAxes)
        case marks.Words(x, y, text, role):
            axes.annotate(text, (x, y), (0, 4), textcoords="offset points", ha="center", color=ink(role))
        case marks.Histogram():
            bars.histogram(axes, plot.x, mark)
        case marks.Balance():
            bars.balance(axes, plot.x, mark)
        case marks.Chances():
            bars.chances(axes, mark)
        case marks.Boxes():
            lanes.boxes(axes, mark)
        case marks.Whiskers():
            lanes.whiskers(axes, mark)
        case marks.Pin(lane, x, symbol, role):
            axes.plot(x, lane, **points.marker(symbol, role))
        case marks.Stem() if isinstance(plot.y, Lanes):
            lanes.stem(axes, mark, plot.y.depth)
        case _:
            raise NotImplementedError(f"{type(mark).__name__} belongs to the moving map, and is not printed")


def _line(axes: Axes, line: marks.Line) -> None:
    x, y = np.broadcast_arrays(np.atleast_2d(line.x), np.atleast_2d(line.y))
    many, behind = len(y) > 2, line.lies == "behind"
    style: dict[str, Any] = {"lw": 0.7 if many or x.shape[1] > 150 else 1.3, "alpha": 0.45 if many else 1}
    axes.plot(x.T, y.T, color=ink(line.role), zorder=1 if behind else 2, **style)


def _levels(axes: Axes, levels: marks.Levels) -> None:
    rows = np.arange(0, len(levels.level), len(levels.level) // _MOST_STEPS + 1)
    level, spread = levels.level[rows], levels.spread[rows]
    moves = np.r_[True, (np.diff(level) != 0) | (np.diff(spread) != 0)]
    edges = np.r_[rows[moves], len(levels.level)] - 0.5
    level, spread = level[moves], spread[moves]
    axes.stairs(level + spread, edges, baseline=level - spread, fill=True, color=ink("band"), lw=0, zorder=0)
    axes.stairs(level, edges, baseline=None, color=ink(levels.role), lw=1.4, zorder=3)


def _strays(axes: Axes, strays: marks.Strays) -> None:
    low, high = axes.get_ylim()
    for off, edge, shape in ((strays.y > high, 0.985, "^"), (strays.y < low, 0.015, "v")):
        x = strays.x[off][:: off.sum() // 200 + 1]
        axes.plot(
            x, [edge] * len(x), shape, color=ink(strays.role), ms=3.5, transform=axes.get_xaxis_transform()
        )
