"""The columns of the Scan screen's table, and their cells."""

from dataclasses import replace

from rich.text import Text

from tui_mcmc.api.scan import Scanning
from tui_mcmc.app.rows import Column
from tui_mcmc.changes.results import ChartResult
from tui_mcmc.changes.review.worse import Worse
from tui_mcmc.core.figures import printable
from tui_mcmc.core.series import Series
from tui_mcmc.views.scan import cells
from tui_mcmc.views.scan.timeline import Entry
from tui_mcmc.views.scan.words import TIMELINE

ROOMY = 104  # screen columns from which verdicts and times are written in full
BRACKET, WAY = " ", "way"  # titles of columns


def columns(scan: Scanning, group: str, width: int) -> list[Column]:
    """Names and times get the room that they need; tabs with no changes have no columns for them."""
    sample = scan.series[:: len(scan.series) // 20 + 1]
    longest = Text(printable(max((chart.name for chart in scan.series), key=len, default=""))).cell_len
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
    when, levels = (
        Column("when", max(label, 4), spare=1),
        Column("before → after", 15 if width < 130 else 19, spare=2),
    )
    named = [Column("label", 8, spare=5)] if any(chart.labels is not None for chart in sample) else []
    way = [Column(WAY, 6, spare=7)] if scan.worse != Worse() else []
    if group == TIMELINE:
        lead = [when, *(replace(column, spare=2) for column in named), Column(BRACKET, 1)]
        return [
            *lead,
            name,
            replace(shape, spare=6),
            verdict,
            levels,
            Column("shift", 6, "right", spare=3),
            *way,
        ]
    return [
        name,
        shape,
        verdict,
        chance,
        when,
        *named,
        Column("95%", 9, spare=5),
        levels,
        Column("shift", 6, "right", spare=6),
        *way,
    ]


def entry_cell(scan: Scanning, entry: Entry, title: str, width: int, state: str) -> Text:
    """An event's time and label are written once, at the top of its bracket."""
    if title == BRACKET:
        return Text(entry.bracket, "walker")
    if title in ("when", "label") and entry.event and entry.bracket:
        if entry.bracket != "╭":
            return Text()
        entry = entry._replace(change=entry.event.first)
    return _cell(entry.alone(scan.results[entry.place]), scan.series[entry.place], title, width, state)


def cell(scan: Scanning, place: int, title: str, width: int, state: str) -> Text:
    return _cell(scan.results[place], scan.series[place], title, width, state)


def _cell(chart: ChartResult, series: Series, title: str, width: int, state: str) -> Text:
    return {
        "chart": lambda: cells.badged(chart, state, width),
        "shape": lambda: cells.spark(series, chart, width),
        "verdict": lambda: cells.verdict(chart),
        "": lambda: cells.verdict(chart)[:1] if len(chart.changes) < 10 else Text("+", cells.INKS["changed"]),
        "chance": lambda: cells.chance(chart),
        "when": lambda: cells.when(chart.headline, width),
        "label": lambda: cells.row_label(chart.headline),
        WAY: lambda: cells.way(chart.headline),
        "95%": lambda: cells.doubt(series, chart),
        "before → after": lambda: cells.levels(chart.headline, width),
        "shift": lambda: cells.shift(chart.headline),
        "notes": lambda: Text(printable(" ".join(chart.notes)), "muted"),
        "why": lambda: Text(printable(chart.notes[-1]), "muted"),
    }[title]()
