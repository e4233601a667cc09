"""A table that is still being written, down a pipe or at the end of a file. Only its latest rows are held."""

import os
import re
import select
import sys
from time import monotonic

from tui_mcmc.core.errors import InputError, cannot_read
from tui_mcmc.core.figures import printable
from tui_mcmc.tables.formats.signatures import GZIP, PARQUET, UTF_16, WORKBOOKS
from tui_mcmc.tables.named import TableFile
from tui_mcmc.tables.source import is_plain_file, read_table

MOST_AT_ONCE = 4_000_000  # bytes; also the longest line
LULL, LONGEST_GATHER = 0.05, 0.5  # seconds
_OVERLAP = 4_096  # bytes that a file must still hold where they were read, or it has been written anew
_NOT_LINES = (PARQUET, *WORKBOOKS, GZIP, *UTF_16)


class Growing:
    """Call `gather` until it has `ended`, which only a pipe does. `table` is what it holds so far."""

    def __init__(self, file: TableFile) -> None:
        self.file, self.name = file, "standard input" if file == "-" else printable(file)
        self.ended = self.behind = False  # behind: more had arrived than was taken
        self._path = os.path.expanduser(file)
        self._start_again()
        if file == "-" and (sys.stdin is None or sys.stdin.isatty()):
            raise InputError("--follow needs rows to follow. Name a file that grows, or pipe them in.")
        if file != "-" and not os.path.exists(self._path):
            raise InputError(f"{self.name}: there is no such file. Check the path.")
        try:
            plain = file != "-" and is_plain_file(self._path)
            self._pipe = None if plain else os.dup(0) if file == "-" else os.open(self._path, os.O_RDONLY)
        except OSError as error:
            raise cannot_read(self.name, error) from None

    def _start_again(self) -> None:
        self._held = self._unfinished = self._last = b""
        self._position = 0
        self.forgotten = 0  # lines

    @property
    def table(self) -> TableFile:
        return self.file.holding(self._held)

    @property
    def size(self) -> int:
        return len(self._held)

    def gather(self) -> bool:
        """Take in the whole lines that have come, and say whether there were any."""
        try:
            fresh = self._from_file() if self._pipe is None else self._from_pipe(self._pipe)
        except OSError as error:
            raise cannot_read(self.name, error) from None
        self.behind = len(fresh) >= MOST_AT_ONCE
        text = self._unfinished + fresh
        if not self._held and text.startswith(_NOT_LINES):
            raise InputError(
                f"{self.name}: --follow reads a row a line. Write it as UTF-8 CSV or JSON Lines."
            )
        end = len(text) if self.ended else text.rfind(b"\n") + 1
        self._held, self._unfinished = self._held + text[:end], text[end:]
        if len(self._unfinished) > MOST_AT_ONCE:
            raise InputError(f"{self.name}: a line is over {MOST_AT_ONCE:,} bytes. Write a row a line.")
        return end > 0

    def _from_pipe(self, pipe: int) -> bytes:
        fresh, until = bytearray(), monotonic() + LONGEST_GATHER
        while len(fresh) < MOST_AT_ONCE and monotonic() < until and select.select([pipe], [], [], LULL)[0]:
            if not (piece := os.read(pipe, 1 << 20)):
                self.ended = True
                os.close(pipe)
                break
            fresh += piece
        return bytes(fresh)

    def _from_file(self) -> bytes:
        """It is opened afresh each time, since it may have been rotated or written anew."""
        try:
            with open(self._path, "rb") as stream:
                stream.seek(self._position - len(self._last))
                if stream.read(len(self._last)) != self._last:
                    self._start_again()
                    stream.seek(0)
                fresh = stream.read(MOST_AT_ONCE)
        except FileNotFoundError:  # for a moment, as it is rotated
            return b""
        self._position, self._last = self._position + len(fresh), (self._last + fresh)[-_OVERLAP:]
        return fresh

    def keep(self, share: float) -> None:
        """Forget all but the header and this share of the rows, the latest."""
        table, lines = read_table(self.table), self._held.splitlines(keepends=True)
        first = int(table.line(0)) - 1
        kept = int(table.line(min(int(table.height * (1 - share)), table.height - 1))) - 1
        self._held = b"".join(lines[:first] + lines[kept:])
        self.forgotten += kept - first

    def placed(self, error: InputError) -> InputError:
        """An error about the rows that are held, with its line counted from the very start."""
        line = re.compile(r"(?<=, line )\d+")
        return InputError(line.sub(lambda held: str(int(held[0]) + self.forgotten), str(error), 1))
