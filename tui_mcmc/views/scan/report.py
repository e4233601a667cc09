"""The scan as a printed report: the counts, then the charts that matter most in each group."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tui_mcmc.changes.results import CALM, GROUPS, PRESSING, ChartResult
from tui_mcmc.changes.review.marked_scan import MarkedScan
from tui_mcmc.changes.review.marks import MARKED, STATES
from tui_mcmc.core.figures import capital, count, moment, printable
from tui_mcmc.views.report import report
from tui_mcmc.views.scan import cells
from tui_mcmc.views.scan.timeline import event_line

SPARK = 6, 24  # a sparkline's least and greatest width
NAMED = 4  # of an event's charts


def scan_report(scan: MarkedScan, width: int, top: int = 10, saved: Sequence[Path] = ()) -> RenderableType:
    counts, total = scan.counts, len(scan.charts)
    summary = [cells.shares(counts, total, width), cells.tally(counts)]
    states = Counter(state for chart in scan.charts for state in scan.marks.states(chart))
    if scan.marks.reviewed_before or any(states[state] for state in MARKED):
        told = ", ".join(f"{states[state]:,} {state}" for state in STATES if states[state] or state == "new")
        kept = f"Marks are in {scan.marks.path}" if scan.marks.path else "Marks were not saved"
        summary.append(Text(printable(f"Changes and doubts: {told}. {kept}."), "muted"))
    summary += map(Text, gate_sentences(scan))

    lists = [
        _listing(scan, group, places, top if group in PRESSING or total <= top else top // 3, width)
        for group, places in grouped(scan).items()
        if places and top and (group != "steady" or total <= top)
    ]
    method = f"Read in {scan.seconds['read']:.1f} s, scanned in {scan.seconds['scan']:.1f} s"
    method += printable(f", written to {' and '.join(map(str, saved))}") if saved else ""
    return report(
        f"Scan of {scan.title}: {count(total, 'chart')}",
        Group(*summary),
        *([_together(scan, top)] if scan.together and top else []),
        *lists,
        notes=scan_notes(scan, top),
        method=f"{method} · seed {scan.seed}",
        charts=scan.series,
    )


def gate_sentences(scan: MarkedScan) -> list[str]:
    """Which changes fail the gate, if --worse or a mark has a say. Otherwise they all do."""
    changes = [change for chart in scan.charts for change in chart.changes]
    failing = [(chart, change) for chart in scan.charts for change in scan.failing(chart)]
    if len(failing) == len(changes) and all(change.worse is None for change in changes):
        return []
    if not failing:
        return ["No change fails the gate: each is accepted, dismissed or for the better."]
    newest = sorted(failing, key=lambda pair: pair[0].n - pair[1].index)[:NAMED]
    part = f", of which the newest {NAMED} follow" * (len(failing) > NAMED)
    lead = f"{len(failing):,} of {count(len(changes), 'change')} {'fails' if len(failing) == 1 else 'fail'}"
    return [f"{lead} the gate{part}.", *(moment(printable(f"{c.name}: {change}")) for c, change in newest)]


def grouped(scan: MarkedScan) -> dict[str, list[int]]:
    """The places of each group's charts, with the most pressing group first."""
    groups: dict[str, list[int]] = {group: [] for group in GROUPS}
    for place, chart in enumerate(scan.charts):
        groups[chart.group].append(place)
    doubtful, sure = (
        min((scan.charts[place] for place in groups[group]), key=scan.marks.rank, default=None)
        for group in PRESSING
    )
    order = (*PRESSING[::-1], *CALM) if sure and doubtful and scan.marks.leads(sure, doubtful) else GROUPS
    return {group: groups[group] for group in order}


def _together(scan: MarkedScan, top: int) -> Group:
    shown = scan.together[: max(top // 2, 1)]
    part = f"  the latest {len(shown):,} of {len(scan.together):,}" * (len(shown) < len(scan.together))
    lines: list[RenderableType] = [Text.assemble(("Together", cells.INKS["changed"]), (part, "faint"))]
    for event in shown:
        more = f" and {len(event.charts) - NAMED:,} more" * (len(event.charts) > NAMED)
        lines += [event_line(event), _aside(printable(", ".join(event.charts[:NAMED]) + more))]
    return Group(*lines)


def _aside(words: str) -> Table:
    aside = Table.grid(padding=(0, 1))
    aside.add_row(Text(" ╰", "faint"), Text(words, "muted"))
    return aside


def _listing(scan: MarkedScan, group: str, places: list[int], most: int, width: int) -> Group:
    shown = sorted(places, key=lambda place: scan.marks.rank(scan.charts[place]))[: max(most, 1)]
    part = f"  the first {len(shown):,} of {len(places):,}" if len(shown) < len(places) else ""
    lines: list[RenderableType] = [Text.assemble((group.capitalize(), cells.INKS[group]), (part, "faint"))]
    for place, line in zip(shown, _aligned(scan, shown, width), strict=True):
        lines.append(line)
        if said := remark(scan.charts[place]):
            lines.append(_aside(said))
    return Group(*lines)


def remark(chart: ChartResult) -> str:
    """What a chart's figures leave unsaid."""
    said = [chart.notes[-1]] if chart.group == "skipped" else [_where(chart), chart.review, _others(chart)]
    return moment(printable(" ".join(filter(None, said))))


def _where(chart: ChartResult) -> str:
    between = chart.headline.between if chart.headline else ""
    return between and f"{capital(between)}."


def _others(chart: ChartResult) -> str:
    """The latest of the changes that the chart's own line does not show."""
    times = [change.at for change in chart.changes if change is not chart.headline]
    earlier = f" and {count(len(times) - 3, 'earlier time')}" if len(times) > 3 else ""
    return f"Also at {', '.join(times[-3:])}{earlier}." if times else ""


def _aligned(scan: MarkedScan, places: list[int], width: int) -> list[Text]:
    """A line a chart. Readers search for names, so a long one is not cut: the figures go under it."""
    charts, series = [scan.charts[p] for p in places], [scan.series[p] for p in places]
    names = [cells.name(chart) for chart in charts]
    columns = {
        "state": [cells.badge(scan.marks.state(chart)) for chart in charts],
        "verdict": [cells.verdict(chart) for chart in charts],
        "chance": [cells.chance(chart) for chart in charts],
        "when": [cells.when(chart.headline) for chart in charts],
        "doubt": list(map(cells.doubt, series, charts)),
        "levels": [cells.levels(chart.headline) for chart in charts],
        "shift": [cells.shift(chart.headline) for chart in charts],
        "way": [cells.way(chart.headline) for chart in charts],
    }
    sizes = {title: size for title, column in columns.items() if (size := max(c.cell_len for c in column))}
    longest = max(name.cell_len for name in names)
    room = width - longest - sum(sizes.values()) - 2 * len(sizes) - 2  # for the sparkline
    if room < SPARK[0] and "shift" in sizes:
        room += sizes.pop("shift") + 2
    spark = min(room if room >= -2 else width - longest - 2, SPARK[1])
    lines = []
    for row, name in enumerate(names):
        for title, size in sizes.items():
            columns[title][row].align("right" if title in ("chance", "shift") else "left", size)
        if spark >= SPARK[0]:
            name = Text.assemble(
                name, " " * (longest + 2 - name.cell_len), cells.spark(series[row], charts[row], spark)
            )
        lead = name + (" " * (longest - name.cell_len) if room >= -2 else "\n ")
        lines.append(Text("  ").join([lead, *(columns[title][row] for title in sizes)]))
    return lines


def scan_notes(scan: MarkedScan, top: int) -> list[str]:
    return [*_repairs(scan, top), *scan.notes]


def _repairs(scan: MarkedScan, top: int) -> list[str]:
    """Notes that every chart shares are said once."""
    charts = [chart for chart in scan.charts if chart.verdict != "skipped"]
    shared = (
        [note for note in charts[0].notes if all(note in chart.notes for chart in charts)] if charts else []
    )
    own = [chart for chart in charts if len(chart.notes) > len(shared)]
    if len(own) > top:
        return [*shared, f"{count(len(own), 'chart')} have notes of their own: see --json or --out."]
    return shared + [f"{c.name}: {' '.join(note for note in c.notes if note not in shared)}" for c in own]
