"""A table's columns as arrays, for a model's `data` and for reference draws."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.cells.numbers import numeric_columns, read_numbers
from tui_mcmc.tables.cells.times import holds_dates, read_times
from tui_mcmc.tables.source import read_table
from tui_mcmc.tables.table import NO, YES, Table, is_text, tidy

_EXACT = 2**53  # a float holds every whole number below this


class Columns(Mapping[str, NDArray[Any]]):
    """Each column is converted when first asked for, so that a fault in one that is not used does no harm."""

    def __init__(self, table: Table, frame: Any = None) -> None:
        self.name, self.notes = table.name, table.notes
        self._table, self._frame = table, frame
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

    def text(self, name: str) -> NDArray[np.str_]:
        """The cells as labels, which never pass through a float or through yes and no. A blank is empty."""
        name = self._table.find(str(name), "the model")
        cells = self._table.columns[name]
        if cells.dtype.is_float():
            cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        elif cells.dtype.is_temporal():
            cells = pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
        text = cells.cast(pl.String).str.normalize("NFC").str.strip_chars().fill_null("")
        if _all_figures(text) or self._yes_or_no(name):  # among words, NA and None may be labels
            text = text.set(tidy(text).is_null(), "")
        labels, given = text.to_numpy().astype(str), self.given(name)
        return np.where(given.isna(), "", labels) if hasattr(given, "isna") else labels  # pandas's NaN

    def given(self, name: str) -> Any:
        """The column as it was handed over, whose type may declare an order."""
        name = self._table.find(str(name), "the model")
        in_frame = not isinstance(self._frame, pl.LazyFrame) and name in getattr(self._frame, "columns", ())
        return self._frame[name] if in_frame else self._table.columns[name]

    def _yes_or_no(self, name: str) -> bool:
        words = tidy(self._table.columns[name]).drop_nulls().str.to_lowercase()
        return len(words) > 0 and words.is_in(YES + NO).all()

    def _convert(self, name: str) -> NDArray[Any]:
        table, cells = self._table, self._table.columns[name]
        # M and F are labels, though F alone could be false.
        lettered = is_text(cells) and not (
            tidy(cells).str.contains(r"\d").any() or tidy(cells).is_null().all()
        )
        if (not lettered or self._yes_or_no(name)) and numeric_columns(table, [name]):
            return self._numbers(name)
        if holds_dates(table.sample_of([name]).columns[name]):
            times, notes = read_times(table, name)
            self.notes += notes
            return times
        return self.text(name)

    def _numbers(self, name: str) -> NDArray[Any]:
        numbers = read_numbers(self._table, [name])
        if numbers.unread:
            raise InputError(numbers.fault(self._table, 0))
        self.notes += numbers.notes.get(0, ())
        values = numbers.values[0]
        if not (np.abs(values) >= _EXACT).any():
            return values.astype(np.int64) if (values == np.round(values)).all() else values
        text = pl.Series(self.text(name))
        if not text.str.contains(r"^-?\d*$").all() or text.n_unique() == len(np.unique(values)):
            return values
        exact = text.cast(pl.Int64, strict=False)  # long ids, which a float would merge
        return self.text(name) if exact.has_nulls() else exact.to_numpy()


def _all_figures(text: pl.Series) -> bool:
    return tidy(text).drop_nulls().str.contains(r"^[-+.\d]").all()


def read_columns(source: Any) -> Columns:
    return Columns(read_table(source), source)
