"""The Open screen: a folder, a look at the file under the cursor, and what can be done with it."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from tui_mcmc.app.files.listing import Item, examples, items_in, typed_path
from tui_mcmc.app.files.preview import Preview, look_at
from tui_mcmc.app.files.uses import Use
from tui_mcmc.app.filtered import FilteredPage
from tui_mcmc.app.page import Page
from tui_mcmc.app.pane import Pane
from tui_mcmc.app.prompts import Menu
from tui_mcmc.app.rows import Column, Rows
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.core.job import Job
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.walk.own import Own

EXPLANATION = (
    "Move to a file to see what it holds, and what can be done with it. A table can be asked one of the four "
    "questions, scanned for changes, or judged as a sampler's draws. A model can be fitted, or sent to the "
    "arena; it is a program, and runs only when you choose one of those.\n\n"
    "After /, type part of a name, or a path such as ~/data/. To choose columns or a sheet, use the "
    "command line: mcmc-tui --help."
)
LOOKING = Preview(Text("Reading…", "faint"))


def demo(seed: int) -> Page:
    return FilesPage(Path.cwd())


def apart(work: Callable[[], Any]) -> Future[Any]:
    """The thread is our own: an executor's would be waited for on leaving, and a model may never return."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


class FilesPage(FilteredPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter,right", "choose", "open", tooltip="Open the folder, or choose what to do with the file"
        ),
        Binding("left,backspace", "up", "folder above", key_display="←", tooltip="The folder above"),
        Binding("slash", "filter", "name or path", key_display="/", tooltip="Type part of a name, or a path"),
        Binding("K", "abandon", "stop", tooltip="Stop waiting for the file to open"),
    ]
    AUTO_FOCUS = "Rows"
    place_name = "open"

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = self._home = self._listed = folder
        self.rows = Rows(
            [Column("name", 8, grow=1), Column("size", 7, "right", spare=1)], self._cell, id="items"
        )
        self.items: list[Item] = []
        self.preview = LOOKING
        self._previewed: Item | None = None
        self._looking: tuple[Item, Future[Preview]] | None = None
        self._opening: tuple[Use, Future[Own | Job[Any]]] | None = None
        self._model: Path | None = None  # that is waiting for its table
        self._trouble = ""
        self._examples = examples()

    # What is on the screen

    def body(self) -> Iterable[Widget]:
        self._plot, self._uses = Pane(self._plot_card, id="glance"), Pane(self._uses_card, id="uses")
        yield Horizontal(self.rows, Vertical(Pane(self._head_card, id="head"), self._plot, self._uses))

    def status(self) -> Sequence[str]:
        return [f"a table for {printable(self._model.name)}"] if self._model else []

    def explain(self) -> RenderableType:
        return Text(EXPLANATION)

    def working(self) -> bool:
        return bool(self._opening) or self.item != self._previewed

    @property
    def item(self) -> Item | None:
        return self.items[min(max(self.rows.cursor, 0), len(self.items) - 1)] if self.items else None

    def _cell(self, row: int, column: int, width: int) -> Text:
        item = self.items[row]
        if column:
            return Text(item.size, "faint")
        return Text(printable(item.name), "exact" if item.about else "muted" if item.is_folder else "text")

    def _head_card(self, width: int, height: int) -> Card:
        if not (item := self.item):
            return Card("Preview", "")
        return Card(printable(item.name), self.preview.body, self.preview.note)

    def _plot_card(self, width: int, height: int) -> Card:
        if not ((plot := self.preview.plot) and plot.y and (item := self.item)):
            return Card("", "")
        return Card(
            Text(item.about or printable(getattr(plot.y, "name", "")), "caption"), draw(plot, width, height)
        )

    def _advice(self) -> Text | None:
        """What stands in place of the uses."""
        if self._opening:
            return Text(f"Opening it for {self._opening[0].name}…", "strong")
        if self._trouble or (self.preview.refusal and not self.preview.uses):
            lines = (self._trouble or self.preview.refusal).split("\n")
            return Text("\n".join(map(printable, lines)), "refused" if self._trouble else "muted")
        if self.item and self.item.is_folder:
            return Text.from_markup("[key]enter[/] opens this folder.", style="muted")
        return None if self.preview.uses else Text()

    def _uses_card(self, width: int, height: int) -> Card:
        if (advice := self._advice()) is not None:
            return Card("Not opened" if self._trouble else "What to do with it", advice)
        menu = self.prompt if isinstance(self.prompt, Menu) else self._menu()
        return menu.card(width, height, lit=menu is self.prompt)

    def _menu(self) -> Menu:
        uses = self.preview.uses
        entries = [(use.name, use.sentence) for use in uses]
        return Menu("What to do with it", entries, choose=lambda index: self._begin(uses[index]))

    def paint(self, afresh: bool = False) -> None:
        if self.item != self._previewed:
            self.preview, self._previewed, self._trouble = LOOKING, None, ""
        advice, (width, height) = self._advice(), self.room
        inside = max(self._uses.size.width - 4, width // 3, 1)
        lines = len(self.preview.uses) if advice is None else len(advice.wrap(self.app.console, inside))
        self._uses.styles.height = min(max(lines, 3) + 2, max(height - 3, 3))
        self._uses.reframe(lit=bool(self.prompt))
        self.rows.reframe(lit=not self.prompt)
        self._plot.display = bool(self.preview.plot) and height >= 18
        super().paint(afresh)

    # The folder

    def _list(self, on: Path | None = None) -> None:
        """The examples stand in the folder where the app was started. The cursor goes to `on`."""
        self._listed, wanted = typed_path(self.folder, self.filter)
        try:
            items, self.rows.empty = items_in(self._listed), "No name fits."
        except OSError as error:
            items = []
            self.say(f"This folder cannot be read ({error.strerror}).", "refused")
        items = [item for item in items if wanted.startswith(".") or not item.name.startswith(".")]
        if self._listed == self._home:
            items += self._examples
        if self._listed.parent != self._listed and not wanted:
            items.append(Item("../", self._listed.parent))
        fits = [item for item in items if wanted.casefold() in item.name.casefold()]
        self.items = sorted(fits, key=lambda item: item.name.rstrip("/") != wanted)
        self.rows.count = len(self.items)
        self.rows.cursor = next((row for row, item in enumerate(self.items) if item.path == on), 0)
        self.rows.title = printable(f"{self._listed.name}/")
        self.rows.note = printable(f'"{wanted}"') if wanted else ""

    def on_mount(self) -> None:
        self._list()
        self.paint()

    def arrive(self, place: str) -> None:
        if self.is_mounted:  # files may have come and gone
            self._list(self.item.path if self.item else None)
            self._previewed = None

    def filtered(self) -> None:
        self._list()

    def on_rows_moved(self) -> None:
        self.prompt = None
        self.paint()

    def _enter(self, folder: Path) -> None:
        left, self.folder, self.filter = self._listed, folder, ""
        self._list(left)

    def action_up(self) -> None:
        self._enter(self._listed.parent)

    # The file

    def animate_frame(self) -> None:
        """One file is read at a time, so a cursor that runs down the list starts no crowd of threads."""
        if self._looking and self._looking[1].done():
            (item, looked), self._looking = self._looking, None
            if item == self.item:
                self.preview, self._previewed = looked.result(), item
                self.paint()
        if not self._looking and self.item and self.item != self._previewed:
            self._looking = self.item, apart(partial(look_at, self.item, self._model))
        if self._opening and self._opening[1].done():
            self.app.call_later(self._hand_on, self._opening[1])
            self._opening = None

    async def action_choose(self) -> None:
        if not (item := self.item):
            return
        if item.is_folder:
            self._enter(item.path)
            return
        if item != self._previewed:  # keys that were typed ahead are meant for its menu
            looked = apart(partial(look_at, item, self._model))
            self.preview, self._previewed = await asyncio.wrap_future(looked), item
        self._trouble, self.prompt = "", self._menu() if self.preview.uses else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("abandon", "choose"):
            return bool(self._opening) == (action == "abandon")
        return super().check_action(action, parameters)

    def action_abandon(self) -> None:
        if self._opening:
            self._opening[1].add_done_callback(_stop)
            self._opening = None

    def action_pick(self, index: int) -> None:
        if self._advice() is None:
            self.prompt = self.prompt or self._menu()
        super().action_pick(index)

    def _begin(self, use: Use) -> None:
        if use.begin:
            self._opening = use, apart(partial(_begun, use.begin, self.shell.seed))
        elif self.item:
            self._model = self.item.path
            self.say(f"Now choose the table for {self._model.name}.")

    async def _hand_on(self, opening: Future[Own | Job[Any]]) -> None:
        from tui_mcmc.app.walk.page import WalkPage

        try:
            begun = opening.result()
        except InputError as error:
            self._trouble = str(error).replace(f"{printable(str(self._listed))}/", "")
            self.paint()
            return
        self._model = None
        if isinstance(begun, Job):
            await self.shell.show(_page_for(begun))
        elif isinstance(walk := await self.shell.page_for("play"), WalkPage):
            walk.take_on(begun)
            await self.shell.show(walk)


def _begun(begin: Callable[[int], Own | Job[Any]], seed: int) -> Own | Job[Any]:
    """Most mistakes are found at once, and are better told beside the file."""
    begun = begin(seed)
    if isinstance(begun, Job):
        begun.start().wait_to_begin()
        if begun.error and begun.look() is None:
            raise begun.error
    return begun


def _stop(opening: Future[Own | Job[Any]]) -> None:
    if not opening.exception() and isinstance(job := opening.result(), Job):
        job.stop()


def _page_for(job: Job[Any]) -> Page:
    from tui_mcmc.api.compare import ArenaJob
    from tui_mcmc.api.fit import FitJob
    from tui_mcmc.api.scan import ScanJob
    from tui_mcmc.app.arena.page import ArenaPage
    from tui_mcmc.app.fit.page import FitPage
    from tui_mcmc.app.fit.reading import ReadingPage
    from tui_mcmc.app.scan.page import ScanPage

    kinds: dict[type, Callable[[Any], Page]] = {ArenaJob: ArenaPage, FitJob: FitPage, ScanJob: ScanPage}
    page = kinds.get(type(job), ReadingPage)(job)
    page.opened = True
    return page
