"""One chart, or a hundred thousand, from files, frames and arrays."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.series import Origin, Series
from tui_mcmc.core.workers import Workers
from tui_mcmc.tables import limits
from tui_mcmc.tables.cells.numbers import Numbers, numeric_columns, read_numbers
from tui_mcmc.tables.cells.times import holds_dates, read_times
from tui_mcmc.tables.cells.units import to_one_unit, to_smallest
from tui_mcmc.tables.cells.unread import Unread, holds_words
from tui_mcmc.tables.formats.grid import TOTAL
from tui_mcmc.tables.layouts.keys import MOST_KEYS, chart_keys
from tui_mcmc.tables.layouts.long import split_long
from tui_mcmc.tables.layouts.order import in_order, to_charts, unreadable
from tui_mcmc.tables.layouts.plain import PlainFiles
from tui_mcmc.tables.layouts.roles import Roles, find_roles, may_name_charts
from tui_mcmc.tables.named import TableFile, is_path
from tui_mcmc.tables.source import is_plain_file, reading
from tui_mcmc.tables.table import Table, distinct, is_text, listed, quoted, tidy

FILES_A_TASK = 100
Reader = Callable[[TableFile], list[Series]]


def read_series(
    source: Any, time: str | None = None, value: str | None = None, label: str | None = None
) -> Series:
    """The one chart in `source`."""
    with reading(source) as table:
        table = _whole(table)
    table, roles = _roles(table, time, value, table.keys, label)
    if keys := [key for key in table.keys if table.columns[key].n_unique() > 1] or chart_keys(table, roles):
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
    unused = (
        []
        if value
        else [name for name in roles.words + roles.values if name not in (*names, roles.unit(table))]
    )
    [chart] = _from_columns(table, roles, names, _unused(unused), strict=True)
    if chart.fault:
        raise _refusal(table, chart)
    return chart


def read_charts(
    sources: Any,
    names: Sequence[str] = (),
    time: str | None = None,
    value: str | None = None,
    workers: Workers | None = None,
    label: str | None = None,
) -> list[Series]:
    """Every chart in `sources`, in input order. One that cannot be read carries its `fault`."""
    names = [names] if isinstance(names, str) else names
    if isinstance(sources, list | tuple) and sources and all(map(is_path, sources)):
        if len(sources) > 1:
            paths = list(dict.fromkeys(map(TableFile.of, sources)))
            read: Reader = partial(read_charts, names=names, time=time, value=value, label=label)
            if not (names or time or value or label):
                read = partial(_plainly_if_possible, PlainFiles())
            return _from_files(paths, read, bool(names), workers)
        sources = sources[0]
    if isinstance(sources, np.ndarray | list | tuple):
        return _from_array(sources)
    with reading(sources, charts=True) as table:
        charts = _from_table(table, names, time, value, label)
    if all(chart.fault for chart in charts):
        raise _refusal(table, min(charts, key=lambda chart: chart.words))
    return _with_twins(charts)


def _plainly_if_possible(plain: PlainFiles, file: TableFile) -> list[Series]:
    unasked = file.sheet is None and file.encoding is None and is_plain_file(file)
    return (plain.read(Path(file)) if unasked else []) or read_charts(file)


def _whole(table: Table) -> Table:
    """All the rows, for charts that each have every row."""
    if (rows := table.full_height) > limits.MOST_POINTS:
        raise table.error(limits.too_long(rows))
    return table.whole()


def _unused(columns: list[str]) -> tuple[str, ...]:
    return (f"Not used: {listed(columns, 5)}.",) if columns else ()


def _with_twins(charts: list[Series]) -> list[Series]:
    """A note for names that may be one name mistyped. They are not merged, since they may as well be two."""
    names = pl.Series([chart.name for chart in charts], dtype=pl.String)
    keys = names.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"( \(\d+\))+$|\.$|\s", "")
    twins: dict[str, list[int]] = {}
    for place in keys.is_duplicated().arg_true():
        twins.setdefault(keys[place], []).append(place)
    for first, *others in twins.values():
        for place, other in [(first, others[0]), *((place, first) for place in others)]:
            note = f"Another chart has almost this name: {quoted(names[other])}."
            if note not in charts[place].notes:
                charts[place] = replace(charts[place], notes=(*charts[place].notes, note))
    return charts


def _refusal(table: Table, chart: Series) -> InputError:
    fault = chart.fault or ""
    return InputError(
        fault if fault.startswith(table.name) else f"{table.name}, {quoted(chart.name)}: {fault}"
    )


def _roles(
    table: Table, time: str | None, value: str | None, keys: Sequence[str], label: str | None = None
) -> tuple[Table, Roles]:
    roles = find_roles(table, time, value, keys, label)
    if not roles.values and len(roles.words) == 1 and table.height > 1:
        return table, replace(roles, values=roles.words, words=[])  # so that the message names a bad cell
    if not roles.values:
        raise table.error(
            f"no column holds values. It needs one of numbers, and has {listed(list(table.columns))}."
        )
    return _names_filled_down(table, roles, [*keys, *roles.words[:MOST_KEYS]]), roles


def _names_filled_down(table: Table, roles: Roles, names: list[str]) -> Table:
    """A pivot table names a chart only on its first row: just where the times start again."""
    if roles.times is None or table.rest is not None:
        return table
    for name in names:
        cells = table.columns[name]
        if not 1 < cells.count() <= len(cells) / 3 or cells[0] is None:
            continue
        rising = roles.times[1:] > roles.times[:-1]
        if np.array_equal(rising != rising[0], cells.is_not_null().to_numpy()[1:]):
            note = f"Read each name in {quoted(name)} as standing in the blank rows under it."
            filled = {name: cells.fill_null(strategy="forward")}
            table = replace(table, columns=table.columns | filled, notes=(*table.notes, note))
    return table


def _from_table(
    table: Table, names: Sequence[str], time: str | None, value: str | None, label: str | None
) -> list[Series]:
    keys = list(dict.fromkeys(table.find(name, "--name") for name in names or table.keys))
    if time is None and value is None and label is None and (charts := _from_rows(table, keys)):
        return charts
    table, roles = _roles(table, time, value, keys, label)
    if not keys and (keys := chart_keys(table, roles)):
        values = [name for name in roles.values if name not in keys]
        left = None if roles.label in keys else roles.label
        roles = replace(
            roles, values=values, label=left, notes=(*roles.notes, f"Charts are named by {listed(keys)}.")
        )
    if keys:
        unused = [] if value else [name for name in roles.words if name not in (*keys, roles.unit(table))]
        return split_long(table, roles, keys, table.notes + roles.notes + _unused(unused))
    if table.rest is not None:
        return _from_table(_whole(table), names, time, value, label)
    if len(roles.values) > 1 and roles.times is not None and 2 * np.unique(roles.times).size <= table.height:
        raise table.error(
            "its times repeat, as in a long table. Give --name the column that names the charts, or "
            f"--value the one to scan: {listed(roles.values)}."
        )
    if (unit := roles.unit(table)) and not to_smallest(tidy(table.columns[unit])):
        unit = None
    if value is not None or not roles.words:
        return _from_columns(table, roles, roles.values)
    labels = [name for name in roles.words if name != unit and may_name_charts(table.columns[name])]
    if labels and len(roles.values) == 1:
        raise table.error(
            f"{listed(labels)} may name several charts. Give it as --name, or give --value "
            f"{quoted(roles.values[0])} to scan all the rows as one chart."
        )
    wanted = {*roles.values, *roles.words} - {unit}
    charts = _from_columns(table, roles, [name for name in table.columns if name in wanted])
    hint = "it holds words, not numbers. If they name charts, give it as --name."
    return [replace(chart, fault=hint) if chart.words and chart.name in labels else chart for chart in charts]


def _from_columns(
    table: Table, roles: Roles, names: list[str], notes: tuple[str, ...] = (), strict: bool = False
) -> list[Series]:
    """A wide table: a column a chart. If `strict`, no cell is passed over."""
    numbers = read_numbers(table, names)
    order = in_order(roles.time, roles.times, table.height)
    notes = table.notes + roles.notes + notes
    if unit := roles.unit(table):
        notes += to_one_unit(numbers.values[names.index(roles.values[0])], tidy(table.columns[unit]))
    origins = [roles.origin(name) for name in names]
    charts = to_charts(names, numbers.values, order, notes, origins, roles.labels(table))
    for place, said in numbers.notes.items():
        charts[place] = replace(charts[place], notes=charts[place].notes + said)
    for place, rows in numbers.unread.items():
        unread = Unread.of(table, numbers, place, rows, rows)
        if strict or holds_words(table.columns[names[place]]):
            charts[place] = unreadable(names[place], unread.fault, words=not strict)
        else:
            charts[place] = unread.settle(charts[place], order)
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
    numbers = _across(table, stamps)
    parts = zip(*(table.columns[label].cast(pl.String).fill_null("") for label in labels), strict=True)
    names = distinct([" / ".join(map(str.strip, part)) for part in parts])
    order = in_order("time", times, len(stamps))
    notes = (
        table.notes
        + notes
        + numbers.notes.get(0, ())
        + _unused([name for name in columns if TOTAL.fullmatch(name)])
    )
    origins = [Origin("the header", "each row", tuple(labels))] * len(names)
    charts = to_charts(names, np.ascontiguousarray(numbers.values.T), order, notes, origins)
    unread: dict[int, Unread] = {}
    for place, rows in sorted(numbers.unread.items()):
        for row in rows:
            found = Unread.of(table, numbers, place, np.array([row]), np.array([place]))
            unread[row] = found.after(unread.get(row))
    for row, cells in unread.items():
        charts[row] = cells.settle(charts[row], order)
    return charts


def _across(table: Table, names: list[str]) -> Numbers:
    """These columns' numbers, read as one column, so that all have the same unit and decimal mark."""
    if not all(table.columns[name].dtype == pl.String for name in names):
        return read_numbers(table, names)
    cells = pl.concat([table.columns[name].alias("values") for name in names], rechunk=True)
    flat = read_numbers(replace(table, columns={"values": cells}), ["values"])
    places, rows = np.divmod(flat.unread.get(0, np.empty(0, int)), table.height)
    unread = {int(place): rows[places == place] for place in np.unique(places)}
    ambiguous = set(unread) if flat.ambiguous else set()
    return Numbers(names, flat.values.reshape(len(names), -1), unread, ambiguous, flat.notes)


def _from_files(paths: list[TableFile], read: Reader, keyed: bool, workers: Workers | None) -> list[Series]:
    """Charts are named after their file: by its stem, or by its whole path where stems clash."""
    stems = [Path(path).stem for path in paths]
    files = list(zip(paths, stems if len(set(stems)) == len(stems) else map(str, paths), strict=True))
    tasks = [files[first : first + FILES_A_TASK] for first in range(0, len(files), FILES_A_TASK)]
    # Another process cannot read this one's pipes, and is not worth starting for a few files.
    if workers is None or len(tasks) < 3 or not all(map(is_plain_file, paths)):
        workers = Workers()
    done = dict(workers.local.stream(partial(_labelled, read, keyed), tasks))
    charts = [chart for place in sorted(done) for chart in done[place]]
    if all(chart.fault for chart in charts):
        raise InputError(charts[0].fault)
    unique = distinct([chart.name for chart in charts])
    return _with_twins([replace(chart, name=name) for chart, name in zip(charts, unique, strict=True)])


def _labelled(read: Reader, keyed: bool, files: list[tuple[TableFile, str]]) -> list[Series]:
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
