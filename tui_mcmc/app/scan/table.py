"""The columns of the Scan screen's table, and their cells."""

from rich.text import Text

from tui_mcmc.api.scan import Scanning
from tui_mcmc.app.rows import Column
from tui_mcmc.core.figures import printable
from tui_mcmc.views.scan import cells

ROOMY = 104  # screen columns from which verdicts and times are written in full


def columns(scan: Scanning, group: str, width: int) -> list[Column]:
    """Names and times get the room that they need; tabs with no changes have no columns for them."""
    sample = scan.series[:: len(scan.series) // 20 + 1]
    longest = Text(printable(max((chart.name for chart in scan.series), key=len))).cell_len
    longest += 4 if scan.marks.reviewed_before else 2
    name = Column("chart", min(max(longest, 7), max(width // 4, 12)))
    if group == "skipped":
        return [name, Column("why", 10, grow=1)]
    shape, chance = Column("shape", 8, grow=1, spare=3), Column("chance", 6, "right", spare=2)
    verdict = Column("verdict", 10, spare=4)
    if group in ("drifting", "steady"):
        return [name, shape, verdict, chance, Column("notes", 20, grow=1, spare=5)]
    label = max((len(chart.timeline.label(-1)) for chart in sample if len(chart.values)), default=0)
    if width < ROOMY:
        verdict, label = Column("", 1, spare=4), label - 5 * (label >= 16)
    return [
        name,
        shape,
        verdict,
        chance,
        Column("when", max(label, 4), spare=1),
        Column("95%", 9, spare=5),
        Column("before → after", 15 if width < 130 else 19, spare=2),
        Column("shift", 6, "right", spare=6),
    ]


def cell(scan: Scanning, place: int, title: str, width: int, state: str) -> Text:
    chart, series = scan.results[place], scan.series[place]
    return {
        "chart": lambda: cells.badged(chart, state, width),
        "shape": lambda: cells.spark(series, chart, width),
        "verdict": lambda: cells.verdict(chart),
        "": lambda: cells.verdict(chart)[:1] if len(chart.changes) < 10 else Text("+", cells.INKS["changed"]),
        "chance": lambda: cells.chance(chart),
        "when": lambda: cells.when(chart.headline, width),
        "95%": lambda: cells.doubt(series, chart),
        "before → after": lambda: cells.levels(chart.headline, width),
        "shift": lambda: cells.shift(chart.headline),
        "notes": lambda: Text(printable(" ".join(chart.notes)), "muted"),
        "why": lambda: Text(printable(chart.notes[-1]), "muted"),
    }[title]()
