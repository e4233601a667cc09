"""Benchmarks on one machine slow down together, so the other charts tell how fast it was on each run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tui_mcmc.changes.model.priors import FEWEST_RUNS, QUIETER, RECENT
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.series import Series

FEWEST_OTHERS = 2  # with one, there is no telling which of the pair moved
MOST_CHARTS = 2000  # more are no benchmark suite, and this would slow their scan


def with_pace(charts: Sequence[Series]) -> list[Series]:
    """The charts, each with the pace of the others if dividing by it makes the chart plainly quieter."""
    paced = list(charts)
    if not FEWEST_OTHERS < len(charts) <= MOST_CHARTS:
        return paced
    places = [place for place, chart in enumerate(charts) if len(chart.values) > FEWEST_RUNS]
    places = [place for place in places if charts[place].timeline.dated == charts[places[0]].timeline.dated]
    if len(places) <= FEWEST_OTHERS:
        return paced
    tails = [charts[place].timeline.times[-RECENT:] for place in places]
    runs = np.unique(np.concatenate(tails))[-RECENT:]
    columns = [np.searchsorted(runs, tail[tail >= runs[0]]) for tail in tails]
    values = np.full((len(places), len(runs)), np.nan)
    for row, (place, own) in enumerate(zip(places, columns, strict=True)):
        values[row, own] = charts[place].values[len(charts[place].values) - len(own) :]
    moves = np.diff(np.log(np.where((values > 0) & np.isfinite(values), values, np.nan)))
    low, high = _middle_of_the_others(moves)
    left = np.abs(moves - (low + high) / 2)
    known = np.isfinite(left)
    rows = np.flatnonzero(known.sum(axis=1) >= FEWEST_RUNS)
    alone, together = (_median_of(size[rows], known[rows]) for size in (np.abs(moves), left))
    # Of the middle two, the one nearer the chart's own move is believed, since the other may have changed.
    shared = np.nan_to_num(np.clip(np.nan_to_num(moves), low, high))
    pace = np.exp(np.pad(shared.cumsum(axis=1), ((0, 0), (1, 0))))
    for row in rows[together < QUIETER * alone].tolist():
        paced[places[row]] = replace(charts[places[row]], pace=pace[row, columns[row]])
    return paced


def _middle_of_the_others(moves: Array) -> tuple[Array, Array]:
    """For each chart and run, the middle two of the other charts' moves; NaN where there are too few."""
    order = np.argsort(moves, axis=0)  # blanks go last
    ordered, rank = np.take_along_axis(moves, order, 0), np.argsort(order, axis=0)
    others = np.isfinite(moves).sum(axis=0) - np.isfinite(moves)
    low, high = (
        np.where(others >= FEWEST_OTHERS, np.take_along_axis(ordered, middle + (middle >= rank), 0), np.nan)
        for middle in ((others - 1) // 2, others // 2)
    )
    return low, high


def _median_of(sizes: Array, known: Array) -> Array:
    """Of each row's known entries."""
    return np.sort(np.where(known, sizes, np.inf))[np.arange(len(sizes)), known.sum(axis=1) // 2]
