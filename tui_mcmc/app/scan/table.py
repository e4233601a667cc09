"""The columns of the Scan screen's table."""

from rich.text import Text

from tui_mcmc.api import Job
from tui_mcmc.app.rows import Column
from tui_mcmc.figures import printable
from tui_mcmc.views.scan import cells


def columns(job: Job, group: str) -> list[Column]:
    """Names and times get the room that they need; tabs with no changes have no columns for them."""
    sample = job.series[:: len(job.series) // 500 + 1]
    longest = max(Text(printable(chart.name)).cell_len for chart in sample)
    name = Column("chart", min(max(longest, 5), 20), grow=int(longest > 20) * 2)
    if group == "skipped":
        return [name, Column("why", 20, grow=4)]
    shared = [
        name,
        Column("shape", 10, grow=2, spare=3),
        Column("verdict", 9, spare=4),
        Column("chance", 6, "right", spare=2),
    ]
    if group in ("drifting", "steady"):
        return [*shared, Column("notes", 20, grow=2, spare=5)]
    label = max(len(chart.timeline.label(-1)) if len(chart.values) else 0 for chart in sample[:20])
    return [
        Column("", 3 if job.marks.reviewed_before else 1),
        *shared,
        Column("when", max(label, 4), spare=1),
        Column("95%", 9, spare=5),
        Column("before → after", 15, spare=2),
        Column("shift", 7, "right", spare=6),
    ]


def cell(job: Job, place: int, title: str, width: int, state: str) -> Text:
    chart, series = job.results[place], job.series[place]
    return {
        "": lambda: cells.badge(state),
        "chart": lambda: cells.name(chart, state),
        "shape": lambda: cells.spark(series, chart, width),
        "verdict": lambda: cells.verdict(chart),
        "chance": lambda: cells.chance(chart),
        "when": lambda: cells.when(chart),
        "95%": lambda: cells.doubt(series, chart),
        "before → after": lambda: cells.levels(chart.headline, width),
        "shift": lambda: cells.shift(chart.headline),
        "notes": lambda: Text(printable(" ".join(chart.notes)), "muted"),
        "why": lambda: Text(printable(chart.notes[-1]), "muted"),
    }[title]()
