"""Columns of cells as numbers. Everything is cast once, and only the columns that fail are repaired."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.cells.units import AMOUNT, DURATION, in_seconds, to_smallest
from tui_mcmc.tables.table import ISO_DATE, NO, YES, Table, is_text, plainly, quoted, tidy

NOT_A_NUMBER = "is not a number. Mend it, or leave the cell blank."
_AMBIGUOUS = "could hold a decimal mark or a thousands mark. Save it without thousands marks, or as xlsx."
_UNIT = r"^[-+(]*\s?([$€£¥₹])|[\d)]\s?([$€£¥₹%]|[°\p{L}][\p{L}/]{0,5})$"
_GRAMMAR = {
    ".": r"^[-+]?((\d+|[1-9]\d{0,2}([, '’]\d{3})+|\d\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+)([eE][-+]?\d+)?$",
    ",": r"^[-+]?((\d+|[1-9]\d{0,2}([. '’]\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?$",
}
_GROUPED = r"^-?([1-9]\d{0,2}(\.\d{3})?|0)$"
_PLAIN = re.compile(r"-?\d+(\.\d*)?")
_BATCH = 2_000_000  # cells converted at a time, which bounds the memory of the copies


@dataclass(frozen=True)
class Numbers:
    names: Sequence[str]
    values: NDArray[np.float64]  # (columns, rows); NaN where blank or unreadable
    unread: dict[int, NDArray[Any]]  # for each column that has any, the rows that are not numbers
    ambiguous: set[int]  # columns whose marks could be read either way
    notes: dict[int, tuple[str, ...]] = field(default_factory=dict)

    def fault(self, table: Table, place: int, row: int | None = None) -> str:
        """What is wrong with a column that has unread rows, at the first of them unless `row` is given."""
        complaint = _AMBIGUOUS if place in self.ambiguous else NOT_A_NUMBER
        return table.fault(self.names[place], self.unread[place][0] if row is None else row, complaint)


def read_numbers(table: Table, names: Sequence[str]) -> Numbers:
    numbers = Numbers(names, np.empty((len(names), table.height)), {}, set())
    texts = []
    for place, name in enumerate(names):
        cells = table.columns[name]
        if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
            numbers.values[place] = (cells if cells.dtype.is_float() else cells.cast(pl.Float64)).to_numpy()
        elif is_text(cells):
            texts.append(place)
        elif cells.dtype == pl.Duration:
            numbers.values[place] = cells.dt.total_seconds(fractional=True).to_numpy()
        else:
            numbers.values[place], numbers.unread[place] = np.nan, np.arange(table.height)
    step = max(1, _BATCH // table.height)
    for start in range(0, len(texts), step):
        places = np.array(texts[start : start + step])
        cells = pl.concat([table.columns[names[place]].cast(pl.String) for place in places], rechunk=True)
        numbers.values[places], unread, ambiguous = _parse(cells, len(places), table)
        numbers.ambiguous.update(places[ambiguous].tolist())
        numbers.unread.update(
            {int(places[i]): np.flatnonzero(unread[i]) for i in np.flatnonzero(unread.any(1))}
        )
    if table.rest is None and table.first == 1:  # a huge table's parts could each pick another
        for place in set(texts) & set(numbers.unread):
            _read_amounts(table, numbers, place)
    return numbers


def _read_amounts(table: Table, numbers: Numbers, place: int) -> None:
    """Read a column again, as durations or as amounts in several units."""
    name = numbers.names[place]
    text = tidy(table.columns[name])
    if holds_clocks(text):
        values, note = in_seconds(text), f"Read {quoted(name)} as durations, in seconds."
    elif not any(re.match(r"[-+]?\d", cell) for cell in text.drop_nulls()[:40]):
        return
    else:
        amounts, units = text.str.extract_groups(AMOUNT).struct.unnest()
        bare = units.is_null() & amounts.is_not_null() & (amounts != "0")
        if not (scale := to_smallest(units.set(bare.fill_null(False), ""))):
            return
        # 950 ms beside 1.203 s is no sign of a thousands mark.
        sure = table.sure and (table.proved or table.decimal == ".")
        read, _, ambiguous = _parse(amounts, 1, replace(table, proved=True, sure=sure))
        if ambiguous[0]:
            return
        values = read[0] * scale[0]
        note = f"{quoted(name)} is in several units. All were turned into {scale[1] or 'plain numbers'}."
    numbers.values[place], numbers.notes[place] = values, (note,)
    numbers.unread[place] = np.flatnonzero(np.isnan(values) & text.is_not_null().to_numpy())
    if not numbers.unread[place].size:
        del numbers.unread[place]


def numbers_in(table: Table, name: str) -> NDArray[np.float64]:
    """One column, all of which must be numbers or blank."""
    numbers = read_numbers(table, [name])
    if numbers.unread:
        raise InputError(numbers.fault(table, 0))
    return numbers.values[0]


def numeric_columns(table: Table, names: Sequence[str]) -> list[str]:
    """The columns that are meant to hold numbers, though a few cells may not, or all may be blank."""
    words, doubtful = set(), []
    for name in names:
        cells = table.columns[name]
        if cells.dtype.is_numeric() or plainly(cells, _PLAIN):
            continue
        if plainly(cells, ISO_DATE) or holds_clocks(cells):
            words.add(name)
        else:
            doubtful.append(name)
    if doubtful:
        numbers = read_numbers(table.sample_of(doubtful), doubtful)
        read = np.isfinite(numbers.values).sum(axis=1)
        mostly = [place for place, rows in numbers.unread.items() if len(rows) > read[place]]
        words |= {doubtful[place] for place in mostly if place not in numbers.ambiguous}
    return [name for name in names if name not in words]


def holds_clocks(cells: pl.Series) -> bool:
    """Whether the cells are like 01:30:00, which may be a time of day or a duration."""
    if not is_text(cells):
        return False
    text = cells[:40].drop_nulls().to_list()
    return 2 * sum(bool(re.match(DURATION, cell.strip())) for cell in text if ":" in cell) > len(text)


def _parse(cells: pl.Series, columns: int, table: Table) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Columns laid end to end, as values and unread cells (columns, rows), and ambiguous columns."""
    cast = cells.cast(pl.Float64, strict=False)
    values = cast.to_numpy(writable=True).reshape(columns, -1)
    unread = (cast.is_null() & cells.is_not_null()).to_numpy(writable=True)
    if unread.any():
        blanks = (failed := cells.filter(unread)).filter(~failed.str.contains(r"[1-9]")).unique()
        unread[unread] = ~failed.is_in(blanks.filter(tidy(blanks).is_null()).implode()).to_numpy()
    unread = unread.reshape(columns, -1)

    # The cast reads a German 1.200 as 1.2 without complaint, so columns full of such are looked at again.
    again = unread.any(axis=1)
    top = cells.gather_every(values.shape[1]).str.contains(_GROUPED).fill_null(True).to_numpy()
    alike = (top | np.isnan(values[:, 0])) & ~again & (values > np.floor(values)).any(axis=1)
    if alike.any():
        grouped = _by_column(cells.str.contains(_GROUPED), columns) | np.isnan(values)
        again |= alike & grouped.all(axis=1)
    ambiguous = np.zeros(columns, bool)
    if again.any():
        chosen = cells.filter(np.repeat(again, values.shape[1]))
        repaired, unread[again], ambiguous[again] = _repair(chosen, int(again.sum()), table)
        values[again] = repaired
    return values, unread, ambiguous


def _by_column(flags: pl.Series, columns: int) -> NDArray[np.bool_]:
    return flags.fill_null(False).to_numpy().reshape(columns, -1)


def _repair(cells: pl.Series, columns: int, table: Table) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    text = _plain(tidy(cells), columns)
    filled = _by_column(text.is_not_null(), columns)
    likely, other = table.decimal, ".,".replace(table.decimal, "")
    fits = {mark: _by_column(text.str.contains(_GRAMMAR[mark]), columns) for mark in ".,"}
    lead = fits[other].sum(axis=1) - fits[likely].sum(axis=1)
    swapped, ambiguous = lead > 0, np.zeros(columns, bool)
    if (lead == 0).any():
        has = {mark: _by_column(text.str.contains(mark, literal=True), columns) for mark in ".,"}
        # Whoever writes 950 without decimals does not write 1.200 with them: that mark groups thousands.
        padded = _by_column(text.str.contains(r"[.,]\d\d0$"), columns).any(axis=1)
        hundreds = _by_column(text.str.contains(r"^-?[1-9]\d\d$"), columns).any(axis=1) & (not table.proved)
        grouping = padded & hundreds
        swapped |= (lead == 0) & grouping & has[likely].any(axis=1)
        doubtful = has[other] & fits[other] & fits[likely]
        doubtful &= not table.sure
        doubtful |= has[likely] & fits[other] & np.reshape(hundreds, (-1, 1))  # 952, then 1.203
        ambiguous = (lead == 0) & ~grouping & doubtful.any(axis=1)

    values = np.full(filled.shape, np.nan)
    for mark, chosen in ((likely, ~swapped), (other, swapped)):
        if chosen.any():
            marks = {".": "", ",": "", " ": "", "'": "", "’": "", mark: "."}
            read = text.str.replace_many(marks).cast(pl.Float64, strict=False).to_numpy()
            np.copyto(values, read.reshape(columns, -1), where=fits[mark] & chosen[:, None])
    if ambiguous.any():
        values[ambiguous[:, None] & doubtful] = np.nan
    return values, filled & np.isnan(values), ambiguous


def _plain(text: pl.Series, columns: int) -> pl.Series:
    """Without yes and no, accountants' zeros and minus signs, or a unit that the whole column shares."""
    if not text.str.contains(r"[^-\d.,eE ]|-$").any():
        return text
    cell, column = pl.col("cell"), pl.int_range(pl.len()) // (len(text) // columns)
    text = text.str.replace("[−–]", "-").str.replace(r"^([$€£¥₹]) *-$|^- *([$€£¥₹])$", "${1}${2}0")  # $- is 0
    frame = text.to_frame("cell").with_columns(column=column)
    unit = pl.concat_str(cell.str.extract(_UNIT, 1), cell.str.extract(_UNIT, 2), ignore_nulls=True)
    frame = frame.with_columns(unit=unit, word=cell.str.to_lowercase())
    shared = 2 * cell.count().over("column", "unit") > cell.count().over("column")
    united = (shared & (pl.col("unit") != "")).any().over("column")
    bare = cell.str.replace(r"[$€£¥₹]\s?|\s?(%|[°\p{L}][\p{L}/]{0,5})$", "").str.strip_chars()
    answers = 2 * pl.col("word").is_in(YES + NO).sum().over("column") > cell.count().over("column")
    return frame.select(
        pl.when(answers)
        .then(pl.col("word").replace(dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0")))
        .when(pl.col("word").is_in(["inf", "-inf", "infinity", "-infinity"]))
        .then(pl.lit("1e999"))
        .when(united & shared)
        .then(bare)
        .when(united & (pl.col("unit") == "") & (cell != "0"))
        .then(cell + "?")  # 0.12 among percentages is not 0.12%
        .otherwise(cell)
        .str.replace(r"^\((.*)\)$|^(.*\d)-$", "-${1}${2}")
    ).to_series()
