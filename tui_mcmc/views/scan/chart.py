"""The chosen chart, drawn large: its data and fitted levels, when it changed, and the verdict in words."""

from dataclasses import dataclass

import numpy as np
from rich.console import Group
from rich.table import Table
from rich.text import Text

from tui_mcmc.axis import Axis
from tui_mcmc.figures import percent, printable
from tui_mcmc.series import Series
from tui_mcmc.triage.charts import Detail
from tui_mcmc.triage.results import Change, ChartResult
from tui_mcmc.views.card import Card
from tui_mcmc.views.glyphs import meter
from tui_mcmc.views.plot import Plot, gutter_for
from tui_mcmc.views.scan import cells

_DRAWN = 20_000  # points; more would only fill the same dots
_TALLEST = 14  # rows, for the widest labels that the data's axis can have


@dataclass(frozen=True, eq=False)
class Chosen:
    """`detail` is None until it has been worked out, and for a skipped chart."""

    series: Series
    result: ChartResult
    states: list[str]
    detail: Detail | None = None

    @property
    def x(self) -> Axis:
        return Axis(-0.5, max(len(self.series.values), 1) - 0.5, timeline=self.series.timeline)

    @property
    def rows(self) -> np.ndarray:
        return np.arange(0, len(self.series.values), len(self.series.values) // _DRAWN + 1)

    @property
    def y(self) -> Axis:
        """Room for all the data, unless a few spikes would flatten the rest."""
        values = self.series.values[self.rows]
        known = np.sort(values[np.isfinite(values)])
        if not known.size:
            return Axis(0, 1)
        levels = [side.median for c in self.result.changes for side in (c.level_before, c.level_after)]
        bulk = Axis.around([known[known.size // 50], known[-1 - known.size // 50], *levels], margin=0.6)
        if known[known.size // 50] == known[-1 - known.size // 50]:
            return Axis.around(known)
        return Axis.around([*known[(known >= bulk.low) & (known <= bulk.high)], *levels])


def data_card(chosen: Chosen, width: int, height: int) -> Card:
    series, result, detail, rows, y = chosen.series, chosen.result, chosen.detail, chosen.rows, chosen.y
    title = printable(result.name)
    if not len(rows):
        return Card(title, Text("There is nothing to draw.", "muted"))
    plot = Plot(width, height, chosen.x, y, gutter_for(y, _TALLEST))
    values = series.values[rows]
    if detail:
        under = np.clip(np.round(plot.centres()[0]).astype(int), 0, result.n - 1)
        plot.band(detail.level[under] - detail.spread[under], detail.level[under] + detail.spread[under])
    if len(rows) < plot.columns:
        plot.line(rows, values, "faint")
    plot.dots(rows, values, "data")
    if detail:
        _draw_level(plot, detail.level[under])
    for change in result.changes:
        plot.upright(change.index, "┃" if change is result.headline else "│", "walker")
    for off, row, glyph in ((values > y.high, 0, "↑"), (values < y.low, plot.rows - 1, "↓")):
        for column in np.unique((chosen.x.share(rows[off]) * plot.columns).astype(int)):
            plot.write(column, row, glyph, "caution")
    note = Text.assemble(("━", "walker"), " fitted level") if detail else Text()
    return Card(title, plot, note)


def _draw_level(plot: Plot, level: np.ndarray) -> None:
    """A solid rule where the level is flat, and a fine line where it slopes."""
    x = plot.centres()[0]
    still = np.diff(level) == 0
    flat = np.r_[still, False] | np.r_[False, still]
    jumps = np.abs(np.diff(level, prepend=level[0])) > 2 * (plot.y.high - plot.y.low) / plot.rows
    plot.line(x, np.where(flat | jumps, np.nan, level), "walker")
    for column in np.flatnonzero(flat):
        plot.write(column, plot.row(level[column]), "━", "walker")


def position_card(chosen: Chosen, width: int, height: int) -> Card:
    """Each change's posterior is drawn to its own height, or a sharp one would hide a vague one."""
    result, detail = chosen.result, chosen.detail
    title = "When it changed" if result.changes else "When it might have changed"
    if not len(chosen.rows):
        return Card("", Text())
    plot = Plot(width, height, chosen.x, gutter=gutter_for(chosen.y, _TALLEST))
    if detail is None:
        return Card(title, plot)
    starts = np.arange(plot.columns) * result.n // plot.columns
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
    return Card(title, plot, _interval(head) if (head := result.headline) else "")


def _interval(change: Change) -> str:
    if change.low == change.high:
        return f"95% on {cells.moment(change.at)}"
    low, high = change.low, change.high
    high = high[11:] if len(high) > 10 and "T" in high and high[:10] == low[:10] else high
    return cells.moment(f"95% from {low} to {high}")


def reason(chosen: Chosen) -> Text:
    """The verdict in two lines, for a screen with no room for its card."""
    result = chosen.result
    if result.review:
        return Text.assemble(
            ("! ", "caution"), (printable(result.review), "strong"), " ", printable(result.reason)
        )
    return Text(printable(result.reason), "strong")


def verdict_card(chosen: Chosen, width: int, height: int) -> Card:
    result = chosen.result
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="muted", no_wrap=True)
    if result.verdict != "skipped":
        said = percent(result.p_change)
        bar = meter(result.p_change, max(width - 22, 4), "footprint")
        facts.add_row("chance", Text.assemble(bar, " ", said))
    for change, state in zip(result.changes, chosen.states, strict=False):
        when = Text.assemble(cells.moment(change.at), " ", cells.badge(state))
        facts.add_row("")
        facts.add_row("when", when)
        facts.add_row(
            change.kind.replace("slope", "level"),
            Text.assemble(cells.levels(change), "  ", cells.shift(change)),
        )
    parts: list[Text | Table] = [Text(printable(result.reason), "strong")]
    if result.review:
        parts.append(Text.assemble(("! ", "caution"), (printable(result.review), "caution")))
    parts.append(facts)
    notes = result.notes[:-1] if result.verdict == "skipped" else result.notes
    parts.append(Text(printable(" ".join(notes)), "muted"))
    state = min(chosen.states, key=list(cells.BADGES).index, default="open")
    note = Text.assemble(cells.badge(state), "" if state in ("new", "open") else f" {state}")
    return Card("Verdict", Group(*(piece for part in parts for piece in (part, Text()))), note)
