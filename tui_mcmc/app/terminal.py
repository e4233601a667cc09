"""The terminal itself: where keys come from, and what happens when it goes away."""

import os
import select
import sys
import threading
import time
from typing import Any

from textual.drivers.linux_driver import LinuxDriver

HUNG_UP = 129


class Terminal(LinuxDriver):
    """Draws to standard output, and reads keys from the terminal even when data was piped in."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._file = sys.__stdout__
        if not self.input_tty:
            self.fileno, self.input_tty = os.open(os.ttyname(1), os.O_RDONLY | os.O_NOCTTY), True
        threading.Thread(target=_end_with_the_terminal, daemon=True).start()


def backed_up() -> bool:
    """Whether a write would block, because the far end has stopped reading."""
    return not select.select([], [1], [], 0)[1]


def end_soon(status: int) -> None:
    """Give an orderly exit two seconds: it cannot finish while output is backed up."""
    timer = threading.Timer(2, os._exit, [status])
    timer.daemon = True
    timer.start()


def _end_with_the_terminal() -> None:
    """With SIGHUP ignored, Textual spins on a closed terminal and its own exit may never run."""
    while os.isatty(1):
        time.sleep(0.25)
    os._exit(HUNG_UP)
