"""Where a command's data comes from: the names given, a pipe, or nowhere, so that it is made up."""

import os
import select
import stat
import sys
from collections.abc import Sequence
from threading import Timer

from tui_mcmc.core.errors import InputError

PATIENCE = 0.5  # seconds that a pipe may stay open unremarked
_ENDED = select.POLLHUP | getattr(select, "POLLRDHUP", 0)  # a pipe's sign, and a socket's


def sources(named: Sequence[str] | str | None, made_up: bool) -> list[str]:
    """The names to read, with - for standard input. With none, the data is to be made up."""
    names = [named] if isinstance(named, str) else list(named or ())
    if made_up and names:
        raise InputError("--made-up takes the place of your own data. Leave out one or the other.")
    if made_up or (names and "-" not in names) or not _redirected():
        return names
    advice = "" if names else " With no data to give, use --made-up; for the app over SSH, use ssh -t."
    reminder = Timer(PATIENCE, _remind, [sys.stdin.fileno(), advice])
    reminder.daemon = True
    reminder.start()
    if not names and not sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        reminder.cancel()
        raise InputError("standard input: it is empty. Check the command that feeds it, or use --made-up.")
    return names or ["-"]


def _redirected() -> bool:
    """Whether standard input could hold data: it is open, and is no terminal or null device."""
    try:
        null = os.path.samestat(os.fstat(sys.stdin.fileno()), os.stat(os.devnull))
        return not (null or sys.stdin.isatty())
    except (AttributeError, OSError):
        return False


def _remind(descriptor: int, advice: str) -> None:
    watch = select.poll()
    watch.register(descriptor, _ENDED)
    if not (watch.poll(0) or stat.S_ISREG(os.fstat(descriptor).st_mode)):
        print(f"Waiting for standard input to end.{advice}", file=sys.stderr, flush=True)
