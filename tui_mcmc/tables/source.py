"""From whatever the user named (a file, a pipe, an example, a frame) to a table."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

import polars as pl

from tui_mcmc.core.errors import InputError, cannot_read
from tui_mcmc.core.figures import printable
from tui_mcmc.tables import limits
from tui_mcmc.tables.formats.bulk import read_bulk
from tui_mcmc.tables.formats.delimited import read_delimited
from tui_mcmc.tables.formats.records import is_json, read_frame, read_json
from tui_mcmc.tables.formats.signatures import GZIP, PARQUET, WORKBOOKS
from tui_mcmc.tables.formats.text import decode, decode_as
from tui_mcmc.tables.named import TableFile, is_path
from tui_mcmc.tables.table import Table, damaged

PART_ROWS = 1_000_000


def read_table(source: Any) -> Table:
    """The table in `source`. A file's format is told by its content."""
    with reading(source) as table:
        return table.whole()


@contextmanager
def reading(source: Any, charts: bool = False) -> Iterator[Table]:
    """The table in `source`, of which only a part may have been read so far.

    A table of `charts` need not keep its values and times as they were written.
    """
    table = _from_file(TableFile.of(source), charts) if is_path(source) else read_frame(source)
    if not table.columns or not table.height:
        raise table.error("it has no rows of data. Check that the export finished.")
    try:
        yield table
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise damaged(table.name, error) from None


def is_plain_file(path: str | os.PathLike[str]) -> bool:
    """And not a pipe, or a name for one of this process's own streams."""
    return Path(path).is_file() and not Path(path).is_relative_to("/dev")


def _from_file(file: TableFile, charts: bool) -> Table:
    given = str(file)
    name = "standard input" if given == "-" else printable(given)
    try:
        if file.content is not None:
            return _from_bytes(name, file.content, file)
        if given == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError(f"{name}: nothing is piped in. Pipe a table in, or name a file.")
            return _from_bytes(name, _read(name, sys.stdin.buffer), file)
        path = _locate(given)
        unasked = file.sheet is None and file.encoding is None
        if charts and unasked and is_plain_file(path) and (table := read_bulk(name, str(path))):
            return table
        with path.open("rb") as stream:
            if path.is_file() and stream.peek(4).startswith(PARQUET):
                return _from_parquet(name, path, path.stat().st_size)
            limits.check_size(name, path.stat().st_size)
            return _from_bytes(name, stream.read() if path.is_file() else _read(name, stream), file)
    except FileNotFoundError:
        raise InputError(
            f"{name}: there is no such file. Check the path, or try an example: nile, coal."
        ) from None
    except IsADirectoryError:
        raise InputError(f"{name}: this is a folder. Name the files in it.") from None
    except OSError as error:
        raise cannot_read(name, error) from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise damaged(name, error) from None


def _locate(given: str) -> Path:
    path = Path(os.path.expanduser(given))
    example = resources.files("tui_mcmc.examples") / f"{given}.csv"
    return Path(str(example)) if given.isalpha() and not path.is_file() and example.is_file() else path


def _read(name: str, stream: Any, packed: int | None = None) -> bytes:
    """A piece at a time, so that a stream that is too long is refused before it fills the memory."""
    data = io.BytesIO()
    while piece := stream.read(1 << 22):
        data.write(piece)
        limits.check_size(name, data.tell())
        if packed is not None:
            limits.check_growth(name, packed, data.tell())
    return data.getvalue()


def _from_bytes(name: str, data: bytes, file: TableFile) -> Table:
    size = len(data)
    if data.startswith(GZIP):
        try:
            data = _read(name, gzip.open(io.BytesIO(data)), size)  # noqa: SIM115
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise damaged(name, error) from None
    if data.startswith(WORKBOOKS):
        from tui_mcmc.tables.formats.workbook import read_workbook

        return read_workbook(name, data, file.sheet)
    if data.startswith(PARQUET):
        return _from_parquet(name, data, size)
    notes: tuple[str, ...] = () if file.sheet is None else ("It is not a workbook, so --sheet is unused.",)
    if file.encoding is not None:
        text = decode_as(name, data, file.encoding)
    else:
        text, encoding = decode(name, data, "Name it with --encoding, or save it as UTF-8 CSV.")
        if encoding == "cp1252":
            notes += ("It is not UTF-8, so Windows-1252 was assumed. If names look wrong, give --encoding.",)
    del data
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError(f"{name}: it is empty. Check that the export finished.")
    table = read_json(name, text) if is_json(text) else read_delimited(name, text)
    return replace(table, notes=notes + table.notes)


def _from_parquet(name: str, source: Path | bytes, size: int) -> Table:
    lazy = pl.scan_parquet(io.BytesIO(source) if isinstance(source, bytes) else source, glob=False)
    rows = lazy.select(pl.len()).collect().item()
    if (cells := rows * len(lazy.collect_schema())) > limits.MOST_CELLS:
        raise InputError(
            f"{name}: its {cells:,} cells are over the limit of {limits.MOST_CELLS:,}. Split it."
        )
    limits.check_growth(name, size, cells)
    if rows > PART_ROWS:
        return Table(name, lazy.head(PART_ROWS).collect().to_dict(), rest=lazy)
    return Table(name, lazy.collect().to_dict())
