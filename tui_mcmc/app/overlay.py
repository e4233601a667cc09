"""Screens that lie over a page for a moment: the help and the command palette."""

from contextlib import suppress

from textual.await_complete import AwaitComplete
from textual.command import CommandPalette
from textual.screen import Screen


class Overlay(Screen[None]):
    def dismiss(self, result: None = None) -> AwaitComplete:
        """Clicks and keys queue up, so one may ask to close this when it has gone, or has been covered.

        Textual would then close whichever screen is on top.
        """
        return super().dismiss() if self is self.app.screen else AwaitComplete.nothing()


class Commands(CommandPalette, Overlay):
    def _action_command_list(self, action: str) -> None:
        with suppress(LookupError):  # a page is turned by lines, and a list has none until it is laid out
            super()._action_command_list(action)
