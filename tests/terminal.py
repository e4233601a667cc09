"""The real program in a pseudo-terminal, with an emulated screen. The benchmarks and pictures use it too."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress

import pyte

COMMAND = [sys.executable, "-m", "tui_mcmc"]
KEYS = {
    "enter": "\r", "escape": "\x1b", "space": " ", "up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C",
    "left": "\x1b[D", "tab": "\t", "ctrl+c": "\x03", "ctrl+p": "\x10", "ctrl+z": "\x1a",
}  # fmt: skip
UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>]\d*u|\x1b\[\?\d+\$p")
ENTER_APP, LEAVE_APP = b"\x1b[?1049h", b"\x1b[?1049l"


class Session:
    def __init__(self, *args, size=(80, 24), env=None, stdin=None, command=COMMAND, ignore=(), cwd=None):
        self.master, self.slave = os.openpty()
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.raw, self._fed = bytearray(), 0
        self.resize(*size)
        self.modes = termios.tcgetattr(self.slave)

        def own_the_terminal():
            fcntl.ioctl(1, termios.TIOCSCTTY, 0)
            for number in ignore:
                signal.signal(number, signal.SIG_IGN)

        inherited = {k: v for k, v in os.environ.items() if k in ("PATH", "HOME") or k.startswith("OPENBLAS")}
        self.process = subprocess.Popen(
            [*command, *args],
            stdin=self.slave if stdin is None else stdin,
            stdout=self.slave,
            stderr=self.slave,
            env=inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | (env or {}),
            cwd=cwd,
            start_new_session=True,
            preexec_fn=own_the_terminal,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.hang_up()
        self.process.wait()

    def resize(self, width, height):
        self.screen.resize(height, width)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def hang_up(self):
        for end in (self.master, self.slave):
            with suppress(OSError):
                os.close(end)
        self.master = self.slave = -1

    def press(self, *keys):
        for key in keys:
            os.write(self.master, KEYS.get(key, key).encode())

    def read(self, seconds, most=65536):
        """One read, of whatever arrives within the time."""
        data = os.read(self.master, most) if select.select([self.master], [], [], seconds)[0] else b""
        self.raw += data
        return data

    def watch(self, seconds):
        """Keep reading for this long. Returns how many bytes came."""
        before, until = len(self.raw), time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self.read(left)
        return len(self.raw) - before

    @property
    def text(self):
        self._stream.feed(UNKNOWN_TO_PYTE.sub(b"", self.raw[self._fed :]))
        self._fed = len(self.raw)
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in rows)

    def expect(self, pattern, patience=30):
        until = time.monotonic() + patience
        while not (found := re.search(pattern, self.text)):
            assert time.monotonic() < until, f"{pattern!r} never appeared on:\n{self.text}"
            self.read(0.05)
        return found

    def finish(self, patience=30):
        """Wait for the end. Returns the exit status."""
        until = time.monotonic() + patience
        while self.read(0.05) or self.process.poll() is None:
            assert time.monotonic() < until, f"still running:\n{self.text}"
        return self.process.returncode

    @property
    def restored(self):
        """Whether the main screen, the cursor and the line's modes are all back."""
        back = self.raw.rfind(LEAVE_APP) > self.raw.rfind(ENTER_APP) >= 0
        cursor = self.raw.rfind(b"\x1b[?25h") > self.raw.rfind(b"\x1b[?25l")
        return back and cursor and termios.tcgetattr(self.slave) == self.modes

    @property
    def scrollback(self):
        """What was printed after the app, without colour."""
        return re.sub(r"\x1b\[[0-9;?<]*[a-zA-Z]", "", self.raw.rpartition(LEAVE_APP)[2].decode())
