"""Histograms and their kin. Their plots have no y axis, and run from 0 to 1."""

import numpy as np
from matplotlib.axes import Axes

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.core.axis import Axis
from tui_mcmc.export.figures.inks import ink
from tui_mcmc.views.plot.marks import Balance, Chances, Histogram

_TALLEST = 0.86  # which leaves room for captions
_MOST_BARS = 400


def _bins(values: Array) -> int:
    return int(np.clip(2 * len(values) ** (1 / 3), 12, 60))


def _bars(axes: Axes, edges: Array, heights: Array, lit: Mask, bright: str, dim: str) -> None:
    for chosen, colour, alpha in ((lit, bright, 1), (~lit, dim, 1 if ink(dim) != ink("heat0") else 0.55)):
        axes.stairs(np.where(chosen, heights, 0), edges, fill=True, color=ink(colour), alpha=alpha, lw=0)


def _edges(x: Axis, bins: int, through: float) -> Array:
    """Even bins over the axis, with an edge at `through`."""
    width = (x.high - x.low) / bins
    first = through - np.ceil((through - x.low) / width) * width
    return first + width * np.arange(bins + 2)


def histogram(axes: Axes, x: Axis, mark: Histogram) -> None:
    low, high = mark.lit or (-np.inf, np.inf)
    split = next((end for end in (low, high) if x.low < end < x.high), x.low)
    edges = _edges(x, _bins(mark.values), split)
    centres = (edges[1:] + edges[:-1]) / 2
    bars, line = (
        np.histogram(values, edges)[0] / max(len(values), 1)
        for values in (mark.values, np.empty(0) if mark.exact is None else mark.exact)
    )
    scale = _TALLEST / (max(bars.max(), line.max()) or 1)
    lit = (centres >= low) & (centres <= high)
    _bars(axes, edges, bars * scale, lit, mark.role, mark.dim or mark.role)
    if mark.exact is not None:
        axes.plot(centres, line * scale, color=ink("exact"))
    if mark.prior:
        across, belief = mark.prior
        axes.plot(across, belief * _TALLEST / (belief.max() or 1), color=ink("prior"), linestyle="--")
    if mark.bracket:
        axes.plot(mark.bracket, [0, 0], color=ink("strong"), lw=2.5, solid_capstyle="butt", zorder=5)


def balance(axes: Axes, x: Axis, mark: Balance) -> None:
    edges = _edges(x, _bins(mark.values), 0)
    counts = np.histogram(mark.values, edges)[0]
    heights = 0.75 * counts / (counts.max() or 1)
    _bars(axes, edges, heights, edges[1:] + edges[:-1] < 0, mark.left.role, mark.right.role)
    axes.plot(mark.mean, 0.8, "v", color=ink("strong"), ms=5)
    sides = (
        (0.01, "left", f"← {mark.left.name} wins", mark.left),
        (0.99, "right", f"{mark.right.name} wins →", mark.right),
    )
    for across, side, words, named in sides:
        axes.text(across, 0.99, words, color=ink(named.role), ha=side, va="top", transform=axes.transAxes)


def chances(axes: Axes, mark: Chances) -> None:
    length = len(mark.chances)
    starts = np.arange(0, length, length // _MOST_BARS + 1)
    heights = np.add.reduceat(np.nan_to_num(mark.chances), starts)
    heights = mark.scaled(heights, starts)
    edges, lit = np.r_[starts, length], np.zeros(len(starts), bool)
    for first, last in mark.lit:
        lit |= (edges[1:] > first) & (starts <= last)
    _bars(axes, edges - 1.0, heights, lit, mark.role, mark.dim)  # centred on the gap before each row
