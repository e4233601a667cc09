"""How a command sees a job through: in the app or behind a bar, safe from signals and users' code."""

import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from tui_mcmc.cli.output import Output
from tui_mcmc.core.errors import InputError

if TYPE_CHECKING:
    from tui_mcmc.app.page import Page
    from tui_mcmc.core.job import Job

_SIGNALLED = 128  # an exit status is this plus the signal's number


class Signalled(KeyboardInterrupt):
    """Another signal, which ends work as Ctrl-C does."""

    def __init__(self, number: int) -> None:
        self.number = number


def attend(
    job: "Job[Any]", output: Output, page: "Callable[[], Page]", to_the_end: bool = False, bar: bool = True
) -> None:
    """Return once the job is over and saved. Leaving the app stops it, unless it must go `to_the_end`."""
    try:
        with _interruptible(), no_keyboard():
            if output.app:
                _in_the_app(job, output, page, to_the_end)
            else:
                with progress_bar(job.progress, bar) as update, redirect_stdout(sys.stderr):
                    job.run(update)
    except KeyboardInterrupt as error:
        job.error = job.error or error
    finally:
        with _interruptible():
            job.finish()
        if output.app and job.unsaved:
            job.save_out()  # there has been time to make room
        if job.set_aside:
            with suppress(OSError):
                print(job.set_aside, file=sys.stderr)
        if isinstance(job.error, Signalled) and job.error.number == signal.SIGHUP:
            os._exit(_SIGNALLED + signal.SIGHUP)  # there is nowhere left to print


def _in_the_app(job: "Job[Any]", output: Output, page: "Callable[[], Page]", to_the_end: bool) -> None:
    job.start().wait_to_begin()  # most mistakes are found at once, and are better told without the app
    if job.failed and job.look() is None:
        return
    try:
        output.run(page)
    except typer.Exit as end:
        if end.exit_code < _SIGNALLED:
            raise
        raise Signalled(end.exit_code - _SIGNALLED) from None
    if to_the_end:
        with _interruptible(), progress_bar(job.progress) as update:  # the app has reset the signals
            while not job.wait(0.1):
                update()


def raise_any_trouble(job: "Job[Any]") -> None:
    """End the command, once the answer is shown, if the job was cut short or could not be saved."""
    if job.unsaved and job.error:
        print("mcmc-tui:", job.unsaved, file=sys.stderr)
    if isinstance(job.error, KeyboardInterrupt):
        raise typer.Exit(_SIGNALLED + getattr(job.error, "number", signal.SIGINT))
    if error := job.error or job.unsaved:
        raise error


@contextmanager
def _interruptible() -> Iterator[None]:
    def interrupt(number: int, _: object) -> NoReturn:
        raise Signalled(number)

    with ExitStack() as undo:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) == signal.SIG_DFL:  # under nohup, a hang-up stays ignored
                undo.callback(signal.signal, number, signal.signal(number, interrupt))
        yield


def reserve_stdout(output: Output) -> None:
    """From here on, what a subprocess or compiled code writes to standard output goes to standard error.

    It is never undone, because C empties its buffers only as the process ends.
    """
    if not output.app and sys.stdout is sys.__stdout__ and sys.stdout and sys.stderr:
        sys.stdout.flush()
        sys.stdout = open(os.dup(1), "w", encoding=sys.stdout.encoding, errors=sys.stdout.errors)  # noqa: SIM115
        os.dup2(2, 1)


def _refuse_the_keyboard(*_: Any, **__: Any) -> NoReturn:
    raise InputError(
        "it waits for the keyboard, which cannot reach it here. "
        "Take out the input() or breakpoint(), or call it from Python to debug it"
    )


class _NoKeyboard(io.TextIOBase):
    read = readline = _refuse_the_keyboard


@contextmanager
def no_keyboard() -> Iterator[None]:
    """A prompt would be hidden by the app or the bar, and would take the keys that end them."""
    usual = sys.stdin, sys.breakpointhook
    sys.stdin = _NoKeyboard()
    if os.environ.get("PYTHONBREAKPOINT") != "0":
        sys.breakpointhook = _refuse_the_keyboard
    try:
        yield
    finally:
        sys.stdin, sys.breakpointhook = usual


@contextmanager
def progress_bar(
    progress: str | Callable[[], tuple[str, float]], wanted: bool = True
) -> Iterator[Callable[[], None]]:
    """On standard error, and only when that is a terminal. Gives a function that brings it up to date."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    def update() -> None:
        doing, done = progress() if callable(progress) else (progress, None)
        bar.update(task, description=doing, completed=done)

    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn()
    shown = wanted and console.file.isatty() and console.is_interactive
    bar = Progress(*columns, console=console, transient=True, disable=not shown)
    task = bar.add_task("", total=1 if callable(progress) else None)
    update()
    with bar:
        yield update
