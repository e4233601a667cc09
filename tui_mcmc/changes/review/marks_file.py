"""The marks file: JSON Lines, only ever added to, so that no crash or second window can lose a mark."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import msgspec

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable

DEFAULT_NAME = "mcmc-marks.jsonl"
FORMAT, VERSION = "mcmc-tui marks", 2
UNNAMED = "-"  # the source of a pipe, a frame or an array

Status = Literal["confirmed", "accepted", "dismissed", "cleared", "seen"]

_HEADER = json.dumps({"format": FORMAT, "version": VERSION})
_DATE = re.compile(r"(?<!\d)20\d\d([-_.]?)(0[1-9]|1[0-2])\1[0-3]\d([T_ -]?\d\d([-_.:]?\d\d){1,2})?(?!\d)")


@dataclass(frozen=True, slots=True)
class Mark:
    """What a person said of one change. With no `at`, it is of a chart's doubt that lists no change."""

    chart: str
    mark: Status
    at: str | None = None
    low: str | None = None
    high: str | None = None
    before: float = 0.0  # the levels and the larger spread, which say how large the change was
    after: float = 0.0
    spread: float = 0.0
    # A file of version 1 lacks the rest.
    source: str | None = None  # None stands for any source
    readings: tuple[float, ...] = ()  # a few values in a row, by which the data is known under another name
    stopped: str | None = None  # where the doubt is that the chart has stopped: its last time
    note: str | None = None
    provisional: bool = False  # the change rested on one or two points


@dataclass(frozen=True)
class _Header:
    format: str
    version: object = None


def source_of(files: Sequence[Path], marks: Path, several: bool = False) -> str:
    """A name for the files that lasts: their path from the marks file, with any date in it blanked.

    Several files are named by their folder, since their charts are already named after them.
    """
    paths = [file.resolve() for file in files]
    folder = os.path.commonpath([path.parent for path in paths])
    path = Path(folder, "*") if several or len(paths) > 1 else paths[0]
    return _DATE.sub("DATE", os.path.relpath(path, marks.parent.resolve()))


def read_marks(path: Path) -> tuple[list[Mark], list[int]]:
    """The marks, oldest first, and the numbers of any lines that could not be read."""
    try:
        lines = path.read_bytes().splitlines()
    except FileNotFoundError:
        if not path.parent.is_dir():
            raise _error(path, "its folder does not exist") from None
        return [], []
    except OSError as error:
        raise _error(path, f"it cannot be read ({error.strerror})") from None
    marks, damaged, headed = [], [], False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        record = _record(line)
        if isinstance(record, _Header):
            headed = True
            if record.version not in range(1, VERSION + 1):
                raise _error(path, f"its format is not version {VERSION} or older, which this mcmc-tui reads")
        elif not headed:
            raise _error(path, "this is not a marks file")
        elif record:
            marks.append(record)
        else:
            damaged.append(number)
    return marks, damaged


def add_marks(path: Path, marks: Sequence[Mark]) -> None:
    """On the disk by the time this returns. An older file keeps its lines, and gains a second header."""
    lines = [json.dumps(asdict(mark)) for mark in marks]
    try:
        with path.open("a+b") as file:
            file.seek(0)
            earlier = file.read()
            if _HEADER.encode() not in earlier:
                lines.insert(0, _HEADER)
            if earlier and not earlier.endswith(b"\n"):  # a write that was cut short
                lines.insert(0, "")
            file.write(("\n".join(lines) + "\n").encode())
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise _error(path, f"it cannot be written ({error.strerror})") from None


def _record(line: bytes) -> Mark | _Header | None:
    try:
        record = json.loads(line)
        is_header = isinstance(record, dict) and record.get("format") == FORMAT
        return msgspec.convert(record, _Header) if is_header else msgspec.convert(record, Mark)
    except ValueError:  # as msgspec's errors are, too
        return None


def _error(path: Path, cause: str) -> InputError:
    return InputError(f"{printable(str(path))}: {cause}. Give --marks another file.")
