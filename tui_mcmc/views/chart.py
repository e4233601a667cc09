"""One chart drawn large: its points and fitted levels, and under them the chance of each position."""

from dataclasses import replace
from typing import NamedTuple

from rich.console import Group

from tui_mcmc.core.figures import moment, percent
from tui_mcmc.scenarios.checked import ChartAnswer
from tui_mcmc.views.plot.marks import Plot
from tui_mcmc.views.report import report, sentences
from tui_mcmc.views.scan.chart import Chosen, aligned, levels_plot, position_plot

UNLIKELY = 0.25


def chart_plot(chosen: Chosen) -> Plot:
    """The position's posterior goes underneath, where there is a change to place."""
    return replace(levels_plot(chosen), below=position_plot(chosen) if chosen.result.p_change > 0.2 else None)


class ChartWords(NamedTuple):
    title: str
    sentences: list[str]
    notes: list[str]
    method: str


def chart_words(answer: ChartAnswer) -> ChartWords:
    result = answer.chart.result
    lines = [*map(str, result.changes)] or [result.reason]
    if len(result.changes) > 1:
        lines.insert(0, f"There are {len(result.changes)} changes.")
    elif not result.changes:
        lines.insert(0, f"There is {'probably no' if result.p_change < UNLIKELY else 'no clear'} change.")
    elif not result.changes[0].provisional:
        change = result.changes[0]
        lines.append(f"The chance of an abrupt change is {percent(result.p_change)}.")
        if change.noiseless:
            lines.append("There is no noise on either side.")
        else:
            lines.append(f"The level was {change.level_before} and became {change.level_after}.")
            lines.append(f"The spread was {change.spread_before} and became {change.spread_after}.")
    notes = [*filter(None, [result.review]), *answer.notes]
    method = "every position was summed"
    if result.converged is False:
        method = "the walkers did not converge"
        notes.insert(0, "The walkers disagree: do not trust the intervals.")
    elif result.changes and all(change.provisional for change in result.changes):
        method = "judged against the chart's own noise and spikes"
    elif result.changes and answer.chart.worth:
        method = f"the walkers agree and are worth {answer.chart.worth:,.0f} independent draws"
    elif result.changes:
        method = "every walker stayed on the same row"
    method = f"{result.n:,} points · {method} · seed {answer.seed}"
    return ChartWords(f"When did {result.name} change?", [*map(moment, lines)], notes, method)


def chart_report(answer: ChartAnswer, width: int) -> Group:
    title, lines, notes, method = chart_words(answer)
    chosen = Chosen(answer.series, answer.chart.result, [], answer.chart)
    plot = aligned(chart_plot(chosen), chosen, width, 13)
    return report(title, plot, sentences(lines), notes=notes, method=method, charts=[answer.series])
