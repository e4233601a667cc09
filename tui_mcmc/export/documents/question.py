"""A trend, an A/B test or a coin."""

from tui_mcmc.core.series import columns_used
from tui_mcmc.export.document import Document, Figure, Part, Section, Subplot, TextTable
from tui_mcmc.scenarios.checked import Checked
from tui_mcmc.views.walk.report import charts_behind, checked_plots


def document(checked: Checked) -> Document:
    rows = [[Subplot(title, plot)] for title, plot in checked_plots(checked).items()]
    caption = "Above, the data. Below, how plausible each answer is; the black bar holds 95%."
    parts: list[Part] = [TextTable(checked.table[0], checked.table[1:])] if checked.table else []
    return Document(
        checked.scenario.question,
        checked.sentences,
        [Section("", [*parts, Figure("answer", rows, caption)])],
        checked.notes,
        [*columns_used(charts_behind(checked)), checked.method],
        doubtful=not checked.converged,
    )
