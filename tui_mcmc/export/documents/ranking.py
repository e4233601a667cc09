"""Several models of the same data."""

from dataclasses import replace

from tui_mcmc.core.figures import count, printable
from tui_mcmc.export.document import Document, Figure, Section, Subplot, TextTable
from tui_mcmc.export.documents.fit import check_parts, dials_table
from tui_mcmc.models.criticism.ranking import Ranking
from tui_mcmc.views.fit.ranking import CAPTION, HEADINGS, METHOD, ranking_cells, ranking_plot


def document(ranking: Ranking) -> Document:
    figure = Figure("comparison", [[Subplot("", ranking_plot(ranking))]], f"Each model's {CAPTION}.")
    sections = [Section("", [TextTable(HEADINGS, ranking_cells(ranking)), figure])] * bool(ranking.comparison)
    for each in ranking.comparison:
        checks = [
            replace(part, name=f"{each.name}-checks") if isinstance(part, Figure) else part
            for part in check_parts(each.fit.criticism)
        ]
        sections.append(Section(printable(each.name), [dials_table(each.fit), *checks]))
    return Document(
        count(len(ranking.fits), "model"),
        ranking.sentences,
        sections,
        ranking.notes,
        [METHOD, *(f"{name}: {fit.account}" for name, fit in ranking.fits.items())],
        doubtful=not ranking.converged,
    )
