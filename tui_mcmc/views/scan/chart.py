"""The chosen chart, drawn large: its data and fitted levels, and when it changed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rich.text import Text

from tui_mcmc.axis import Axis
from tui_mcmc.figures import printable
from tui_mcmc.series import Series
from tui_mcmc.triage.charts import Detail
from tui_mcmc.triage.generated import Truth
from tui_mcmc.triage.results import ChartResult
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot import Plot, gutter_for
from tui_mcmc.views.scan import cells

_DRAWN = 20_000  # points; more would only fill the same dots
_CLOSE = 24  # points on each side of a change, in its close-up
_TALLEST = 14  # rows, for the widest labels that the data's axis can have


@dataclass(frozen=True, eq=False)
class Chosen:
    """`detail` is None until it has been worked out, and for a skipped chart."""

    series: Series
    result: ChartResult
    states: list[str]
    detail: Detail | None = None
    truth: Truth | None = None  # of a generated chart

    @cached_property
    def whole(self) -> tuple[Axis, Axis, np.ndarray]:
        return self.view(0, len(self.series.values))

    def view(self, start: int, stop: int) -> tuple[Axis, Axis, np.ndarray]:
        """The axes for these rows, and the rows to draw. A few spikes may not flatten the rest."""
        x = Axis(start - 0.5, max(stop, 1) - 0.5, timeline=self.series.timeline)
        rows = np.arange(start, stop, (stop - start) // _DRAWN + 1)
        known = np.sort(self.series.values[rows][np.isfinite(self.series.values[rows])])
        changes = [change for change in self.result.changes if start <= change.index < stop]
        levels = [side.median for change in changes for side in (change.level_before, change.level_after)]
        tail = (known.size + 30) // 50
        if known.size and (low := known[tail]) < (high := known[-1 - tail]):
            bulk = Axis.around([low, high, *levels], margin=0.6)
            known = known[(known >= bulk.low) & (known <= bulk.high)]
        return x, Axis.around(np.r_[known, levels]), rows


def data_card(chosen: Chosen, width: int, height: int) -> Card:
    title = printable(chosen.result.name)
    if not len(chosen.series.values):
        return Card(title, Text("There is nothing to draw.", "muted"))
    note = Text.assemble(("⠒⠒", "walker"), " fitted level") if chosen.detail else ""
    return Card(title, data_plot(chosen, width, height), note)


def position_card(chosen: Chosen, width: int, height: int) -> Card:
    if not len(chosen.series.values):
        return Card("When", Text())
    plot = position_plot(chosen, width, height)
    if head := chosen.result.headline:
        return Card("When it changed", plot, f"95%: {cells.between(head)}")
    return Card("When it might have changed", plot)


def close_card(chosen: Chosen, width: int, height: int) -> Card:
    """The points on either side of the change or, if there is none, the latest ones."""
    head, length = chosen.result.headline, len(chosen.series.values)
    if not length:
        return Card("Close up", Text())
    reach = min(max(_CLOSE, head.high_index - head.low_index) if head else _CLOSE, max(length // 4, 4))
    stop = min(head.index + reach, length) if head else length
    x, y, rows = chosen.view(max(stop - 2 * reach, 0), stop)
    return Card("Close up" if head else "Lately", _draw(Plot(width, height, x, y), chosen, rows))


def data_plot(chosen: Chosen, width: int, height: int) -> Plot:
    x, y, rows = chosen.whole
    return _draw(Plot(width, height, x, y, gutter_for(y, _TALLEST)), chosen, rows)


def _draw(plot: Plot, chosen: Chosen, rows: np.ndarray) -> Plot:
    values, head = chosen.series.values[rows], chosen.result.headline
    for change in chosen.result.changes:
        plot.upright(change.index - 0.5, "┊", "trail")
    plot.dots(rows, values, "data")
    if detail := chosen.detail:
        x = plot.centres(2)[0]
        under = np.clip(np.round(x).astype(int), 0, len(detail.level) - 1)
        level, spread = detail.level[under], detail.spread[under]
        plot.band((level - spread)[::2], (level + spread)[::2])
        plot.dots(x, level, "walker", merge=True)
    if head:
        plot.upright(head.index - 0.5, "┃", "walker")
    for off, row, glyph in ((values > plot.y.high, 0, "↑"), (values < plot.y.low, plot.rows - 1, "↓")):
        for column in np.unique((plot.x.share(rows[off]) * plot.columns).astype(int)):
            plot.write(column, row, glyph, "caution")
    return plot


def position_plot(chosen: Chosen, width: int, height: int) -> Plot:
    """Each change's posterior is drawn to its own height, or a sharp one would hide a vague one."""
    result, detail, (x, y, _) = chosen.result, chosen.detail, chosen.whole
    plot = Plot(width, height, x, gutter=gutter_for(y, _TALLEST))
    if detail is None:
        return plot
    # A change is drawn where its row begins. A column in which none begins goes on showing the last.
    begins, columns = x.share(np.arange(result.n) - 0.5) * plot.columns, np.arange(plot.columns)
    starts = np.minimum(np.searchsorted(begins, columns), np.searchsorted(begins, columns + 1) - 1)
    heights = np.add.reduceat(np.nan_to_num(detail.position), starts)
    places = [change.index for change in result.changes]
    nearest = np.searchsorted((np.array(places[1:]) + places[:-1]) / 2, starts)
    for place in np.unique(nearest):
        peak = result.changes[place].probability if places else min(2 * result.p_change, 1)
        heights[nearest == place] *= peak / (heights[nearest == place].max() or 1)
    inside = np.zeros(plot.columns, bool)
    for change in result.changes:
        inside |= (np.r_[starts[1:], result.n] >= change.low_index) & (starts <= change.high_index)
    plot.bars(heights, ["footprint" if lit else "heat0" for lit in inside])
    for row in chosen.truth.changes if chosen.truth and plot.rows > 1 else ():
        plot.write(plot.column(row - 0.5), 0, "▼", "exact")
    return plot
