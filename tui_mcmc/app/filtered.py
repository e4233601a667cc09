"""A page whose rows can be filtered by name."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from tui_mcmc.app.page import BACK, Page
from tui_mcmc.core.figures import printable


class FilteredPage(Page):
    """The filter is typed in the last line. An Input would get the focus too late for a quick typist."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "filter", key_display="/", tooltip="Filter by name"),
        Binding("escape", "clear", "clear", key_display="esc", tooltip="Clear the filter"),
        BACK,
    ]

    filter = ""
    _typing = False

    def filtered(self) -> None:
        """Called when `filter` has changed."""

    def _foot(self, width: int, height: int) -> Text:
        if self._typing:
            return Text.assemble((" / ", "key"), (printable(self.filter), "strong"), ("▏", "lit"))
        return super()._foot(width, height)

    def _set_filter(self, text: str) -> None:
        self.filter = text
        self.filtered()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.filter) if action == "clear" else super().check_action(action, parameters)

    def action_filter(self) -> None:
        self._typing = True

    def action_clear(self) -> None:
        self._set_filter("")

    def hear(self, event: events.Key) -> bool:
        if super().hear(event):
            return True
        if not self._typing and event.key != "slash":
            return False
        if not self._typing or event.key == "enter":
            self._typing = not self._typing
        elif event.key in ("escape", "ctrl+u"):
            self._typing = event.key != "escape"
            self._set_filter("")
        elif event.key == "backspace" or event.is_printable:
            self._set_filter(f"{self.filter}{event.character}" if event.is_printable else self.filter[:-1])
        else:
            return False
        self.paint()
        return True

    def hear_paste(self, text: str) -> None:
        if self._typing:
            self._set_filter(self.filter + text)
            self.paint()
