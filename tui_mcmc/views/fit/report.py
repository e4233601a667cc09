"""A fit's printed report."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tui_mcmc.figures import count, printable
from tui_mcmc.models.result import Fit
from tui_mcmc.views.fit.cells import HEADINGS, Dial
from tui_mcmc.views.fit.verdict import conclusion, verdict
from tui_mcmc.views.report import report

_LISTED = 40


def fit_report(fit: Fit, width: int, every: bool = False, saved: Sequence[Path] = ()) -> Group:
    steps, walkers = fit.values.shape[:2]
    places = list(range(len(fit.names))) if every else fit.digest(_LISTED)
    parts: list[RenderableType] = [_table(fit, places, width)] if steps else []
    if steps and len(places) < len(fit.names):
        parts.append(Text(f"{len(fit.names) - len(places):,} more: add --all, --json or --out.", "muted"))
    written = [Text(f"The draws are in {printable(str(path))}.", "muted") for path in saved]
    method = (
        f"{fit.method} · {count(walkers, 'walker')} × {count(steps, 'draw')} "
        f"after {fit.run.warmup:,} of warm-up · {fit.run.seconds:.2f} s · seed {fit.seed}"
    )
    title = f"{fit.title} · {count(fit.dials, 'dial')}"
    body = report(title, *parts, verdict(fit), *written, notes=fit.notes, method=method)
    return Group(body, *([Text(), conclusion(fit)] if fit.conclusion else []))


def _table(fit: Fit, places: list[int], width: int) -> Table:
    dials = [Dial(fit, place) for place in places]
    cells = {h: [dial.cell(h, 0) for dial in dials] for h in HEADINGS if h != "footprints"}
    used = sum(
        max(len(heading), *(cell.cell_len for cell in column)) + 2 for heading, column in cells.items()
    )
    if (room := min(width - used, 24)) >= 10:
        cells["footprints"] = [dial.cell("footprints", room) for dial in dials]
    headings = [heading for heading in HEADINGS if heading in cells]
    table = Table(box=None, pad_edge=False, header_style="muted")
    for heading in headings:
        table.add_column(
            heading, justify="left" if heading in ("dial", "footprints") else "right", overflow="fold"
        )
    for row in zip(*(cells[heading] for heading in headings), strict=True):
        table.add_row(*row)
    return table
