"""The lines at the top and the foot of every screen."""

from collections.abc import Sequence
from itertools import starmap

from rich.style import Style
from rich.text import Text


def clickable(text: Text, action: str) -> Text:
    text.stylize(Style(meta={"@click": f"screen.{action}"}))
    return text


def spread(left: Text, right: Text, width: int) -> Text:
    """Two texts at the ends of one line."""
    gap = " " * max(width - left.cell_len - right.cell_len, 1)
    return Text.assemble(left, gap, right, no_wrap=True, overflow="crop")


def top_bar(tabs: Sequence[str], chosen: int, status: Sequence[Text | str], width: int) -> Text:
    """The name, the numbered tabs and the status. The status's first parts go first when room is short."""

    def line(named: bool, brief: bool, dropped: int) -> tuple[Text, Text]:
        left = Text.assemble(" ", ("●", "walker"), (" mcmc-tui ", "strong")) if named else Text()
        for index, tab in enumerate(tabs):
            label = f" {index + 1} " if brief and index != chosen else f" {index + 1} {tab} "
            left += clickable(Text(label, "tab" if index == chosen else "muted"), f"tab({index})")
        parts = [Text.assemble(part, style="muted") for part in status[dropped:]]
        return left, Text(" · ", "faint").join(parts) + " "

    last = max(len(status) - 1, 0)
    ways = [(True, False, n) for n in range(last + 1)] + [(False, False, last), (False, True, last)]
    for left, right in starmap(line, ways):
        if left.cell_len + right.cell_len < width:
            break
    return spread(left, right, width)


def key_bar(keys: Sequence[tuple[str, str, str]], width: int) -> Text:
    """(key, label, action) in order of need. The last two, help and quit, are always shown."""
    hints = [clickable(Text.assemble(" ", (k, "key"), (f" {label} ", "muted")), a) for k, label, a in keys]
    left, right = Text(), Text().join(hints[-2:])
    for hint in hints[:-2]:
        if left.cell_len + hint.cell_len + right.cell_len < width:
            left += hint
    return spread(left, right, width)
