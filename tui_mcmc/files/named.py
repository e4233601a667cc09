"""A file's name, with what the user said about how to read it."""

import os
from dataclasses import dataclass
from typing import Any

from tui_mcmc.errors import InputError


@dataclass(frozen=True)
class TableFile:
    """It goes wherever a path does, so that only the reader needs to know of `--sheet` and `--encoding`."""

    path: str
    sheet: str | None = None
    encoding: str | None = None

    @classmethod
    def of(cls, source: Any) -> "TableFile":
        return source if isinstance(source, cls) else cls(os.fspath(source))

    def __fspath__(self) -> str:
        return self.path

    def __str__(self) -> str:
        return self.path


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def read_as(data: Any, sheet: str | None, encoding: str | None) -> Any:
    """`data`, a path or a list of them, to be read from that sheet or in that encoding."""
    if sheet is None and encoding is None:
        return data
    if is_path(data):
        return TableFile(os.fspath(data), sheet, encoding)
    if isinstance(data, list | tuple) and data:
        return [read_as(each, sheet, encoding) for each in data]
    raise InputError("--sheet and --encoding say how to read a file. Name the file, or - for a pipe.")
