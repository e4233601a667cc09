"""One chart as a row of a table, and all of them as a tally."""

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.text import Text

from tui_mcmc.changes.results import GROUPS, Change, ChartResult, short_label
from tui_mcmc.core.figures import SIZES, figure, moment, percent, printable
from tui_mcmc.core.series import Series
from tui_mcmc.views.bars import clickable
from tui_mcmc.views.glyphs import sparkline

INKS = dict(zip(GROUPS, ("caution", "hue2", "hue3", "taken", "refused"), strict=True))
BADGES = {
    "new": ("new", "lit"),
    "open": ("", ""),
    "confirmed": ("✓", "taken"),
    "accepted": ("✓", "muted"),
    "dismissed": ("✗", "muted"),
}
_SAMPLE = 4_000  # points enough for a sparkline


def badge(state: str) -> Text:
    return Text(*BADGES[state])


def name(chart: ChartResult) -> Text:
    return Text(printable(chart.name))


def badged(chart: ChartResult, state: str, width: int) -> Text:
    """The name, then its badge. A long name loses its middle: names often differ only at one end."""
    mark, label = badge(state), printable(chart.name)
    room = width - (mark.cell_len + 1 if mark else 0)
    if cell_len(label) > room:
        tail = set_cell_size(label[::-1], max(room - 1, 0) // 2)[::-1]
        label = set_cell_size(label, max(room - 1 - cell_len(tail), 0)) + "…" + tail
    line = Text(set_cell_size(label, max(room, 0)), "faint" if state == "dismissed" else "")
    return Text.assemble(line, " ", mark) if mark else line


def weightiest(chart: ChartResult, most: int) -> list[Change]:
    """As many of its changes as there is room for, in time order."""
    ranked = sorted(chart.changes, key=lambda change: (change is chart.focus, chart.weight(change)))
    return sorted(ranked[-most:], key=lambda change: change.index)


def spark(series: Series, chart: ChartResult, width: int) -> Text:
    """The chart on its noise's scale, so that a steady one looks steady, with a bar at each change."""
    stride = len(series.values) // _SAMPLE + 1
    known = np.sort(series.values[::stride][np.isfinite(series.values[::stride])])
    if not known.size:
        return Text()
    head = chart.headline
    changes = weightiest(chart, max(width // 5, 1))
    levels = [side.median for change in changes for side in (change.level_before, change.level_after)]
    ends = [known[known.size // 20], known[-1 - known.size // 20], *levels]
    scale = (min(ends), max(ends)) if min(ends) < max(ends) else (known[0], known[-1])
    edges = np.array([0, *(change.index for change in changes), len(series.values)])
    # Every stretch gets a cell, or the bar would hide the level after a recent change.
    sizes = 1 + np.diff(np.round(edges / edges[-1] * max(width - 2 * len(changes) - 1, 0))).astype(int)
    line = Text()
    for start, stop, size in zip(edges, edges[1:], sizes, strict=False):
        thin = max((stop - start) // size, 1) if head and head.kind == "spread" else stride  # not averaged
        line.append("┃" if start else "", "walker")
        after = head and start >= head.index
        line.append(sparkline(series.values[start:stop:thin], size, *scale), "data" if after else "warmup")
    return line


def verdict(chart: ChartResult) -> Text:
    if len(chart.changes) > 1:
        return Text(f"{len(chart.changes)} changes", _ink(chart.headline))
    if head := chart.headline:
        arrow = "↗" if head.kind == "slope" else "▲" if head.shift > 0 else "▼"
        return Text(f"{arrow} {'newest' if head.provisional else head.kind}", _ink(head))
    if chart.stopped:
        return Text("■ stopped", "caution")
    if chart.verdict == "drift":
        return Text(
            f"{'≈' if abs(chart.drift) < 0.5 else '↗' if chart.drift > 0 else '↘'} drift", INKS["drifting"]
        )
    if chart.verdict in INKS and not chart.review:
        return Text(chart.verdict, INKS[chart.verdict])
    return Text("? unclear", "caution") if chart.review else Text("left out", "muted")


def _ink(change: Change | None) -> str:
    if change is None or change.worse is None:
        return INKS["changed"]
    return "caution" if change.worse else "taken"


def row_label(change: Change | None) -> Text:
    return Text(printable(short_label(change.label)) if change and change.label else "", "muted")


def way(change: Change | None) -> Text:
    """What --worse makes of it."""
    if change is None or change.worse is None:
        return Text()
    return Text("worse" if change.worse else "better" if change.way else "same", _ink(change))


def chance(chart: ChartResult) -> Text:
    if chart.verdict == "skipped":
        return Text()
    role = "text" if chart.p_change >= 0.95 else "caution" if chart.review else "muted"
    return Text(percent(chart.p_change).replace("over ", ">").replace("under ", "<"), role)


def between(change: Change) -> str:
    """The 95% interval, without saying a date or a year twice."""
    low, high = moment(change.low), moment(change.high)
    shared = next((size for size in (11, 5) if ":" in high and low[:size] == high[:size]), 0)
    return low if low == high else f"{low} to {high[shared:]}"


def when(change: Change | None, width: int = 99) -> Text:
    """Without its year, if that is what it takes to fit."""
    label = moment(change.at) if change else ""
    return Text(label[5:] if len(label) > width and ":" in label else label)


def doubt(series: Series, chart: ChartResult) -> Text:
    """How far the 95% interval reaches before and after the likeliest time: −3h +2h."""
    if not (head := chart.headline):
        return Text()
    low, at, high = series.timeline.times[[head.low_index, head.index, head.high_index]]
    if low == high:
        return Text("exact", "muted")
    reaches = [sign + _span(gap) for sign, gap in (("−", at - low), ("+", high - at)) if gap]
    return Text(" ".join(reaches), "footprint")


def _span(gap: np.timedelta64 | float) -> str:
    if not isinstance(gap, np.timedelta64):
        return f"{gap:,.0f}" if gap >= 100 else f"{gap:.3g}"
    seconds = gap / np.timedelta64(1, "s")
    units = (("y", 31_557_600, 2), ("d", 86_400, 1), ("h", 3_600, 1), ("m", 60, 1))
    unit, size, _ = next((unit for unit in units if seconds >= unit[1] * unit[2]), ("s", 1, 0))
    return f"{seconds / size:.0f}{unit}" if seconds >= 1 else f"{seconds:.1g}s"


def levels(change: Change | None, width: int = 0) -> Text:
    """Before → after, with the arrow in the middle of `width`. Figures that do not fit are shortened."""
    if change is None:
        return Text()
    sign = "±" if change.kind == "spread" else ""
    before, after = (sign + side for side in change.figures)
    if width and len(before + after) + 3 > width:
        before, after = (sign + _brief(side.median) for side in change.sides)
        if before == after or len(before + after) + 3 > width:
            return Text(f"by {figure(change.shift, signed=True)}".center(width))
    room = min((width - 3) // 2, width - 3 - len(after))
    return Text.assemble((before.rjust(room), "muted"), (" → ", "faint"), after)


def _brief(value: float) -> str:
    size, suffix = next(((size, s) for size, s in SIZES if abs(value) >= size), (1, ""))
    return figure(value / size) + suffix


def shift(change: Change | None) -> Text:
    """As a share of what it was where that means something, and otherwise against the noise."""
    if change is None or change.kind == "slope":
        return Text()
    before, after = change.sides
    ratio = after.median / before.median if before.low > 0 else -1
    if not 0 <= ratio < 1000 or abs(ratio - 1) < 0.001:
        return Text(f"{change.size:.2g} sd" if change.size < 99 and change.kind == "level" else "", "muted")
    digits = 0 if abs(ratio - 1) >= 0.095 else 1
    return Text(f"×{figure(ratio, ratio)}" if ratio >= 2 else f"{ratio - 1:+.{digits}%}".replace("-", "−"))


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
