"""Finding the table in a grid of text: under its title, above its total, with or without a header."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import polars as pl

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count
from tui_mcmc.tables.cells.spelling import MONTH_WORDS
from tui_mcmc.tables.table import BLANKS, NO, YES, Table, distinct, quoted

HEAD = 100  # the header is looked for in this many rows
_WIDE = 40  # and in this many columns

_MONTH = f"({MONTH_WORDS})(?![a-z])"
_VALUE = re.compile(
    rf"[-+−($€£¥ ]*[.,]?\d([-+\d.,:/' etzqw)%$€£]|[ap]m|utc|{_MONTH})*|{_MONTH}[-. ]+\d[\d,:.@ apm]*|-?inf",
    re.IGNORECASE,
)
_ANSWERS = ("yes", "no", "true", "false")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[\W_]*|.*[°%$€£].*|\w{1,3}/\w{1,3}\d?|[kmµnc]?[gmslvw]|[kmg](b|wh)|eur|usd|gbp|units?"
    r"|count|utc|[ymdhs]{2,4}([-/.: ][ymdhs]{2,4})+",
    re.IGNORECASE,
)
TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|average|mean|totale?|totaal)( ?[:(].*)?", re.IGNORECASE
)


def is_value(cell: str) -> bool:
    """Whether a cell looks like data (a number, a date, yes or no) and not like a name."""
    return bool(_VALUE.fullmatch(cell)) or cell.lower() in _ANSWERS


def from_grid(
    name: str,
    grid: pl.DataFrame,
    lines: np.ndarray,
    unit: str,
    notes: tuple[str, ...] = (),
    widths: Sequence[int] = (),
) -> Table:
    """`lines` number the grid's rows as the file does, and `widths` count the cells in its first few."""
    if grid.is_empty():
        return Table(name, {})
    head = [[(cell or "").strip() for cell in row] for row in grid[:HEAD, :_WIDE].rows()]
    header, start = _find_header(head)
    levels = [] if header is None else [header]
    if stacked := _stacked_header(head, header):
        levels, header, start = stacked, stacked[-1], max(start, stacked[-1] + 1)
    titles = sum(any(row) and row[0] != "#" for row in head[:start]) - len(levels)
    labels = _labels([grid.row(level) for level in levels], grid.width)
    rows, dropped = _data_rows(grid, start, labels)
    _check_one_table(name, grid, rows, lines, unit)
    if titles:
        notes += (f"Skipped {count(titles, unit)} of titles or units above the data.",)
    notes += tuple(f"Left out {unit} {lines[row]}, {what}." for row, what in dropped[:3])
    if dropped[3:]:
        notes += (f"Left out {count(len(dropped) - 3, f'more such {unit}')}.",)

    whole = not rows.size or rows[-1] - rows[0] + 1 == rows.size
    body = grid.slice(int(rows[0]) if rows.size else 0, rows.size) if whole else grid[rows]
    lines = lines[rows]
    names = distinct([label or f"column {place + 1}" for place, label in enumerate(labels)])
    width = widths[start if header is None else header] if start < len(widths) else grid.width
    columns = {}
    for place, (label, cells) in enumerate(zip(labels, body, strict=True)):
        if not label and (cells.null_count() == len(cells) or not _filled(cells).any()):
            continue
        if place >= width and (header is not None or place == grid.width - 1):
            raise InputError(
                f"{name}, {unit} {lines[_filled(cells).arg_max()]}: it has more cells than the "
                f"{count(width, 'column')} of the table. Put quotes round any cell that holds the separator."
            )
        columns[names[place]] = cells
    if header is None and len(columns) > 2:
        notes += (f"There is no header: the first {unit} was read as data.",)
    return Table(name, columns, lines, unit, notes)


def _clean(label: str | None) -> str:
    return unicodedata.normalize("NFC", " ".join((label or "").split()))


def _labels(levels: list[tuple[str | None, ...]], width: int) -> list[str]:
    """Each column's name, from a header of any number of rows. An upper name spans the blanks after it."""
    rows = [[_clean(cell) for cell in level] for level in levels]
    if len(rows) < 2:
        return rows[0] if rows else [""] * width
    index = rows.pop() if not any(rows[-1][_index_width(rows[-1]) :]) else [""] * width
    spans = [pl.Series([cell or None for cell in row]).forward_fill().to_list() for row in rows[:-1]]
    return [
        own or (" / ".join(dict.fromkeys(filter(None, [*upper, lowest]))) if lowest else "")
        for own, lowest, *upper in zip(index, rows[-1], *spans, strict=True)
    ]


def _index_width(row: list[str]) -> int:
    return len(list(takewhile(bool, row)))


def _stacked_header(head: list[list[str]], header: int | None) -> list[int]:
    """The rows of a header that has several, as pandas writes one, or that needs its upper row."""
    for last in range(2, min(6, len(head) - 1)):  # pandas' last row names the index, and nothing else
        width = _index_width(head[last])
        if (
            width
            and not head[0][0]
            and not any(head[last][width:])
            and not any(map(is_value, head[0] + head[last]))
            and all(any(row[width:]) for row in head[:last])
            and any(map(is_value, head[last + 1]))
            and (is_value(head[last + 1][0]) or not any(map(is_value, head[last - 1])))
            and any(head[last + 1][width:])
        ):
            return list(range(last + 1))
    if header:
        names = [cell for cell in head[header] if cell]
        if len(set(names)) < len(names) and sum(map(bool, head[header - 1])) > 1 and not head[header][0]:
            return [header - 1, header]
    return []


def _check_one_table(name: str, grid: pl.DataFrame, rows: np.ndarray, lines: np.ndarray, unit: str) -> None:
    """A second table has names where the first has values, or follows a gap and starts at the same time."""

    def cells(place: int) -> list[str]:
        return [_clean(cell) for cell in grid[int(rows[place]), :_WIDE].row(0)]

    if rows.size < 4:
        return
    first = cells(0)
    typed = [place for place, cell in enumerate(first) if is_value(cell)]
    if not typed or sum(map(bool, first)) < 2:
        return
    worded = grid.to_series(typed[-1]).str.contains(r"^ *[^-+.0-9 $]").fill_null(False).to_numpy()[rows]
    after_gap = np.r_[False, np.diff(rows) > 1]
    for place in np.union1d(np.flatnonzero(worded)[:200], np.flatnonzero(after_gap)[:200]):
        row = cells(place)
        names = {cell for cell in row if cell.lower() not in BLANKS}
        named = len(names) > 1 and not any(map(is_value, names)) and (after_gap[place] or len(typed) > 1)
        again = (
            rows[place] - rows[place - 1] > 2
            and typed[0] == 0
            and row != first
            and row[0] == first[0] != cells(1)[0]
            and all(cell == above for cell, above in zip(row, first, strict=True) if not is_value(cell))
        )
        if place and place < rows.size - 1 and (named or again):
            raise InputError(
                f"{name}, {unit} {lines[rows[place]]}: a second table starts here. "
                "Save each table as a file of its own."
            )


def _filled(cells: pl.Series) -> pl.Series:
    return cells.str.contains(r"\S").fill_null(False)


def _find_header(head: list[list[str]]) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of data."""
    rows = [place for place, row in enumerate(head) if any(row) and not _is_remark(row)]
    if not rows:
        return None, len(head)
    late = [[head[row][place] for row in rows[len(rows) // 2 :]] for place in range(len(head[0]))]
    late = [[cell for cell in cells if cell.lower() not in BLANKS] for cells in late]
    used = sum(map(bool, late))
    typed = [place for place, cells in enumerate(late) if 2 * sum(map(is_value, cells)) > len(cells)]
    if not typed:
        widest = max(rows, key=lambda row: sum(map(bool, head[row])))
        return widest, widest + 1

    numeric = [place for place in typed if not any(cell.lower() in _ANSWERS for cell in late[place])]
    header, start, worded = None, rows[0], False
    for row in rows:
        cells = [head[row][place] for place in typed if head[row][place].lower() not in BLANKS]
        values, filled = sum(map(is_value, cells)), sum(map(bool, head[row]))
        values -= sum(head[row][place].lower() == "no" for place in numeric)  # short for number
        if values and values == len(cells) and filled >= min(2, used):
            if header is None and _is_numbered(head[row]):
                return row, row + 1
            return header, row if header is None and used > 1 else start
        under = header is not None and start == row and sum(map(bool, head[header])) >= filled
        if under and (cells or used > 1) and not values and all(map(_UNIT.fullmatch, head[row])):
            start = row + 1
        elif under and used == 1:
            break  # right under a bare column's name, a blank or a word is a cell like any other
        elif len(cells) > values and 2 * filled >= used and not (values and worded):
            header, start, worded = row, row + 1, not values
    return header, start


def _is_remark(row: list[str]) -> bool:
    first = row[0].lower()
    return first.startswith(("```", "sep=")) or (
        first[:1] == "#" and first not in BLANKS and not any(row[1:])
    )


def _is_numbered(row: list[str]) -> bool:
    """Whether a row of values is a header all the same: 0, 1, 2... from pandas, or a run of dates."""
    cells = [cell for cell in row if is_value(cell)]
    if cells[0].isdecimal() and cells == [str(int(cells[0]) + place) for place in range(len(cells))]:
        return len(cells) > 4 or (cells[0] == "0" and (len(cells) > 2 or not row[0]))
    dated = all(re.match(r"(1[89]|20)\d\d($|-)|\d\d?[/.]\d\d?[/.]\d\d", cell) for cell in cells)
    return len(cells) >= 5 and dated and not is_value(row[0]) and len(set(cells)) == len(cells)


def _data_rows(grid: pl.DataFrame, start: int, labels: list[str]) -> tuple[np.ndarray, list[tuple[int, str]]]:
    """The rows that hold data, and those others that deserve a note."""
    bare = sum(cells.null_count() < grid.height for cells in grid[:, :_WIDE]) == 1
    dropped, stop = [], grid.height
    while stop > start:
        cells = [cell.strip() for cell in grid.row(stop - 1) if cell and not cell.isspace()]
        if cells and TOTAL.fullmatch(cells[0]) and not _names_rows(grid, start, stop):
            dropped.append((stop - 1, f"the {quoted(cells[0])} row"))
        elif len(cells) == 1 and not bare and not is_value(cells[0]) and " " in cells[0]:
            dropped.append((stop - 1, "a footnote"))
        elif cells and not _is_remark(cells):
            break
        stop -= 1

    keep = np.zeros(grid.height, bool)
    keep[start:stop] = True
    if stop - start > 2 and not bare:  # analytics tools put the total first
        cells = [_clean(cell) for cell in grid.row(start)]
        beside = [cell for cell, label in zip(cells, labels, strict=True) if cell and not label]
        if not cells[0] and labels[0] and beside and not is_value(beside[0]):
            dropped.append((start, f"the {quoted(beside[0])} row"))
            keep[start] = False
        elif TOTAL.fullmatch(cells[0]) and is_value(_clean(grid[start + 1, 0])):
            dropped.append((start, f"the {quoted(cells[0])} row"))
            keep[start] = False
    first = grid.to_series().fill_null("")
    # In a bare column an empty line is a missing value, and keeps its place.
    suspects = np.flatnonzero(first.str.contains(r"^# " if bare else r"^\s*$|^#").to_numpy() & keep)
    if suspects.size and grid.width > 1:
        rest = grid[suspects, 1:].select(pl.concat_str(pl.all(), ignore_nulls=True)).to_series()
        keep[suspects[~_filled(rest).to_numpy()]] = False
    if labels[0] and labels[0].lower() not in YES + NO and not is_value(labels[0]):  # files joined by cat
        for row in np.flatnonzero((first == labels[0]).to_numpy() & keep)[:10_000]:
            keep[row] = [_clean(cell) for cell in grid.row(int(row))] != labels
            if not keep[row]:
                dropped.append((row, "a repeated header"))
    return np.flatnonzero(keep), dropped


def _names_rows(grid: pl.DataFrame, start: int, stop: int) -> bool:
    """Whether the last row's "total" or "mean" is the name of a chart in a long table."""
    last = grid.to_series()[stop - 1]
    return last is not None and (grid.to_series()[start:stop] == last).sum() > 1
