"""The chosen chart, drawn large: its data and fitted levels, and when it changed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rich.text import Text

from tui_mcmc.changes.detect import Detail
from tui_mcmc.changes.generated import ChartTruth
from tui_mcmc.changes.results import ChartResult
from tui_mcmc.changes.review.together import Event
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import printable
from tui_mcmc.core.series import Series
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot.canvas import Canvas, gutter_for
from tui_mcmc.views.plot.marks import Chances, Dots, Levels, Mark, Plot, Pointer, Rule, Strays
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.scan import cells
from tui_mcmc.views.scan.across import Across

_DRAWN = 20_000  # points; more would only fill the same dots
_CLOSE = 24  # points on each side of a change, in its close-up
_HEIGHTS = 8, 14, 20, 28  # rows that the data's plot may have: a taller one has finer, longer labels


@dataclass(frozen=True, eq=False)
class Chosen:
    """`detail` is None until it has been worked out, and for a skipped chart."""

    series: Series
    result: ChartResult
    states: list[str]
    detail: Detail | None = None
    truth: ChartTruth | None = None  # of a generated chart
    event: Event | None = None  # that the change on show is part of

    @cached_property
    def across(self) -> Across:
        return Across.of(self.series.timeline)

    @cached_property
    def whole(self) -> tuple[Axis, Axis, np.ndarray]:
        return self.view(0, len(self.series.values))

    def view(self, start: int, stop: int) -> tuple[Axis, Axis, np.ndarray]:
        """The axes for these rows, and the rows to draw. A few spikes may not flatten the rest."""
        x = self.across.axis(start, stop)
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
    change = Text.assemble(("  ┃", "walker"), " change") if chosen.result.changes else ""
    key = Text.assemble(("⠂", "data"), " data  ", ("⠒⠒", "walker"), " fitted level", change)
    note = key if chosen.detail else ""
    return Card(title, aligned(levels_plot(chosen), chosen, width, height), note)


def position_card(chosen: Chosen, width: int, height: int) -> Card:
    if not len(chosen.series.values):
        return Card("When", Text())
    plot = aligned(position_plot(chosen), chosen, width, height)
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
    plot = _plot(chosen, *chosen.view(max(stop - 2 * reach, 0), stop))
    return Card("Close up" if head else "Lately", draw(plot, width, height))


def aligned(plot: Plot, chosen: Chosen, width: int, height: int) -> Canvas:
    """Drawn so that its columns line up with those of the chart's other plots."""
    return draw(plot, width, height, max(gutter_for(chosen.whole[1], rows) for rows in _HEIGHTS))


def levels_plot(chosen: Chosen) -> Plot:
    """The whole chart, with its changes and the levels between them."""
    return _plot(chosen, *chosen.whole)


def _plot(chosen: Chosen, x: Axis, y: Axis, rows: np.ndarray) -> Plot:
    values, head = chosen.series.values[rows], chosen.result.headline
    across = chosen.across
    marks: list[Mark] = [Rule(across.before(change.index), "trail") for change in chosen.result.changes]
    marks.append(Dots(across.places[rows], values, "data"))
    if detail := chosen.detail:
        marks.append(Levels(across.held(detail.level), across.held(detail.spread), "walker"))
    if head:
        marks.append(Rule(across.before(head.index), "walker", solid=True))
    return Plot(x, y, [*marks, Strays(across.places[rows], values, "caution")])


def position_plot(chosen: Chosen) -> Plot:
    """Each change's posterior is drawn to its own height, or a sharp one would hide a vague one."""
    result, plot = chosen.result, Plot(chosen.whole[0])
    if chosen.detail is None:
        return plot
    across = chosen.across
    peaks = [(across.tick(change.index), change.probability) for change in result.changes]
    lit = [(across.tick(change.low_index), across.tick(change.high_index)) for change in result.changes]
    return plot.plus(
        Chances(
            across.summed(chosen.detail.position),
            peaks or [(0, min(2 * result.p_change, 1))],
            lit,
            "footprint",
            "heat0",
        ),
        *(Pointer(across.before(row), "exact") for row in (chosen.truth.changes if chosen.truth else ())),
    )
