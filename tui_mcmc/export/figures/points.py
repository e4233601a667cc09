"""Points on paper: thinned where they would only cover one another, and as contours where they crowd."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from tui_mcmc.core.arrays import Array
from tui_mcmc.export.figures.inks import ink
from tui_mcmc.views.plot.marks import Dots, Symbol

_MARKERS: dict[Symbol, tuple[str, float, bool]] = {  # Matplotlib's name, its size, and whether it is filled
    "ball": ("o", 6, True),
    "bead": ("o", 3.5, True),
    "ring": ("o", 6, False),
    "small ring": ("o", 3.5, False),
    "cross": ("x", 4, True),
    "fault": ("X", 6, True),
    "pointer": ("v", 6, True),
    "diamond": ("D", 5, True),
}
_GRAIN = 320, 110  # across and up: points closer than this are one dot, which keeps a page small
_FEW = 150  # points that can be drawn large
_CROWD = 500  # points enough for contours
_HELD = 0.95, 0.8, 0.5  # the share of a crowd inside each contour
_BINS = 48


def marker(symbol: Symbol, role: str) -> dict[str, Any]:
    shape, size, filled = _MARKERS[symbol]
    face = ink(role) if filled else "none"
    return {"marker": shape, "ms": size, "color": ink(role), "mfc": face, "linestyle": "none"}


def dots(axes: Axes, mark: Dots) -> None:
    x, y = _shares(axes, mark.x, mark.y)
    if isinstance(mark.role, str):
        size = 4 if len(x) <= _FEW else 2.4 if len(x) <= 10 * _FEW else 1.5
        _dust(axes, x, y, ink(mark.role), size, 0.25 if mark.role == "faint" else 0.85)
    elif len(x) < _CROWD:
        _dust(axes, x, y, ink(mark.role[1]), 2.4, 0.8)
    else:
        _crowd(axes, x, y, [ink(role) for role in mark.role])


def _shares(axes: Axes, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """How far across and up each point is, for those that are on the plot."""
    ends = np.array([axes.get_xlim(), axes.get_ylim()])
    with np.errstate(all="ignore"):
        shares = (np.array([np.ravel(x), np.ravel(y)], float) - ends[:, :1]) / np.diff(ends)
    across, up = shares[:, ((shares >= 0) & (shares <= 1)).all(axis=0)]
    return across, up


def _dust(axes: Axes, x: Array, y: Array, colour: str, size: float, alpha: float) -> None:
    """One line of round-ended specks, which is a quarter of the bytes of as many markers."""
    _, kept = np.unique(
        np.round(x * _GRAIN[0]) * (_GRAIN[1] + 1) + np.round(y * _GRAIN[1]), return_index=True
    )
    x, y = (values[kept, None] + [0, 1e-5, np.nan] for values in (x, y))
    style: dict[str, Any] = {
        "color": colour,
        "lw": size,
        "alpha": alpha,
        "solid_capstyle": "round",
        "snap": False,
    }
    axes.plot(x.ravel(), y.ravel(), transform=axes.transAxes, **style)


def _crowd(axes: Axes, x: Array, y: Array, colours: list[str]) -> None:
    counts, edges, _ = np.histogram2d(y, x, _BINS, [[0, 1], [0, 1]])
    density = gaussian_filter(counts, 1.2)
    under = density[tuple(np.minimum(np.array([y, x]) * _BINS, _BINS - 1).astype(int))]
    levels = np.unique([*np.quantile(under, 1 - np.array(_HELD)), 2 * density.max()])
    strays = np.flatnonzero(under < levels[0])[:: len(x) // 4000 + 1]
    _dust(axes, x[strays], y[strays], colours[0], 1.3, 0.7)
    centres = (edges[1:] + edges[:-1]) / 2
    tints = [(colours[0], 0.4), (colours[0], 0.9), (colours[1], 1)][1 - len(levels) :]
    axes.contourf(centres, centres, density, levels, colors=tints, transform=axes.transAxes)
