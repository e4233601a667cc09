"""One chart, or a hundred thousand, from files, frames and arrays."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tui_mcmc.errors import InputError
from tui_mcmc.files.layout import TOTAL
from tui_mcmc.files.long import split_long
from tui_mcmc.files.numbers import numeric_columns, read_numbers
from tui_mcmc.files.order import in_order, to_charts, unreadable
from tui_mcmc.files.roles import Roles, chart_keys, find_roles
from tui_mcmc.files.source import is_path, is_plain_file, read_table, reading
from tui_mcmc.files.table import Table, distinct, is_text, listed, quoted
from tui_mcmc.files.times import holds_dates, read_times
from tui_mcmc.series import Series
from tui_mcmc.workers import Workers

FILES_A_TASK = 100
Reader = Callable[[str], list[Series]]


def read_series(source: Any, time: str | None = None, value: str | None = None) -> Series:
    """The one chart in `source`."""
    table = read_table(source)
    roles = _roles(table, time, value, ())
    if keys := chart_keys(table, roles):
        raise table.error(
            f"it holds several charts, named by {listed(keys)}. Keep the rows of one, or use mcmc-tui scan."
        )
    names = roles.values[:50]
    if len(names) > 1:  # a column that is blank, but for a remark or two, is no rival
        numbers = read_numbers(table, names)
        filled = [np.isfinite(row).any() or n in numbers.ambiguous for n, row in enumerate(numbers.values)]
        names = list(compress(names, filled)) or names[:1]
    if len(names) > 1:
        also = " (and --time, if one is the time)" if roles.time is None else ""
        raise table.error(f"several columns hold numbers. Give --value{also} one of {listed(roles.values)}.")
    [chart] = _from_columns(table, roles, names)
    if chart.fault:
        raise _refusal(table, chart)
    return chart


def read_charts(
    sources: Any,
    names: Sequence[str] = (),
    time: str | None = None,
    value: str | None = None,
    workers: Workers | None = None,
) -> list[Series]:
    """Every chart in `sources`, in input order. One that cannot be read carries its `fault`."""
    names = [names] if isinstance(names, str) else names
    if isinstance(sources, list | tuple) and sources and all(map(is_path, sources)):
        if len(sources) > 1:
            paths = list(dict.fromkeys(map(str, sources)))
            return _from_files(
                paths, partial(read_charts, names=names, time=time, value=value), bool(names), workers
            )
        sources = sources[0]
    if isinstance(sources, np.ndarray | list | tuple):
        return _from_array(sources)
    with reading(sources) as table:
        charts = _from_table(table, names, time, value)
    if all(chart.fault for chart in charts):
        raise _refusal(table, charts[0])
    return charts


def _refusal(table: Table, chart: Series) -> InputError:
    fault = chart.fault or ""
    return InputError(
        fault if fault.startswith(table.name) else f"{table.name}, {quoted(chart.name)}: {fault}"
    )


def _roles(table: Table, time: str | None, value: str | None, keys: Sequence[str]) -> Roles:
    roles = find_roles(table, time, value, keys)
    if not roles.values and len(roles.words) == 1 and table.height > 1:
        return replace(roles, values=roles.words, words=[])  # so that the message names its first bad cell
    if not roles.values:
        raise table.error(
            f"no column holds values. It needs one of numbers, and has {listed(list(table.columns))}."
        )
    return roles


def _from_table(table: Table, names: Sequence[str], time: str | None, value: str | None) -> list[Series]:
    keys = list(dict.fromkeys(table.find(name, "--name") for name in names))
    if time is None and value is None and (charts := _from_rows(table, keys)):
        return charts
    roles = _roles(table, time, value, keys)
    if not keys and (keys := chart_keys(table, roles)):
        values = [name for name in roles.values if name not in keys]
        roles = replace(roles, values=values, notes=(*roles.notes, f"Charts are named by {listed(keys)}."))
    if keys:
        return split_long(table, roles, keys)
    if table.rest is not None:
        return _from_table(table.whole(), names, time, value)
    if len(roles.values) > 1 and roles.times is not None and 2 * np.unique(roles.times).size <= table.height:
        raise table.error(
            "its times repeat, as in a long table. Give --name the column that names the charts, or "
            f"--value the one to scan: {listed(roles.values)}."
        )
    if value is not None or not roles.words:
        return _from_columns(table, roles, roles.values)
    labels = [name for name in roles.words if _may_name_charts(table.columns[name])]
    if labels and len(roles.values) == 1:
        raise table.error(
            f"{listed(labels)} may name several charts. Give it as --name, or give --value "
            f"{quoted(roles.values[0])} to scan all the rows as one chart."
        )
    wanted = {*roles.values, *roles.words}
    charts = _from_columns(table, roles, [name for name in table.columns if name in wanted])
    hint = "it holds words, not numbers. If they name charts, give it as --name."
    return [
        unreadable(chart.name, hint) if chart.fault and chart.name in labels else chart for chart in charts
    ]


def _may_name_charts(cells: pl.Series) -> bool:
    """A few words, again and again. A column that is mostly blank holds remarks."""
    return 1 < cells.n_unique() <= len(cells) / 8 and 2 * cells.count() > len(cells)


def _from_columns(table: Table, roles: Roles, names: list[str]) -> list[Series]:
    """A wide table: a column a chart."""
    numbers = read_numbers(table, names)
    order = in_order(roles.time, roles.times, table.height)
    notes = table.notes + roles.notes
    charts = to_charts(names, numbers.values, order, notes)
    for place in numbers.unread:
        charts[place] = unreadable(names[place], numbers.fault(table, place))
    return charts


def _from_rows(table: Table, keys: list[str]) -> list[Series]:
    """A table on its side: a row a chart, under a header of dates or years. Any other gives no charts."""
    columns = list(table.columns)
    labels = keys or [name for name in columns[:8] if not any(letter.isdigit() for letter in name[:6])]
    if not labels or columns[0] not in labels or not is_text(table.columns[columns[0]]):
        return []
    stamps = [name for name in columns if name not in labels and not TOTAL.fullmatch(name)]
    header = pl.Series(stamps[:40], dtype=pl.String)
    if len(stamps) < 5 or not (header.str.contains(r"^(1[89]|20)\d\d$").all() or holds_dates(header)):
        return []
    if not keys and (numeric_columns(table, labels[:1]) or holds_dates(table.columns[labels[0]][:40])):
        return []
    times, notes = read_times(Table(table.name, {"header": pl.Series(stamps)}, unit="time"), "header")
    table = table.whole()
    numbers = read_numbers(table, stamps)
    parts = zip(*(table.columns[label].cast(pl.String).fill_null("") for label in labels), strict=True)
    names = distinct([" / ".join(part) for part in parts])
    order = in_order("time", times, len(stamps))
    charts = to_charts(names, np.ascontiguousarray(numbers.values.T), order, table.notes + notes)
    for place, rows in reversed(numbers.unread.items()):
        for row in rows:
            charts[row] = unreadable(names[row], numbers.fault(table, place, row))
    return charts


def _from_files(paths: list[str], read: Reader, keyed: bool, workers: Workers | None) -> list[Series]:
    """Charts are named after their file: by its stem, or by its whole path where stems clash."""
    stems = [Path(path).stem for path in paths]
    files = list(zip(paths, stems if len(set(stems)) == len(stems) else paths, strict=True))
    tasks = [files[first : first + FILES_A_TASK] for first in range(0, len(files), FILES_A_TASK)]
    # Another process cannot read this one's pipes, and is not worth starting for a few files.
    if workers is None or len(tasks) < 3 or not all(map(is_plain_file, paths)):
        workers = Workers()
    done = dict(workers.local.stream(partial(_labelled, read, keyed), tasks))
    charts = [chart for place in sorted(done) for chart in done[place]]
    if all(chart.fault for chart in charts):
        raise InputError(charts[0].fault)
    unique = distinct([chart.name for chart in charts])
    return [replace(chart, name=name) for chart, name in zip(charts, unique, strict=True)]


def _labelled(read: Reader, keyed: bool, files: list[tuple[str, str]]) -> list[Series]:
    charts = []
    for path, label in files:
        try:
            found = read(path)
        except InputError as error:
            if isinstance(error.__context__, FileNotFoundError):  # a slip in the command, not a bad chart
                raise
            found = [unreadable(label, str(error))]
        alone = len(found) == 1 and (not keyed or found[0].name == label)
        charts += [replace(chart, name=label if alone else f"{label} / {chart.name}") for chart in found]
    return charts


def _from_array(rows: Any) -> list[Series]:
    """A row a chart, named by its number. A list's rows may differ in length."""
    try:
        if not isinstance(rows, np.ndarray) and len(rows) and np.ndim(rows[0]) == 1:
            blocks = [np.array(row, dtype=float, ndmin=2) for row in rows]
        else:
            blocks = [np.array(np.ma.filled(np.ma.asarray(rows, dtype=float), np.nan), ndmin=2, order="C")]
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The array does not hold numbers ({error}). Give a row of numbers a chart."
        ) from None
    if any(block.ndim != 2 for block in blocks) or not any(block.size for block in blocks):
        raise InputError(
            f"The array has shape {blocks[0].shape}. Give it two axes: a row of numbers a chart."
        )
    orders = {length: in_order(None, None, length) for length in {block.shape[1] for block in blocks}}
    charts: list[Series] = []
    for block in blocks:
        names = [str(len(charts) + row) for row in range(len(block))]
        charts += to_charts(names, block, orders[block.shape[1]], ())
    return charts
