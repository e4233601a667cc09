"""Tables whose cells are Python objects: JSON records and pandas frames."""

import json
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from tui_mcmc.errors import InputError
from tui_mcmc.files.table import Table, distinct

_REMARKS = r"(?:\s*+(?:#|//|```).*+)*+\s*+"


def is_json(text: str) -> bool:
    return bool(re.match(_REMARKS + r"(\[\s*)?\{", text))


def read_json(name: str, text: str) -> Table:
    """JSON Lines, or one array of the same records. Python's parser accepts the NaN that Python writes."""
    whole = text.lstrip().startswith("[")
    records, lines = [], []
    for number, line in enumerate([text] if whole else text.split("\n"), 1):
        try:
            if line[:1] == "{" or not re.fullmatch(_REMARKS, line):
                records.append(json.loads(line))
                lines.append(number)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{name}, line {number + getattr(error, 'lineno', 1) - 1}: this is not a JSON record. "
                'Write one a line, like {"time": "2026-06-01", "value": 9.5}.'
            ) from None
    records = records[0] if whole else records
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{name}: not every record is a JSON object. Write one object a line.")
    records = [_flat(record) for record in records]
    keys = dict.fromkeys(key for record in records for key in record)
    columns = _named((key, _as_text([record.get(key) for record in records])) for key in keys)
    return Table(name, columns, unit="record") if whole else Table(name, columns, np.array(lines), "line")


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """{"cpu": {"user": 3}} has the column cpu.user."""
    if dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for key, item in record.items():
        flat |= (
            {f"{key}.{inner}": v for inner, v in _flat(item).items()} if type(item) is dict else {key: item}
        )
    return flat


def read_frame(frame: Any) -> Table:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame | pl.Series | dict):
        try:
            return Table("the table", pl.DataFrame(frame, strict=False).to_dict())
        except pl.exceptions.ShapeError:
            raise InputError(
                "The columns differ in length. Pad them with NaN, or give a list of rows."
            ) from None
    if not type(frame).__module__.startswith("pandas"):
        raise InputError(f"{type(frame).__name__}: not a table. Give a path, or a Polars or pandas frame.")
    frame = frame.to_frame() if frame.ndim == 1 else frame
    columns = list(frame.items())
    for level, label in enumerate(frame.index.names):
        index = frame.index.get_level_values(level)
        counts = index.dtype.kind == "i" and (0 in index or not index.is_monotonic_increasing)
        if label is not None or not counts:
            columns.insert(level, ("index" if label is None else label, index))
    return Table("the table", _named((label, _from_pandas(cells)) for label, cells in columns))


def _from_pandas(cells: Any) -> pl.Series:
    """Through NumPy or text, because Polars' own conversion needs PyArrow."""
    array = cells.to_numpy()
    if array.dtype.kind == "O":
        return _as_text(array)
    return pl.Series(array.astype(f"{array.dtype.kind}8[us]") if array.dtype.kind in "Mm" else array)


def _as_text(cells: Any) -> pl.Series:
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)


def _named(columns: Iterable[tuple[Any, pl.Series]]) -> dict[str, pl.Series]:
    pairs = list(columns)
    labels = [" / ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label, _ in pairs]
    names = distinct([label.strip() for label in labels])
    return {name: cells.alias(name) for name, (_, cells) in zip(names, pairs, strict=True)}
