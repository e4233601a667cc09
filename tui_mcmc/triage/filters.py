"""--since and --min-shift: keeping only the changes that matter."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from tui_mcmc.errors import InputError
from tui_mcmc.figures import count
from tui_mcmc.series import Series
from tui_mcmc.triage.results import Change, ChartResult

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800, "y": 31_557_600}


@dataclass(frozen=True)
class Filter:
    """Called on a chart's result, it drops the changes that are too early or too small."""

    date: np.datetime64 | None = None  # the earliest time kept on a dated chart
    number: float | None = None  # and on a numbered one
    shift: float = 0.0
    relative: bool = False

    @classmethod
    def of(cls, charts: Iterable[Series], since: object = None, min_shift: object = None) -> "Filter":
        """A span such as 7d counts back from the latest value in any chart, not from the clock."""
        date = number = None
        if since is not None:
            text = str(since).strip()
            ends = [_latest(chart) for chart in charts if len(chart.values)]
            dates = [end for end in ends if isinstance(end, np.datetime64)]
            date = _date(text, max(dates)) if dates else None
            number = _number(text) if len(dates) < len(ends) else None
        return cls(date, number, *_shift("0" if min_shift is None else str(min_shift).strip()))

    def keeps(self, change: Change) -> bool:
        earliest: Any = self.date if isinstance(change.time, np.datetime64) else self.number
        least = self.shift * (abs(change.sides[0].median) if self.relative else 1)
        moved = change.shift + change.parted * (change.kind == "slope")
        return (earliest is None or change.time >= earliest) and abs(moved) >= least

    def __call__(self, chart: ChartResult) -> ChartResult:
        if self.date is None and self.number is None and not self.shift:
            return chart
        kept = tuple(filter(self.keeps, chart.changes))
        if len(kept) == len(chart.changes):
            return chart
        note = f"Left out as too early or too small: {count(len(chart.changes) - len(kept), 'change')}."
        return replace(chart, changes=kept, review=chart.review if kept else None, notes=(*chart.notes, note))


def _latest(chart: Series) -> Any:
    """A sheet's dates are often filled in ahead of its values."""
    return chart.timeline.times[-1 - np.isfinite(chart.values[::-1]).argmax()]


def _date(text: str, latest: np.datetime64) -> np.datetime64:
    try:
        if span := re.fullmatch(rf"(\d+(?:\.\d+)?) ?({'|'.join(_SECONDS)})", text):
            return latest - np.timedelta64(round(min(float(span[1]) * _SECONDS[span[2]], 1e12)), "s")
        if re.fullmatch(r"\d{4}(-\d\d)?", text):
            return np.datetime64(text, "us")
        moment = datetime.fromisoformat(text)
        return np.datetime64(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment, "us")
    except ValueError:
        raise InputError(
            f'--since: "{text}" is neither a span nor a date. Give one such as 36h, 7d, 2w or 2026-08-03.'
        ) from None


def _number(text: str) -> float:
    if math.isfinite(number := _float(text)):
        return number
    raise InputError(
        f'--since: "{text}" needs dates, and these charts are numbered. '
        "Give the first row or time to keep, such as 400, or name a column of dates with --time."
    )


def _shift(text: str) -> tuple[float, bool]:
    size = _float(text.removesuffix("%"))
    if not 0 <= size < math.inf:
        raise InputError(
            f'--min-shift: "{text}" is not a size. Give one in the data\'s units, such as 2.5, or as 5%.'
        )
    return (size / 100, True) if text.endswith("%") else (size, False)


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
