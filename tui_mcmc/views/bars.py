"""The lines at the top and the foot of every screen."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.style import Style
from rich.text import Text


class Hint(NamedTuple):
    """A key, what it does, and the action that a click on it runs."""

    key: str
    label: str
    action: str = ""


def clickable(text: Text, action: str) -> Text:
    if action:
        text.stylize(Style(meta={"@click": f"screen.{action}"}))
    return text


def spread(left: Text, right: Text, width: int) -> Text:
    """Two texts at the ends of one line."""
    gap = " " * max(width - left.cell_len - right.cell_len, 1)
    return Text.assemble(left, gap, right, no_wrap=True, overflow="crop")


def place_bar(places: Sequence[str], here: str, status: Sequence[Text | str], width: int) -> Text:
    """Each place's key is its capital. The status's first parts go when room is short, and then the name."""
    bar = Text()
    for place in places:
        name = place.capitalize()
        label = Text.assemble(" ", (name[0], "key"), (f"{name[1:]} ", "muted"))
        bar += clickable(Text(f" {name} ", "tab") if place == here else label, f"go('{place}')")
    parts = [Text.assemble(part, style="muted") for part in status]
    rights = [Text(" · ", "faint").join(parts[dropped:]) + " " for dropped in range(max(len(parts), 1))]
    named = Text.assemble(" ", ("●", "walker"), (" mcmc-tui ", "strong"), bar)
    ways = [*((named, right) for right in rights), (bar, rights[-1])]
    left, right = next((way for way in ways if way[0].cell_len + way[1].cell_len < width), (bar, Text()))
    return spread(left, right, width)


def tab_bar(tabs: Sequence[str], chosen: int, keys: Sequence[Hint], width: int) -> Text:
    """A page's numbered tabs, and as many of the `keys` as fit beside them."""
    for brief in (False, True):
        left = Text()
        for index, tab in enumerate(tabs):
            name = "" if brief and index != chosen else f"{tab} "
            label = Text.assemble((f" {index + 1} ", "key"), (name, "strong" if index == chosen else "muted"))
            if index == chosen:
                label.stylize("selected")
            left += clickable(label, f"tab({index})")
        if left.cell_len <= width:
            break
    return spread(left, hints(keys, width - left.cell_len), width)


def hints(keys: Sequence[Hint], room: float = float("inf")) -> Text:
    """Those that fit, in order of need."""
    line = Text(no_wrap=True)
    for key, label, action in keys:
        hint = Text.assemble(" ", (key, "key"), (f" {label} ", "muted"))
        if line.cell_len + hint.cell_len < room:
            line += clickable(hint, action)
    return line


def key_bar(keys: Sequence[Hint], always: Sequence[Hint], width: int) -> Text:
    right = hints(always)
    return spread(hints(keys, width - right.cell_len), right, width)
