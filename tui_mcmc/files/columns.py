"""A table's columns as arrays, for a model's `data` and for reference draws."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.files.numbers import numbers_in, numeric_columns
from tui_mcmc.files.source import read_table
from tui_mcmc.files.table import Table
from tui_mcmc.files.times import holds_dates, read_times


class Columns(Mapping[str, NDArray[Any]]):
    """Each column is converted when first asked for, so that a fault in one that is not used does no harm."""

    def __init__(self, table: Table) -> None:
        self.name, self.notes = table.name, table.notes
        self._table = table
        self._arrays: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            self._arrays[name] = self._convert(self._table.find(str(name), "the model"))
        return self._arrays[name]

    def __contains__(self, name: object) -> bool:
        return name in self._table.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._table.columns)

    def __len__(self) -> int:
        return len(self._table.columns)

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(name) if name in self else default

    def _convert(self, name: str) -> NDArray[Any]:
        table = self._table
        if numeric_columns(table, [name]):
            values = numbers_in(table, name)
            whole = (np.abs(values) < 2**53).all() and (values == np.round(values)).all()
            return values.astype(np.int64) if whole else values
        if holds_dates(table.sample_of([name]).columns[name]):
            times, notes = read_times(table, name)
            self.notes += notes
            return times
        text = table.columns[name].cast(pl.String).str.normalize("NFC").str.strip_chars()
        return text.fill_null("").to_numpy().astype(str)


def read_columns(source: Any) -> Columns:
    return Columns(read_table(source))
