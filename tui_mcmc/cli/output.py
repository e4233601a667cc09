"""Where an answer goes: the app, a report, or JSON."""

import locale
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tui_mcmc.cli.options import Seed
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.seed import DEFAULT_SEED

if TYPE_CHECKING:
    from rich.console import RenderableType

    from tui_mcmc.app.page import Page

CHANGED, BAD_INPUT, NOT_CONVERGED = 1, 2, 3
CRASHED, CLOSED_PIPE = 1, 141
REPORT_WIDTH = 110  # at most


_option = partial(typer.Option, rich_help_panel="Output")


@dataclass(frozen=True)
class Output:
    seed: Seed = DEFAULT_SEED
    report: Annotated[bool, _option("--report", help="Print a readable summary, not the app.")] = False
    json: Annotated[bool, _option("--json", help="Print one JSON document, not the app.")] = False
    ascii: Annotated[bool, _option("--ascii", help="Draw with ASCII alone.")] = False
    theme: Annotated[Literal["dark", "light"], _option(help="The app's colours.")] = "dark"
    fps: Annotated[int, _option(min=1, max=60, metavar="N", help="Frames a second, at most.")] = 30

    @property
    def app(self) -> bool:
        """Whether to open the app."""
        return not (self.report or self.json) and _has_terminal()

    @property
    def _plain(self) -> bool:
        # Python swaps the C locale for UTF-8 behind our back, and raises this flag when it does.
        swapped = sys.flags.utf8_mode and "PYTHONUTF8" not in os.environ and sys.version_info < (3, 15)
        return self.ascii or bool(swapped) or locale.getencoding().lower() != "utf-8"

    def run(self, page: "Callable[[], Page]", script: Any = None) -> Any:
        """Run the app and return its first page's `answer()`. A signal or a crash ends the command."""
        from tui_mcmc.app.shell import Shell
        from tui_mcmc.cli.attend import no_keyboard

        shell = Shell(page, self.seed, self.theme, self._plain, self.fps)
        shell.touring = script is not None
        with no_keyboard():  # a model may be opened from inside it
            shell.run(auto_pilot=script)
        if shell.return_code != 0:
            raise typer.Exit(shell.return_code or CRASHED)
        for opened in shell.pages:
            for report in opened.reports():
                self.print(report)
        return shell.answer

    def show(self, result: Any, report: "Callable[[Any, int], RenderableType]") -> None:
        """Print `result.to_dict()`, or `report(result, width)`."""
        if self.json:
            from tui_mcmc.core.out import json_text

            write(json_text(result.to_dict()) + "\n")
            return
        self.print(lambda width: report(result, width))
        if not (self.report or _has_terminal()):
            print(
                "No terminal, so this is the report. For the app, use a terminal (ssh -t).", file=sys.stderr
            )

    def say(self, line: str) -> None:
        """Print one line of any length, as it is."""
        from tui_mcmc.views.glyphs import to_ascii

        write((to_ascii(line) if self._plain else line) + "\n")

    def print(self, draw: "Callable[[int], RenderableType]") -> None:
        from rich.console import Console

        from tui_mcmc.views.glyphs import to_ascii
        from tui_mcmc.views.palette import palette

        # The terminal's own 16 colours suit its background, which a report cannot choose.
        console = Console(theme=palette(), markup=False, highlight=False, emoji=False)
        console.width = min(console.width, REPORT_WIDTH)
        with console.capture() as captured:
            console.print(draw(console.width))
        text = "".join(line.rstrip() + "\n" for line in captured.get().splitlines())
        write(to_ascii(text) if self._plain else text)


def write(answer: str | bytes) -> None:
    try:
        if isinstance(answer, bytes):
            sys.stdout.buffer.write(answer)
        else:
            sys.stdout.write(answer)
        sys.stdout.flush()
    except OSError as error:
        discard_output()
        if isinstance(error, BrokenPipeError):
            raise typer.Exit(CLOSED_PIPE) from None
        raise InputError(
            f"standard output: it cannot be written ({error.strerror}). Send it elsewhere."
        ) from None


def discard_output() -> None:
    """Or Python would fail again as it leaves, on what is still in the buffer."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _has_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM", "dumb") not in ("dumb", "unknown", "")
