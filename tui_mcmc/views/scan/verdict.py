"""The chosen chart's verdict, in words and figures."""

import math

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tui_mcmc.changes.results import Change, ChartResult, short_label
from tui_mcmc.changes.review.marks import MARKED, STATES
from tui_mcmc.core.figures import count, figure, moment, percent, printable
from tui_mcmc.views.card import Card
from tui_mcmc.views.glyphs import meter
from tui_mcmc.views.scan import cells
from tui_mcmc.views.scan.chart import Chosen


def _said(sentence: str, role: str) -> Text:
    return Text(moment(printable(sentence)), role)


def notes_on(result: ChartResult) -> Text:
    return _said(" ".join(result.notes), "muted")


def reason(result: ChartResult) -> Text:
    """The verdict in words alone, for where there is no room for its card."""
    if result.review:
        return Text.assemble(_said(f"! {result.review} ", "caution"), _said(result.reason, ""))
    return _said(result.reason, "strong")


def verdict_card(chosen: Chosen, width: int, height: int) -> Card:
    result = chosen.result
    parts: list[RenderableType] = [_said(_headline(chosen), "strong")]
    if result.review:
        parts = [Group(*parts, _said(f"! {result.review}", "caution"))]
    if result.verdict != "skipped":
        facts: RenderableType = _facts(chosen, width)
        if len(result.changes) > 1:
            spare = (
                height - 3 - len(_company(chosen)) - math.ceil(len(result.review or "") / max(width - 6, 1))
            )
            facts = Group(facts, *_several(chosen, width, max(spare, 2)))
        parts.append(facts)
        if result.notes:
            parts.append(notes_on(result))
    state = min(chosen.states, key=STATES.index, default="open")
    note = Text.assemble(cells.badge(state), f" {state}" if state in MARKED else "")
    foot = Text()
    if truth := chosen.truth:
        hidden = f"▼ {count(len(truth.changes), 'change')}" if truth.changes else "no change"
        foot = Text(f"truth: {hidden}, {truth.kind}", "exact")
    return Card("Verdict", Group(*(piece for part in parts for piece in (part, Text()))), note, foot)


def _headline(chosen: Chosen) -> str:
    """The figures follow, so a change needs only a few words."""
    changes = chosen.result.changes
    if not changes:
        return chosen.result.reason
    if len(changes) > 1:
        return "It changed twice." if len(changes) == 2 else f"It changed {len(changes)} times."
    change = changes[0]
    what = f"The {change.kind} {'rose' if change.shift > 0 else 'fell'}"
    since = count(chosen.result.n - change.index, "point")
    if change.provisional:
        return f"{what} at the very end. This is provisional."
    return f"{'The trend turned' if change.kind == 'slope' else what}, {since} ago."


def _facts(chosen: Chosen, width: int) -> Table:
    result = chosen.result
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="muted", no_wrap=True)
    bar = meter(result.p_change, max(width - 19, 4), "footprint")
    facts.add_row("chance", Text.assemble(bar, " ", percent(result.p_change)))
    if len(result.changes) == 1:
        change = result.changes[0]
        facts.add_row("when", _said(change.at, "walker"))
        if change.low != change.high:
            facts.add_row("95%", Text(cells.between(change), "footprint"))
    for row in _company(chosen):
        facts.add_row(*row)
    if len(result.changes) == 1:
        for kind in sorted(("level", "spread"), key=lambda kind: kind != change.kind):
            facts.add_row(kind, _sizes(change, kind))
    return facts


def _company(chosen: Chosen) -> list[tuple[str, Text]]:
    """The labels of the change on show, and the other charts that changed with it."""
    rows, head = [], chosen.result.headline
    if head and head.label:
        labels = dict.fromkeys(map(short_label, filter(None, [head.label_before, head.label])))
        rows.append(("label", Text(printable(" → ".join(labels)), no_wrap=True)))
    if chosen.event:
        rows.append(("with", Text(count(len(chosen.event.charts) - 1, "other chart"))))
    return rows


def _several(chosen: Chosen, width: int, rows: int) -> list[Text]:
    """A line a change."""
    result, lines = chosen.result, []
    states = {change.index: state for change, state in zip(result.changes, chosen.states, strict=False)}
    shown = cells.weightiest(result, rows if len(result.changes) <= rows else rows - 1)
    one_year = len({change.at[:4] for change in shown}) == 1
    for change in shown:
        when = cells.when(change, 11) if one_year or ":" not in change.at else Text(change.at[:10])
        when.stylize("walker" if change is result.headline else "trail")
        sizes, share = cells.levels(change, max(width - when.cell_len - 13, 5)), cells.shift(change)
        sizes.align("left", width - when.cell_len - 13)
        share.align("right", 6)
        lines.append(Text(" ", no_wrap=True).join([when, sizes, share, cells.badge(states[change.index])]))
    if left := len(result.changes) - len(shown):
        lines.append(Text(f"and {left:,} more", "muted"))
    return lines


def _sizes(change: Change, kind: str) -> Text:
    if kind == change.kind:
        return Text.assemble(cells.levels(change), "  ", cells.shift(change))
    if change.noiseless and kind == "spread":
        return Text("none", "muted")
    sides = getattr(change, f"{kind}_before"), getattr(change, f"{kind}_after")
    doubt = 3 * max(side.high - side.low for side in sides)
    return Text(
        " → ".join(("±" if kind == "spread" else "") + figure(s.median, doubt) for s in sides), "muted"
    )
