"""The columns that a model receives as `data`, and the groups that their labels form."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.models.language.labels import DataColumn, Spelling, folded, listed, number_in

_LIKE_BLANKS = ("na", "n/a", "nan", "null", "#n/a")  # or Namibia, or sodium


class Codes(np.ndarray):
    """Each row's place among a column's levels. It knows which, so that the checks can see it misused."""

    column: str
    levels: tuple[str, ...]
    ordered: bool  # whether the levels' order means something

    def __array_finalize__(self, parent: Any) -> None:
        vars(self).update(getattr(parent, "__dict__", {"column": "", "levels": (), "ordered": True}))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Shifted or scaled, they are still codes. Mixed with another array, they are not."""
        if return_scalar:
            return array[()]
        alone = context and sum(np.ndim(each) > 0 for each in context[1]) == 1
        return super().__array_wrap__(array) if alone else np.asarray(array)


class Data(Mapping[str, NDArray[Any]]):
    """Columns by name, as `data["hours"]` or `data.hours`. `namings` are the lists that name dials."""

    _column: type[DataColumn] = DataColumn

    def __init__(self, columns: Mapping[str, Any], namings: Sequence[Sequence[str]] = ()) -> None:
        self._source, self._namings = columns, namings
        self._read: dict[str, NDArray[Any]] = {}
        self._groups: dict[tuple[str, tuple[str, ...] | None], Codes] = {}
        self._coded: dict[tuple[str, tuple[str, ...] | None], Codes] = {}
        self._remarks: dict[str, None] = {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._read:
            values = self._values(name)
            values.flags.writeable = False  # a model runs thousands of times, so a change would pile up
            column = values.view(self._column)
            column.spelling = Spelling(name, values, partial(self._text, name), self.remark)
            self._read[name] = column if column.ndim else values[()]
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
        """A column's distinct labels: in their own order if they have one, or else as they first appear."""
        return self._grouped(name, None).levels

    def codes(self, name: str, levels: Sequence[Any] | None = None) -> NDArray[np.intp]:
        """Each row's place among the levels, so that `effect[:, data.codes("shop")]` has a value a row."""
        key = name, None if levels is None else tuple(map(str, levels))
        return self._coded.setdefault(key, self._grouped(*key))

    def coded(self) -> list[Codes]:
        return list(self._coded.values())

    def read(self) -> Mapping[str, NDArray[Any]]:
        """The columns that have been used."""
        return self._read

    def unread(self, namings: Sequence[Sequence[str]]) -> "Data":
        """The same columns, with no record of which have been used."""
        return Data(self._source, namings)

    def remark(self, sentence: str) -> None:
        self._remarks[sentence] = None

    def notes(self) -> list[str]:
        """What the reader did to the table, the blanks that the model was given, and doubtful labels."""
        notes = list(getattr(self._source, "notes", ()))
        if blanks := self.blanks():
            notes.append(f"{blanks}. The model sees a blank as NaN, or as empty text.")
        worded = [name for name, column in self._read.items() if column.dtype.kind in "OU" and column.ndim]
        for name in dict.fromkeys([*worded, *(name for name, _ in self._groups)]):
            notes += _doubts(name, sorted(set(self._text(name).ravel().tolist())))
        return [*notes, *self._remarks]

    def blanks(self) -> str:
        """A clause that names each column the model has used that has blanks, if any has."""
        numbers = {name: int(_blank(np.asarray(column)).sum()) for name, column in self._read.items()}
        clauses = [f'column "{printable(name)}" has {count(n, "blank")}' for name, n in numbers.items() if n]
        return f"The {' and the '.join(clauses)}" if clauses else ""

    def answers(self, rows: int) -> str:
        """A used column of this many rows whose words, both yes and no, were turned into 1 and 0."""
        for name, column in self._read.items():
            spelling = getattr(column, "spelling", None)
            if spelling and column.shape == (rows,) and spelling.yes_or_no and not spelling.compared:
                return name if len(spelling.labels) > 1 and column.dtype.kind != "b" else ""
        return ""

    def regrouped(self, name: str) -> bool:
        """Whether the column was used, but not its codes, and sorting would number its groups otherwise."""
        if name not in self._read or any(codes.column == name for codes in self.coded()):
            return False
        codes, by_sorting = self._grouped(name, None), np.unique(self._values(name), return_inverse=True)[1]
        return len(codes.levels) < len(codes) and not np.array_equal(codes, by_sorting)

    def same_groups(self, name: str, codes: Codes) -> bool:
        """Whether the column that `codes` come from numbers every row as this one does."""
        return np.array_equal(self._grouped(name, None), self._grouped(codes.column, codes.levels))

    def shuffles(self, labels: Sequence[str]) -> str:
        """A column with one row for each of these labels in another order, if the model has not read it."""
        if self.coded() or not any(np.shape(column) == (len(labels),) for column in self._read.values()):
            return ""
        for name in self:
            with suppress(InputError, ValueError):
                rows = self._text(name).ravel().tolist()
                if name not in self._read and rows != list(labels) and sorted(rows) == sorted(labels):
                    return name
        return ""

    def contradicts(self, labels: Sequence[str], index: NDArray[Any]) -> str:
        """A used column whose groups `index` follows, but under the wrong ones of these labels."""
        found = []
        for name in [name for name, column in self._read.items() if column.shape == index.shape]:
            text = self._text(name)
            pairs = set(zip(text.tolist(), np.array(labels)[index].tolist(), strict=True))
            if len(pairs) == len(theirs := {label for label, _ in pairs}) and theirs <= set(labels):
                if all(label == picked for label, picked in pairs):
                    return ""
                found += [name] if len(pairs) < len(index) else []
        return found[0] if found else ""

    def _values(self, name: str) -> NDArray[Any]:
        try:
            given = self._source[name]
        except KeyError:
            raise InputError(f'the data has no column "{name}". Choose from: {", ".join(self)}') from None
        values = np.array(given.astype(float).filled(np.nan) if np.ma.is_masked(given) else given)
        return np.asarray(np.char.strip(values)) if values.dtype.kind == "U" else values

    def _text(self, name: str) -> NDArray[np.str_]:
        """Each cell as it was written, trimmed, and empty if it is blank."""
        if written := getattr(self._source, "text", None):
            return written(name)
        values = self._values(name)
        text = [unicodedata.normalize("NFC", str(value)).strip() for value in values.ravel().tolist()]
        return np.where(_blank(values), "", np.reshape(text, values.shape))

    def _grouped(self, name: str, levels: tuple[str, ...] | None) -> Codes:
        if (name, levels) not in self._groups:
            text = self._text(name).tolist()
            if "" in text:
                raise InputError(
                    f'row {text.index("") + 1} of the data has no "{name}". Fill it in, or drop the row'
                )
            order, ordered = self._order(name, text) if levels is None else (levels, True)
            places = {label: place for place, label in enumerate(order)}
            if strangers := sorted(set(text) - set(places)):
                raise InputError(f'the column "{name}" also holds {listed(strangers)}. List every label')
            codes = np.array([places[label] for label in text]).view(Codes)
            codes.column, codes.levels, codes.ordered = name, tuple(order), ordered
            codes.flags.writeable = False
            self._groups[name, levels] = codes
        return self._groups[name, levels]

    def _order(self, name: str, text: list[str]) -> tuple[Sequence[str], bool]:
        """The levels, and whether their order means something."""
        appearing = list(dict.fromkeys(text))
        named = [list(naming) for naming in self._namings if sorted(naming) == sorted(appearing)]
        own = self._own_order(name, text)
        order = own or (named[0] if named else None)
        # With a row for each group, a model may line a dial up with the rows and never ask for codes.
        if order is None or len(appearing) == len(text):
            return appearing, order == appearing
        return named[0] if named else order, not (own and named) or own == named[0]

    def _own_order(self, name: str, text: list[str]) -> list[str] | None:
        """That of an ordered category, or of numbers or dates."""
        labels = set(text)
        kind = getattr(getattr(self._source, "given", self._source.__getitem__)(name), "dtype", None)
        if getattr(kind, "ordered", False) or type(kind).__name__ == "Enum":  # pandas, or Polars
            declared = [str(label).strip() for label in kind.categories]  # type: ignore[union-attr]
            if labels <= set(declared):
                return [label for label in dict.fromkeys(declared) if label in labels]
        try:
            values = self._values(name)
        except InputError:  # labels such as 1, 2 and 2b
            return None
        ranks = map(number_in, text) if values.dtype.kind in "OU" else values.tolist()
        rank: dict[str, Any] = dict(zip(text, ranks, strict=True))
        return None if None in rank.values() else sorted(labels, key=lambda label: (rank[label], label))


def _doubts(name: str, labels: Sequence[str]) -> list[str]:
    """Labels that may be one group written two ways, or no group at all. `AA` and `Aa` may well be two."""
    kin: dict[str, list[str]] = {}
    for label in labels:
        kin.setdefault(folded(label), []).append(label)
    where, notes = f'In the column "{printable(name)}",', []
    if twins := [label for family in kin.values() if family[1:] for label in family]:
        notes.append(f"{where} {listed(twins)} differ only in case or spaces, and count as separate labels.")
    if blanks := [label for label in labels if label.casefold() in _LIKE_BLANKS]:
        notes.append(f"{where} {listed(blanks)} counts as a label, not as a blank.")
    return notes


def _blank(column: NDArray[Any]) -> NDArray[np.bool_]:
    if column.dtype.kind == "O":  # a frame's text column has None or NaN
        cells = [str(cell).strip() if not isinstance(cell, str) else cell.strip()[:1] for cell in column.flat]
        return np.isin(cells, ["", "None", "nan", "<NA>", "NaT"]).reshape(column.shape)
    return column == "" if column.dtype.kind == "U" else column != column
