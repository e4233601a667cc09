"""The newest points, judged before there are enough of them to make a segment.

The last few points are a change if every one of them

1. clears the few points just before them,
2. stands further from the recent level than this chart's usual error explains (much further, if the move is
   a small share of the level), and
3. stands further out than the chart's own blips: the runs, as long and on that side, that came back.

A chart that rises and falls with others is judged once more, divided by their pace (see pace.py).

A change of one or two points is provisional. Nothing is remembered: each scan judges the chart as it stands,
so later points confirm the change or withdraw it. A positive chart is judged in logs, as timings vary.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tui_mcmc.changes.measure.fitted import Detail
from tui_mcmc.changes.model.priors import (
    BLIPS,
    CLEAR,
    FAR,
    FAR_IF_SMALL,
    FURTHER,
    HISTORY,
    LASTS,
    LASTS_A_POINT,
    LEVEL_POINTS,
    MOST_TELLING,
    NEIGHBOURS,
    PAST_BLIPS,
    PLAIN_SHARE,
    RECENT,
    SHORT_HISTORY,
    SHORTEST,
    SMALL,
    WANDERS,
    YOUNG,
)
from tui_mcmc.changes.prepare.points import Points
from tui_mcmc.changes.results import Change, ChartResult
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import count
from tui_mcmc.core.series import Series
from tui_mcmc.draws.summary import Estimate

PROVISIONAL, RUNS = 2, range(1, 8)  # points in a provisional change, and in any that is judged here
AT_EVEN_PACE = "The levels allow for the charts that it usually moves with."
ROUNDING = 1e-9  # of the level
NORMAL_ERROR = 0.81  # the usual error of normal noise, in standard deviations


def with_newest(charts: Sequence[Points], results: Sequence[ChartResult]) -> list[ChartResult]:
    """The results, with any change that each chart's last few points show and it does not yet list."""
    usable = {place: chart for place, chart in enumerate(charts) if results[place].verdict != "skipped"}
    found = dict(_changes(usable, results))
    paced = {place: _at_even_pace(chart) for place, chart in usable.items() if chart.series.pace is not None}
    for place, change in _changes(paced, results, least=SMALL):
        if place not in found and _shows_plainly(charts[place].series, change):
            found[place] = replace(change, doubt=f"{AT_EVEN_PACE} {change.doubt}")
    return [_listing(result, found[at]) if at in found else result for at, result in enumerate(results)]


def _changes(
    charts: dict[int, Points], results: Sequence[ChartResult], least: float = 0.0
) -> Iterator[tuple[int, Change]]:
    """Rules 1 and 2 are put to all charts of one length at once, and rule 3 to the few that pass."""
    lengths: dict[int, list[int]] = {}
    for place, chart in charts.items():
        if len(chart.values) > NEIGHBOURS:
            lengths.setdefault(min(len(chart.values), RECENT), []).append(place)
    for length, places in lengths.items():
        recent = np.array([charts[place].values[-length:] for place in places])
        logged = np.array([charts[place].logged for place in places])
        logs = (recent.min(axis=1) > 0) & ~logged
        recent[logs] = np.log(recent[logs])
        for row, place in enumerate(places):  # a young level has too few points, so the older are moved to it
            if results[place].changes and 0 < (age := _age(charts[place], results[place])) < min(
                length, YOUNG
            ):
                own = recent[row]
                own[:-age] += np.median(own[-age:][:SHORTEST]) - np.median(own[:-age][-LEVEL_POINTS:])
        error = _usual_error(recent)
        jumps = np.array([_jumps(recent, run, error) for run in RUNS]).T
        small = np.where(logs | logged, SMALL, np.inf)
        jumps *= np.abs(jumps) > np.maximum(_bar(np.array(RUNS), error[:, None], small[:, None]), least)
        for row in np.flatnonzero(jumps.any(axis=1)).tolist():
            place = places[row]
            if change := _judged(charts[place], results[place], jumps[row], error[row], logs[row]):
                yield place, change


def _age(points: Points, result: ChartResult) -> int:
    """The points since the last change that stands, or all of them."""
    if not (standing := _standing(result)):
        return len(points.values)
    row = standing[-1].index
    return len(points.values) - (row if points.rows is None else int(np.searchsorted(points.rows, row)))


def _standing(result: ChartResult) -> tuple[Change, ...]:
    """Its changes, less a new spread in the last few rows: that is how a jump looks to the segments."""
    last = result.changes[-1] if result.changes else None
    jump = last and last.kind == "spread" and result.n - last.index <= RUNS[-1]
    return result.changes[:-1] if jump else result.changes


def _at_even_pace(points: Points) -> Points:
    """A chart's last values as they would be, had the other charts kept to their recent pace."""
    values, pace = points.series.values, points.series.pace
    assert pace is not None
    rows = np.arange(len(values) - len(pace), len(values))
    even = values[rows] / pace * np.median(pace[-LEVEL_POINTS:])
    return Points(points.series, even[even > 0], rows[even > 0])


def _shows_plainly(series: Series, change: Change) -> bool:
    """Whether its own values moved too. If not, it is the other charts that changed."""
    before, after = series.values[: change.index], series.values[change.index :]
    moved = np.nanmedian(after) / np.median(before[np.isfinite(before)][-LEVEL_POINTS:]) - 1
    return bool(moved / (change.shift / change.level_before.median) > PLAIN_SHARE)


def drawn_to_the_end(points: Points, detail: Detail) -> Detail:
    """One chart's detail, with any such change in its result and in its lines."""
    [result] = with_newest([points], [detail.result])
    if result is detail.result:
        return detail
    change = result.changes[-1]
    cleaned, level, position = detail.cleaned.copy(), detail.level.copy(), detail.position.copy()
    cleaned[change.index :] = points.series.values[change.index :]
    level[change.index :] = change.level_after.median
    position *= len(result.changes) > 1  # with nothing listed, it showed only where a change might have been
    position[change.index] = change.probability
    return replace(detail, result=result, cleaned=cleaned, level=level, position=position)


def _usual_error(recent: Array) -> Array:
    """Each row's median miss, when a point is foretold by the median of the three before it.

    Coarsely rounded values mostly miss by nothing at all. For them it is the ninth decile.
    """
    a, b, c = recent[:, :-3], recent[:, 1:-2], recent[:, 2:-1]
    misses = np.sort(np.abs(recent[:, 3:] - np.clip(c, np.minimum(a, b), np.maximum(a, b))))
    median, ninth_decile = misses[:, (misses.shape[1] - 1) * np.array([5, 9]) // 10].T
    little_known = 1 + (SHORT_HISTORY / recent.shape[1]) ** 2
    return np.where(median > 0, median, ninth_decile) * little_known + ROUNDING * np.abs(recent[:, -1])


def _jumps(recent: Array, run: int, error: Array) -> Array:
    """How far each row's last `run` points stand from its level, or 0 where they fail rule 1."""
    earlier, jumps = recent.shape[1] - run, np.zeros(len(recent))
    if earlier <= max(NEIGHBOURS, 2 * run):
        return jumps
    steps = recent[:, earlier - NEIGHBOURS :].T.copy()  # a row a step, which NumPy reduces far faster
    before, after = steps[:NEIGHBOURS], steps[NEIGHBOURS:]
    gap = np.maximum(after.min(axis=0) - before.max(axis=0), before.min(axis=0) - after.max(axis=0))
    if (clear := np.flatnonzero(gap > CLEAR * error)).size:
        last = recent[clear, max(earlier - LEVEL_POINTS, 0) : earlier]
        jumps[clear] = _beyond(recent[clear, earlier:], _median(last), _median(last[:, -3:]))
    return jumps


def _bar(run: Any, error: Any, small: Any) -> Array:
    """Rule 2: how far from the level a run must stand."""
    far = FAR * (1 + FURTHER * (run - 1))
    return np.maximum(far * error, np.minimum(small, FAR_IF_SMALL / np.sqrt(run) * error))


def _median(rows: Array) -> Array:
    ordered, size = np.sort(rows), rows.shape[-1]
    return (ordered[..., size // 2] + ordered[..., (size - 1) // 2]) / 2


def _beyond(run: Array, *levels: Array) -> Array:
    """How far all of each run is above every level or, if negative, below every one. Otherwise 0."""
    above, below = run.min(axis=1) - np.max(levels, axis=0), run.max(axis=1) - np.min(levels, axis=0)
    return np.maximum(above, 0) + np.minimum(below, 0)


def _blips(history: Array, run: int) -> Array:
    """The size of each earlier run of this length, as far as it came back. A lasting change is no blip.

    A chart that wanders or climbs never comes back, so there every jump counts.
    """
    windows = sliding_window_view(
        np.pad(history, (LEVEL_POINTS, NEIGHBOURS), "reflect"), LEVEL_POINTS + run + NEIGHBOURS
    )
    before, own, after = np.split(windows, [LEVEL_POINTS, LEVEL_POINTS + run], axis=1)
    near, far = (
        _median(np.abs(history[lag:] - history[:-lag])) for lag in (1, min(LEVEL_POINTS, len(history) - 1))
    )
    later = [] if far > WANDERS * near else [_median(after)]
    return _beyond(own, _median(before), _median(before[:, -3:]), *later)


def _judged(points: Points, result: ChartResult, jumps: Array, error: float, logs: bool) -> Change | None:
    """The longest of the runs with a jump that passes rule 3, and comes after every listed change."""
    values = points.values[-HISTORY:]
    values = np.log(values[values > 0]) if logs else values
    rows = np.arange(len(points.values)) if points.rows is None else points.rows
    since = _age(points, result)
    for run in (np.flatnonzero(jumps[: max(since - SHORTEST, 0)])[::-1] + 1).tolist():
        before, after = values[-min(since, run + LEVEL_POINTS) : -run], values[-run:]
        if since < min(len(rows), YOUNG):  # a young level may be noisier than the points before it
            error = max(error, NORMAL_ERROR * before.std(ddof=1) * (1 + SHORTEST / len(before)))
        jump, blips = jumps[run - 1], _blips(values[:-run], run)
        # Where nearly all points are equal, as rare counts are, even one blip shows what is ordinary.
        exact = error <= 2 * ROUNDING * abs(values[-1])
        grain = min(filter(None, np.abs(_blips(values[:-run], 1))), default=0.0) if exact else 0.0
        blip = max(np.sort(blips * np.sign(jump))[-BLIPS], grain)
        bar = max(PAST_BLIPS * blip, _bar(run, error, SMALL if logs or points.logged else np.inf))
        if abs(jump) > bar:
            chance = _chance_of_lasting(run, abs(jump) / bar)
            return _change(points, int(rows[-run]), before, after, error / NORMAL_ERROR, chance, logs)
    return None


def _chance_of_lasting(run: int, past_the_bar: float) -> float:
    """Blips thin out about as the square of their size, but even a huge point may be a first blip."""
    odds = LASTS * LASTS_A_POINT ** (run - 1) * min(past_the_bar, MOST_TELLING) ** 2
    return odds / (1 + odds)


def _change(
    points: Points, row: int, before: Array, after: Array, noise: float, chance: float, logs: bool
) -> Change:
    def level(values: Array, noise: float) -> Estimate:
        reach = 1.96 * 1.25 * noise / math.sqrt(len(values))  # a median is 1.25 times as unsure as a mean
        three = np.median(values) + np.array([-reach, 0, reach])
        low, median, high = points.restored(np.exp(three) if logs else three, -len(after)).tolist()
        return Estimate(median, (high - low) / 3.92, median, low, high)

    def spread(level: Estimate, size: int) -> Estimate:
        sd, doubt = level.sd * math.sqrt(size) / 1.25, 1.2 / math.sqrt(min(len(points.values), RECENT))
        return Estimate(sd, sd * doubt, sd, sd * math.exp(-2 * doubt), sd * math.exp(2 * doubt))

    timeline, run = points.series.timeline, len(after)
    levels = level(before, noise), level(after, max(noise, float(after.std())))
    spreads = spread(levels[0], len(before)), spread(levels[1], run)
    at, size = timeline.label(row), abs(np.median(after) - np.median(before)) / (noise or ROUNDING)
    doubt = f"Only {count(run, 'point')} since {at}: " + (
        "later ones will confirm or withdraw it." if run <= PROVISIONAL else "it may yet be a blip."
    )
    return Change(
        *(at, at, at),
        *(row, row, row),
        float(chance),
        *levels,
        *spreads,
        "level",
        float(size),
        timeline.times[row],
        doubt=doubt,
        provisional=run <= PROVISIONAL,
    )


def _listing(result: ChartResult, change: Change) -> ChartResult:
    """Its points are outliers no longer."""
    outliers = max(result.outliers - (result.n - change.index), 0)
    was, now = count(result.outliers, "outlier"), count(outliers, "outlier")
    return replace(
        result,
        verdict="several" if _standing(result) else "change",
        p_change=max(result.p_change, change.probability),
        review=change.doubt,
        notes=tuple(note.replace(was, now) for note in result.notes if outliers or was not in note),
        changes=(*_standing(result), change),
        outliers=outliers,
    )
