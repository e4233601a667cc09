"""A long table, with a row for each chart and time, cut into charts."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.files.numbers import read_numbers
from tui_mcmc.files.order import Order, in_order, to_charts, unreadable
from tui_mcmc.files.roles import Roles
from tui_mcmc.files.table import Table, distinct
from tui_mcmc.series import Series


def split_long(table: Table, roles: Roles, keys: list[str]) -> list[Series]:
    """A chart for each name and each column of values, in order of first appearance."""
    labels, codes = _name_rows(table, keys)
    numbers = read_numbers(table, roles.values)
    faults = {}
    for place, rows in numbers.unread.items():
        for code, first in zip(*np.unique(codes[rows], return_index=True), strict=True):
            faults[code, place] = numbers.fault(table, roles.values[place], place, rows[first]) or ""

    ends = np.cumsum(np.bincount(codes)).tolist()
    grouped = None if (codes[1:] >= codes[:-1]).all() else np.argsort(codes, kind="stable")
    orders: dict[Any, Order] = {}
    notes = table.notes + roles.notes
    charts = []
    for code, (label, start, end) in enumerate(zip(labels, [0, *ends], ends, strict=False)):
        rows = slice(start, end) if grouped is None else grouped[start:end]
        times = None if roles.times is None else roles.times[rows]
        beat = end - start if times is None else times.tobytes()
        if beat not in orders:
            orders[beat] = in_order(roles.time, times, end - start)
        names = [label] if len(roles.values) == 1 else [f"{label} / {value}" for value in roles.values]
        for place, chart in enumerate(to_charts(names, numbers.values[:, rows], orders[beat], notes)):
            charts.append(unreadable(chart.name, faults[code, place]) if (code, place) in faults else chart)
    return charts


def _name_rows(table: Table, keys: list[str]) -> tuple[list[str], NDArray[np.uint32]]:
    """The charts' names, and each row's place among them."""
    frame = pl.DataFrame([table.columns[key].alias(str(place)) for place, key in enumerate(keys)])
    seen = frame.unique(maintain_order=True)
    spelt = seen.select(pl.all().cast(pl.String).str.normalize("NFC").str.strip_chars().fill_null(""))
    parts = dict.fromkeys(spelt.rows())
    places = {part: place for place, part in enumerate(parts)}
    seen = seen.with_columns(code=pl.Series([places[part] for part in spelt.rows()], dtype=pl.UInt32))
    codes = frame.join(seen, on=frame.columns, how="left", nulls_equal=True, maintain_order="left")["code"]
    return distinct([" / ".join(word or "(blank)" for word in part) for part in parts]), codes.to_numpy()
