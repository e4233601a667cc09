"""The days of an A/B export, and whether the split between its arms moves over them."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.cells.outcomes import legible
from tui_mcmc.tables.cells.times import holds_dates, read_times
from tui_mcmc.tables.table import Table, tidy

_PERIOD = re.compile(r"((?:test|experiment)[\W_]?)?(day|date|week|month|period|phase)", re.IGNORECASE)
_STAMP = re.compile(r"time|date|epoch|^ts$|_(at|ts)$", re.IGNORECASE)
_AFTERWARDS = re.compile(r"last|latest|updated|modified|(^|[\W_])end", re.IGNORECASE)
BY_CHANCE = 0.01  # how often a steady split is taken to move, which costs only a note


class Days(NamedTuple):
    times: pl.Series  # each row's time, as a number that keeps their order
    periods: pl.Series  # its day, likewise
    unit: str  # what a period is called
    ordered: bool = True  # or else numbered as the file meets them


def day_columns(table: Table, time: str | None, taken: list[str | None]) -> dict[str, Days]:
    """The columns that could say when a visitor came. A time that the arm affects would hide its effect."""
    if time is not None:
        return {time: _days(table, time)}
    found = {}
    for name in legible(table):
        if name in taken or _AFTERWARDS.search(name):
            continue
        if _PERIOD.fullmatch(name) or holds_dates(table.sample_of([name]).columns[name]):
            found[name] = _days(table, name)
        elif _STAMP.search(name) and (days := _days(table, name)).unit != "period":
            found[name] = days
    return found


def _days(table: Table, name: str) -> Days:
    try:
        times = pl.Series(read_times(table, name)[0], nan_to_null=True)
    except InputError:  # Monday, or 01/02/2026: which rows share a day is plain all the same
        text = tidy(table.columns[name])
        day = text.str.replace(r"[T, ]+\d\d?:\d\d.*", "")
        unit = "day" if holds_dates(table.sample_of([name]).columns[name]) else "period"
        return Days(_as_met(text), _as_met(day), _named_unit(name, unit), ordered=False)
    if not times.dtype.is_temporal():
        return Days(times, times, _named_unit(name, "period"))
    days, hours = times.dt.truncate("1d"), times.dt.truncate("1h")
    if days.n_unique() <= 2 < hours.n_unique():
        return Days(times.to_physical(), hours.to_physical(), "hour")
    return Days(times.to_physical(), days.to_physical(), _named_unit(name, "day"))


def _named_unit(name: str, otherwise: str) -> str:
    return named[2].lower().replace("date", "day") if (named := _PERIOD.fullmatch(name)) else otherwise


def _as_met(labels: pl.Series) -> pl.Series:
    met = labels.drop_nulls().unique(maintain_order=True)
    return labels.replace_strict(met, range(len(met)), default=None, return_dtype=pl.Int64)


def split_moves(visitors: np.ndarray) -> bool:
    """Pearson's test of whether each arm has the same share of every day's visitors, given (arms, days)."""
    from scipy.special import chdtrc

    arms, days = visitors.shape
    expected = np.outer(visitors.sum(1) / visitors.sum(), visitors.sum(0))
    distance = ((visitors - expected) ** 2 / expected).sum()
    return days > 1 and bool(chdtrc((arms - 1) * (days - 1), distance) < BY_CHANCE)
