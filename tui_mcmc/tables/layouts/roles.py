"""Which column is the time, and which hold values. A column is picked only when one choice makes sense."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, islice
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.series import Origin
from tui_mcmc.tables.cells.numbers import holds_clocks, numeric_columns, read_numbers
from tui_mcmc.tables.cells.spelling import MONTH_NUMBERS, MONTH_WORDS
from tui_mcmc.tables.cells.times import Times, holds_dates, lacks_years, read_times
from tui_mcmc.tables.layouts.clocks import forward_share, keeps_time
from tui_mcmc.tables.table import Table, is_text, listed, quoted, tidy

_CALENDAR_WORDS = (
    "timestamp|date|datetime|ds|epoch|year|yr|quarter|month|week|day|hour|minute|step|datum|jahr|monat|woche"
    "|tag|fecha|année|mois|semaine|jour|año|mes|semana|día"
)
TIME = re.compile(
    rf"(unix|epoch|nth)?[_ @]?((?P<calendar>{_CALENDAR_WORDS})|time|ts|t|period|x|zeit)"
    r"([_ ]?(s|ms|ns|utc)| ?[(\[].*)?",
    re.IGNORECASE,
)
ROWS = "row"  # as --time, it counts the rows
_LABEL = re.compile(r"(git[_ ]?)?(commit|sha1?|hash|version|release)([_ .]?(id|sha|hash))?", re.IGNORECASE)
COMMIT = re.compile("git|commit|sha", re.IGNORECASE)
_MOMENT = re.compile(r"start|end|clock|[_ ]at$", re.IGNORECASE)
_DATE_LIKE = r"\b(19|20)\d\d\b.*\d|\d.*\b(19|20)\d\d\b|^\d\d?[:/]\d\d\b|^\d\d?\.\d\d\.$"
_DATE_LIKE += rf"|^(\d\d?[-. ]+)?({MONTH_WORDS})\.?([- ]\d+)?$"
HASH = r"^[0-9a-f]{6,64}$"
_CALENDARS = {
    ("year", "month", "day"): "{}-{}-{}",
    ("year", "month"): "{}-{}",
    ("year", "quarter"): "{}Q{}",
    ("year", "week"): "{}-W{}",
}
_MONTH_DIGITS = {name: str(number) for name, number in MONTH_NUMBERS.items()}
_CLOCKS = ("time", "clock", "hour", "zeit", "uhrzeit", "heure", "hora")
_PADDING = r" 00:00:00(\.0+)?$"  # what a workbook adds to a bare date
_EXAMINED = 20  # columns of each kind; in a wider table the time and the label are among the first
_ONE_WAY = 0.72  # weekly dates rise in 77% of steps, by their day of the month; noise does in 50%
_COUNTER = re.compile(r"column 1|unnamed: 0|index|__index_level_0__|id|row|n|no\.?|#|", re.IGNORECASE)


@dataclass(frozen=True)
class Roles:
    time_columns: list[str]  # none, one, or those that a time is spread over
    times: NDArray[Any] | None  # one a row, in file order
    values: list[str]  # the other columns of numbers
    words: list[str]  # the columns that are not numbers
    spare: list[str]  # the columns of numbers that the values could do without
    notes: tuple[str, ...]
    label: str | None = None  # the column that says what each row is, such as a commit
    label_given: bool = False  # by the user, so that it cannot be what names the charts

    def origin(self, value: str, keys: Sequence[str] = ()) -> Origin:
        return Origin(self.time, value, tuple(keys), self.label)

    def unit(self, table: Table, keys: Sequence[str] = ()) -> str | None:
        """The column that gives each value's unit, as benchmark tools write one."""
        alone = len(self.values) == 1 and (
            all(map(_COUNTER.fullmatch, self.spare)) or self.values[0].lower() == "value"
        )
        named = (name for name in self.words if name.lower() in ("unit", "units") and name not in keys)
        return next(named, None) if alone and table.rest is None else None

    def labels(self, table: Table) -> NDArray[Any] | None:
        if self.label is None or table.rest is not None:
            return None
        return table.columns[self.label].cast(pl.String).str.strip_chars().fill_null("").to_numpy()

    @property
    def time(self) -> str | None:
        return " ".join(self.time_columns) or None


def find_roles(
    table: Table, time: str | None, value: str | None, keys: Sequence[str] = (), label: str | None = None
) -> Roles:
    if label is not None:
        label = table.find(label, "--label")
        if value is not None and table.find(value, "--value") == label:
            raise table.error(f"{quoted(label)} is both --label and --value. Give each its own column.")
        roles = find_roles(table, time, value, [*keys, label])
        return replace(roles, label=label, label_given=True)
    counted = time == ROWS and not any(name.lower() == ROWS for name in table.columns)
    time = None if time is None or counted else table.find(time, "--time")
    value = None if value is None else table.find(value, "--value")
    if time is not None and time == value:
        raise table.error(f"{quoted(time)} is both --time and --value. Give each its own column.")
    free = [name for name in table.columns if name not in (time, value, *keys)]
    numeric = numeric_columns(table, free)
    if len(numeric) + (value is not None) > 1:
        numeric = list(filterfalse(_LABEL.fullmatch, numeric))
    words = list(filterfalse(set(numeric).__contains__, free))

    has_value = value is not None or any(_holds_durations(table.columns[name]) for name in words[:_EXAMINED])
    used, notes = ([], ()) if counted else _find_time(table, time, numeric, words, has_value)
    times, read = times_in(table, used) if used else (None, ())
    words = [name for name in words if name not in used]
    durations = {
        name
        for name in words
        if _holds_durations(cells := table.columns[name])
        or (used and holds_clocks(cells) and not _MOMENT.search(name))
    }
    words = [name for name in words if name not in durations]
    values = list(filter(({*numeric} - {*used} | durations).__contains__, free))
    counters = [name for name in values if len(values) > 1 and _is_counter(table, name)]
    if counters and len(counters) < len(values):
        values = [name for name in values if name not in counters]
        if value is None:
            notes += (f"Left out {listed(counters)}, which only numbers the rows.",)

    label = None if used or counted else _unread_time(table, words)
    if not used and not counted and (words or (value is not None and values)):
        cause = f"{quoted(label)} could not be read as times" if label else "No column holds times"
        notes += (f"{cause}, so the rows are counted in the order given.",)
    label = label or next((name for name in words[:_EXAMINED] if _holds_labels(table, name)), None)
    if label and not keys and not COMMIT.match(label) and _holds_labels(table, label):
        label = None if may_name_charts(table.columns[label]) else label  # as a few versions or hosts do
    words = [name for name in words if name != label]
    if value is not None:
        return Roles(used, times, [value], words, values, notes + read, label)
    return Roles(used, times, values, words, values[:-1], notes + read, label)


def _find_time(
    table: Table, time: str | None, numeric: list[str], words: list[str], value_given: bool
) -> tuple[list[str], tuple[str, ...]]:
    if used := _time_columns(table, time, numeric, words):
        return used, ()
    if numeric and len(numeric) + value_given > 1 and (used := _numeric_time(table, numeric, value_given)):
        if _COUNTER.fullmatch(used[0]) and _unread_time(table, words):
            return [], ()
        plain = TIME.fullmatch(used[0]) and used[0].lower() != "x"
        return used, () if plain else (f"Took {quoted(used[0])} as the time.",)
    return [name for name in words[:1] if _holds_seasons(table.columns[name])], ()


def _unread_time(table: Table, words: list[str]) -> str | None:
    """A column of times in a form that cannot be read. The rows may be counted only if it runs forward."""
    for name in words[:_EXAMINED]:
        cells = table.columns[name]
        if not (is_text(cells) or cells.dtype == pl.Time) or _LABEL.fullmatch(name):
            continue
        if not (TIME.fullmatch(name) or mostly(cells, _DATE_LIKE)) or _holds_durations(cells):
            continue
        if (forward := forward_share(cells)) is not None and forward < _ONE_WAY:
            complaint = (
                "cannot be read as a time, and the rows may not be oldest first. Write the dates like "
                "2026-08-03, or give --time row to keep the order given."
            )
            raise InputError(table.fault(name, cells.is_not_null().arg_max() or 0, complaint))
        return name
    return None


def _holds_durations(cells: pl.Series) -> bool:
    """Times of day run one way. Durations go up and down."""
    return holds_clocks(cells) and 1 - _ONE_WAY < (forward_share(cells) or 0) < _ONE_WAY


def _holds_labels(table: Table, name: str) -> bool:
    cells = table.columns[name]
    return bool(_LABEL.fullmatch(name)) or (is_text(cells) and mostly(cells, HASH))


def may_name_charts(cells: pl.Series) -> bool:
    """A few words, again and again. A column that is mostly blank holds remarks."""
    return 1 < cells.n_unique() <= len(cells) / 8 and 2 * cells.count() > len(cells)


def mostly(cells: pl.Series, pattern: str) -> bool:
    text = tidy(cells[:200]).drop_nulls()
    return sum(bool(re.search(pattern, cell, re.IGNORECASE)) for cell in text) > 0.8 * len(text)


def times_in(table: Table, used: list[str]) -> Times:
    """The times in one column, or spread over several: a date and a clock, or a year and its parts."""
    if len(used) == 1:
        return read_times(table, used[0])
    cells = [tidy(table.columns[name]).str.replace(r"^[QW]|\.0$", "") for name in used]
    if form := _CALENDARS.get(tuple(name.lower() for name in used)):
        cells[1] = cells[1].str.slice(0, 3).str.to_lowercase().replace(_MONTH_DIGITS)
    else:
        form, cells = "{} {}", [part.str.replace(_PADDING, "") for part in cells]
    joined = pl.select(pl.format(form, *cells)).to_series()
    return read_times(replace(table, columns={" ".join(used): joined}), " ".join(used))


def _time_columns(table: Table, time: str | None, numeric: list[str], words: list[str]) -> list[str]:
    sample = table.sample_of(words[:_EXAMINED]).columns if words else {}
    clocks = [
        name
        for name, cells in sample.items()
        if name.lower() in _CLOCKS
        and tidy(cells).str.replace(_PADDING, "").str.contains(r"^\d\d?:\d\d").all()
    ]
    if time is None:
        dates = [name for name, cells in sample.items() if name not in clocks and holds_dates(cells)]
        dates = [name for name in dates if not lacks_years(table.columns[name])]
        named = [name for name in dates if TIME.fullmatch(name)]
        if len(dates) > 1 and len(named) != 1:
            raise table.error(f"several columns hold dates. Give --time one of {listed(dates)}.")
        time = next(iter(named or dates), None)
    if time is not None:
        return (
            [time, *clocks[:1]] if clocks and holds_dates(table.sample_of([time]).columns[time]) else [time]
        )
    lower = {name.lower(): name for name in numeric[:_EXAMINED] + words[:_EXAMINED]}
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
        if not (named := TIME.fullmatch(name)):
            rising = pair and ordered and steps[0] > 0  # a falling column would turn the rows over
            if first and ordered and (rising or np.allclose(steps, steps[0]) or values.min() > 1e9):
                ranks[name] = 1 if _COUNTER.fullmatch(name) and not pair else 3
        elif ordered:
            ranks[name] = 4
        elif (first and pair and named["calendar"]) or keeps_time(values) or _are_dates(values, named):
            ranks[name] = 2
    best = [name for name in ranks if ranks[name] == max(ranks.values())]
    if len(best) > 1:
        raise table.error(f"several columns could be the time. Give --time one of {listed(best)}.")
    return best


def _are_dates(values: NDArray[np.float64], named: re.Match[str]) -> bool:
    """Years, day numbers or 20260803, under a name that no measurement has."""
    return bool(named["calendar"] and values.size and values.min() > 1_000)


def _holds_seasons(cells: pl.Series) -> bool:
    return holds_dates(cells[:40], seasons=True) and cells.n_unique() == len(cells) and not lacks_years(cells)


def _is_counter(table: Table, name: str) -> bool:
    """A row number or an id that was saved with the table."""
    if not _COUNTER.fullmatch(name):
        return False
    with np.errstate(invalid="ignore"):
        steps = np.diff(np.sort(read_numbers(table, [name]).values[0]))
    return bool((steps == 1).all() or (name.lower() not in ("n", "column 1") and (steps >= 1).all()))
