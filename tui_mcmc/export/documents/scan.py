"""A scan, led by what needs a look."""

from collections.abc import Sequence

from tui_mcmc.changes.detect import detail
from tui_mcmc.changes.results import PRESSING
from tui_mcmc.changes.review.marked_scan import MarkedScan
from tui_mcmc.core.figures import count, moment
from tui_mcmc.core.series import columns_used
from tui_mcmc.export.document import Cell, Document, Figure, Part, Section, TextTable, plain
from tui_mcmc.export.documents.chart import HOW_TO_READ, chart_panel
from tui_mcmc.views.scan import cells
from tui_mcmc.views.scan.chart import Chosen
from tui_mcmc.views.scan.report import gate_sentences, grouped, remark, scan_notes

# These keep a page under 5 MB for any number of charts. A table file has them all.
DRAWN, LISTED, SPARKED = 6, 1000, 15  # of each group
_SPARK = 16  # characters
_NAMED = 6  # of an event's charts
_HEADINGS = "chart", "values", "verdict", "chance", "when", "from → to", "by", "way", "state", "remark"


def document(scan: MarkedScan) -> Document:
    groups = {
        group: sorted(places, key=lambda place: scan.marks.rank(scan.charts[place]))
        for group, places in grouped(scan).items()
        if places
    }
    sections = [_group(scan, group, places, len(groups) == 1) for group, places in groups.items()]
    if scan.together:
        sections.insert(1, Section("Changed together", [_together(scan)]))
    return Document(
        f"Scan of {scan.title}",
        [
            f"{count(len(scan.charts), 'chart')}: {cells.tally(scan.counts).plain.replace(' ·', ',')}.",
            *gate_sentences(scan),
            *filter(None, [scan.unjudged]),
        ],
        sections,
        scan_notes(scan, 10),
        [*columns_used(scan.series), f"seed {scan.seed}"],
    )


def _group(scan: MarkedScan, group: str, places: list[int], alone: bool) -> Section:
    listed = places[: SPARKED if group == "steady" else LISTED]
    rows = [_row(scan, place, sparked=order < SPARKED) for order, place in enumerate(listed)]
    used = [column for column in range(len(_HEADINGS)) if any(plain(row[column]) for row in rows)]
    table = TextTable(
        [_HEADINGS[column] for column in used],
        [[row[column] for column in used] for row in rows],
        ["values", "state", "remark"],
        SPARKED if group in PRESSING else SPARKED // 3,
        len(places) - len(listed),
    )
    parts: list[Part] = [table]
    if group in PRESSING or (alone and group != "skipped"):
        parts.append(_charts(scan, group, places[:DRAWN]))
    return Section(f"{group.capitalize()}: {len(places):,}", parts)


def _row(scan: MarkedScan, place: int, sparked: bool) -> list[Cell]:
    chart = scan.charts[place]
    head, state = chart.headline, scan.marks.state(chart)
    return [
        chart.name,
        cells.spark(scan.series[place], chart, _SPARK) if sparked else "",
        cells.verdict(chart),
        cells.chance(chart),
        cells.when(head),
        cells.levels(head),
        cells.shift(head),
        cells.way(head),
        "" if state == "open" else state,
        remark(chart),
    ]


def _charts(scan: MarkedScan, group: str, places: Sequence[int]) -> Figure:
    chosen = (Chosen(scan.series[p], scan.charts[p], [], detail(scan.series[p], scan.seed)) for p in places)
    return Figure(group.split()[-1], [[chart_panel(each)] for each in chosen], HOW_TO_READ)


def _together(scan: MarkedScan) -> TextTable:
    rows = [
        [
            f"{moment(event.at)} {event.first.between}".strip(),
            f"{len(event.charts):,}",
            ", ".join(event.charts[:_NAMED]) + "…" * (len(event.charts) > _NAMED),
        ]
        for event in scan.together[:LISTED]
    ]
    return TextTable(["when", "charts", "which"], rows, ["which"], 10, len(scan.together) - len(rows))
