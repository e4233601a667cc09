"""Figures put into words: each chart's result, with its notes and any reason for a person to look."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from tui_mcmc.figures import count, percent
from tui_mcmc.sampling.summary import Estimate
from tui_mcmc.series import Timeline
from tui_mcmc.triage.changes import KINDS, Measured
from tui_mcmc.triage.preparation import Points
from tui_mcmc.triage.results import Change, ChartResult
from tui_mcmc.triage.study import Study

MIDDLING = (0.35, 0.95)
UNSURE_CHANGE = 0.8
FEWEST_SINCE = 8
WIDE = 0.2  # of the chart

_label = lru_cache(maxsize=2**14)(Timeline.label)


def results(charts: list[Points], studied: Study, measured: Measured | None) -> list[ChartResult]:
    """A result for each chart of a block."""
    found = studied.found
    changes: list[list[Change]] = [[] for _ in charts]
    reviews: list[str | None] = [None] * len(charts)
    if measured:
        measured = measured._replace(
            estimates=measured.estimates * studied.size[found.cuts.chart, None, None]
        )
        columns = (column.tolist() for column in (found.cuts.chart, found.cuts.weight, *measured))
        for chart, chance, rows, estimates, kind, size, split, disputed in zip(*columns, strict=True):
            points = charts[chart]
            change = _change(points, chance, rows, estimates, kind, size)
            changes[chart].append(change)
            doubts = _doubts(change, len(points.series.values), len(points.values) - rows[0], split, disputed)
            reviews[chart] = next(doubts, reviews[chart])
    drifts = np.where(found.drifting > 0.5, studied.rise, np.nan).tolist()
    return list(
        map(_result, charts, found.p_change.tolist(), changes, reviews, drifts, studied.noise.spikes.tolist())
    )


def _change(
    points: Points, chance: float, rows: list[int], estimates: list[list[float]], kind: int, size: float
) -> Change:
    timeline, at, low, high = points.series.timeline, *map(points.row, rows)
    if points.climbed is not None:
        for level in estimates[:2]:
            for field in (0, 2, 3, 4):
                level[field] += float(points.climbed[rows[0]])
    before, after, spread_before, spread_after = (Estimate(*five) for five in estimates)
    labels = _label(timeline, at), _label(timeline, low), _label(timeline, high)
    return Change(
        *labels,
        at,
        low,
        high,
        chance,
        before,
        after,
        spread_before,
        spread_after,
        KINDS[kind],
        size,
        timeline.times[at],
    )


def _doubts(found: Change, n: int, since: int, split: bool, disputed: bool) -> Iterator[str]:
    """What a person should know about one change, the weightiest first."""
    if since < FEWEST_SINCE:
        yield f"Only {count(since, 'point')} since {found.at}: too few to tell a new level from a blip."
    if split:
        yield f"The change fits separate places between {found.low} and {found.high}."
    if found.high_index - found.low_index > max(WIDE * n, 10):
        yield f"The change could be anywhere from {found.low} to {found.high}."
    if disputed:
        yield f"The walkers disagree about where the change near {found.at} is."
    if found.probability < UNSURE_CHANGE:
        yield f"The chance of the change at {found.at} is only {percent(found.probability)}."


def _result(
    points: Points, p_change: float, changes: Sequence[Change], doubt: str | None, drift: float, spikes: int
) -> ChartResult:
    if changes:
        verdict = "change" if len(changes) == 1 else "several"
    else:
        verdict = "change" if p_change > 0.5 else "steady" if math.isnan(drift) else "drift"
    if MIDDLING[0] < p_change and (not changes or (p_change < MIDDLING[1] and not doubt)):
        doubt = f"The chance of a change is {percent(p_change)}, which is too middling to call."
    notes = points.series.notes
    if spikes:
        notes += (f"Set aside {count(spikes, 'outlier')}.",)
    for period in points.periods:
        notes += (f"Took out a cycle that repeats every {period:.4g} points.",)
    series = points.series
    return ChartResult(
        series.name,
        len(series.values),
        verdict,
        p_change,
        doubt,
        notes,
        tuple(changes),
        0.0 if math.isnan(drift) else drift,
    )


def skipped(points: Points) -> ChartResult:
    series = points.series
    return ChartResult(series.name, len(series.values), "skipped", notes=(*series.notes, str(points.fault)))
