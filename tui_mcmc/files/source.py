"""From whatever the user named (a file, a pipe, an example, a frame) to a table."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tui_mcmc.errors import InputError
from tui_mcmc.figures import printable
from tui_mcmc.files.delimited import read_delimited
from tui_mcmc.files.layout import from_grid
from tui_mcmc.files.records import is_json, read_frame, read_json
from tui_mcmc.files.table import Table, quoted
from tui_mcmc.files.text import decode

MOST_BYTES = 2_000_000_000
MOST_CELLS = 300_000_000
PART_ROWS = 1_000_000


def read_table(source: Any) -> Table:
    """The table in `source`. A file's format is told by its content, since a pipe has no name."""
    with reading(source) as table:
        return table.whole()


@contextmanager
def reading(source: Any) -> Iterator[Table]:
    """The table in `source`, of which only a part may have been read so far."""
    table = _from_file(os.fspath(source)) if is_path(source) else read_frame(source)
    if not table.columns or not table.height:
        raise table.error("it has no rows of data. Check that the export finished.")
    try:
        yield table
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise _damaged(table.name, error) from None


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_plain_file(path: str | Path) -> bool:
    """And not a pipe, or a name for one of this process's own streams."""
    return Path(path).is_file() and not Path(path).is_relative_to("/dev")


def _from_file(given: str) -> Table:
    name = "standard input" if given == "-" else printable(given)
    try:
        if given == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError(f"{name}: nothing is piped in. Pipe a table in, or name a file.")
            return _from_stream(name, sys.stdin.buffer)
        path = _locate(given)
        with path.open("rb") as stream:
            if path.is_file() and stream.peek(4).startswith(b"PAR1"):
                return _from_parquet(name, path)
            _check_size(name, path.stat().st_size)
            return _from_stream(name, stream)
    except FileNotFoundError:
        raise InputError(
            f"{name}: there is no such file. Check the path, or try an example: nile, coal."
        ) from None
    except IsADirectoryError:
        raise InputError(f"{name}: this is a folder. Name the files in it.") from None
    except OSError as error:
        raise InputError(f"{name}: it cannot be read ({error.strerror}). Check the path.") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise _damaged(name, error) from None


def _locate(given: str) -> Path:
    path = Path(os.path.expanduser(given))
    example = resources.files("tui_mcmc.examples") / f"{given}.csv"
    return Path(str(example)) if given.isalpha() and not path.is_file() and example.is_file() else path


def _check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{name}: it is over the limit of {MOST_BYTES / 1e9:g} GB. Split it, or use Parquet."
        )


def _damaged(name: str, error: BaseException) -> InputError:
    cause = printable(str(error).partition("\n")[0][:120])
    return InputError(f"{name}: it cannot be read as a table ({cause}). Save it again as CSV.")


def _from_stream(name: str, stream: Any) -> Table:
    data = stream.read(MOST_BYTES + 1)
    _check_size(name, len(data))
    if data.startswith(b"\x1f\x8b"):
        try:
            return _from_stream(name, gzip.open(io.BytesIO(data)))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise _damaged(name, error) from None
    if data.startswith(b"PAR1"):
        return _from_parquet(name, data)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _from_workbook(name, data)
    text = decode(name, data, "Save it as UTF-8 CSV, Parquet or xlsx.")
    del data
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError(f"{name}: it is empty. Check that the export finished.")
    return read_json(name, text) if is_json(text) else read_delimited(name, text)


def _from_parquet(name: str, source: Path | bytes) -> Table:
    lazy = pl.scan_parquet(io.BytesIO(source) if isinstance(source, bytes) else source, glob=False)
    rows = lazy.select(pl.len()).collect().item()
    if (cells := rows * len(lazy.collect_schema())) > MOST_CELLS:
        raise InputError(f"{name}: its {cells:,} cells are over the limit of {MOST_CELLS:,}. Split it.")
    if rows > PART_ROWS:
        return Table(name, lazy.head(PART_ROWS).collect().to_dict(), rest=lazy)
    return Table(name, lazy.collect().to_dict())


def _from_workbook(name: str, data: bytes) -> Table:
    """The sheet with the most numbers in it: the others are usually a cover or notes."""
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        load = partial(book.load_sheet, header_row=None, skip_rows=0)
        grids = {sheet: load(sheet, dtypes="string").to_polars() for sheet in book.sheet_names}
        sheet = max(grids, key=lambda sheet: sum(c.str.contains(r"^-?\d").sum() for c in grids[sheet]))
        exact = load(sheet, dtypes="float").to_polars()
    except fastexcel.FastExcelError as error:
        raise _damaged(name, error) from None
    # As text, a number is cut to nine decimals.
    grid = pl.DataFrame(
        [
            number.cast(pl.String).zip_with(
                (number != text.cast(pl.Float64, strict=False)).fill_null(False), text
            )
            for text, number in zip(grids[sheet], exact, strict=True)
        ]
    )
    notes = (f"Read the sheet {quoted(sheet)}, the fullest of {len(grids)}.",) if len(grids) > 1 else ()
    return from_grid(name, grid, np.arange(1, grid.height + 1), "row", notes)
