"""Cells that are not numbers, and what becomes of a chart that has some."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.core.figures import count
from tui_mcmc.core.series import Series
from tui_mcmc.tables.cells.numbers import Numbers
from tui_mcmc.tables.layouts.order import Order, unreadable
from tui_mcmc.tables.layouts.roles import HASH, mostly
from tui_mcmc.tables.table import Table, is_text, quoted, tidy

MOST_PASSED_OVER = 0.05  # of a chart's cells
_NUMBER_LIKE = (
    r"^[<>~≈]? ?[-+($€£]*\d+([, ]\d{3})*([.,]\d+)?( ?[^\d\s.:/-]{1,8}(/\w+)?)?$|^(\d+(\.\d+)?[hms] ?)+$"
)


@dataclass(frozen=True)
class Unread:
    """The cells of one chart that are not numbers."""

    fault: str  # what is wrong with the first
    first: str  # and that cell, with its place
    places: NDArray[Any]  # among the chart's rows, in file order
    digits: bool  # whether any has a digit. Such a cell is a number in another form, and must not be lost

    @classmethod
    def of(
        cls, table: Table, numbers: Numbers, column: int, rows: NDArray[Any], places: NDArray[Any]
    ) -> "Unread":
        cells = table.columns[numbers.names[column]].gather(rows)
        digits = not is_text(cells) or bool(cells.cast(pl.String).str.contains(r"\d").any())
        first = f"{quoted(str(cells[0]))}, {table.unit} {table.line(rows[0])}"
        return cls(numbers.fault(table, column, rows[0]), first, places, digits)

    def after(self, earlier: "Unread | None") -> "Unread":
        if earlier is None:
            return self
        places = np.r_[earlier.places, self.places]
        return replace(earlier, places=places, digits=earlier.digits or self.digits)

    def settle(self, chart: Series, order: Order) -> Series:
        """A few old words, such as "timeout", count as missing. The newest cell is too much news to lose."""
        if chart.fault or self.digits or len(self.places) > MOST_PASSED_OVER * len(chart.values):
            return unreadable(chart.name, self.fault)
        rows = np.arange(len(chart.values)) if isinstance(order.rows, slice) else order.rows
        newest = np.flatnonzero(np.isfinite(chart.values))[-1]
        if order.repeats:  # copies may have been dropped, so find the place by its time
            newest = np.searchsorted(order.timeline.times, chart.timeline.times[newest])
            rows = np.arange(len(order.timeline.times)) if isinstance(order.rows, slice) else rows
        if np.isin(rows[newest:], self.places).any():
            return unreadable(chart.name, self.fault)
        note = f"Counted as missing: {count(len(self.places), 'cell')} with no number, first {self.first}."
        return replace(chart, notes=(*chart.notes, note))


def holds_words(cells: pl.Series) -> bool:
    """Whether a column was never meant as a chart: under a tenth of its cells are anything like a number."""
    if not is_text(cells) or (mostly(cells, HASH) and not mostly(cells, r"^\d+$")):
        return True
    text = tidy(cells)
    return 10 * int(text.str.contains(_NUMBER_LIKE).sum()) < text.count()
