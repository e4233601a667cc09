"""CSV and its relatives, cut into a grid of text."""

import csv
import re
from collections import Counter
from dataclasses import replace
from itertools import islice, takewhile

import numpy as np
import polars as pl

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables import limits
from tui_mcmc.tables.formats.grid import HEAD, from_grid, is_value
from tui_mcmc.tables.formats.ruled import without_rules
from tui_mcmc.tables.table import BLANKS, Table

_NO_SEPARATOR = "\x1f"
_ONE_NUMBER = re.compile(r"[-+]?(\d+([.,]\d+)?|\d{1,3}([, .]\d{3})+([.,]\d+)?)")
_ONE_LINE = re.compile(
    r"\[? *+([-+\d.eE]++(, *+| ++)){4,}+[-+\d.eE]*+ *\]?\s*"
)  # as echo or print gives them
# But not those between a date and its clock, or inside quotes.
_SPACES = re.compile(r' ++(?!\d\d?:\d\d)(?![^"\n]{0,200}+(?<! )"(?: |$))', re.MULTILINE)
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d{4}")
_DECIMAL = {
    ",": re.compile(r"-?[\d. ]*\d,(\d\d?|\d{4,})|-?0,\d+"),
    ".": re.compile(r"-?[\d, ]*\d\.(\d\d?|\d{4,})|-?0\.\d+"),
}


def read_delimited(name: str, text: str) -> Table:
    if _ONE_LINE.fullmatch(text):
        text = re.sub(r"[, ]+", "\n", text.strip("[] \n"))
    text = without_rules(text)
    separator = _separator([line for line in _first_lines(text) if line.strip() and line[0] != "#"])
    if separator == " ":
        text, separator = re.sub(r"(?m)^ +| +$|^#.*", "", text), "\t"
        text = _SPACES.sub("\t", text)
    if _has_row_names(_first_lines(text), separator):
        text = separator + text
    if '"' in text:
        text = _mend_quotes(text, separator)
    rows = _cut(_first_lines(text), separator)
    _check_shape(name, text, max(map(len, rows)))
    # One spare column catches rows with too many cells, such as an unquoted 1,200.
    schema = {str(place): pl.String for place in range(max(map(len, rows)) + 1)}
    grid = pl.read_csv(
        text.encode(),
        has_header=False,
        separator=separator,
        schema=schema,
        truncate_ragged_lines=True,
        missing_columns="insert",
    )
    lines = np.arange(1, grid.height + 1)
    if '"' in text and text.count("\n") > grid.height:  # some cells hold line breaks
        breaks = grid.select(pl.sum_horizontal(pl.all().str.count_matches("\n"))).to_series()
        lines[1:] += breaks.cum_sum().to_numpy()[:-1]
    table = from_grid(name, grid, lines, "line", widths=[len(row) for row in rows])
    cells = [cell.strip() for row in rows for cell in row[:40]]
    seen = [mark for mark, pattern in _DECIMAL.items() if any(map(pattern.fullmatch, cells))]
    if len(seen) == 1:
        return replace(table, decimal=seen[0])
    if not seen and any(map(_DOTTED_DATE.match, cells)):  # 31.01.2026 hints at a decimal comma
        return replace(table, decimal=",", sure=separator == ";", proved=False)
    return replace(table, decimal="," if separator == ";" else ".", sure=separator == ",", proved=False)


def _check_shape(name: str, text: str, width: int) -> None:
    height = text.count("\n")
    if width == 1 and height > limits.MOST_POINTS + HEAD:
        raise InputError(f"{name}: {limits.too_long(height)}")
    if limits.is_sparse(width * height, len(text)):
        raise InputError(f"{name}: one line has {width:,} cells, and most have far fewer. Take it out.")


def _has_row_names(lines: list[str], separator: str) -> bool:
    """R's write.table starts each row with its name, in quotes or counting up, and gives those no heading."""
    header, *rows = _cut([line for line in lines if line], separator) or [[]]
    if not lines[0] or len(rows) < 2 or not all(len(row) == len(header) + 1 and row[-1] for row in rows):
        return False
    names = [row[0] for row in rows]
    if all(line.startswith('"') for line in lines if line):
        return len(set(names)) == len(names) and all(name.isdecimal() or not is_value(name) for name in names)
    return separator == "\t" and any(names == list(map(str, range(n, n + len(names)))) for n in (0, 1))


def _first_lines(text: str) -> list[str]:
    """Fewer when they are very long."""
    lines = enumerate(islice(re.finditer("(?m)^.*", text), HEAD))
    return [
        line.group() for _, line in takewhile(lambda pair: pair[0] < 8 or pair[1].start() < 300_000, lines)
    ]


def _cut(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # one cell of more than 128 kB: the wrong separator for a very wide table
        return [[line] for line in lines]


def _separator(lines: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells. A title does not sway it."""
    if len(lines) > 1 and all(re.match(r'"[^"]*" [^,;|\s]', line) for line in lines[1:]):
        return " "  # R's write.table
    numbers = len(lines) > 1 and all(_ONE_NUMBER.fullmatch(line.strip()) for line in lines[1:])
    if numbers and not all("," in line for line in lines) and "," in "".join(lines[1:]):
        named = "," in lines[0] and not _ONE_NUMBER.fullmatch(lines[0])
        return "," if named else _NO_SEPARATOR  # a bare column, whose commas are inside its numbers

    def agreeing(separator: str) -> int:
        widths = Counter(len(_cut([line], separator)[0]) for line in lines if separator in line)
        return max((count for width, count in widths.items() if width > 1), default=0)

    votes = {separator: agreeing(separator) for separator in "\t;|,"}
    best = max(votes, key=votes.__getitem__)
    if votes[best] and 3 * votes[best] >= len(lines):
        return best
    words = [_SPACES.split(line.strip()) for line in lines[1:]]
    spaced = words and all(len(row) == len(words[0]) > 1 and _is_data(row) for row in words)
    grouped = numbers and len(lines[0].split()) != len(lines[1].split())
    return " " if spaced and not grouped else _NO_SEPARATOR


def _is_data(words: list[str]) -> bool:
    """Whether a line's words are cells, and not a sentence or an amount with its unit."""
    values = [is_value(word) or word.lower() in BLANKS or word.startswith('"') for word in words]
    return values[-1] or sum(values) > 1


def _mend_quotes(text: str, separator: str) -> str:
    """Polars takes every quote as opening or closing a cell, so 5" disk and `a, "b"` must be requoted."""
    edge = re.escape(separator)
    proper = rf'(?m)(^|{edge})"(?:[^"]|"")*"'
    if not pl.Series([text]).str.replace_all(proper, "\0").str.contains(rf'"|\x00[^{edge}\n\x00]').item():
        return text

    def requote(match: re.Match[str]) -> str:
        return match["proper"] or '"' + match.group().replace('"', '""') + '"'

    cell = rf' *(?P<proper>"(?:[^"]|"")*") *(?=[{edge}\n]|\Z)|[^{edge}\n"]*"[^{edge}\n]*'
    return re.sub(rf"(?<![^{edge}\n])(?:{cell})", requote, text)
