"""--since and --min-shift: keeping only the changes that matter."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from tui_mcmc.changes.detect import detect
from tui_mcmc.changes.results import Change, ChartResult
from tui_mcmc.changes.review.ends import last_time, present
from tui_mcmc.changes.review.verdicts import review_of
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count
from tui_mcmc.core.seed import DEFAULT_SEED
from tui_mcmc.core.series import Series, Timeline

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800, "y": 31_557_600}
_SPAN = re.compile(rf"(\d+(?:\.\d+)?) ?({'|'.join(_SECONDS)})")
SLOWEST_TO_SHOW = 30  # points; a shift of one standard deviation needs about 25 to stand at five of its own


@dataclass(frozen=True)
class Filter:
    """Called on charts and their results, it leaves out the changes that are too early or too small."""

    date: np.datetime64 | None = None  # the earliest time kept on a dated chart
    number: float | None = None  # and on a numbered one
    shift: float = 0.0
    relative: bool = False
    rolling: bool = False  # the date is a span back from the present, and will have moved by the next scan
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, charts: Sequence[Series], since: object = None, min_shift: object = None) -> "Filter":
        """A span such as 7d counts back from the data's present, not from the clock."""
        shift, relative = _shift("0" if min_shift is None else str(min_shift).strip())
        sized = cls(shift=shift, relative=relative)
        if since is None:
            return sized
        text, filled = str(since).strip(), [chart for chart in charts if len(chart.values)]
        dated = [chart for chart in filled if chart.timeline.dated]
        if len(dated) < len(filled):
            sized = replace(sized, number=read_time(text, False, "--since"))
        if not dated:
            return sized
        if not (span := _SPAN.fullmatch(text)):
            return replace(sized, date=read_time(text, True, "--since"))
        last, now = max(map(last_time, dated)), present(dated)
        if now is None:
            now = last
        elif now < last:
            ends = Timeline("", np.array([now, last]))
            note = (
                f"--since counts back from {ends.label(0)}: a few rows up to {ends.label(1)} stand far apart."
            )
            sized = replace(sized, notes=(note,))
        seconds = round(min(float(span[1]) * _SECONDS[span[2]], 1e12))
        return replace(sized, date=now - np.timedelta64(seconds, "s"), rolling=True)

    def __call__(
        self, charts: Sequence[Series], results: Sequence[ChartResult], seed: int = DEFAULT_SEED
    ) -> list[ChartResult]:
        if self.date is None and self.number is None and not self.shift:
            return list(results)
        late = self._shown_late(charts, results, seed) if self.rolling else {}
        return [self._filtered(result, late.get(place, [])) for place, result in enumerate(results)]

    def _is_recent(self, change: Change) -> bool:
        earliest: Any = self.date if isinstance(change.time, np.datetime64) else self.number
        return earliest is None or change.time >= earliest

    def _is_large(self, change: Change) -> bool:
        """A share is of the chart's value, whichever moved: its level, or its spread."""
        moved = change.shift + change.parted * (change.kind == "slope")
        before, after = change.level_before, change.level_after
        if change.kind == "spread" and (after.low > before.high or after.high < before.low):
            moved = max(abs(moved), abs(after.median - before.median))
        return abs(moved) >= self.shift * (abs(before.median) if self.relative else 1)

    def _shown_late(
        self, charts: Sequence[Series], results: Sequence[ChartResult], seed: int
    ) -> dict[int, list[Change]]:
        """For each chart's place, the changes before the span that only the span's points have shown.

        A change takes some points to show. Without these, one could leave the span before any scan saw it.
        """
        doubted, before = {}, []
        for place, (chart, result) in enumerate(zip(charts, results, strict=True)):
            if not (result.changes and chart.timeline.dated):
                continue
            rows = int(np.count_nonzero(chart.timeline.times < self.date))
            if fresh := [
                change
                for change in result.changes
                if 0 < np.isfinite(chart.values[change.index : rows]).sum() <= SLOWEST_TO_SHOW
            ]:
                timeline = replace(chart.timeline, times=chart.timeline.times[:rows])
                doubted[place] = fresh
                before.append(Series(chart.name, chart.values[:rows], timeline))
        return {
            place: [change for change in fresh if not any(map(change.is_near, then.changes))]
            for (place, fresh), then in zip(doubted.items(), detect(before, seed), strict=True)
        }

    def _filtered(self, chart: ChartResult, late: list[Change]) -> ChartResult:
        large = list(filter(self._is_large, chart.changes))
        kept = tuple(change for change in large if self._is_recent(change) or change in late)
        notes = [
            f"Kept the change at {change.at}, which could be seen only within the span of --since."
            for change in kept
            if change in late
        ]
        left = {"early": len(large) - len(kept), "small": len(chart.changes) - len(large)}
        notes += [f"Left out as too {why}: {count(n, 'change')}." for why, n in left.items() if n]
        if not notes:
            return chart
        review = review_of(kept, chart.p_change) if kept else None
        return replace(
            chart, changes=kept, left_out=sum(left.values()), review=review, notes=(*chart.notes, *notes)
        )


def read_time(text: str, dated: bool, option: str) -> Any:
    """A time that was typed for `option`, as a dated or a numbered chart holds it."""
    if not dated:
        if math.isfinite(number := _float(text)):
            return number
        raise InputError(
            f'{option}: "{text}" needs dates, and these charts are numbered. '
            "Give a row or a time, such as 400, or name a column of dates with --time."
        )
    try:
        if re.fullmatch(r"\d{4}(-\d\d)?", text):
            return np.datetime64(text, "us")
        moment = datetime.fromisoformat(text)
        return np.datetime64(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment, "us")
    except ValueError:
        spans = ", or a span such as 36h, 7d or 2w" * (option == "--since")
        raise InputError(f'{option}: "{text}" is not a date. Give one such as 2026-08-03{spans}.') from None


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
