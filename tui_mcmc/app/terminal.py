"""The terminal itself: where keys come from, what it can show, and what happens when it goes away."""

import codecs
import curses
import os
import select
import signal
import sys
import threading
import time
from math import inf
from typing import Any

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

from tui_mcmc.core.job import finish_all

HUNG_UP = 129
TYPED_AHEAD = 0.5  # seconds for which Ctrl-C waits behind earlier keys


class Terminal(LinuxDriver):
    """Draws to standard output, and reads keys from the terminal even when data was piped in."""

    _interrupted_at = inf

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._file = sys.__stdout__
        if not self.input_tty:
            self.fileno, self.input_tty = os.open(os.ttyname(1), os.O_RDONLY | os.O_NOCTTY), True
        threading.Thread(target=_end_with_the_terminal, daemon=True).start()

    @property
    def overdue(self) -> bool:
        """Whether a Ctrl-C is stuck behind other keys, as it is after a slow one has been held down."""
        return time.monotonic() > self._interrupted_at + TYPED_AHEAD

    def _sigcont_application(self, *_: object) -> None:
        """After a SIGSTOP, Textual would start a second reader of keys. The first could block the exit."""
        if self._auto_restart:
            self._loop.call_soon_threadsafe(self._start_again)

    def _start_again(self) -> None:
        if self._key_thread and self._key_thread.is_alive():
            self.suspend_application_mode()
            self._must_signal_resume = True  # so that the screen is drawn again
            self.resume_application_mode()

    def run_input_thread(self) -> None:
        """What is not a key is dropped. Textual's own loop ends the app at the first such byte."""
        parser, decoder = XTermParser(), codecs.getincrementaldecoder("utf-8")("ignore")
        while not self.exit_event.is_set():
            ready = select.select([self.fileno], [], [], 0.1)[0]
            text = decoder.decode(os.read(self.fileno, 4096)) if ready else ""
            try:
                for event in parser.feed(text) if text else parser.tick():
                    if isinstance(event, events.Key) and event.key == "ctrl+c":
                        self._interrupted_at = min(self._interrupted_at, time.monotonic())
                    self.process_message(event)
            except (ValueError, OverflowError, ZeroDivisionError):  # a sequence with impossible numbers
                parser = XTermParser()


def colour_system(detected: str | None) -> str | None:
    """Rich's name for the terminal's colours. Rich goes by how TERM ends, so terminfo is asked as well."""
    if detected != "standard" or not os.environ.get("TERM"):
        return detected
    try:
        curses.setupterm(fd=1)
    except curses.error:  # newer than this machine's database, as over SSH: none of those has under 256
        return "256"
    colours = curses.tigetnum("colors")
    return "truecolor" if colours > 256 else "256" if colours == 256 else detected


def stop_the_job() -> None:
    """As the terminal would on Ctrl-Z, until `fg`. The whole job: under `make run`, the shell waits for make.

    The signal's default action is left to the kernel, which skips it where no shell could resume the job.
    """
    handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    os.killpg(0, signal.SIGTSTP)
    signal.signal(signal.SIGTSTP, handler)


def backed_up() -> bool:
    """Whether a write would block, because the far end has stopped reading."""
    return not select.select([], [1], [], 0)[1]


def end_soon(status: int) -> None:
    """Give an orderly exit two seconds: it cannot finish while output is backed up."""
    timer = threading.Timer(2, end_now, [status])
    timer.daemon = True
    timer.start()


def _end_with_the_terminal() -> None:
    """With SIGHUP ignored, Textual spins on a closed terminal and its own exit may never run."""
    while os.isatty(1):
        time.sleep(0.25)
    end_now()


def end_now(status: int = HUNG_UP) -> None:
    """Save the work in hand, and leave the terminal alone."""
    finish_all()
    os._exit(status)
