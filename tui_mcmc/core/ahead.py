"""An iterator that a copy of this process works out ahead of its reader, on another core.

A fork is ready in milliseconds and has the user's model just as it is, where a fresh Python takes longer
than most fits and needs everything pickled. But a fork can hang on a lock that another thread held. So it
is only ever a shortcut: if it fails in any way, this process works out the same items itself, and any
error is raised here, with its own traceback.
"""

import gc
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Generic, NoReturn, TypeVar

Item = TypeVar("Item")

CAN_FORK = sys.platform == "linux"  # macOS's own libraries are not safe in a fork, and Windows has none
_PIPE_BYTES = 2**20  # how far ahead the copy may get; the most that Linux grants to anyone
# The copy is given up when it is late by these seconds, and this many times the reader's longest absence.
_PATIENCE, _TIMES_THE_READER = 3.0, 10
_TIMES_ASLEEP = 2  # likewise, with no seconds to spare, if it only sleeps: so it does on a pool left behind
_GLANCE = 0.05  # seconds; waits are counted in these, so that a suspended program has not been waiting


def safe_to_copy(work: Callable[[], object]) -> bool:
    """Whether two processes could do this at once: that is, whether it reads and writes nothing.

    A copy shares every open file's place, every pipe to a simulator and every scratch file's name.
    """
    if not CAN_FORK:
        return False
    try:
        first, second = _reads_and_writes(), _reads_and_writes()
    except OSError:
        return False
    work()
    return _reads_and_writes() - second == second - first  # looking is itself a read


def _reads_and_writes() -> int:
    counts = dict(map(str.split, Path("/proc/thread-self/io").read_text().splitlines()))
    return int(counts["syscr:"]) + int(counts["syscw:"])


class Ahead(Generic[Item]):
    """`items` must be unstarted, picklable, endless, and the same wherever they are made. `close` it."""

    def __init__(self, items: Iterator[Item]) -> None:
        self._items, self._taken, self._process = items, 0, 0
        self._longest, self._left = 0.0, time.perf_counter()
        with suppress(OSError):  # no memory or processes to spare
            self._fork()

    @property
    def apart(self) -> bool:
        """Whether the copy is still doing the work."""
        return bool(self._process)

    def __iter__(self) -> "Ahead[Item]":
        return self

    def __next__(self) -> Item:
        if self._process:
            self._longest = max(self._longest, time.perf_counter() - self._left)
            with suppress(EOFError, OSError):
                if self._arrives():
                    item = self._pipe.recv()
                    self._taken, self._left = self._taken + 1, time.perf_counter()
                    return item
            self.close()
        return next(self._items)

    def close(self) -> None:
        if self._process:
            process, self._process = self._process, 0
            self._items = islice(self._items, self._taken, None)
            self._pipe.close()
            with suppress(ProcessLookupError, ChildProcessError):  # a program may ignore its children
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)

    def _arrives(self) -> bool:
        asleep = 0.0
        for _ in range(int((_PATIENCE + _TIMES_THE_READER * self._longest) / _GLANCE)):
            if self._ready.poll(1000 * _GLANCE):
                return True
            state = Path(f"/proc/{self._process}/stat").read_bytes().rpartition(b")")[2].split()[0]
            asleep = asleep + _GLANCE if state == b"S" else 0.0
            if asleep > _GLANCE + _TIMES_ASLEEP * self._longest:
                break
        return False

    def _fork(self) -> None:
        import fcntl
        import select

        reading, writing = os.pipe()
        self._pipe, self._ready = Connection(reading, writable=False), select.poll()
        self._ready.register(reading, select.POLLIN)
        with suppress(PermissionError):
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        # The copy heeds no signal. It ends when it is killed, or next writes to a parent that has gone.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            with Connection(writing, readable=False) as pipe, warnings.catch_warnings():
                warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
                self._process = os.fork() or self._work(pipe)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _work(self, pipe: Connection) -> NoReturn:
        try:
            gc.freeze()  # the parent's garbage is not the copy's to finalise
            self._pipe.close()
            sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115
            for item in self._items:
                pipe.send(item)
        finally:
            os._exit(0)
