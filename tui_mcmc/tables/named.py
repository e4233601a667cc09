"""A file's name, with what the user said about how to read it."""

import os
from typing import Any

from tui_mcmc.core.errors import InputError


class TableFile(str):
    """It goes wherever a path does, so that only the reader needs to know of `--sheet` and `--encoding`."""

    sheet: str | None = None
    encoding: str | None = None
    content: bytes | None = None  # if it has been read already

    @classmethod
    def of(cls, source: Any) -> "TableFile":
        return source if isinstance(source, cls) else cls(os.fspath(source))

    def at(self, path: Any) -> "TableFile":
        """The same file under another name."""
        moved = TableFile(os.fspath(path))
        moved.sheet, moved.encoding = self.sheet, self.encoding
        return moved

    def holding(self, content: bytes) -> "TableFile":
        held = self.at(self)
        held.content = content
        return held


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def read_as(data: Any, sheet: str | None, encoding: str | None) -> Any:
    """`data`, a path or a list with paths in it, to be read from that sheet or in that encoding."""
    if sheet is None and encoding is None:
        return data
    several = isinstance(data, list | tuple)
    if not any(map(is_path, data if several else [data])):
        raise InputError("--sheet and --encoding say how to read a file. Name the file, or - for a pipe.")
    told = TableFile()
    told.sheet, told.encoding = sheet, encoding
    return [told.at(each) if is_path(each) else each for each in data] if several else told.at(data)
