"""Which column is the time, and which hold values. A column is picked only when one choice makes sense."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, islice
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.files.numbers import numeric_columns, read_numbers
from tui_mcmc.files.table import MONTHS, Table, is_text, listed, quoted, tidy
from tui_mcmc.files.times import Times, holds_dates, read_times

TIME = re.compile(
    r"(unix|epoch)?[_ ]?(time|timestamp|date|datetime|ts|t|ds|epoch|year|yr|quarter|month|week|day|hour"
    r"|minute|period|step|x|datum|zeit|jahr|monat|woche|fecha|année)([_ ]?(s|ms|ns|utc)| ?[(\[].*)?",
    re.IGNORECASE,
)
_CALENDARS = {
    ("year", "month", "day"): "{}-{}-{}",
    ("year", "month"): "{}-{}",
    ("year", "quarter"): "{}Q{}",
    ("year", "week"): "{}-W{}",
}
_MONTHS = {name: str(number) for number, name in enumerate(MONTHS.split("|"), 1)}
_CLOCKS = ("time", "clock", "hour", "zeit", "uhrzeit", "heure", "hora")
_PADDING = r"^1899-12-3\d | 00:00:00(\.0+)?$"  # what a workbook adds to a bare clock, or a bare date
_COUNTER = re.compile(r"column 1|unnamed: 0|index|__index_level_0__|id|row|n|no\.?|#|", re.IGNORECASE)


@dataclass(frozen=True)
class Roles:
    time_columns: list[str]  # none, one, or those that a time is spread over
    times: NDArray[Any] | None  # one a row, in file order
    values: list[str]  # the other columns of numbers
    words: list[str]  # the columns that are not numbers
    spare: list[str]  # the columns of numbers that the values could do without
    notes: tuple[str, ...]

    @property
    def time(self) -> str | None:
        return " ".join(self.time_columns) or None


def find_roles(table: Table, time: str | None, value: str | None, keys: Sequence[str] = ()) -> Roles:
    time = None if time is None else table.find(time, "--time")
    value = None if value is None else table.find(value, "--value")
    if time is not None and time == value:
        raise table.error(f"{quoted(time)} is both --time and --value. Give each its own column.")
    free = [name for name in table.columns if name not in (time, value, *keys)]
    numeric = numeric_columns(table, free)
    words = list(filterfalse(set(numeric).__contains__, free))
    notes: tuple[str, ...] = ()

    used = _time_columns(table, time, numeric, words)
    if not used and len(numeric) + (value is not None) > 1:
        used = _numeric_time(table, numeric, value is not None)
        if used and not TIME.fullmatch(used[0]):
            notes = (f"Took {quoted(used[0])} as the time.",)
    used = used or [name for name in words[:1] if _holds_seasons(table.columns[name])]
    times, read = times_in(table, used) if used else (None, ())
    values = [name for name in numeric if name not in used]
    if len(values) > 1:
        values = [name for name in values if not _is_counter(table, name)] or values
    if not used and (words or (value is not None and values)):
        labels = list(filter(TIME.fullmatch, words))[:1]
        cause = f"{quoted(labels[0])} could not be read as times" if labels else "No column holds times"
        notes = (f"{cause}, so the rows are counted in the order given.",)
        words = [name for name in words if name not in labels]
    words = [name for name in words if name not in used]
    if value is not None:
        return Roles(used, times, [value], words, values, notes + read)
    return Roles(used, times, values, words, values[:-1], notes + read)


def times_in(table: Table, used: list[str]) -> Times:
    """The times in one column, or spread over several: a date and a clock, or a year and its parts."""
    if len(used) == 1:
        return read_times(table, used[0])
    cells = [tidy(table.columns[name]).str.replace(r"^[QW]|\.0$", "") for name in used]
    if form := _CALENDARS.get(tuple(name.lower() for name in used)):
        cells[1] = cells[1].str.slice(0, 3).str.to_lowercase().replace(_MONTHS)
    else:
        form, cells = "{} {}", [part.str.replace(_PADDING, "") for part in cells]
    joined = pl.select(pl.format(form, *cells)).to_series()
    return read_times(replace(table, columns={" ".join(used): joined}), " ".join(used))


def _time_columns(table: Table, time: str | None, numeric: list[str], words: list[str]) -> list[str]:
    sample = table.sample_of(words[:20]).columns if words else {}
    clocks = [
        name
        for name, cells in sample.items()
        if name.lower() in _CLOCKS
        and tidy(cells).str.replace(_PADDING, "").str.contains(r"^\d\d?:\d\d").all()
    ]
    if time is None:
        dates = [name for name, cells in sample.items() if name not in clocks and holds_dates(cells)]
        named = [name for name in dates if TIME.fullmatch(name)]
        if len(dates) > 1 and len(named) != 1:
            raise table.error(f"several columns hold dates. Give --time one of {listed(dates)}.")
        time = next(iter(named or dates), None)
    if time is not None:
        return (
            [time, *clocks[:1]] if clocks and holds_dates(table.sample_of([time]).columns[time]) else [time]
        )
    lower = {name.lower(): name for name in numeric[:20] + words[:20]}
    return next(([lower[part] for part in parts] for parts in _CALENDARS if set(parts) <= set(lower)), [])


def _numeric_time(table: Table, numeric: list[str], value_given: bool) -> list[str]:
    """A column named like a time, or a first column that runs one way. Being both is best."""
    pair = len(numeric) + value_given == 2
    ranks = {}
    for name in dict.fromkeys([numeric[0], *islice(filter(TIME.fullmatch, numeric), 5)]):
        values = read_numbers(table, [name]).values[0][:100_000]
        values = values[np.isfinite(values)]
        steps, first = np.diff(values), name == next(iter(table.columns))
        ordered = steps.size > 0 and bool((steps > 0).all() or (steps < 0).all())
        if not TIME.fullmatch(name):
            if first and ordered and (pair or np.allclose(steps, steps[0]) or values.min() > 1e9):
                ranks[name] = 1 if _COUNTER.fullmatch(name) and not pair else 3
        elif ordered:
            ranks[name] = 4
        elif (first and pair) or _like_a_clock(values, ties=len(numeric) <= 4 or len(name) > 1):
            ranks[name] = 2
    best = [name for name in ranks if ranks[name] == max(ranks.values())]
    if len(best) > 1:
        raise table.error(f"several columns could be the time. Give --time one of {listed(best)}.")
    return best


def _holds_seasons(cells: pl.Series) -> bool:
    return holds_dates(cells[:40], seasons=True) and cells.n_unique() == len(cells)


def _like_a_clock(values: NDArray[np.float64], ties: bool) -> bool:
    """Shuffled times keep a beat, or are Unix times. A response time, or a chart called t, does not."""
    gaps = np.diff(np.unique(values))
    if not gaps.size or not (ties or 2 * gaps.size > values.size):
        return False
    return bool(values.min() > 1e9 or np.isclose(gaps, np.median(gaps)).mean() > 0.6)


def _is_counter(table: Table, name: str) -> bool:
    """A row number or an id that was saved with the table."""
    if not _COUNTER.fullmatch(name):
        return False
    with np.errstate(invalid="ignore"):
        steps = np.diff(np.sort(read_numbers(table, [name]).values[0]))
    return bool((steps == 1).all() or (name.lower() not in ("n", "column 1") and (steps >= 1).all()))


def chart_keys(table: Table, roles: Roles) -> list[str]:
    """The columns that tell apart rows with the same time, if the table is a long one."""
    words = [name for name in roles.words[:8] if is_text(table.columns[name])]
    if roles.times is None or not (words or roles.spare):
        return []
    times = pl.Series("time", roles.times.view(np.int64))
    chosen = times.is_in(
        times.gather_every(len(times) // 2_000 + 1).unique(maintain_order=True)[:200].implode()
    )
    times = times.filter(chosen)
    if (told := times.n_unique()) > 0.9 * (rows := len(times)):
        return []
    # Numbers name charts only where words do not, and only if they leave no two rows alike.
    for names, needed in ((words, 0.0), (words + roles.spare[:8], 0.98 * rows)):
        frame = pl.DataFrame(
            [times, *(table.columns[n].filter(chosen).alias(str(i)) for i, n in enumerate(names))]
        )
        kinds = {key: frame[key].n_unique() for key in frame.columns[1:]}
        keys: list[str] = []
        apart = told
        for key in sorted(kinds, key=kinds.__getitem__):
            more = frame.select("time", *keys, key).n_unique()
            if more > 1.2 * apart and 3 * kinds[key] <= rows:
                keys, apart = [*keys, key], more
        if keys and apart >= needed:
            return [names[place] for place in sorted(map(int, keys))]
    return []
