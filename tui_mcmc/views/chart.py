"""One chart drawn large: its points and fitted levels, and under them the chance of each position."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.console import Group

from tui_mcmc.axis import Axis
from tui_mcmc.figures import percent
from tui_mcmc.series import Series
from tui_mcmc.triage.charts import Detail
from tui_mcmc.views.plot import Plot
from tui_mcmc.views.report import report, sentences


def chart_plot(series: Series, chart: Detail, width: int, height: int) -> Plot:
    """The bottom third is kept for the position's posterior, where there is a change to place."""
    rows, result = np.arange(len(series.values)), chart.result
    under = max(height // 4, 1) if height > 3 and result.p_change > 0.2 else 0
    fitted = np.concatenate([chart.cleaned, chart.level])
    reach = Axis.around(fitted, margin=0.5)  # a lone spike does not flatten the rest
    y = Axis.around(np.append(fitted, series.values.clip(reach.low, reach.high)), margin=0.02)
    x = Axis(-0.5, len(rows) - 0.5, timeline=series.timeline)
    plot = Plot(width, height - under, x, y)
    at = np.rint(plot.centres()[0]).astype(int).clip(0, len(rows) - 1)
    plot.band(chart.level[at] - chart.spread[at], chart.level[at] + chart.spread[at])
    plot.dots(rows, series.values.clip(y.at(0.001), y.at(0.999)), "data")
    plot.line(rows, np.where(np.isin(rows, [c.index for c in result.changes]), np.nan, chart.level), "walker")
    for change in result.changes:
        plot.upright(change.index, "┊", "walker")
    if under:
        below = Plot(width, under, x, gutter=plot.gutter)
        shares = np.diff(
            np.interp(
                np.linspace(0, len(rows), below.columns + 1),
                np.arange(len(rows) + 1),
                np.append(0, chart.position.cumsum()),
            )
        )
        below.bars(shares / (shares.max() or 1) * min(result.p_change * 1.05, 1), "footprint")
        plot.extend(below)
    return plot


@dataclass(frozen=True, eq=False)
class ChartAnswer:
    """The checked answer for one chart."""

    series: Series
    chart: Detail
    seed: int

    def to_dict(self) -> dict[str, Any]:
        return self.chart.result.to_dict() | {"seed": self.seed}


def chart_report(answer: ChartAnswer, width: int) -> Group:
    result = answer.chart.result
    lines = [*map(str, result.changes)] or [result.reason]
    if len(result.changes) > 1:
        lines.insert(0, f"There are {len(result.changes)} changes.")
    elif result.changes:
        change = result.changes[0]
        lines += [
            f"The chance of an abrupt change is {percent(result.p_change)}.",
            f"The level was {change.level_before} and became {change.level_after}.",
            f"The spread was {change.spread_before} and became {change.spread_after}.",
        ]
    else:
        lines.insert(
            0, "There is probably no change." if result.p_change < 0.5 else "No one change is likely."
        )
    method = (
        "the walkers agree and are worth 20,000 independent draws"
        if result.changes
        else "every position was summed"
    )
    notes = [*([result.review] if result.review else []), *result.notes]
    if result.converged is False:
        method, notes = (
            "the walkers did not converge",
            ["The walkers disagree: do not trust the intervals.", *notes],
        )
    plot = chart_plot(answer.series, answer.chart, width, 13)
    method = f"{result.n:,} points · {method} · seed {answer.seed}"
    return report(f"When did {result.name} change?", plot, sentences(lines), notes=notes, method=method)
