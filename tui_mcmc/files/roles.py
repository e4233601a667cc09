"""Which column is the time, and which hold values. A column is picked only when one choice makes sense."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.files.numbers import numbers_in, numeric_columns, read_numbers
from tui_mcmc.files.table import Table, is_text, listed, quoted, tidy
from tui_mcmc.files.times import holds_dates, read_times

_TIME = re.compile(
    r"(unix|epoch)?[_ ]?(time|timestamp|date|datetime|ts|t|ds|epoch|year|yr|quarter|month|week|day|hour|minute"
    r"|period|step|x|datum|zeit|jahr|fecha|année)([_ ]?(s|ms|ns|utc)| ?[(\[].*)?",
    re.IGNORECASE,
)
_COUNTER = re.compile(r"column 1|unnamed: 0|index|__index_level_0__|id|row|n|no\.?|#|", re.IGNORECASE)


@dataclass(frozen=True)
class Roles:
    time: str | None
    times: NDArray[Any] | None  # one a row, in file order
    values: list[str]  # the other columns of numbers
    words: list[str]  # and the rest
    notes: tuple[str, ...]


def find_roles(table: Table, time: str | None, value: str | None, keys: Sequence[str] = ()) -> Roles:
    time = None if time is None else table.find(time, "--time")
    value = None if value is None else table.find(value, "--value")
    if time is not None and time == value:
        raise table.error(f"{quoted(time)} is both --time and --value. Give each its own column.")
    free = [name for name in table.columns if name not in (time, value, *keys)]
    numeric = numeric_columns(table, free)
    words = sorted(set(free) - set(numeric), key=free.index)
    used: list[str] = []
    notes: tuple[str, ...] = ()

    dates = [name for name in words[:20] if holds_dates(table.sample_of([name]).columns[name])]
    if time is None and dates:
        named = [name for name in dates if _TIME.fullmatch(name)]
        if len(dates) > 1 and len(named) != 1:
            raise table.error(f"several columns hold dates. Give --time one of {listed(dates)}.")
        time = (named or dates)[0]
    if joined := _joined(table, time, numeric, words):
        used, cells = joined
        time = " ".join(used)
        table = replace(table, columns=table.columns | {time: cells})
    elif time is None and len(numeric) + (value is not None) > 1:
        time = _numeric_time(table, numeric, value is not None)
        if time is not None and not _TIME.fullmatch(time):
            notes = (f"Took {quoted(time)} as the time.",)

    times = None
    if time is not None:
        times, read = read_times(table, time)
        notes += read
    values = [name for name in numeric if name != time and name not in used]
    if len(values) > 1:
        values = [name for name in values if not _is_counter(table, name)] or values
    words = [name for name in words if name != time and name not in used]
    return Roles(time, times, values if value is None else [value], words, notes)


def _joined(
    table: Table, time: str | None, numeric: list[str], words: list[str]
) -> tuple[list[str], pl.Series] | None:
    """A time that is spread over columns: a date and a clock, or a year, a month and perhaps a day."""
    if time is None:
        named = {name.lower(): name for name in numeric[:20]}
        if not {"year", "month"} <= named.keys():
            return None
        used = [named[part] for part in ("year", "month", "day") if part in named]
        parts = [pl.Series(numbers_in(table, name)).cast(pl.Int64, strict=False).alias(name) for name in used]
        return used, pl.DataFrame(parts).select(pl.concat_str(pl.all(), separator="-")).to_series()
    for name in words[:20]:
        if name != time and name.lower() in ("time", "clock", "zeit", "uhrzeit", "heure", "hora"):
            day, clock = tidy(table.columns[time]), tidy(table.columns[name])
            clock = clock.str.replace(r"^1899-12-3\d ", "")  # how a workbook holds a time of day
            if clock.str.contains(r"^\d\d?:\d\d").all():
                return [time, name], day.str.replace(r" 00:00:00(\.0+)?$", "") + " " + clock
    return None


def _numeric_time(table: Table, numeric: list[str], value_given: bool) -> str | None:
    """A column named like a time, or a first column that runs one way. Being both is best."""
    named = [name for name in numeric if _TIME.fullmatch(name)]
    candidates = list(dict.fromkeys([*named[:5], *numeric[:1]]))
    pair = len(numeric) + value_given == 2
    if pair:
        candidates = numeric
    ranks = {}
    for name in candidates:
        values = read_numbers(table, [name]).values[0][:100_000]
        steps = np.diff(values[np.isfinite(values)])
        ordered = steps.size > 0 and bool((steps > 0).all() or (steps < 0).all())
        even = ordered and np.allclose(steps, steps[0])
        first = name == next(iter(table.columns))
        if name in named and (ordered or name.lower() != "x"):
            ranks[name] = 4 if ordered else 3 if name.lower() not in ("time", "t") else 1.5
        elif first and (even or (ordered and pair)):
            ranks[name] = 2 if even and not (named and _COUNTER.fullmatch(name) and not pair) else 1
    best = [name for name in ranks if ranks[name] == max(ranks.values())]
    if len(best) > 1:
        raise table.error(f"several columns could be the time. Give --time one of {listed(best)}.")
    return best[0] if best else None


def _is_counter(table: Table, name: str) -> bool:
    """A row number that was saved with the table."""
    if not _COUNTER.fullmatch(name):
        return False
    values = read_numbers(table, [name]).values[0]
    return bool(
        np.isfinite(values).all() and (values % 1 == 0).all() and np.unique(values).size == values.size
    )


def chart_keys(table: Table, roles: Roles) -> list[str]:
    """The text columns that tell apart rows with the same time, if the table is a long one."""
    if roles.times is None or not (words := [name for name in roles.words if is_text(table.columns[name])]):
        return []
    rows = min(table.height, 1_000_000)
    frame = pl.DataFrame([table.columns[name][:rows] for name in words[:8]])
    frame.columns = [str(place) for place in range(frame.width)]
    frame = frame.with_columns(time=roles.times[:rows].view(np.int64))
    told = frame["time"].n_unique()
    keys: list[str] = []
    for key in sorted(frame.columns[:-1], key=lambda key: frame[key].n_unique()):
        more = frame.select("time", *keys, key).n_unique()
        if more > 1.2 * told and 2 * frame[key].n_unique() <= rows:
            keys, told = [*keys, key], more
    return [words[place] for place in sorted(map(int, keys))] if told > 0.9 * frame.n_unique() else []
