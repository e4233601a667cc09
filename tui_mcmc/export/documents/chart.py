"""One chart and its changes."""

from collections.abc import Iterable
from dataclasses import replace

from tui_mcmc.changes.results import Change
from tui_mcmc.core.figures import percent
from tui_mcmc.core.series import columns_used
from tui_mcmc.export.document import Cell, Document, Figure, Part, Section, Subplot, TextTable
from tui_mcmc.scenarios.checked import ChartAnswer
from tui_mcmc.views.chart import chart_plot, chart_words
from tui_mcmc.views.scan import cells
from tui_mcmc.views.scan.chart import Chosen

HOW_TO_READ = (
    "The line is the fitted level, in a band of its spread. Uprights mark the changes, and the bars "
    "underneath show when each may have come. A triangle is a point off the plot."
)


def document(answer: ChartAnswer) -> Document:
    words, result = chart_words(answer), answer.chart.result
    panel = chart_panel(Chosen(answer.series, result, [], answer.chart))
    parts: list[Part] = [Figure("chart", [[panel]], HOW_TO_READ)]
    if result.changes:
        parts.append(_changes(result.changes))
    sentences = words.sentences[: 1 if len(result.changes) > 1 else None]  # the table has the rest
    method = [*columns_used([answer.series]), words.method]
    return Document(words.title, sentences, [Section("", parts)], words.notes, method, not answer.converged)


def chart_panel(chosen: Chosen) -> Subplot:
    head, plot = chosen.result.headline, chart_plot(chosen)
    note = f"{cells.levels(head).plain} at {cells.when(head).plain}" if head else ""
    return Subplot(chosen.result.name, replace(plot, key=()), note)


def _changes(changes: Iterable[Change]) -> TextTable:
    rows: list[list[Cell]] = [
        [cells.when(c), cells.between(c), c.kind, cells.levels(c), cells.shift(c), percent(c.probability)]
        for c in changes
    ]
    return TextTable(
        ["change at", "95% interval", "in", "from → to", "by", "chance"], rows, ["95% interval", "in"]
    )
