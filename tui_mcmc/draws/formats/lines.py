"""Rows of numbers from a text file that may be growing. Only whole lines are taken, and each only once."""

import codecs
import csv
import gzip
import io
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.draws.formats.source import Rewritten
from tui_mcmc.tables import limits
from tui_mcmc.tables.formats.signatures import GZIP, UTF_16

_PIECE = 2**21  # bytes at a time: NumPy keeps the interpreter from a screen for about 10 ms on these
_REMEMBERED = 256  # bytes, by which a file that has been written afresh is told
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789+-.eE\n", b"00000000000000,")


class TextLine(NamedTuple):
    number: int
    text: bytes

    @property
    def is_comment(self) -> bool:
        return self.text.startswith(b"#")

    def names(self, separator: str) -> list[str]:
        return [
            name.strip()
            for name in next(csv.reader([self.text.decode(errors="replace")], delimiter=separator))
        ]


class Lines:
    def __init__(self, path: Path) -> None:
        self._path, self.name = path, printable(str(path))
        self._unpacked = self._unpack()
        self._offset = self._size = self.count = 0
        self._last = b""
        self.torn = False  # whether it ends in the middle of a line

    @property
    def share_read(self) -> float:
        return 1.0 if self.torn or self._offset >= self._size else self._offset / self._size

    @property
    def expected(self) -> int:
        """Rather more lines than the file seems to have now."""
        return int(1.2 * self.count / (self.share_read or 1))

    @property
    def notes(self) -> list[str]:
        cut = f"{self.name}, line {self.count + 1}: it is cut short, and was left out."
        return [cut] if self.torn else []

    def start(self) -> bytes:
        """Enough to tell the format by."""
        with self._open() as file:
            return file.read(_PIECE).removeprefix(codecs.BOM_UTF8).lstrip()

    def are_bare_numbers(self) -> bool:
        """Whether all that follows the header is numbers and commas, in whole lines and with no blanks."""
        with self._open() as file:
            file.readline()
            while piece := file.read(_PIECE) + file.readline():
                shape = piece.translate(_DIGITS_TO_ZERO, b"\r")
                if shape.translate(None, b"0,"):
                    return False
                if b",," in shape or shape.startswith(b",") or not piece.endswith(b"\n"):
                    return False
        return True

    def more(self) -> list[TextLine]:
        """The next lines, without the blank ones."""
        with self._open() as file:
            self._size = file.seek(0, io.SEEK_END)
            file.seek(self._offset - len(self._last))
            if file.read(len(self._last)) != self._last:
                raise Rewritten
            piece = file.read(_PIECE) + file.readline()
        end = piece.rfind(b"\n") + 1
        self.torn = bool(piece[end:].strip())
        whole = piece[:end] if self._offset else piece[:end].removeprefix(codecs.BOM_UTF8)
        self._last = (self._last + piece[max(end - _REMEMBERED, 0) : end])[-_REMEMBERED:]
        self._offset += end
        self._size -= 0 if self.torn else len(piece) - end
        texts, first = whole.split(b"\n")[:-1], self.count + 1
        self.count += len(texts)
        return [
            TextLine(n, text) for n, text in enumerate(map(bytes.strip, texts), first) if text.strip(b",;")
        ]

    def numbers(self, lines: Sequence[TextLine], names: Sequence[str], separator: str | None) -> Array:
        """(lines, names). With no `separator`, the cells are parted by spaces."""
        try:
            rows = np.loadtxt(
                [line.text for line in lines], delimiter=separator, comments=None, quotechar='"', ndmin=2
            )
        except ValueError:
            rows = np.empty((0, 0))
        if rows.shape[1] != len(names):
            faults = (self._fault(line, names, separator) for line in lines)
            vague = f"{self.name}, from line {lines[0].number}: a row is not plain numbers."
            raise InputError(f"{next(filter(None, faults), vague)} Mend that line, or take it out.")
        return rows

    def _fault(self, line: TextLine, names: Sequence[str], separator: str | None) -> str | None:
        cells = line.text.decode(errors="replace").split(separator)
        place = f"{self.name}, line {line.number}"
        if len(cells) != len(names):
            return f"{place}: it has {count(len(cells), 'value')} for {count(len(names), 'column')}."
        for name, cell in zip(names, cells, strict=True):
            try:
                float(cell.strip('"').replace("_", "?").encode())  # Python takes more than NumPy does
            except ValueError:
                return f'{place}, column "{printable(name)}": "{printable(cell[:40])}" is not a number.'
        return None

    def _open(self) -> BinaryIO:
        return self._path.open("rb") if self._unpacked is None else io.BytesIO(self._unpacked)

    def _unpack(self) -> bytes | None:
        """All of a file that was packed or saved another way afterwards, and so is not growing."""
        with self._path.open("rb") as file:
            start = file.peek()
            mark = start[:2]
            if start.startswith(b"#") and b"\r#" in start and b"\n" not in start:
                return file.read().replace(b"\r", b"\n")
            if mark in UTF_16:
                return file.read().decode("utf-16", "replace").encode()
            if mark != GZIP:
                return None
            packed = self._path.stat().st_size
            try:
                with gzip.open(file) as unpacking:
                    data = unpacking.read(min(limits.room_for(packed), limits.MOST_BYTES) + 1)
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise InputError(f"{self.name}: it is damaged ({error}). Copy it again, whole.") from None
        limits.check_growth(self.name, packed, len(data))
        limits.check_size(self.name, len(data))
        return data
