"""A figure's panels laid out on one sheet, as SVG or PNG."""

import io
import warnings
from collections.abc import Sequence
from threading import Lock
from typing import Any

import matplotlib.figure
import matplotlib.style
from matplotlib.axes import Axes

from tui_mcmc.core.figures import printable
from tui_mcmc.export.document import Figure, Subplot
from tui_mcmc.export.figures.inks import ink
from tui_mcmc.export.figures.panel import draw
from tui_mcmc.views.plot.marks import Lanes, Plot

WIDTH = 7.2  # inches: two columns of a journal
_DOTS_AN_INCH = 300
_STRIP = 0.22  # of a plot's height, for the strip below it
_LONGEST_TITLE = 90
_STYLE = {
    "font.size": 8.5,
    "text.parse_math": False,  # users' names may hold dollars
    "text.color": ink("text"),
    "axes.edgecolor": ink("faint"),
    "axes.labelcolor": ink("muted"),
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9.5,
    "xtick.color": ink("muted"),
    "ytick.color": ink("muted"),
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.5,
    "svg.fonttype": "none",  # so that text can be searched and edited
}
_ONE_AT_A_TIME = Lock()  # Matplotlib's settings are global


def picture(figure: Figure, form: str) -> bytes:
    """`form` is "svg" or "png". The same figure always gives the same bytes."""
    style: list[Any] = ["default", _STYLE, {"svg.hashsalt": figure.name}]
    with _ONE_AT_A_TIME, matplotlib.style.context(style), warnings.catch_warnings():
        if form == "svg":  # whatever opens it brings its own fonts
            warnings.filterwarnings("ignore", "Glyph .* missing")
        sheet = _corner(figure.rows) if figure.corner else _stacked(figure.rows)
        unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"] if form == "svg" else ["Software"])
        sheet.savefig(content := io.BytesIO(), format=form, dpi=_DOTS_AN_INCH, metadata=unsigned)
    return content.getvalue()


def _height(plot: Plot) -> float:
    """In inches, without its title and labels."""
    if isinstance(plot.y, Lanes):
        lanes = len(plot.y.names)
        return lanes * max(0.34 if lanes <= 10 else 0.17, 0.14 * plot.y.depth)
    return 1.75 * (1 + _STRIP * bool(plot.below)) if plot.y else 1.05


def _stacked(rows: Sequence[Sequence[Subplot]]) -> matplotlib.figure.Figure:
    heights = [max(_height(panel.plot) for panel in row) for row in rows]
    sheet = matplotlib.figure.Figure((WIDTH, sum(heights) + 0.75 * len(rows)), layout="constrained")
    columns = max(map(len, rows))
    grid = sheet.add_gridspec(len(rows), columns, height_ratios=heights)
    for down, row in enumerate(rows):
        for across, panel in enumerate(row):
            axes = sheet.add_subplot(grid[down, across] if len(row) > 1 else grid[down, :])
            _panel(axes, panel, WIDTH / len(row) - 0.8)
    return sheet


def _panel(axes: Axes, panel: Subplot, inches: float) -> None:
    draw(axes, panel.plot, inches)
    title, most = printable(panel.title), int(_LONGEST_TITLE * inches / WIDTH)
    title = title if len(title) <= most else f"{title[: most // 2]}…{title[-most // 2 :]}"
    key = axes.get_legend()
    crowded = key and len(title) + sum(len(entry.text) + 4 for entry in panel.plot.key[:3]) > most
    axes.set_title(
        title, loc="left", weight="bold", pad=6 + 12 * -(-len(panel.plot.key) // 3) * bool(crowded)
    )
    if not key and len(title) + len(panel.note) < 1.15 * most:
        axes.text(
            1, 1.03, printable(panel.note), ha="right", color=ink("muted"), size=8, transform=axes.transAxes
        )
    if panel.plot.below:
        strip = axes.inset_axes((0, -_STRIP - 0.04, 1, _STRIP))
        draw(strip, panel.plot.below, inches)
        strip.set_ylabel("when", size=8)
        axes.set(xticks=[], xlabel="")


def _corner(rows: Sequence[Sequence[Subplot]]) -> matplotlib.figure.Figure:
    size = len(rows)
    side = min(WIDTH, 1 + 1.8 * size)
    sheet = matplotlib.figure.Figure((side, 0.9 * side))
    margins = {"left": 0.85 / side, "bottom": 0.6 / side, "right": 1 - 0.15 / side, "top": 1 - 0.4 / side}
    grid = sheet.add_gridspec(size, size, wspace=0.1, hspace=0.1, **margins)
    for down, row in enumerate(rows):
        for across, panel in enumerate(row):
            axes = sheet.add_subplot(grid[down, across])
            draw(axes, panel.plot, (side - 1) / size)
            axes.set_title(panel.note, size=7.5, pad=0, color=ink("muted"))
            axes.label_outer()
    sheet.align_ylabels()
    return sheet
