"""The lessons."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tui_mcmc.cli.output import Output
from tui_mcmc.core.errors import InputError
from tui_mcmc.lessons.catalogue import LESSONS, lesson_named

if TYPE_CHECKING:
    from rich.console import RenderableType


@dataclass(frozen=True)
class Listing:
    """Headings, each with its words in Rich markup: the lessons, or the beats of one."""

    kind: str
    entries: list[tuple[str, str]]
    advice: str

    def to_dict(self) -> dict[str, Any]:
        from rich.text import Text

        return {self.kind: [{"name": name, "words": Text.from_markup(w).plain} for name, w in self.entries]}

    def report(self, width: int) -> "RenderableType":
        from rich.console import Group
        from rich.table import Table
        from rich.text import Text

        table = Table.grid(padding=(0, 2))
        for name, words in self.entries:
            table.add_row(Text(name, "lit"), Text.from_markup(words))
        return Group(table, Text(), Text(self.advice))


def learn(
    output: Output,
    lesson: Annotated[
        str | None, typer.Argument(metavar="[LESSON]", help=f"{', '.join(LESSONS)}. With none, the list.")
    ] = None,
    beat: Annotated[int | None, typer.Option(min=1, metavar="N", help="Open the lesson at a beat.")] = None,
) -> None:
    """Short lessons, each a real walk with words."""
    if lesson is None:
        if beat:
            raise InputError(f"--beat needs a lesson, as in: mcmc-tui learn walk --beat {beat}")
        listing = Listing("lessons", list(LESSONS.items()), "Start one with: mcmc-tui learn NAME")
        return output.show(listing, Listing.report) if output.json else output.print(listing.report)
    from tui_mcmc.walk.walk import Settings

    beats, settings, first = lesson_named(lesson, beat or 1).beats, Settings(output.seed), (beat or 1) - 1
    if output.app:
        from tui_mcmc.app.walk.page import WalkPage

        output.run(lambda: WalkPage(settings, beat=first, lesson=lesson))
        return None
    told = [(each.title, each.said(each.stage(settings).played())) for each in beats[first:]]
    return output.show(Listing("beats", told, f"Watch it with: mcmc-tui learn {lesson}"), Listing.report)
