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
from tui_mcmc.changes.review.verdicts import results, skipped
from tui_mcmc.changes.study import study
from tui_mcmc.core.seed import DEFAULT_SEED
from tui_mcmc.core.series import Series

__all__ = ["Detail", "checked", "detail", "detect", "no_collection"]

BLOCK = 5 * 2**17  # points: its totals stay under the 32 MB that the C allocator will reuse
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
    found: dict[int, ChartResult] = {}
    for members, values, lengths in blocks([points.values for points in charts], BLOCK):
        own = [charts[member] for member in members]
        studied = study(own, values, lengths)
        found.update(zip(members, results(own, studied, measure(studied, seed)), strict=True))
    return [found[place] for place in range(len(charts))]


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


def _detailed(points: Points, seed: int, thorough: bool) -> Detail:
    [(_, values, lengths)] = blocks([points.values], BLOCK)
    studied = study([points], values, lengths)
    measured = measure(studied, seed)
    [result] = results([points], studied, measured)
    worth = None
    if thorough:
        converged = True
        if measured:
            measured, converged, worth = check(studied, measured, seed)
        [result] = results([points], studied, measured)
        result = replace(
            result, review=result.review or (None if converged else DISAGREE), converged=converged
        )
    return replace(drawn(result, points, studied), worth=worth)
