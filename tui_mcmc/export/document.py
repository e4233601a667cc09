"""A result laid out for a reader, apart from any format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text

from tui_mcmc.views.plot.marks import Plot

Cell = Text | str


@dataclass(frozen=True)
class Subplot:
    title: str
    plot: Plot
    note: str = ""


@dataclass(frozen=True)
class Figure:
    """Rows of panels. In a `corner`, they share their axes, and only the outer ones are labelled."""

    name: str  # fit.NAME.svg asks for it
    rows: Sequence[Sequence[Subplot]]
    caption: str = ""
    corner: bool = False


@dataclass(frozen=True)
class TextTable:
    """Past the first `shown` rows a page folds the rest away. `unlisted` more are only counted."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    words: Sequence[str] = ()  # headings of columns that are set left, as the first is
    shown: int = 25
    unlisted: int = 0


Part = Figure | TextTable | str


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Document:
    """The first sentence is the answer. The first section is what a notebook shows."""

    title: str
    sentences: Sequence[str]
    sections: Sequence[Section]
    notes: Sequence[str] = ()
    method: Sequence[str] = ()
    doubtful: bool = False

    def figures(self) -> Iterator[Figure]:
        return (part for section in self.sections for part in section.parts if isinstance(part, Figure))


def plain(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell.plain
