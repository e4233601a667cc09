"""A long table, with a row for each chart and time, cut into charts.

The table is passed over twice, a part at a time: once to count each chart's rows, and once to put them in
their places. So a huge one takes little more memory than its charts do.
"""

from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.series import Series
from tui_mcmc.tables import limits
from tui_mcmc.tables.cells.numbers import read_numbers
from tui_mcmc.tables.cells.units import to_one_unit
from tui_mcmc.tables.cells.unread import Unread
from tui_mcmc.tables.layouts.order import Order, in_order, to_charts
from tui_mcmc.tables.layouts.roles import Roles, times_in
from tui_mcmc.tables.table import Table, distinct, quoted, tidy


def split_long(table: Table, roles: Roles, keys: list[str], shared: tuple[str, ...]) -> list[Series]:
    """A chart for each name and each column of values, in order of first appearance."""
    names, codes = _name_rows(table, keys)
    grouped = table.rest is None and not (codes[0][1:] < codes[0][:-1]).any()  # so no row has to move
    if grouped:
        bounds = np.searchsorted(codes[0], np.arange(len(names) + 1, dtype=codes[0].dtype))
    else:
        bounds = np.r_[0, np.cumsum(sum(np.bincount(part, minlength=len(names)) for part in codes))]
    if (shortest := int(np.diff(bounds).min())) > limits.MOST_POINTS:
        raise InputError(f"{table.name}, {quoted(names[0])}: {limits.too_long(shortest)}")
    free = bounds[:-1].copy()
    values = np.empty((len(roles.values), bounds[-1]))
    times = None if roles.times is None else np.empty(bounds[-1], roles.times.dtype)
    unread: dict[tuple[int, int], Unread] = {}
    for part in table.parts([*roles.time_columns, *roles.values]):
        chart, numbers = codes.pop(0), read_numbers(part, roles.values)
        if grouped:
            places, values, times = np.arange(len(chart), dtype=np.uint32), numbers.values, roles.times
        else:
            places = _take_places(chart, free)
            for column, read in enumerate(numbers.values):
                values[column][places] = read
            if times is not None:
                times[places] = roles.times if part is table else times_in(part, roles.time_columns)[0]
        for column, rows in numbers.unread.items():
            rows = rows[np.argsort(chart[rows], kind="stable")]
            for own in np.split(rows, np.flatnonzero(np.diff(chart[rows])) + 1):
                code = int(chart[own[0]])
                found = Unread.of(part, numbers, column, own, places[own] - bounds[code])
                unread[code, column] = found.after(unread.get((code, column)))
    if (labels := roles.labels(table)) is not None:
        labels = labels[np.argsort(places)]
    unit = roles.unit(table, keys)
    units = None if unit is None else tidy(table.columns[unit]).gather(np.argsort(places))
    shared += tuple(note for notes in numbers.notes.values() for note in notes)
    origins = [roles.origin(value, keys) for value in roles.values]

    orders: dict[Any, Order] = {}
    charts = []
    for code, (name, (start, end)) in enumerate(zip(names, pairwise(bounds.tolist()), strict=True)):
        when = None if times is None else times[start:end]
        beat = end - start if when is None else when.tobytes()
        if beat not in orders:
            orders[beat] = in_order(roles.time, when, end - start)
        titles = [name] if len(roles.values) == 1 else [f"{name} / {value}" for value in roles.values]
        notes = shared if units is None else shared + to_one_unit(values[0, start:end], units[start:end])
        made = to_charts(
            titles,
            values[:, start:end],
            orders[beat],
            notes,
            origins,
            None if labels is None else labels[start:end],
        )
        for column, each in enumerate(made):
            cells = unread.get((code, column))
            charts.append(each if cells is None else cells.settle(each, orders[beat]))
    return charts


def _take_places(codes: NDArray[Any], free: NDArray[Any]) -> NDArray[Any]:
    """Where each row goes: the next free place of its chart. `free` moves on."""
    counts = np.bincount(codes, minlength=len(free))
    places = np.repeat(free - np.cumsum(counts) + counts, counts)
    places += np.arange(len(codes))
    if (codes[1:] < codes[:-1]).any():
        small = codes.astype(np.min_scalar_type(len(free)))  # NumPy sorts 16 bits by radix, far faster
        places[np.argsort(small, kind="stable")] = places.copy()
    free += counts
    return places


def _name_rows(table: Table, keys: list[str]) -> tuple[list[str], list[NDArray[Any]]]:
    """The charts' names and, for each part of the table, each row's place among them."""
    seen, codes = None, []
    for part in table.parts(keys):
        frame = pl.DataFrame({str(place): part.columns[key] for place, key in enumerate(keys)})
        # Where a chart's rows come together, the first of them speaks for the rest.
        differs = frame.select(pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))).to_series()
        starts = np.r_[0, 1 + np.flatnonzero(differs.to_numpy()[1:])]
        frame = frame[starts] if len(starts) < part.height else frame
        seen = frame.clear() if seen is None else seen
        seen = pl.concat([seen, frame]).unique(maintain_order=True)
        coded = frame.join(
            seen.with_row_index(), frame.columns, "left", nulls_equal=True, maintain_order="left"
        )
        codes.append(np.repeat(coded["index"].to_numpy(), np.diff(starts, append=part.height)))
    assert seen is not None
    spelt = seen.select(pl.all().cast(pl.String).str.normalize("NFC").str.strip_chars().fill_null("")).rows()
    places = {words: place for place, words in enumerate(dict.fromkeys(spelt))}
    if len(places) < len(spelt):  # one name, spelt with and without spaces
        merged = np.array([places[words] for words in spelt], np.uint32)
        codes = [merged[part] for part in codes]
    return distinct([" / ".join(word or "(blank)" for word in words) for words in places]), codes
