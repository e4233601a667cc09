"""Screens that lie over a page for a moment: the help and the command palette."""

from contextlib import suppress

from textual import events
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.command import CommandInput, CommandList, CommandPalette, SearchIcon
from textual.containers import Horizontal, Vertical
from textual.errors import NoWidget
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input, LoadingIndicator, OptionList


class Overlay(Screen[None]):
    def dismiss(self, result: None = None) -> AwaitComplete:
        """Clicks and keys queue up, so one may ask to close this when it has gone, or has been covered.

        Textual would then close whichever screen is on top.
        """
        return super().dismiss() if self is self.app.screen else AwaitComplete.nothing()


class Choices(CommandList):
    def on_click(self, event: events.Click) -> None:
        if event.style.meta.get("option", 0) >= self.option_count:  # the list changed while the click waited
            event.prevent_default()


class Commands(CommandPalette, Overlay):
    def compose(self) -> ComposeResult:
        """The ids are the ones that Textual's palette styles and looks for."""
        search = Horizontal(
            SearchIcon(), CommandInput(placeholder=self._placeholder, select_on_focus=False), id="--input"
        )
        yield Vertical(search, Vertical(Choices(), LoadingIndicator(), id="--results"), id="--container")

    async def _on_message(self, message: Message) -> None:
        """What was typed ahead of its closing must not start a search, or run a second command."""
        typed = isinstance(message, Input.Changed | Input.Submitted | OptionList.OptionSelected)
        if not typed or self in self.app.screen_stack:
            with suppress(NoWidget):  # the terminal shrank while a click waited
                await super()._on_message(message)

    def _action_command_list(self, action: str) -> None:
        with suppress(LookupError):  # a page is turned by lines, and a list has none until it is laid out
            super()._action_command_list(action)
