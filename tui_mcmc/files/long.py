"""A long table, with a row for each chart and time, cut into charts.

The table is passed over twice, a part at a time: once to count each chart's rows, and once to put them in
their places. So a huge one takes little more memory than its charts do.
"""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.files.numbers import read_numbers
from tui_mcmc.files.order import Order, in_order, to_charts, unreadable
from tui_mcmc.files.roles import Roles, times_in
from tui_mcmc.files.table import Table, distinct, quoted
from tui_mcmc.series import Series


def split_long(table: Table, roles: Roles, keys: list[str]) -> list[Series]:
    """A chart for each name and each column of values, in order of first appearance."""
    labels, codes = _name_rows(table, keys)
    counts = sum(np.bincount(part, minlength=len(labels)) for part in codes)
    bounds = np.r_[0, np.cumsum(counts)]
    free = bounds[:-1].copy()
    values = np.empty((len(roles.values), bounds[-1]))
    times = None if roles.times is None else np.empty(bounds[-1], roles.times.dtype)
    faults: dict[tuple[int, int], str] = {}
    for part in table.parts([*roles.time_columns, *roles.values]):
        chart = codes.pop(0)
        places = _take_places(chart, free)
        numbers = read_numbers(part, roles.values)
        for column, read in enumerate(numbers.values):
            values[column][places] = read
        if times is not None:
            times[places] = roles.times if part is table else times_in(part, roles.time_columns)[0]
        for column, rows in numbers.unread.items():
            for code, first in zip(*np.unique(chart[rows], return_index=True), strict=True):
                faults.setdefault((code, column), numbers.fault(part, column, rows[first]))

    orders: dict[Any, Order] = {}
    twins = _twins(labels)
    charts = []
    for code, (label, start, end) in enumerate(
        zip(labels, bounds.tolist(), bounds[1:].tolist(), strict=False)
    ):
        own = None if times is None else times[start:end]
        beat = end - start if own is None else own.tobytes()
        if beat not in orders:
            orders[beat] = in_order(roles.time, own, end - start)
        notes = table.notes + roles.notes + twins.get(label, ())
        names = [label] if len(roles.values) == 1 else [f"{label} / {value}" for value in roles.values]
        for column, made in enumerate(to_charts(names, values[:, start:end], orders[beat], notes)):
            charts.append(unreadable(made.name, faults[code, column]) if (code, column) in faults else made)
    return charts


def _twins(labels: list[str]) -> dict[str, tuple[str, ...]]:
    """A note for names that may be one name mistyped. They are not merged, since they may as well be two."""
    first: dict[str, str] = {}
    pairs = [(label, first.setdefault(label.casefold().rstrip("."), label)) for label in labels]
    return {
        one: (f"Another chart has almost this name: {quoted(other)}.",)
        for pair in pairs
        if pair[0] != pair[1]
        for one, other in (pair, pair[::-1])
    }


def _take_places(codes: NDArray[Any], free: NDArray[Any]) -> NDArray[Any]:
    """Where each row goes: the next free place of its chart. `free` moves on."""
    counts = np.bincount(codes, minlength=len(free))
    places = np.empty(len(codes), np.intp)
    skips = np.repeat(free - np.cumsum(counts) + counts, counts)
    places[np.argsort(codes, kind="stable")] = skips + np.arange(len(codes))
    free += counts
    return places


def _name_rows(table: Table, keys: list[str]) -> tuple[list[str], list[NDArray[Any]]]:
    """The charts' names and, for each part of the table, each row's place among them."""
    seen, codes = None, []
    for part in table.parts(keys):
        frame = pl.DataFrame({str(place): part.columns[key] for place, key in enumerate(keys)})
        seen = frame.clear() if seen is None else seen
        seen = pl.concat([seen, frame]).unique(maintain_order=True)
        coded = frame.join(
            seen.with_row_index(), frame.columns, "left", nulls_equal=True, maintain_order="left"
        )
        codes.append(coded["index"].to_numpy().copy())
    assert seen is not None
    spelt = seen.select(pl.all().cast(pl.String).str.normalize("NFKC").str.strip_chars().fill_null("")).rows()
    places = {words: place for place, words in enumerate(dict.fromkeys(spelt))}
    if len(places) < len(spelt):  # one name, spelt with and without spaces
        merged = np.array([places[words] for words in spelt], np.uint32)
        codes = [merged[part] for part in codes]
    return distinct([" / ".join(word or "(blank)" for word in words) for words in places]), codes
