"""A short cut for a folder of small files: a header, then an ISO time and a bare number on every line.

Such a file leaves nothing to work out, and working that out takes ten times as long as reading it.
"""

import re
from pathlib import Path

import numpy as np

from tui_mcmc.core.series import Origin, Series
from tui_mcmc.tables.formats.grid import is_value
from tui_mcmc.tables.layouts.order import Order, in_order, to_charts
from tui_mcmc.tables.table import BLANKS

LARGEST = 200_000  # bytes, from which Polars is the quicker
_NAME = r"[A-Za-z][-\w.]*+(?: [-\w.]++)*+"
_TIME = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6}+)?+)?+)?+"
_FILE = re.compile(rf"({_NAME}),({_NAME})\n((?:{_TIME},-?+\d++(?:\.\d++)?+\n){{8,}}+)", re.ASCII)
_HUNDREDS = re.compile(r",-?\d{3}\n")  # 952 beside 1.203 puts the point in doubt


class PlainFiles:
    """Files with the same times share the work of reading them."""

    def __init__(self) -> None:
        self._last: tuple[list[str], Order] | None = None

    def read(self, path: Path) -> list[Series]:
        """The file's one chart, or none if it is not plain."""
        try:
            small = path.stat().st_size < LARGEST
            if not (small and (match := _FILE.fullmatch(path.read_text("ascii")))):
                return []
            time, value, rows = match.groups()
            if time == value or any(is_value(name) or name.lower() in BLANKS for name in (time, value)):
                return []
            if _HUNDREDS.search(rows) and re.search(r"\.\d{3}\n", rows):
                return []
            cells = rows[:-1].replace("\n", ",").split(",")
            times = [time, *cells[::2]]
            if not self._last or self._last[0] != times:
                self._last = times, in_order(time, np.array(times[1:], "M8[us]"), len(times) - 1)
        except (OSError, ValueError):  # the full reader says what is wrong
            return []
        return to_charts([value], np.array([cells[1::2]], float), self._last[1], (), [Origin(time, value)])
