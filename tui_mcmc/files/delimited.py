"""CSV and its relatives, cut into a grid of text."""

import csv
import re
from collections import Counter
from dataclasses import replace

import polars as pl

from tui_mcmc.files.layout import HEAD, from_grid, is_value
from tui_mcmc.files.table import Table

_NO_SEPARATOR = "\x1f"
_ONE_NUMBER = re.compile(r"[-+]?(\d+([.,]\d+)?|\d{1,3}([, .]\d{3})+([.,]\d+)?)")
_DECIMAL = {
    ",": re.compile(r"-?[\d. ]*\d,(\d\d?|\d{4,})|-?0,\d+|\d\d?\.\d\d?\.\d{4}.*"),  # 31.01.2026 is a sign too
    ".": re.compile(r"-?[\d, ]*\d\.(\d\d?|\d{4,})|-?0\.\d+"),
}


def read_delimited(name: str, text: str) -> Table:
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    head = _first_lines(text)
    separator = _separator([line for line in head if line.strip() and not line.startswith("#")])
    if separator == " ":
        text, separator = re.sub(r"(?m)^ +| +$", "", text), "\t"
        text = re.sub(" +", "\t", text)
        head = _first_lines(text)
    if '"' in text:
        text = _mend_quotes(text, separator)
    rows = [_cut(line, separator) for line in head]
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
    table = from_grid(name, grid, unit="line", widths=[len(row) for row in rows])
    cells = [cell.strip() for row in rows for cell in row[:40]]
    seen = [mark for mark, pattern in _DECIMAL.items() if any(map(pattern.fullmatch, cells))]
    if len(seen) == 1:
        return replace(table, decimal=seen[0])
    return replace(table, decimal="," if separator == ";" else ".", sure=separator == ",")


def _first_lines(text: str) -> list[str]:
    return [match.group() for match, _ in zip(re.finditer("(?m)^.*", text), range(HEAD), strict=False)]


def _cut(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # one cell of more than 128 kB: the wrong separator for a very wide table
        return [line]


def _separator(lines: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells. A title does not sway it."""
    if len(lines) > 1 and not re.search("[,;\t| ]", lines[0]) and all(map(_ONE_NUMBER.fullmatch, lines[1:])):
        return _NO_SEPARATOR  # a bare column, whose commas are inside its numbers
    lines = lines[-8:] if lines and len(lines[-1]) > 10_000 else lines

    def agreeing(separator: str) -> int:
        widths = Counter(len(_cut(line, separator)) for line in lines if separator in line)
        return max((count for width, count in widths.items() if width > 1), default=0)

    votes = {separator: agreeing(separator) for separator in "\t;|,"}
    best = max(votes, key=votes.__getitem__)
    if votes[best] and 3 * votes[best] >= len(lines):
        return best
    words = [line.split() for line in lines[1:]]
    spaced = words and all(len(row) == len(words[0]) > 1 and all(map(is_value, row)) for row in words)
    return " " if spaced and ":" not in lines[-1] else _NO_SEPARATOR


def _mend_quotes(text: str, separator: str) -> str:
    """Polars takes every quote as opening or closing a cell, so 5" disk and `a, "b"` must be requoted."""
    edge = re.escape(separator)
    proper = rf'(?m)(^|{edge})"(?:[^"]|"")*"'
    if not pl.Series([text]).str.replace_all(proper, "").str.contains('"', literal=True).item():
        return text

    def requote(match: re.Match[str]) -> str:
        return match["proper"] or '"' + match.group().replace('"', '""') + '"'

    cell = rf' *(?P<proper>"(?:[^"]|"")*") *(?=[{edge}\n]|\Z)|[^{edge}\n"]*"[^{edge}\n]*'
    return re.sub(rf"(?<![^{edge}\n])(?:{cell})", requote, text)
