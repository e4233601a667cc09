"""Rows put in time order, with a count of every repair."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.core.figures import count
from tui_mcmc.core.series import Origin, Series, Timeline
from tui_mcmc.tables import limits
from tui_mcmc.tables.layouts.clocks import counted_on
from tui_mcmc.tables.table import quoted

_TURNS = {
    "quarter": [4],
    "month monat mois mes": [12],
    "week woche semaine semana": [52, 53],
    "day tag jour día dia": [28, 29, 30, 31],
    "hour stunde heure hora": [24],
    "minute": [60],
}
_SPANS = {"week": 604_800, "day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


@dataclass(frozen=True)
class Order:
    """How to put rows with these times in order. Charts that have the same times share one."""

    timeline: Timeline
    rows: NDArray[Any] | slice
    notes: tuple[str, ...]
    repeats: bool = False


def in_order(name: str | None, times: NDArray[Any] | None, length: int) -> Order:
    if name is None or times is None:
        return Order(Timeline.counting(length), slice(None), ())
    rows: Any = slice(None)
    times, notes = _counted_on(name, times)
    if untimed := int(np.isnan(times).sum()):
        rows = np.flatnonzero(~np.isnan(times))
        notes.append(f"Left out {count(untimed, 'row')} with no time.")
    known = times[rows]
    if backward := int((known[1:] < known[:-1]).sum()):
        rows = np.arange(length)[rows]
        if (known[1:] <= known[:-1]).all():
            rows = rows[::-1]
            notes.append("Sorted by time: the newest row came first.")
        else:
            rows = rows[np.argsort(known, kind="stable")]
            notes.append(f"Sorted by time: {count(backward, 'row')} came after a later one.")
        known = times[rows]
    repeats = bool((known[1:] == known[:-1]).any())
    return Order(Timeline(name, known.copy()), rows, (*notes, *_absent(known)), repeats)


def _counted_on(name: str, times: NDArray[Any]) -> tuple[NDArray[Any], list[str]]:
    """Months 11, 12, 1, 2 are in order already. Sorting them would put the year's end after its start."""
    turns = next((turns for names, turns in _TURNS.items() if name.lower() in names.split()), None)
    if turns is None or times.dtype.kind == "M" or (known := ~np.isnan(times)).sum() < 3:
        return times, []
    for way in (1, -1):  # oldest first, or newest
        ahead = times[known][::way]
        if (counted := counted_on(ahead, turns)) is not None:
            times = times.copy()
            times[known] = counted[::way]
            last = ahead[np.argmax(np.diff(ahead) < 0)]
            return times, [f"{quoted(name)} starts again after {last:g}, so it is counted on."]
    return times, []


def to_charts(
    names: Sequence[str],
    values: NDArray[np.float64],
    order: Order,
    notes: tuple[str, ...],
    origins: Sequence[Origin] = (),
    labels: NDArray[Any] | None = None,
) -> list[Series]:
    """Charts from `values` (charts, rows in file order), which is mended in place."""
    timeline, notes = order.timeline, notes + order.notes
    labels = None if labels is None else labels[order.rows]
    if not isinstance(order.rows, slice):
        for row in values:
            row[: len(order.rows)] = row[order.rows]
        values = values[:, : len(order.rows)]
    if order.repeats:
        keep, said = _repeats(timeline.times, values)
        values, timeline, notes = values[:, keep], Timeline(timeline.name, timeline.times[keep]), notes + said
        labels = None if labels is None else labels[keep]
    with np.errstate(all="ignore"):
        whole = np.isfinite(values.sum(axis=1)).tolist()  # which settles most charts in one pass
    charts = []
    for name, row, origin, is_whole in zip_longest(names, values, origins, whole):
        bad = 0 if is_whole else len(row) - int(np.count_nonzero(np.isfinite(row)))
        if len(row) > limits.MOST_POINTS:
            charts.append(unreadable(name, limits.too_long(len(row))))
        elif bad == len(row):
            charts.append(unreadable(name, "it has no numbers. Check that the export finished.", words=True))
        else:
            own = notes + _blanks(row, bad) if bad else notes
            charts.append(Series(name, row, timeline, own, origin=origin, labels=labels))
    return charts


def unreadable(name: str, fault: str, words: bool = False) -> Series:
    return Series(name, np.empty(0), Timeline.counting(0), fault=fault, words=words)


def _blanks(row: NDArray[np.float64], bad: int) -> tuple[str, ...]:
    infinite = np.isinf(row)
    row[infinite] = np.nan
    among = f", {infinite.sum():,} of them infinite" if infinite.any() else ""
    return (f"{count(bad, 'missing value')}{among}.",)


def _repeats(times: NDArray[Any], values: NDArray[np.float64]) -> tuple[NDArray[np.bool_], tuple[str, ...]]:
    """Copies of a row are dropped, unless times repeat so often that they are replicates, equal by chance."""
    again = np.r_[False, times[1:] == times[:-1]]
    tied = np.flatnonzero(again | np.r_[again[1:], False])
    rows = np.c_[np.cumsum(~again)[tied], values[:, tied].T].view(np.int64)
    keep = np.ones(len(times), bool)
    keep[tied] = False
    keep[tied[np.unique(rows, axis=0, return_index=True)[1]]] = True
    if 4 * (again & keep).sum() > keep.sum():
        keep[:] = True
    copies, shared = int((~keep).sum()), int((again & keep).sum())
    notes = [f"Dropped {count(copies, 'repeated row')}."] if copies else []
    if shared:
        notes.append(f"Kept {count(shared, 'row')} with a repeated time but another value.")
    return keep, tuple(notes)


def _absent(times: NDArray[Any]) -> tuple[str, ...]:
    """A note of the places that are skipped, when the times otherwise keep a regular beat."""
    noun, ticks = "time", times
    if times.dtype.kind == "M":
        months = times.astype("M8[M]")
        monthly = (times == months).all() or (
            times + np.timedelta64(1, "D") == months + np.timedelta64(1, "M")
        ).all()
        ticks = months.astype(float) if monthly else times.astype(float) / 1e6
        spans = {"month": 1, "quarter": 3, "year": 12} if monthly else _SPANS
    gaps = np.diff(ticks)
    gaps = gaps[gaps > 0]
    if gaps.size < 2:
        return ()
    beat = np.partition(gaps, (gaps.size - 1) // 2)[(gaps.size - 1) // 2]
    beats = np.round(gaps / beat)
    absent = int((beats[beats > 1] - 1).sum())
    if not absent or np.mean(np.abs(gaps / beat - np.maximum(beats, 1)) < 0.05) < 0.9:
        return ()
    if times.dtype.kind == "M":
        noun = next((name for name, span in spans.items() if span == beat), noun)
    return (f"{count(absent, f'absent {noun}')}, with no row at all.",)
