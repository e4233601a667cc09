"""Tables whose cells are Python objects: JSON records and pandas frames."""

import json
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables import limits
from tui_mcmc.tables.formats.grid import is_value
from tui_mcmc.tables.formats.prometheus import from_prometheus
from tui_mcmc.tables.table import Table, distinct, listed

_REMARKS = r"(?:\s*+(?:#|//|```).*+)*+\s*+"
# Numbers stay as they were written, since 1.10 may be a label. This parser also accepts Python's NaN.
_loads = json.JSONDecoder(parse_float=str, parse_int=str).decode


def is_json(text: str) -> bool:
    return bool(re.match(_REMARKS + r"((\[\s*)?\{|\[\s*\[)", text))


def read_json(name: str, text: str) -> Table:
    """JSON Lines, one array of the same records, or one object in any of the layouts that pandas writes."""
    held = _one_object(text)
    if held and (table := from_prometheus(name, held)):
        return table
    if held:
        return Table(name, _by_key(name, _in_one_object(name, held)), unit="record")
    whole = text.lstrip().startswith("[")
    records, lines = [], []
    for number, line in enumerate([text] if whole else text.split("\n"), 1):
        try:
            if line[:1] == "{" or not re.fullmatch(_REMARKS, line):
                records.append(_loads(line))
                lines.append(number)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{name}, line {number + getattr(error, 'lineno', 1) - 1}: this is not a JSON record. "
                'Write one a line, like {"time": "2026-06-01", "value": 9.5}.'
            ) from None
    records = records[0] if whole else records
    if whole and _all(records, list):
        records = [{f"column {place}": cell for place, cell in enumerate(row, 1)} for row in records]
    columns = _by_key(name, records)
    return Table(name, columns, unit="record") if whole else Table(name, columns, np.array(lines), "line")


def _by_key(name: str, records: list[Any]) -> dict[str, pl.Series]:
    if not _all(records, dict):
        raise InputError(f"{name}: not every record is a JSON object. Write one object a line.")
    records = [_flat(record) for record in records]
    keys = dict.fromkeys(key for record in records for key in record)
    if limits.is_sparse(len(keys) * len(records), sum(map(len, records))):
        raise InputError(
            f"{name}: its {len(records):,} records have {len(keys):,} different keys, and share few. "
            'Give each the same keys, like {"time": "2026-06-01", "name": "web", "value": 9.5}.'
        )
    return _named((key, _as_text([record.get(key) for record in records])) for key in keys)


def _all(items: Iterable[Any], kind: type) -> bool:
    return all(isinstance(item, kind) for item in items)


def _one_object(text: str) -> dict[str, Any] | None:
    try:
        return _loads(text) if re.match(r"\s*\{", text) else None
    except (ValueError, RecursionError):
        return None


def _in_one_object(name: str, held: dict[str, Any]) -> list[Any]:
    """The records of a file that is a single object."""
    lists = {key: item for key, item in held.items() if isinstance(item, list)}
    if {"columns", "data"} <= set(lists) and _all(held["data"], list):
        rows = [dict(zip(map(str, held["columns"]), row, strict=False)) for row in held["data"]]
        return _indexed(list(map(str, lists.get("index", ()))), rows)
    if tables := [key for key, items in lists.items() if items and _all(items, dict)]:
        if len(tables) > 1:
            raise InputError(f"{name}: it holds several tables, {listed(tables)}. Save one of them alone.")
        return lists[tables[0]]
    if len(lists) == len(held):
        if len(set(map(len, lists.values()))) > 1:
            raise InputError(f"{name}: its lists differ in length. Pad them with null.")
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if _all(held.values(), dict) and all(is_value(key) for item in held.values() for key in item):
        by_row: dict[str, dict[str, Any]] = {}
        for column, cells in held.items():
            for row, cell in cells.items():
                by_row.setdefault(row, {})[column] = cell
        held = by_row
    if all(map(is_value, held)):
        return _indexed(
            list(held), [row if isinstance(row, dict) else {"value": row} for row in held.values()]
        )
    return [held]


def _indexed(index: list[str], records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """With their index as a column, unless it only counts them."""
    if len(index) != len(records) or "0" in index:
        return records
    return [{"index": label} | record for label, record in zip(index, records, strict=True)]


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
    if array.dtype == "m8[ns]":
        return pl.Series(array)
    return pl.Series(array.astype(f"{array.dtype.kind}8[us]") if array.dtype.kind in "Mm" else array)


def _as_text(cells: Any) -> pl.Series:
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)


def _named(columns: Iterable[tuple[Any, pl.Series]]) -> dict[str, pl.Series]:
    pairs = list(columns)
    labels = [" / ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label, _ in pairs]
    names = distinct([label.strip() for label in labels])
    return {name: cells.alias(name) for name, (_, cells) in zip(names, pairs, strict=True)}
