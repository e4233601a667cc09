"""A table with a row for each draw, such as our own --out, or a data frame of Stan's draws."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.formats.cmdstan import stan_stats
from tui_mcmc.draws.formats.lines import Lines
from tui_mcmc.draws.formats.source import Chain, Rewritten, Source
from tui_mcmc.draws.quantities import gather, stan_name
from tui_mcmc.draws.store import Store

# We put an underscore before ours when a dial has the name, so those come first.
_CHAIN = ("__chain", "_chain", "chain__", ".chain", "chain", "walker", "chain_id")
_DRAW = ("__draw", "_draw", "iter__", ".iteration", "draw", "iteration", "iter", "step")
_ROW_NUMBERS = (".draw", "draw__", "", "column 1", "unnamed: 0", "index")
_GUARDED = re.compile(r"^'(?=\s*[=+\-@])")  # the apostrophe that keeps a name from being run as a formula


def is_plain_csv(start: bytes) -> bool:
    """A header and bare numbers between commas, which can be read quickly and a piece at a time."""
    header, _, rows = start.partition(b"\n")
    named = (
        b"," in header and re.search(rb"[a-df-zA-DF-Z]", header) and not re.search(rb"^#|[;|\t]|\r.", header)
    )
    return bool(named and header.isascii() and not rows.lower().translate(None, b"0123456789+-.,e\r\nnaif"))


class _Table(Source):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.program = "A table"
        self._columns: list[str] = []
        self._kept = Store()
        self._chain_labels: Sequence[str] = ()  # if they are words, which the rows hold as numbers

    def _take(self, rows: Array) -> None:
        if not self.quantities:
            self._give_roles(rows)
        self._kept.add({"rows": rows})

    def _give_roles(self, rows: Array) -> None:
        folded = [name.strip().casefold() for name in self._columns]

        def counters(names: Sequence[str]) -> list[int]:
            """A dial may well be called step, but then it is not in whole numbers."""
            places = [folded.index(name) for name in names if name in folded]
            return [place for place in places if (rows[:, place] % 1 == 0).mean() > 0.5]

        self._chain, self._draw = counters(_CHAIN)[:1], counters(_DRAW)[:1]
        from_stan = "lp__" in self._columns
        others = {place for place, name in enumerate(folded) if name.endswith("__") and from_stan}
        others |= {
            *self._chain,
            *self._draw,
            *(p for p in counters(_ROW_NUMBERS) if _are_distinct(rows[:, p])),
        }
        drawn = [place for place in range(len(folded)) if place not in others]
        if not drawn:
            raise InputError(f"{self.name}: it has no column of draws. Give each dial a column of numbers.")
        names = [_GUARDED.sub("", self._columns[place]) for place in drawn]
        self.quantities, order = gather(map(stan_name, names) if from_stan else names)
        self._order = np.take(drawn, order)

    @property
    def chains(self) -> list[Chain]:
        if not len(self._kept):
            return [Chain(np.empty((0, 0)))]
        rows = self._kept["rows"]
        chain = rows[:, self._chain[0]] if self._chain else np.zeros(len(rows))
        found = []
        for number in np.unique(chain):
            own = rows[chain == number]
            parts = self._in_order(own)
            label = self._chain_labels[int(number)] if self._chain_labels else f"{number:g}"
            for part in parts:
                stats = stan_stats(dict(zip(self._columns, part.T, strict=True)))
                found.append(
                    Chain(part[:, self._order], stats, label if self._chain and not parts[1:] else "")
                )
        return found

    def _in_order(self, rows: Array) -> list[Array]:
        """A chain's rows. Numbers that come round again belong to chains that were set end to end."""
        if not self._draw:
            return [rows]
        draw = rows[:, self._draw[0]]
        if _are_distinct(draw):
            return [rows[draw.argsort()]]
        starts = np.flatnonzero(draw[1:] == draw[0]) + 1
        if not all(len(part) > 1 and _are_distinct(part) for part in np.split(draw, starts)):
            numbers, times = np.unique(draw, return_counts=True)
            column = printable(self._columns[self._draw[0]])
            raise InputError(
                f"{self.name}: a chain has {times.max():,} rows for {column} "
                f'{numbers[times.argmax()]:g}. Give a row for each draw, and a column called "chain".'
            )
        return np.split(rows, starts)


class PlainCsv(_Table):
    def __init__(self, path: Path, lines: Lines) -> None:
        super().__init__(path)
        self._lines = lines

    def read(self) -> bool:
        lines = self._lines.more()
        if lines and not self._columns:
            header = lines.pop(0)
            self._columns, self.header = header.names(","), f"{self.name}, line {header.number}"
            _refuse_twins(self.header, self._columns)
        if lines:
            self._kept.expected = self._lines.expected
            self._take(self._lines.numbers(lines, self._columns, ","))
        return bool(lines)

    @property
    def share_read(self) -> float:
        return self._lines.share_read

    @property
    def notes(self) -> list[str]:
        return self._lines.notes


class AnyTable(_Table):
    """Whatever the other commands read: Parquet, a workbook, a pipe, or CSV as a spreadsheet saves it."""

    def __init__(self, source: Any) -> None:
        from tui_mcmc.tables.named import is_path

        super().__init__(Path(source if is_path(source) else "draws"))
        self._source, self._is_file = source, is_path(source) and self.path.is_file()
        self._read_at: float | None = None
        self._notes: list[str] = []
        self.finished = None if self._is_file else True

    def read(self) -> bool:
        if self._read_at is not None:
            if self._read_at != self.modified:
                raise Rewritten
            return False
        self._read_at = self.modified
        self._take(self._numbers())
        return True

    def _numbers(self) -> Array:
        from tui_mcmc.tables.cells.numbers import numeric_columns, read_numbers
        from tui_mcmc.tables.source import read_table
        from tui_mcmc.tables.table import listed, tidy

        table = read_table(self._source)
        self.name = self.header = table.name
        self._columns = numeric_columns(table, list(table.columns))
        numbers = read_numbers(table, self._columns)
        if numbers.unread:
            raise InputError(numbers.fault(table, min(numbers.unread)))
        values, words = numbers.values, [name for name in table.columns if name not in set(self._columns)]
        for place, name in enumerate(self._columns):
            if name.casefold() in _CHAIN + _DRAW and len(blank := np.flatnonzero(np.isnan(values[place]))):
                raise InputError(table.fault(name, blank[0], "stands where a number is needed. Fill it in."))
        if chain := next((name for name in words if name.casefold() in _CHAIN), None):
            labels, codes = np.unique(
                tidy(table.columns[chain]).fill_null("").to_numpy(), return_inverse=True
            )
            self._chain_labels, values = labels.tolist(), np.vstack([values, codes])
            self._columns.append(chain)
            words.remove(chain)
        self._notes = [
            *table.notes,
            *([f"Left out, as they are not numbers: {listed(words)}."] * bool(words)),
        ]
        if len(blanks := np.argwhere(np.isnan(numbers.values))):
            place, row = blanks[0]
            self._notes.append(
                table.fault(self._columns[place], row, "is no draw, so the column is not judged.")
            )
        return values.T

    @property
    def modified(self) -> float:
        return super().modified if self._is_file else 0.0

    @property
    def notes(self) -> list[str]:
        return self._notes


def _are_distinct(numbers: Array) -> bool:
    return len(np.unique(numbers)) == len(numbers)


def _refuse_twins(place: str, names: Sequence[str]) -> None:
    if len(set(names)) < len(names):
        twin = next(name for name in names if names.count(name) > 1)
        raise InputError(f'{place}: two columns are called "{printable(twin)}". Rename one.')
