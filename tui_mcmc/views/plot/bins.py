"""Bars in character cells, where a bin is a column."""

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.views.plot.canvas import SYMBOLS, Canvas
from tui_mcmc.views.plot.marks import Balance, Chances, Histogram

BRACKETED = 5  # rows, from which one can be spared for the 95% bracket


def histogram(canvas: Canvas, mark: Histogram) -> None:
    rows, centres = canvas.rows, canvas.centres()[0]
    floor = int(mark.bracket is not None and rows >= BRACKETED)
    bars = _shares(canvas, mark.values)
    line = np.zeros(1) if mark.exact is None else _shares(canvas, mark.exact)
    least = 2 * (rows - floor) / max(len(mark.values), 1) / 1.03 if mark.bricks else 0
    scale = (rows - floor) / rows / (1.03 * max(bars.max(), line.max(), least) or 1)
    if mark.falling:
        _falling(canvas, *mark.falling, bars * scale + floor / rows)
    roles = np.where(_lit(canvas, mark), mark.role, mark.dim or mark.role)
    if len(mark.values):
        roles = _owners(canvas, mark, scale, floor) if mark.owners else roles
        canvas.bars(bars * scale, roles, floor=floor)
        if mark.bracket and floor and np.isfinite(mark.bracket).all():
            _bracket(canvas, *mark.bracket)
    if mark.exact is not None:
        heights = np.where(line * scale > 0.004, line * scale + floor / rows, np.nan)
        canvas.line(centres, heights, "exact", merge=True)
        # The curve has wiped out the bars that share its cell, and a tail that is there would seem missing.
        tails = (bars * scale * rows < 1) & (bars > line / 2)
        canvas.bars(bars * scale * tails, roles, floor=floor)
    if mark.prior:
        belief = np.interp(centres, *mark.prior)
        belief *= 0.9 / (belief.max() or 1)
        heights = np.where(belief > 0.02, floor / rows + (1 - floor / rows) * belief, np.nan)
        canvas.line(centres, heights, "prior", merge=True)


def _bins(canvas: Canvas) -> Array:
    """The x that each column stands for. Where a series' rows are wider than columns, each row is one bar."""
    centres, x = canvas.centres()[0], canvas.x
    return np.rint(centres) if x.timeline and x.high - x.low < canvas.columns else centres


def _shares(canvas: Canvas, values: Array) -> Array:
    """The share of the values in each column's bin."""
    bins = _bins(canvas)
    if np.diff(bins).all():
        return canvas.x.histogram(values, canvas.columns)
    rows = Axis(bins[0] - 0.5, bins[-1] + 0.5).histogram(values, int(bins[-1] - bins[0]) + 1)
    return rows[(bins - bins[0]).astype(int)]


def _falling(canvas: Canvas, x: float, share: float, tops: Array) -> None:
    if 0 <= (column := canvas.column(x)) < canvas.columns:
        row = int(share * (1 - tops[column]) * canvas.rows)
        canvas.write(column, row, "■", "heat3")


def _owners(canvas: Canvas, mark: Histogram, scale: float, floor: int) -> np.ndarray:
    """The bars are stacked, and each cell goes to the owner at the middle of its filled part."""
    turns = len(mark.owners)
    tops = np.cumsum([_shares(canvas, mark.values[turn::turns]) for turn in range(turns)], axis=0)
    tops *= scale * canvas.rows / turns
    feet = np.arange(-floor, canvas.rows - floor)[::-1, None]
    middles = (feet + np.minimum(feet + 1, tops[-1])) / 2
    return np.array(mark.owners)[(tops[:-1, None] < middles).sum(0)]


def _lit(canvas: Canvas, mark: Histogram) -> np.ndarray:
    """A column at a split goes by its centre. An interval lights every column that it touches."""
    low, high = mark.lit or (-np.inf, np.inf)
    bins = _bins(canvas)
    if np.isinf([low, high]).any():
        return (bins > low) & (bins <= high)
    first, last = (bins[min(max(canvas.column(end), 0), canvas.columns - 1)] for end in (low, high))
    return (bins >= first) & (bins <= last)


def _bracket(canvas: Canvas, low: float, high: float) -> None:
    first, last = max(canvas.column(low), 0), min(canvas.column(high), canvas.columns - 1)
    inner = last - first - 1
    bare = f"╰{'─' * inner}╯" if inner >= 0 else "╵"
    canvas.write(first, canvas.rows - 1, f"╰{' 95% ':─^{inner}}╯" if inner >= 5 else f"{bare} 95%", "muted")


def balance(canvas: Canvas, mark: Balance) -> None:
    rows, columns, left, right = canvas.rows, canvas.columns, mark.left, mark.right
    span = 1 if len(mark.values) > 32 * columns else 2  # columns to a bin
    bins = (np.arange(columns) - canvas.column(0)) // span
    bins -= bins[0]
    shares = np.bincount(bins, canvas.x.histogram(mark.values, columns))[bins]
    tallest = max(rows - 2, 1) / rows
    heights = np.maximum(tallest * shares / (shares.max() or 1), (shares > 0) / (8 * rows))
    canvas.bars(heights, [(left if x < 0 else right).role for x in canvas.centres()[0]])
    if rows > 2:
        room = max(columns // 2 - 10, 1)
        ahead = f"{right.name[:room]} wins →"
        canvas.write(0, 0, f"← {left.name[:room]} wins", left.role)
        canvas.write(columns - len(ahead), 0, ahead, right.role)
        canvas.write(canvas.column(mark.mean), 1, SYMBOLS["pointer"], "strong")


def chances(canvas: Canvas, mark: Chances) -> None:
    """Each is drawn where its row begins. A column in which none begins goes on showing the last."""
    length, columns = len(mark.chances), np.arange(canvas.columns + 1)
    edges = np.searchsorted(canvas.x.share(np.arange(length) - 0.5) * canvas.columns, columns)
    starts = np.minimum(edges[:-1], edges[1:] - 1).clip(0)
    heights = np.add.reduceat(np.nan_to_num(mark.chances[: max(edges[-1], 1)]), starts)
    across = canvas.centres()[0]
    heights[(across < -0.5) | (across > length - 0.5)] = 0
    heights = mark.scaled(heights, starts)
    inside = np.zeros(canvas.columns, bool)
    for first, last in mark.lit:
        inside |= (np.r_[starts[1:], length] >= first) & (starts <= last)
    canvas.bars(heights, [mark.role if lit else mark.dim for lit in inside])
