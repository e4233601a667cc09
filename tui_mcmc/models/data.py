"""The columns that a model receives as `data`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.errors import InputError
from tui_mcmc.figures import count, printable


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

    def unread(self) -> "Data":
        """The same columns, with no record of which have been used."""
        return Data(self._source)

    def notes(self) -> list[str]:
        """What the reader did to the table, and the blanks that the model was given."""
        notes = list(getattr(self._source, "notes", ()))
        if blanks := self.blanks():
            notes.append(f"{blanks}. The model sees a blank as NaN, or as empty text.")
        return notes

    def blanks(self) -> str:
        """A clause that names each column the model has used that has blanks, if any has."""
        numbers = {name: int(_blank(column).sum()) for name, column in self._read.items()}
        clauses = [f'column "{printable(name)}" has {count(n, "blank")}' for name, n in numbers.items() if n]
        return f"The {' and the '.join(clauses)}" if clauses else ""

    def regrouped(self, name: str) -> bool:
        """Whether the column was used, but not its groups, and sorting would number them otherwise."""
        if name in self._groups or name not in self._read:
            return False
        _, firsts = np.unique(self[name], return_index=True)
        return len(firsts) < len(self[name]) and bool((np.diff(firsts) < 0).any())

    def _grouped(self, name: str) -> tuple[tuple[str, ...], NDArray[np.intp]]:
        if name not in self._groups:
            column = self[name]
            if len(blank := np.flatnonzero(_blank(column))):
                raise InputError(
                    f'row {blank[0] + 1} of the data has no "{name}". Fill it in, or drop the row'
                )
            places: dict[str, int] = {}
            codes = [places.setdefault(str(value), len(places)) for value in column.tolist()]
            self._groups[name] = tuple(places), np.array(codes)
        return self._groups[name]


def _blank(column: NDArray[Any]) -> NDArray[np.bool_]:
    if column.dtype.kind in "OU":  # a frame's text column has None or NaN
        return np.isin(column.astype(str), ["", *(("None", "nan") if column.dtype.kind == "O" else ())])
    return column != column
