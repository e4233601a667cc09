"""Where panels go: stacks and rows of them, shared out over a rectangle of cells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from tui_mcmc.views.card import Card, Frame

SMALLEST = (12, 3)  # columns and rows, under which a panel shows nothing of use


@dataclass(frozen=True)
class Panel:
    """`draw(width, height)` is given the room inside the frame.

    Along its stack or row it takes exactly `cells`, or else a `share` of what is left. While the scene
    moves it is drawn in every frame, or if that costs too much, `every` so many seconds.
    """

    name: str
    draw: Callable[[int, int], Card]
    share: float = 1
    cells: int = 0
    every: float = 0
    joined: bool = False  # whether it shares a line of its frame with the panel above


@dataclass(frozen=True)
class Stack:
    """From the top down."""

    parts: Sequence["Layout"]
    share: float = 1
    cells: int = 0


@dataclass(frozen=True)
class Row(Stack):
    """From left to right."""


Layout = Panel | Stack


class Place(NamedTuple):
    panel: Panel
    x: int
    y: int
    width: int
    height: int
    frame: Frame


def panels_of(layout: Layout) -> list[Panel]:
    return [layout] if isinstance(layout, Panel) else [p for part in layout.parts for p in panels_of(part)]


def arrange(layout: Layout, width: int, height: int, lit: str = "") -> list[Place]:
    """Each panel's place. If one would be too small to read, the `lit` one or the first stands alone."""
    places = list(_places(layout, 0, 0, width, height, lit, Frame()))
    if all(place.width >= SMALLEST[0] and place.height >= SMALLEST[1] for place in places):
        return places
    panel = next((place.panel for place in places if place.panel.name == lit), places[0].panel)
    return list(_places(panel, 0, 0, width, height, lit, Frame()))


def _places(
    layout: Layout, x: int, y: int, width: int, height: int, lit: str, frame: Frame
) -> Iterator[Place]:
    if isinstance(layout, Panel):
        joins = frame.lit_above, frame.joins_above, frame.joins_below
        yield Place(layout, x, y, width, height, Frame(layout.name == lit, *joins))
        return
    parts, across = layout.parts, isinstance(layout, Row)
    names = [part.name if isinstance(part, Panel) else None for part in parts]
    joined = [
        False,
        *(
            bool(name) and getattr(part, "joined", False)
            for name, part in zip(names, parts[1:], strict=False)
        ),
        False,
    ]
    for index, (start, stop) in enumerate(pairwise(_edges(parts, width if across else height))):
        if across:
            yield from _places(parts[index], x + start, y, stop - start, height, lit, Frame())
        else:
            frame = Frame(False, joined[index] and names[index - 1] == lit, joined[index], joined[index + 1])
            yield from _places(parts[index], x, y + start, width, stop - start, lit, frame)


def _edges(parts: Sequence[Layout], room: int) -> list[int]:
    spare = room - sum(part.cells for part in parts)
    shares = sum(part.share for part in parts if not part.cells)
    sizes = [part.cells or spare * part.share / shares for part in parts]
    return [0, *map(round, accumulate(sizes[:-1])), room]
