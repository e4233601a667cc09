"""A fit's printed report."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Group, JustifyMethod, RenderableType
from rich.table import Table
from rich.text import Text

from tui_mcmc.core.figures import count, printable
from tui_mcmc.draws.assessment import Assessment
from tui_mcmc.views.fit.cells import HEADINGS, HEAVY, DialView
from tui_mcmc.views.fit.checks import checks_report, criticism_of
from tui_mcmc.views.fit.verdict import conclusion, verdict
from tui_mcmc.views.report import report

_LISTED = 40
_GAP = 2  # between columns
_SHORTEST_NAME = 12  # a longer name is folded before the figures are set in two tables
_SPARKLINE = range(10, 25)  # widths


def fit_report(fit: Assessment, width: int, every: bool = False, saved: Sequence[Path] = ()) -> Group:
    steps = len(fit.sample)
    places = list(range(len(fit.names))) if every else fit.digest(_LISTED)
    parts: list[RenderableType] = [_tables(fit, places, width)] if steps else []
    if any(DialView(fit, place).heavy_tailed for place in places):
        parts.append(Text(HEAVY, "muted"))
    if steps and len(places) < len(fit.names):
        parts.append(Text(f"{len(fit.names) - len(places):,} more: add --all, --json or --out.", "muted"))
    if criticism := criticism_of(fit):
        parts += checks_report(criticism, width, every)
    written = [Text(f"The draws are in {printable(str(path))}.", "muted") for path in saved]
    title = f"{fit.title} · {count(fit.dials, 'dial')}"
    body = report(title, *parts, verdict(fit), *written, notes=fit.notes, method=fit.account)
    return Group(body, *([Text(), conclusion(fit)] if fit.conclusion else []))


def _tables(fit: Assessment, places: list[int], width: int) -> Group:
    """A number is never broken or cut. Columns that do not fit go in another table, beneath."""
    dials = [DialView(fit, place) for place in places]
    cells = {h: [dial.cell(h, 0) for dial in dials] for h in HEADINGS if h != "footprints"}
    widths = {h: max(len(h), *(cell.cell_len for cell in column)) for h, column in cells.items()}
    if (room := width - sum(widths.values()) - _GAP * len(widths)) >= _SPARKLINE[0]:
        widths["footprints"] = min(room, _SPARKLINE[-1])
        cells["footprints"] = [dial.cell("footprints", widths["footprints"]) for dial in dials]
    name, tables, left = min(widths["dial"], _SHORTEST_NAME), list[list[str]](), 0
    figures = sum(widths.values()) - widths["dial"]
    gap = 1 if len(widths) - 1 <= width - name - figures < _GAP * (len(widths) - 1) else _GAP
    for heading in (heading for heading in HEADINGS[1:] if heading in cells):
        if widths[heading] + gap > left:
            tables.append(["dial"])
            left = width - name
        tables[-1].append(heading)
        left -= widths[heading] + gap
    parts = [part for headings in tables for part in (Text(), _table({h: cells[h] for h in headings}, gap))]
    return Group(*parts[1:])


def _table(columns: dict[str, list[Text]], gap: int) -> Table:
    table = Table(box=None, padding=(0, gap, 0, 0), pad_edge=False, header_style="muted")
    for heading in columns:
        justify: JustifyMethod = "left" if heading in ("dial", "footprints") else "right"
        table.add_column(heading, justify=justify, overflow="fold", no_wrap=heading != "dial")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*row)
    return table
