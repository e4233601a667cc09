"""One chart as a row of a table, and all of them as a tally."""

import numpy as np
from rich.text import Text

from tui_mcmc.figures import percent, printable
from tui_mcmc.series import Series
from tui_mcmc.triage.results import GROUPS, Change, ChartResult
from tui_mcmc.views.bars import clickable
from tui_mcmc.views.glyphs import sparkline

INKS = dict(zip(GROUPS, ("caution", "hue2", "hue3", "taken", "refused"), strict=True))
BADGES = {"new": ("new", "lit"), "open": ("", ""), "confirmed": ("✓", "taken"), "dismissed": ("✗", "muted")}
_SAMPLE = 4_000  # points enough for a sparkline


def badge(state: str) -> Text:
    return Text(*BADGES[state])


def name(chart: ChartResult, state: str = "open") -> Text:
    return Text(printable(chart.name), "faint" if state == "dismissed" else "text")


def spark(series: Series, chart: ChartResult, width: int) -> Text:
    """The chart on its noise's scale, so that a steady one looks steady, with each change marked."""
    values = series.values[:: len(series.values) // _SAMPLE + 1]
    known = np.sort(values[np.isfinite(values)])
    if not known.size:
        return Text()
    low, high = known[known.size // 20], known[-1 - known.size // 20]
    head = chart.headline
    if head and head.kind == "spread":  # averaging would hide it
        values = values[:: max(len(values) // width, 1)]
    for change in chart.changes:
        levels = change.level_before.median, change.level_after.median
        low, high = min(low, *levels), max(high, *levels)
    bars = list(sparkline(values, width, *((low, high) if high > low else ())))
    cuts = {change.index * width // chart.n for change in chart.changes}
    line = Text("".join("┃" if place in cuts else bar for place, bar in enumerate(bars)), "warmup")
    if head:
        line.stylize("data", head.index * width // chart.n)
    for place in cuts:
        line.stylize("walker", place, place + 1)
    return line


def verdict(chart: ChartResult) -> Text:
    if len(chart.changes) > 1:
        return Text(f"{len(chart.changes)} changes", INKS["changed"])
    if head := chart.headline:
        arrow = "↗" if head.kind == "slope" else "▲" if head.shift > 0 else "▼"
        return Text(f"{arrow} {head.kind}", INKS["changed"])
    if chart.verdict == "drift":
        return Text(
            f"{'≈' if abs(chart.drift) < 0.5 else '↗' if chart.drift > 0 else '↘'} drift", INKS["drifting"]
        )
    if chart.verdict in INKS:
        return Text(chart.verdict, INKS[chart.verdict])
    return Text("unclear", "caution") if chart.review else Text("left out", "muted")


def chance(chart: ChartResult) -> Text:
    if chart.verdict == "skipped":
        return Text()
    role = "text" if chart.p_change >= 0.95 else "caution" if chart.review else "muted"
    return Text(percent(chart.p_change).replace("over ", ">").replace("under ", "<"), role)


def moment(label: str) -> str:
    """An ISO time, as easier to read."""
    return label.replace("T", " ")


def when(chart: ChartResult) -> Text:
    return Text(moment(chart.headline.at)) if chart.headline else Text()


def doubt(series: Series, chart: ChartResult) -> Text:
    """How far the 95% interval reaches before and after the likeliest time: −3h +2h."""
    if not (head := chart.headline):
        return Text()
    low, at, high = series.timeline.times[[head.low_index, head.index, head.high_index]]
    if low == high:
        return Text("exact", "muted")
    return Text(f"−{_span(at - low)} +{_span(high - at)}", "footprint")


def _span(gap: np.timedelta64 | float) -> str:
    if not gap:
        return "0"
    if not isinstance(gap, np.timedelta64):
        return f"{gap:,.0f}" if gap >= 100 else f"{gap:.3g}"
    seconds = gap / np.timedelta64(1, "s")
    units = (("y", 31_557_600, 2), ("d", 86_400, 1), ("h", 3_600, 1), ("m", 60, 1))
    unit, size, _ = next((unit for unit in units if seconds >= unit[1] * unit[2]), ("s", 1, 0))
    return f"{seconds / size:.0f}{unit}" if seconds >= 1 else f"{seconds:.1g}s"


def levels(change: Change | None, width: int = 0) -> Text:
    """Before → after, with the arrow in the middle of `width`."""
    if change is None:
        return Text()
    before, after = change.figures
    room = min((width - 3) // 2, width - 3 - len(after))
    return Text.assemble((before.rjust(room), "muted"), (" → ", "faint"), after)


def shift(change: Change | None) -> Text:
    """As a share of what it was, where that means something."""
    if change is None or change.kind == "slope":
        return Text()
    before, after = change.sides
    if before.low <= 0 or after.median < 0:
        return Text(f"{change.size:.1f} sd" if change.size < 100 else "", "muted")
    ratio = after.median / before.median
    digits = 0 if abs(ratio - 1) >= 0.095 else 1
    return Text(f"×{ratio:.3g}" if ratio >= 2 else f"{ratio - 1:+.{digits}%}".replace("-", "−"))


def tally(counts: dict[str, int], empty: bool = False) -> Text:
    """How many charts are in each group. `empty` lists the groups that have none too."""
    parts = [
        clickable(
            Text.assemble((f"{number:,}", INKS[group]), (f" {_noun(group, number)}", "muted")), f"tab({tab})"
        )
        for tab, (group, number) in enumerate(counts.items())
        if number or empty
    ]
    return Text(" · ", "faint").join(parts)


def _noun(group: str, number: int) -> str:
    return group if number == 1 else group.replace("needs", "need")


def shares(counts: dict[str, int], total: int, width: int) -> Text:
    """A progress bar that is coloured by verdict as it fills. Even one chart gets a cell."""
    filled = round(width * sum(counts.values()) / max(total, 1))
    cells = {group: max(round(width * number / total), 1) for group, number in counts.items() if number}
    if cells:
        largest = max(cells, key=cells.__getitem__)
        cells[largest] = max(cells[largest] + filled - sum(cells.values()), 1)
    bar = Text.assemble(*(("━" * length, INKS[group]) for group, length in cells.items()))
    return bar.append("─" * (width - len(bar)), "frame")[:width]
