"""The columns that a model receives as `data`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.errors import InputError


class Data(Mapping[str, NDArray[Any]]):
    """Columns by name, as `data["hours"]` or `data.hours`, and the groups that a column's values form."""

    def __init__(self, columns: Mapping[str, Any]) -> None:
        self._source = columns
        self._read: dict[str, NDArray[Any]] = {}
        self._groups: dict[str, tuple[tuple[str, ...], NDArray[np.intp]]] = {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._read:
            try:
                column = np.array(self._source[name])
            except KeyError:
                raise InputError(f'the data has no column "{name}". Choose from: {", ".join(self)}') from None
            column.flags.writeable = False  # a model runs thousands of times, so a change would pile up
            self._read[name] = column if column.ndim else column[()]
        return self._read[name]

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __iter__(self) -> Iterator[str]:
        return iter(self._source)

    def __len__(self) -> int:
        return len(self._source)

    def levels(self, name: str) -> tuple[str, ...]:
        """The distinct values of a column, in the order in which they first appear."""
        return self._grouped(name)[0]

    def codes(self, name: str) -> NDArray[np.intp]:
        """Each row's place among the levels, so that `effect[:, data.codes("shop")]` has a value a row."""
        return self._grouped(name)[1]

    def repairs(self) -> tuple[str, ...]:
        """What the reader did to the table, in sentences."""
        return tuple(getattr(self._source, "notes", ()))

    def blanks(self) -> dict[str, int]:
        """How many values are missing from each column that the model has used."""
        counts = {name: int((column != column).sum()) for name, column in self._read.items()}
        return {name: count for name, count in counts.items() if count}

    def _grouped(self, name: str) -> tuple[tuple[str, ...], NDArray[np.intp]]:
        if name not in self._groups:
            column = self[name]
            if len(blank := np.flatnonzero((column != column) | (column.astype(str) == ""))):
                raise InputError(
                    f'row {blank[0] + 1} of the data has no "{name}". Fill it in, or drop the row'
                )
            places: dict[str, int] = {}
            codes = [places.setdefault(str(value), len(places)) for value in column.tolist()]
            self._groups[name] = tuple(places), np.array(codes)
        return self._groups[name]
