"""The app: its look, its clock, its command palette, and how it ends."""

import asyncio
import os
import signal
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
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
from tui_mcmc.app.page import SAVING, Page, key_name
from tui_mcmc.app.terminal import Terminal, backed_up, colour_system, end_now, end_soon, stop_the_job
from tui_mcmc.app.wire import LOCAL, REMOTE, Wire
from tui_mcmc.views.palette import THEMES, palette

PROMPT = 0.04  # seconds for which output after a key skips the queue
SLICE = 0.008  # seconds of work between chances for a key to be heard


class Shell(App[Any]):
    CSS_PATH = "style.tcss"
    TITLE = "mcmc-tui"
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
        self.seed, self.fps, self._first = seed, fps, first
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

    def get_default_screen(self) -> Screen[Any]:
        self.home = self._first()
        return self.home

    @property
    def page(self) -> Page:
        """The topmost page, under any help or palette."""
        return next(screen for screen in reversed(self.screen_stack) if isinstance(screen, Page))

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
        SAVING.submit(str).result()  # wait for any file that is still being written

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

    async def run_action(self, action: Any, default_namespace: Any = None, namespaces: Any = None) -> bool:
        if isinstance(default_namespace, Screen) and default_namespace not in self.screen_stack:
            return False  # chosen in the palette, for a page that a later key has closed
        page = self.screen
        if isinstance(page, Page):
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
            yield SystemCommand(binding.tooltip, key_name(binding), run)
        for index, tab in enumerate(page.tabs()):
            yield SystemCommand(
                f"Tab: {tab}", str(index + 1), partial(self.run_action, f"tab({index})", page)
            )
        for ending, form in ((".md", "Markdown"), (".svg", "an SVG figure"), (".png", "a PNG figure")):
            run = partial(self.run_action, f"hand_over('{ending}')", page)
            yield SystemCommand(f"Save the answer as {form}", "", run)
        for theme in THEMES:
            yield SystemCommand(f"Theme: {theme}", "", partial(self.action_look, theme))

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, Commands):
            self.push_screen(Commands())

    def action_look(self, theme: str) -> None:
        self._dress(theme)
        for page in self.screen_stack:
            if isinstance(page, Page):
                page.paint(afresh=True)

    async def action_go(self, place: str) -> None:
        """Return to that screen if it is open, or else open it on made-up data."""
        module = f"tui_mcmc.app.{place}.page"
        if any(type(screen).__module__ == module for screen in self.screen_stack):
            while type(self.screen).__module__ != module:
                await self.pop_screen()
        else:
            await self.page.open(f"the {place}", lambda: import_module(module).demo(self.seed))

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
