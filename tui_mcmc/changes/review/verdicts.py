"""Figures put into words: each chart's result, with its notes and any reason for a person to look."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from tui_mcmc.changes.judge.listing import KINDS
from tui_mcmc.changes.measure.against_data import growth, stray, within_data
from tui_mcmc.changes.measure.changes import Measured
from tui_mcmc.changes.measure.transitions import merged
from tui_mcmc.changes.model.priors import FEWEST_SINCE, MIDDLING, SHORTEST, UNSURE_CHANGE, WIDE
from tui_mcmc.changes.prepare.clock import CALENDAR, Cycle
from tui_mcmc.changes.prepare.points import Points
from tui_mcmc.changes.results import Change, ChartResult
from tui_mcmc.changes.study import Study
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import count, percent
from tui_mcmc.core.series import Timeline
from tui_mcmc.draws.summary import Estimate

# A change's table has a row for each level and then each spread, and a column for each field of an Estimate.
_LEVELS, _SPREADS = slice(0, 2), slice(2, 4)
_SD, _MEDIAN = slice(1, 2), slice(2, 3)


def results(charts: list[Points], studied: Study, measured: Measured | None) -> list[ChartResult]:
    """A result for each chart of a block."""
    found = studied.found
    changes: list[tuple[Change, ...]] = [()] * len(charts)
    for chart, change in _changes(charts, studied.size, merged(studied, measured)) if measured else ():
        changes[chart] += (change,)
    figures = (found.p_change, found.drifting > 0.5, studied.rise, studied.noise.spikes, found.bursts)
    return list(map(_result, charts, changes, *(column.tolist() for column in figures)))


def skipped(points: Points) -> ChartResult:
    series = points.series
    notes, unread = (*series.notes, *points.notes, str(points.fault)), bool(series.fault) and not series.words
    return ChartResult(series.name, len(series.values), "skipped", notes=notes, unread=unread)


def review_of(changes: Sequence[Change], p_change: float) -> str | None:
    """Why a person should look at a chart. Of its changes' doubts, the latest counts."""
    if not changes and p_change > 0.5:
        return f"The chance of a change is {percent(p_change)}, but no one place stands out."
    if doubts := [change.doubt for change in changes if change.doubt]:
        return doubts[-1]
    if MIDDLING[0] < p_change < MIDDLING[1]:
        return f"The chance of a change is {percent(p_change)}: noise or drift could also explain it."
    return None


def _changes(charts: list[Points], size: Array, measured: Measured) -> Iterator[tuple[int, Change]]:
    """Each change, with its chart's number."""
    real = np.abs(measured.estimates) > 1e-16  # of the largest value: anything less is rounding
    tables = np.where(real, measured.estimates, 0) * size[measured.chart, None, None]
    label = cache(Timeline.label)
    edges = np.column_stack([measured.spans[:, 0], measured.rows[:, 0], measured.spans[:, 1]]).tolist()
    for place, (chart, plain) in enumerate(
        zip(measured.chart.tolist(), measured.plain.tolist(), strict=True)
    ):
        points = charts[chart]
        if points.logged or points.climbed is not None:
            tables[place] = _restored(points, edges[place][1], tables[place])
        if points.cycles or not plain:
            tables[place, _LEVELS] = within_data(points, edges[place], tables[place, _LEVELS])
    estimates = map(Estimate, *tables.reshape(-1, 5).T.tolist())
    columns = (column.tolist() for column in measured if column is not measured.estimates)
    for chart, chance, rows, kind, shift, _, span, split, disputed in zip(*columns, strict=True):
        points, timeline = charts[chart], charts[chart].series.timeline
        at, low, high = rows if points.rows is None else points.rows[rows].tolist()
        labels = label(timeline, at), label(timeline, low), label(timeline, high)
        four = next(estimates), next(estimates), next(estimates), next(estimates)
        change = Change(*labels, at, low, high, chance, *four, KINDS[kind], shift, timeline.times[at])
        if change.kind == "slope":
            gains, unit, parted = growth(points, (span[0], rows[0], span[1]))
            noise = max(change.spread_before.median, change.spread_after.median, abs(parted) / 1000, 1e-300)
            change = replace(change, growth=gains, growth_unit=unit, parted=parted, size=abs(parted) / noise)
        doubt = _doubt(change, len(timeline.times), len(points.values) - rows[0], split, disputed)
        yield chart, replace(change, doubt=doubt) if doubt else change


def _restored(points: Points, point: int, estimates: Array) -> Array:
    """One change's levels and spreads in the data's units. Logs are read as log-normal noise."""
    levels, spreads = estimates[_LEVELS], estimates[_SPREADS]
    lift = np.minimum(spreads[:, _MEDIAN], 1) ** 2 / 2 * points.logged
    restored = points.restored(levels + lift, point)
    scale = restored[:, _MEDIAN] if points.logged else np.ones((2, 1))
    restored[:, _SD] = levels[:, _SD] * scale
    return np.vstack([restored, spreads * scale * (1 + lift / 2)])


def _doubt(change: Change, n: int, since: int, split: bool, disputed: bool) -> str | None:
    """The weightiest thing that a person should know about one change."""
    if since < FEWEST_SINCE:
        return f"Only {count(since, 'point')} since {change.at}: too few to tell a new level from a blip."
    if change.probability < UNSURE_CHANGE:
        return f"The chance of the change at {change.at} is only {percent(change.probability)}."
    if split:
        return f"The change fits separate places between {change.low} and {change.high}."
    if change.high_index - change.low_index > max(WIDE * n, 10):
        return f"The change could be anywhere from {change.low} to {change.high}."
    return f"The walkers disagree about where the change near {change.at} is." if disputed else None


def _result(
    points: Points,
    changes: tuple[Change, ...],
    p_change: float,
    drifts: bool,
    rise: float,
    spikes: int,
    bursts: bool,
) -> ChartResult:
    verdict = ("drift" if drifts else "steady", "change", "several")[min(len(changes), 2)]
    review = review_of(changes, p_change)
    if (
        verdict == "steady"
        and not review
        and (bursts or spikes >= SHORTEST)
        and (row := stray(points)) is not None
    ):
        at = points.series.timeline.label(row)
        review = f"Around {at} it strays far from its level, in a way that the model cannot explain."
    series, notes = points.series, points.series.notes + points.notes
    if spikes:
        notes += (f"Set aside {count(spikes, 'outlier')}.",)
    if bursts:
        notes += ("Its noise swells or comes in bursts, which is not taken for a change.",)
    if points.logged:
        notes += ("Judged on a log scale, since its noise or its cycle grows with the level.",)
    if points.cycles:
        notes += (f"Took out {_cycles(points.cycles)}.",)
    return ChartResult(
        series.name,
        len(series.values),
        verdict,
        p_change,
        review,
        notes,
        changes,
        rise * drifts,
        outliers=spikes,
        bursts=bursts,
    )


def _cycles(cycles: Sequence[Cycle]) -> str:
    """Such as: a daily and a weekly cycle."""
    names = dict.fromkeys(cycle.name for cycle in sorted(cycles, key=lambda cycle: cycle.period))
    dated = " and ".join(f"{'an' if name == 'hourly' else 'a'} {name}" for name in names if name in CALENDAR)
    others = " and ".join(name for name in names if name not in CALENDAR)
    return ", and ".join([f"{dated} cycle"] * bool(dated) + [f"a cycle ({others})"] * bool(others))
