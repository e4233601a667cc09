"""The way in: many charts quickly, or one chart thoroughly."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from tui_mcmc.changes.measure.changes import measure
from tui_mcmc.changes.measure.convergence import check
from tui_mcmc.changes.measure.fitted import Detail, drawn
from tui_mcmc.changes.newest import drawn_to_the_end, with_newest
from tui_mcmc.changes.prepare.blocks import blocks
from tui_mcmc.changes.prepare.points import Points, prepare
from tui_mcmc.changes.results import ChartResult
from tui_mcmc.changes.review.verdicts import rejoined, results, skipped
from tui_mcmc.changes.search.pieces import pieces
from tui_mcmc.changes.study import study
from tui_mcmc.core.seed import DEFAULT_SEED
from tui_mcmc.core.series import Series

__all__ = ["Detail", "checked", "detail", "detect", "no_collection"]

BLOCK = 2**19  # points
DISAGREE = "The walkers disagree about where the changes are."


@contextmanager
def no_collection() -> Iterator[None]:
    """Results are many small objects with no cycles. Searching them for one takes a tenth of the time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@no_collection()
def detect(charts: Sequence[Series], seed: int = DEFAULT_SEED) -> list[ChartResult]:
    """A result for each chart, in order. It does not depend on which other charts are given."""
    prepared = prepare(charts)
    found = iter(_judged([points for points in prepared if not points.fault], seed))
    judged = [skipped(points) if points.fault else next(found) for points in prepared]
    return list(map(ChartResult.labelled, with_newest(prepared, judged), charts))


def _judged(charts: list[Points], seed: int) -> list[ChartResult]:
    """A crowded chart takes the answer of its pieces, if they show more changes than it did whole."""
    found: dict[int, ChartResult] = {}
    for members, values, lengths in blocks([points.values for points in charts], BLOCK):
        own = [charts[member] for member in members]
        studied = study(values, lengths, np.array([points.logged for points in own]))
        found.update(zip(members, results(own, studied, measure(studied, seed)), strict=True))
        for chart in set(studied.crowded.chart.tolist()):
            parts = _judged(pieces(own[chart], studied, chart), seed)
            if _show_more(parts, found[members[chart]]):
                found[members[chart]] = rejoined(own[chart], parts)
    return [found[place] for place in range(len(charts))]


def _show_more(parts: list[ChartResult], whole: ChartResult) -> bool:
    return sum(len(part.changes) for part in parts) > len(whole.changes)


def detail(series: Series, seed: int = DEFAULT_SEED) -> Detail:
    """What `detect` finds in one chart, with its fitted levels and the posterior of each change's row."""
    return _alone(series, seed, thorough=False)


def checked(series: Series, seed: int = DEFAULT_SEED) -> Detail:
    """The same verdict and changes, with intervals counted from walkers that ran until they agreed."""
    return _alone(series, seed, thorough=True)


def _alone(series: Series, seed: int, *, thorough: bool) -> Detail:
    [points] = prepare([series])
    if points.fault:
        blank = np.full(len(series.values), np.nan)
        return Detail(skipped(points), series.values, blank, blank, np.zeros(len(blank)))
    whole = drawn_to_the_end(points, _detailed(points, seed, thorough))
    return replace(whole, result=whole.result.labelled(series))


def _detailed(points: Points, seed: int, thorough: bool, share: float = 1) -> Detail:
    [(_, values, lengths)] = blocks([points.values], BLOCK)
    studied = study(values, lengths, np.array([points.logged]))
    measured = measure(studied, seed)
    [result] = results([points], studied, measured)
    parts = pieces(points, studied, 0)
    if _show_more(_judged(parts, seed), result):
        return _in_pieces(points, parts, seed, thorough)
    worth = None
    if thorough:
        converged = True
        if measured:
            measured, converged, worth = check(studied, measured, seed, share)
        changes = results([points], studied, measured)[0].changes
        review = result.review or (None if converged else DISAGREE)
        result = replace(result, changes=changes, review=review, converged=converged)
    return replace(drawn(result, points, studied), worth=worth)


def _in_pieces(points: Points, parts: list[Points], seed: int, thorough: bool) -> Detail:
    lines = {name: np.empty(len(points.series.values)) for name in ("cleaned", "level", "spread", "position")}
    found: list[ChartResult] = []
    worths = []
    for part in parts:
        own = _detailed(part, seed, thorough, 1 / len(parts))
        start = part.rows[0] if found and part.rows is not None else 0
        for name, line in lines.items():
            line[start:] = getattr(own, name)[start:]
        found.append(own.result)
        worths.append(own.worth)
    result = rejoined(points, found)
    if thorough:
        converged = all(part.converged for part in found)
        result = replace(
            result, converged=converged, review=result.review or (None if converged else DISAGREE)
        )
    return Detail(result, **lines, worth=min(filter(None, worths), default=None))
