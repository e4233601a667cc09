"""The parts that every printed report shares."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tui_mcmc.core.figures import printable
from tui_mcmc.core.series import Series, columns_used


def report(
    title: str,
    *parts: RenderableType,
    notes: Iterable[str] = (),
    method: str = "",
    charts: Iterable[Series] = (),
) -> Group:
    """A title, the parts with a line between them, the notes, and how the answer was found from `charts`."""
    blocks: list[RenderableType] = [Text(printable(title), "lit"), *parts]
    listed = Table.grid(padding=(0, 1))
    for note in notes:
        listed.add_row(Text("!", "caution"), Text(printable(note)))
    if listed.rows:
        blocks.append(listed)
    if how := [*map(printable, columns_used(charts)), *filter(None, [method])]:
        blocks.append(Text("\n".join(how), "faint"))
    return Group(*[piece for block in blocks for piece in (block, Text())][:-1])


def sentences(lines: Iterable[str]) -> Text:
    """An answer: its first sentence stands out."""
    return Text("\n").join(Text(printable(line), "" if i else "strong") for i, line in enumerate(lines))
