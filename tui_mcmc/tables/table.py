"""A table as it was read: named columns, and where each row came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.tables import limits

BLANKS: tuple[str, ...] = ("", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "nil", "missing")
BLANKS += ("nat", "<na>", "\\n", "-", "--", "–", "—", ".", "..", "?")
BLANKS += ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#spill!", "#calc!")
BLANKS += ("#nv", "#wert!", "#valeur!", "#n/d", "#¡div/0!", "#н/д", "undefined", "(null)", "[null]")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ].*)?")
YES = ("yes", "y", "true", "t")
NO = ("no", "n", "false", "f")


@dataclass(frozen=True, eq=False)
class Table:
    """Cells are text when the file was text; what they mean is decided only for the columns that are used."""

    name: str
    columns: dict[str, pl.Series]
    lines: NDArray[Any] | None = None  # each row's number in the file, if not simply 1, 2, 3...
    unit: str = "row"  # what those numbers count
    notes: tuple[str, ...] = ()
    decimal: str = "."  # the likelier decimal mark
    sure: bool = True  # whether the other mark can only group thousands
    proved: bool = True  # whether the format or some cell shows which mark it is
    first: int = 1  # the first row's number, when there are no `lines`
    rest: pl.LazyFrame | None = None  # all of a huge Parquet file, when `columns` are only its first part
    keys: tuple[str, ...] = ()  # the columns that name its charts, where the format says so

    @property
    def height(self) -> int:
        return len(next(iter(self.columns.values())))

    def sample_of(self, names: Sequence[str]) -> "Table":
        """A few rows from all over the table, enough to tell what these columns hold."""
        rows = np.linspace(0, self.height - 1, min(self.height, 40)).round().astype(int)
        frame = pl.DataFrame([self.columns[name] for name in names])[rows]
        return replace(self, columns=dict(zip(names, frame, strict=True)), lines=self.line(rows))

    def parts(self, names: Sequence[str]) -> Iterator["Table"]:
        """All the rows of these columns, as many at a time as are held now."""
        if self.rest is None:
            yield self
            return
        wanted = self.rest.select(pl.nth(list(self.columns).index(name)) for name in names)
        for start in count(0, self.height):
            if (frame := wanted.slice(start, self.height).collect()).is_empty():
                return
            yield Table(self.name, frame.to_dict(), first=start + 1)

    @property
    def full_height(self) -> int:
        return self.height if self.rest is None else self.rest.select(pl.len()).collect().item()

    def whole(self) -> "Table":
        if self.rest is None:
            return self
        if (rows := self.full_height) > limits.MOST_ROWS:
            raise self.error(f"its {rows:,} rows are over the limit of {limits.MOST_ROWS:,}. Split it.")
        return Table(self.name, self.rest.collect().to_dict())

    def line(self, row: Any) -> Any:
        return row + self.first if self.lines is None else self.lines[row]

    def find(self, wanted: str, option: str) -> str:
        """The column that the user means by `wanted`, whatever its letter case."""
        if wanted in self.columns:
            return wanted
        alike = [name for name in self.columns if name.casefold() == wanted.strip().casefold()]
        if len(alike) != 1:
            raise self.error(
                f"there is no column {quoted(wanted)}. Give {option} one of {listed(list(self.columns))}."
            )
        return alike[0]

    def error(self, message: str) -> InputError:
        return InputError(f"{self.name}: {message}")

    def fault(self, column: str, row: int, complaint: str) -> str:
        """A message about one cell."""
        cell = "a blank" if (held := self.columns[column][int(row)]) is None else quoted(str(held))
        return f"{self.name}, {self.unit} {self.line(row)}, column {quoted(column)}: {cell} {complaint}"


def damaged(name: str, error: BaseException) -> InputError:
    cause = printable(str(error).partition("\n")[0][:120])
    return InputError(f"{name}: it cannot be read as a table ({cause}). Save it again as CSV.")


def quoted(text: str) -> str:
    return f'"{printable(text if len(text) <= 40 else text[:39] + "…")}"'


def listed(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more


def is_text(cells: pl.Series) -> bool:
    return isinstance(cells.dtype, pl.String | pl.Categorical | pl.Enum)


def plainly(cells: pl.Series, pattern: re.Pattern[str]) -> bool:
    """Whether the first, middle and last cells are all such text: a short cut for clean columns."""
    if cells.dtype != pl.String or cells.is_empty():
        return False
    return all(pattern.fullmatch(cells.item(row) or "") for row in (0, len(cells) // 2, -1))


def tidy(cells: pl.Series) -> pl.Series:
    """Cells as trimmed text in one Unicode form, with null for every way of writing 'nothing here'."""
    text = cells.cast(pl.String)
    if text.str.contains(r"[^!-~]").any():
        text = text.str.normalize("NFKC").str.strip_chars()
    return text.set(text.str.to_lowercase().is_in(BLANKS).fill_null(False), None)


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with (2), (3)... after any that came before."""
    taken: dict[str, int] = {}
    for name in names:
        unique = name
        while unique in taken:
            taken[name] += 1
            unique = f"{name} ({taken[name]})"
        taken[unique] = 1
    return list(taken)
