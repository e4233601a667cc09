"""The app: its look, its clock, its command palette, and how it ends."""

import asyncio
import os
import signal
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from itertools import takewhile
from time import monotonic
from typing import Any, ClassVar

from rich.text import Text
from textual import events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES, Theme

from tui_mcmc.app.overlay import Commands
from tui_mcmc.app.page import SAVING, Page
from tui_mcmc.app.places import PLACES
from tui_mcmc.app.terminal import Terminal, backed_up, colour_system, end_now, end_soon, stop_the_job
from tui_mcmc.app.wire import LOCAL, REMOTE, Wire
from tui_mcmc.views.palette import THEMES, palette

PROMPT = 0.04  # seconds for which output after a key skips the queue
SLICE = 0.008  # seconds of work between chances for a key to be heard


class Shell(App[Any]):
    """Each page is a mode of Textual's, named by its place in `pages`, so that it lasts when it is left."""

    CSS_PATH = "style.tcss"
    TITLE = "mcmc-tui"
    DEFAULT_MODE = "0"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "interrupt", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True),
    ]

    def __init__(
        self, first: Callable[[], Page], seed: int, theme: str = "dark", ascii: bool = False, fps: int = 30
    ) -> None:
        if os.environ.get("NO_COLOR") == "":  # which means unset, though not to Textual
            del os.environ["NO_COLOR"]
        super().__init__(driver_class=Terminal, ansi_color="NO_COLOR" in os.environ or None)
        self.seed, self.fps, self.ascii = seed, fps, ascii
        self.pages: list[Page] = []  # the first is the command's own
        self._latest: list[Page] = []  # the same, with the last to be seen at the end
        self._way: list[Page] = []  # that escape leads back along
        self.add_mode(self.DEFAULT_MODE, lambda: self._keep(first()))
        self.animation_level = "none"
        self.touring = False  # a tour keeps the time itself, so that it is the same on any machine
        self.caption: Text | None = None
        self.answer: Any = None
        colours = colour_system(self.console.color_system)
        self.colours = None if self.no_color else colours
        local = colours == "truecolor" and "SSH_CONNECTION" not in os.environ
        self.wire = Wire(colours, LOCAL if local else REMOTE, ascii)
        self._prompt_until = 0.0
        self._dress(theme)

    @property
    def home(self) -> Page:
        return self.pages[0]

    @property
    def page(self) -> Page:
        """The topmost page, under any help or palette."""
        return next(screen for screen in reversed(self.screen_stack) if isinstance(screen, Page))

    def _keep(self, page: Page) -> Page:
        self.pages.append(page)
        self._visit(page)
        return page

    def _visit(self, page: Page) -> None:
        self._latest = [*(other for other in self._latest if other is not page), page]
        self._way = [*takewhile(lambda other: other is not page, self._way), page]

    async def show(self, page: Page) -> None:
        """Go to a page, which may be a new one."""
        while not isinstance(self.screen, Page):
            self.pop_screen()
        if page in self.pages:
            self._visit(page)
            await self.switch_mode(str(self.pages.index(page)))
            self.page.paint()
        else:
            self.add_mode(mode := str(len(self.pages)), lambda: self._keep(page))
            await self.switch_mode(mode)

    async def page_for(self, place: str) -> Page | None:
        """The last that was seen there, or the one before if it is on view. Or else one on made-up data."""
        package = f"tui_mcmc.app.{PLACES[place].package if place in PLACES else place}"

        def find_or_make() -> Page:
            kept = [page for page in self._latest if type(page).__module__.startswith(package)]
            if not kept:
                return import_module(f"{package}.page").demo(self.seed)
            return kept[0] if kept[-1] is self.page else kept[-1]

        if any(type(page).__module__.startswith(package) for page in self.pages):
            return find_or_make()
        return await self.page.open(place.capitalize() if place != "open" else "this folder", find_or_make)

    async def go(self, place: str) -> None:
        if len(self.screen_stack) > 1 and self.page.place_name == place:  # a chart, opened over its scan
            await self.go_back()
        elif page := await self.page_for(place):
            page.arrive(place)
            await self.show(page)

    @property
    def can_go_back(self) -> bool:
        return len(self._way) > 1 or self.page is not self.screen_stack[0]

    async def go_back(self) -> None:
        if len(self.screen_stack) > 1:
            self.pop_screen()
        elif len(self._way) > 1:
            await self.show(self._way[-2])

    def _dress(self, name: str) -> None:
        self.look, roles = name, palette(name, self.colours)
        self.console.push_theme(roles)
        if not (paper := roles.styles["paper"].bgcolor):
            self.theme = BUILTIN_THEMES[f"ansi-{name}"].name
            return
        lit, text = (roles.styles[role].color.name for role in ("lit", "text"))  # type: ignore[union-attr]
        self.register_theme(Theme(name, lit, foreground=text, background=paper.name, dark=name == "dark"))
        self.theme = name

    def on_mount(self) -> None:
        if not self.is_headless:
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self._signalled, 128 + number)
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, end_now)
            asyncio.get_running_loop().add_signal_handler(signal.SIGTSTP, self.action_suspend_process)
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh())
        self.run_worker(self._keep_time())

    def on_unmount(self) -> None:
        SAVING.submit(lambda: None).result()  # wait for any file that is still being written

    async def _keep_time(self) -> None:
        """Steps are taken by the clock, whatever is drawn: a slow line loses frames and nothing else."""
        last = next_frame = monotonic()
        while self.is_running:
            now, behind, page = monotonic(), False, self.screen
            if isinstance(page, Page) and page.is_mounted:
                behind = not self.touring and page.advance(min(now - last, 1.0), now + SLICE)
                if now >= next_frame and self._line_is_free():
                    next_frame = max(next_frame + 1 / self.fps, now)
                    page.animate_frame()
            self._send()
            last = now
            await asyncio.sleep(0.002 if behind else min(max(next_frame - monotonic(), 0.01), 0.1))

    def _line_is_free(self) -> bool:
        return self.is_headless or ((self.wire.free or monotonic() < self._prompt_until) and not backed_up())

    def _display(self, screen: Screen[Any], renderable: Any) -> None:
        if self.is_headless or not isinstance(renderable, LayoutUpdate | ChopsUpdate):
            return super()._display(screen, renderable)
        self.wire.stage(renderable)
        return self._send()

    def _send(self) -> None:
        if self.wire.waiting and self._line_is_free():
            super()._display(self.screen, self.wire)  # type: ignore[arg-type]

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            self._prompt_until = monotonic() + PROMPT  # the answer to a key does not wait its turn
        if isinstance(event, events.InputEvent | events.Paste):
            await asyncio.sleep(0)  # frames and signals have their turn, however many keys are waiting
            if isinstance(self._driver, Terminal) and self._driver.overdue:
                if self.return_code is None:
                    self.action_interrupt()
                return
            await self.screen._mounted_event.wait()  # a screen that has just opened has no widgets yet
        await super().on_event(event)

    def on_key(self, event: events.Key) -> None:
        page = self.screen
        if not isinstance(page, Page):
            return
        if page.hear(event):
            event.prevent_default()
        elif event.key == "space" and not any(b.key == "space" for b in page.keys()):  # noqa: SIM118
            page.say("Nothing is running here, so there is nothing to pause.")
        elif not any(event.key in binding.key.split(",") for binding in page.keys()):  # noqa: SIM118
            for place, (key, *_) in PLACES.items():
                if event.key == key.lower() and place != page.place_name:
                    page.say(f"For {place.capitalize()}, press a capital {key}.")
                    event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        if isinstance(page := self.screen, Page):
            page.hear_paste(" ".join(event.text.split()))

    async def run_action(self, action: Any, default_namespace: Any = None, namespaces: Any = None) -> bool:
        if isinstance(default_namespace, Screen) and default_namespace not in self.screen_stack:
            return False  # chosen in the palette, for a page that a later key has closed
        page = self.screen
        if isinstance(page, Page) and "pick(" not in str(action):
            page.hush()
        done = await super().run_action(action, default_namespace, namespaces)
        if done and isinstance(page, Page) and page is self.screen:
            page.paint()
            self._prompt_until = monotonic() + PROMPT  # even if it was slow in coming
        return done

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        page = self.page
        for binding in page.keys():  # noqa: SIM118
            run = partial(self.run_action, binding.action, page)
            yield SystemCommand(binding.tooltip, page.key_name(binding), run)
        for index, tab in enumerate(page.tabs()):
            yield SystemCommand(
                f"Tab: {tab}", str(index + 1), partial(self.run_action, f"tab({index})", page)
            )
        for ending, form in ((".md", "Markdown"), (".svg", "an SVG figure"), (".png", "a PNG figure")):
            run = partial(self.run_action, f"hand_over('{ending}')", page)
            if page.has_answer():
                yield SystemCommand(f"Save the answer as {form}", "", run)
        for theme in THEMES:
            yield SystemCommand(f"Theme: {theme}", "", partial(self.action_look, theme))

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, Commands):
            self.push_screen(Commands())

    def action_look(self, theme: str) -> None:
        self._dress(theme)
        for stack in self._screen_stacks.values():
            for page in stack:
                if isinstance(page, Page):
                    page.paint(afresh=True)

    def action_suspend_process(self) -> None:
        with self.suspend():
            stop_the_job()

    def _end(self, status: int) -> None:
        self.answer = self.home.answer()
        self.exit(return_code=status)

    async def action_quit(self) -> None:
        self._end(0)

    def action_interrupt(self) -> None:
        self._end(128 + signal.SIGINT)

    def _signalled(self, status: int) -> None:
        end_soon(status)
        self._end(status)
