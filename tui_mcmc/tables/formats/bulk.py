"""A short cut for a large, clean CSV of a few columns: Polars types it straight from the disk.

Held as text first, it would be copied four times over. Anything unexpected is left to the full reader.
"""

import os
from typing import Any

import numpy as np
import polars as pl

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables import limits
from tui_mcmc.tables.cells.times import read_times
from tui_mcmc.tables.formats.delimited import read_delimited
from tui_mcmc.tables.table import ISO_DATE, Table, plainly

SMALLEST, HEAD = 5_000_000, 100_000  # bytes
WIDEST = 20  # columns
_SURELY_DECIMAL = r"^-?\d+\.(\d\d?|\d{4,})$"


def read_bulk(name: str, path: str) -> Table | None:
    try:
        if not SMALLEST <= os.path.getsize(path) <= limits.MOST_BYTES:
            return None
        with open(path, "rb") as stream:
            text = stream.read(HEAD).rpartition(b"\n")[0].decode().replace("\r", "")
        if text.partition("\n")[0].count(",") not in range(1, WIDEST):
            return None
        head = read_delimited(name, text)
        if head.notes or head.decimal != "." or ",".join(head.columns) != text.partition("\n")[0]:
            return None
        dated = [column for column, cells in head.columns.items() if plainly(cells, ISO_DATE)]
        schema = {column: _kind(cells) for column, cells in head.columns.items()}
        if len(dated) != 1 or pl.Float64 not in schema.values():
            return None
        frame = pl.read_csv(os.path.abspath(path), schema=schema, quote_char=None, glob=False)
        return _checked(name, frame, dated[0])
    except (OSError, ValueError, InputError, pl.exceptions.PolarsError):
        return None


def _kind(cells: pl.Series) -> Any:
    """Numbers that repeat may be names, such as 1.10, and so stay text."""
    measured = cells.str.contains(_SURELY_DECIMAL).any() and 4 * cells.n_unique() > len(cells)
    return pl.Float64 if measured else pl.Categorical(pl.Categories.random())


def _checked(name: str, frame: pl.DataFrame, time: str) -> Table | None:
    """A total, a remark or a second table would leave a blank, or something other than a date."""
    columns = frame.to_dict()
    kinds = {column: cells.unique() for column, cells in columns.items() if cells.dtype != pl.Float64}
    texts = {column: cells.cast(pl.String) for column, cells in kinds.items()}
    if any(text.has_nulls() or text.str.contains('"').any() for text in texts.values()):
        return None
    if not texts[time].str.contains(f"^{ISO_DATE.pattern}$").all():
        return None
    times, notes = read_times(Table(name, {time: texts[time]}), time)
    codes = kinds[time].to_physical().to_numpy()
    by_code = np.zeros(codes.max() + 1, times.dtype)
    by_code[codes] = times
    columns[time] = pl.Series(time, by_code).gather(columns[time].to_physical())
    return Table(
        name, columns, unit="line", notes=notes, lines=np.arange(2, frame.height + 2, dtype=np.uint32)
    )
