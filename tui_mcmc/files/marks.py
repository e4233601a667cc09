"""The marks file: JSON Lines, only ever added to, so that no crash or second window can lose a mark."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tui_mcmc.errors import InputError
from tui_mcmc.figures import printable

DEFAULT_NAME = "mcmc-marks.jsonl"
FORMAT, VERSION = "mcmc-tui marks", 1
KINDS = ("confirmed", "dismissed", "cleared", "seen")
_TYPES: dict[str, Any] = {"chart": str, "mark": str}
_TYPES |= dict.fromkeys(("at", "low", "high"), str | None)
_TYPES |= dict.fromkeys(("before", "after", "spread"), int | float)


@dataclass(frozen=True, slots=True)
class Mark:
    """What a person said of one change. With no `at`, it is of a chart's doubt that lists no change."""

    chart: str
    mark: str
    at: str | None = None
    low: str | None = None
    high: str | None = None
    before: float = 0.0  # the levels, which tell this change from another chart's of the same name
    after: float = 0.0
    spread: float = 0.0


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
    records = [(number, _record(line)) for number, line in enumerate(lines, 1) if line.strip()]
    if records and records[0][1].get("format") != FORMAT:
        raise _error(path, "this is not a marks file")
    marks, damaged = [], []
    for number, record in records:
        if record.get("format") == FORMAT:
            if record.get("version") != VERSION:
                raise _error(path, f"its format is not version {VERSION}, which this mcmc-tui reads")
        elif mark := _mark(record):
            marks.append(mark)
        else:
            damaged.append(number)
    return marks, damaged


def add_marks(path: Path, marks: Sequence[Mark]) -> None:
    """On the disk by the time this returns."""
    lines = [json.dumps({name: getattr(mark, name) for name in _TYPES}) for mark in marks]
    try:
        with path.open("a+b") as file:
            if not file.tell():
                lines.insert(0, json.dumps({"format": FORMAT, "version": VERSION}))
            elif os.pread(file.fileno(), 1, file.tell() - 1) != b"\n":  # a write that was cut short
                lines.insert(0, "")
            file.write(("\n".join(lines) + "\n").encode())
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise _error(path, f"it cannot be written ({error.strerror})") from None


def _record(line: bytes) -> dict:
    try:
        record = json.loads(line)
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}


def _mark(record: dict) -> Mark | None:
    if "chart" not in record or record.get("mark") not in KINDS:
        return None
    known = {name: record[name] for name in _TYPES if name in record}
    return Mark(**known) if all(isinstance(known[name], _TYPES[name]) for name in known) else None


def _error(path: Path, cause: str) -> InputError:
    return InputError(f"{printable(str(path))}: {cause}. Give --marks another file.")
