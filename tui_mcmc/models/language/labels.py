"""A column that remembers how its cells were written, so that it can be compared with a label."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable


def folded(label: str) -> str:
    """What is left of a label without its case and spaces."""
    return "".join(label.casefold().split())


def listed(labels: Sequence[str], most: int = 6) -> str:
    return ", ".join(f'"{printable(label)}"' for label in labels[:most]) + (", ..." if labels[most:] else "")


def number_in(label: str) -> float | None:
    with suppress(ValueError):
        return float(label)
    return None


class Spelling:
    """The text of one column's cells, and the rows that each label matches."""

    def __init__(
        self, name: str, values: NDArray[Any], text: Callable[[], NDArray[Any]], remark: Callable[[str], None]
    ) -> None:
        self.name, self.values, self._text, self._remark = name, values, text, remark
        self._rows: dict[str, NDArray[np.bool_]] = {}

    @cached_property
    def text(self) -> NDArray[np.str_]:
        return self._text()

    @cached_property
    def labels(self) -> list[str]:
        """In order of first appearance."""
        return [label for label in dict.fromkeys(self.text.tolist()) if label]

    @cached_property
    def yes_or_no(self) -> bool:
        """Whether the values are 1 and 0, from cells that are words."""
        if (
            self.values.dtype.kind not in "bif"
            or not np.isin(self.values[self.values > -np.inf], (0, 1)).all()
        ):
            return False
        return bool(self.labels) and all(label.isalpha() for label in self.labels)

    @property
    def compared(self) -> bool:
        return bool(self._rows)

    def rows(self, label: str) -> NDArray[np.bool_]:
        if label not in self._rows:
            self._rows[label] = self._match(label)
        return self._rows[label]

    def _match(self, label: str) -> NDArray[np.bool_]:
        alike = [each for each in self.labels if folded(each) == folded(label)]
        if self.yes_or_no and alike:
            return np.isin(self.text, alike)
        if label and not (self.text == label).any():
            if alike or self.values.dtype.kind in "bif":
                raise self.never(f'"{printable(label)}"')
            self._remark(f'No row has "{printable(label)}" in the column "{printable(self.name)}".')
        return self.text == label

    def never(self, compared: str) -> InputError:
        return InputError(
            f'the column "{printable(self.name)}" is never {compared}. Compare it with one of '
            f"{listed(self.labels)}"
        )


class Answer(np.int64):
    """One cell of a column of yes and no: 1 or 0, and equal to its word as well."""

    word: str
    __hash__ = np.int64.__hash__

    def __eq__(self, other: Any) -> Any:
        return folded(other) == folded(self.word) if isinstance(other, str) else np.int64(self) == other

    def __ne__(self, other: Any) -> Any:
        return np.logical_not(self == other)

    def __str__(self) -> str:
        return self.word


class DataColumn(np.ndarray):
    """An array like any other, but `column == "yes"` and `np.isin` look at the cells as they were written."""

    spelling: Spelling | None = None
    picks: tuple[Any, ...] = ()  # the indices that lead from the whole column to this part of it

    def __eq__(self, other: Any) -> Any:
        plain, spelling = np.asarray(self), self.spelling
        worded, dated = plain.dtype.kind in "UO", plain.dtype.kind in "Mm"
        if isinstance(other, str) and not dated:
            if spelling:
                return self._part(spelling.rows(other)).copy()
            if not worded:
                raise InputError("numbers are compared with text. Compare the column first, then reshape it")
        if spelling and plain.dtype.kind == "U" and isinstance(other, int | float | np.number):
            raise spelling.never(f"the number {other}")
        return plain == other

    def __ne__(self, other: Any) -> Any:
        return np.logical_not(self == other)

    def __getitem__(self, index: Any) -> Any:
        part, spelling = super().__getitem__(index), self.spelling
        if isinstance(part, DataColumn):
            part.spelling, part.picks = spelling, (*self.picks, index)
        elif spelling and spelling.yes_or_no and part == part:
            part = Answer(part)
            part.word = self._part(spelling.text)[index]
        return part

    def __iter__(self) -> Iterator[Any]:
        if self.spelling and self.spelling.yes_or_no:
            return (self[row] for row in range(len(self)))
        return iter(np.asarray(self))

    def astype(self, dtype: Any, *args: Any, **named: Any) -> Any:
        if self.spelling and np.dtype(dtype).kind == "U":
            return self._part(self.spelling.text).astype(dtype)
        return super().astype(dtype, *args, **named)

    def tolist(self) -> Any:
        worded = self.ndim == 1 and self.spelling and self.spelling.yes_or_no
        return list(self) if worded else super().tolist()

    def __array_function__(self, function: Any, types: Any, args: Any, named: Any) -> Any:
        if (
            function is np.isin
            and len(args) == 2
            and args[0] is self
            and np.asarray(args[1]).dtype.kind == "U"
        ):
            wanted = np.ravel(args[1]).tolist()
            held = [label for label in wanted if self.spelling and label in self.spelling.labels]
            found = np.any([self == label for label in held or wanted], axis=0)
            return found ^ named.get("invert", False)
        return super().__array_function__(function, types, args, named)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """The result of arithmetic has no labels."""
        return array[()] if return_scalar else np.asarray(array)

    def _part(self, whole: NDArray[Any]) -> NDArray[Any]:
        for index in self.picks:
            whole = whole[index]
        return whole
