"""What the Scan screen says about itself."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Group
from rich.table import Table
from rich.text import Text

from tui_mcmc.changes.results import GROUPS, ChartResult
from tui_mcmc.changes.review.marks import MARKED
from tui_mcmc.core.figures import printable
from tui_mcmc.views.scan.cells import INKS, name
from tui_mcmc.views.scan.verdict import notes_on, reason

TIMELINE = "log"  # short, so that every tab has its name at 80 columns
TABS = (*GROUPS, TIMELINE)

# For each group: what it holds, how it is ordered, and what to say when it is empty.
_MEANINGS = (
    "In doubt, for a stated reason: a middling chance, a wide or split interval, too few points since, "
    "values that have stopped.",
    "The level or the spread shifted abruptly, once or several times.",
    "It moves, but gradually.",
    "Nothing but noise. Spikes, memory and a regular cycle are not changes.",
    "It could not be read, or is too short.",
)
_ORDERS = (
    "large and recent first",
    "large and recent first",
    "steepest first",
    "least certain first",
    "",
    "a row a change, newest first",
)
_EMPTY = (
    "Nothing needs a look.",
    "No chart changed.",
    "No chart drifts.",
    "No chart is steady.",
    "Every chart was read.",
    "No chart changed.",
)
EMPTY = dict(zip(TABS, _EMPTY, strict=True))


def table_note(group: str, states: Sequence[str], query: str) -> Text:
    parts = [Text(f"/{printable(query)}", "lit")] if query else []
    if new := states.count("new"):
        parts.append(Text(f"{new:,} new", "lit"))
    if marked := sum(map(states.count, MARKED)):
        parts.append(Text(f"{marked:,} of {len(states):,} marked"))
    return Text(" · ").join(parts) or Text(_ORDERS[TABS.index(group)])


def where_kept(path: Path | None) -> str:
    if path is None:
        return "Marks on made-up charts are not saved, unless --marks names a file."
    return f"Marks are saved at once in {path}"


def explanation(chart: ChartResult | None, path: Path | None, notes: Sequence[str]) -> Group:
    tabs = Table.grid(padding=(0, 2))
    tabs.add_column(no_wrap=True)
    for group, meaning in zip(GROUPS, _MEANINGS, strict=True):
        tabs.add_row(Text(group, INKS[group]), Text(meaning))
    tabs.add_row(
        Text(TIMELINE, "walker"), Text("A row for each change. A bracket joins those that came together.")
    )
    sections = {
        "This chart": chart and Text.assemble(name(chart), "\n", reason(chart), " ", notes_on(chart)),
        "How it did": Text(printable(" ".join(notes))) if notes else None,
        "The scan": Text(
            "Each chart is weighed under rival explanations: nothing, a drift, one change, several. Walkers "
            "then explore the changed ones, so that each time and each level comes with an honest interval."
        ),
        "The tabs": tabs,
        "The columns": Text(
            "Chance is that of at least one abrupt change. When is the first point at the new level, and 95% "
            "is how much earlier or later it could be. A chart with several changes shows the weightiest "
            "that has no mark. A change in the newest one or two points is provisional."
        ),
        "Marks": Text(
            "A mark is for one change: the one on show. The chart's next takes its place. An accepted or "
            "dismissed change passes --fail-on-change. "
            "The next scan remembers each mark, even if the time has moved within its "
            f"interval, and puts what is new first. {printable(where_kept(path))}"
        ),
    }
    return Group(
        *(part for title, body in sections.items() if body for part in (Text(title, "strong"), body, Text()))
    )
