"""The way in: many charts quickly, or one chart thoroughly."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from tui_mcmc.seed import DEFAULT_SEED
from tui_mcmc.series import Series
from tui_mcmc.triage.blocks import blocks
from tui_mcmc.triage.changes import measure
from tui_mcmc.triage.checking import check
from tui_mcmc.triage.drawing import Detail, drawn
from tui_mcmc.triage.preparation import prepare
from tui_mcmc.triage.results import ChartResult
from tui_mcmc.triage.study import study
from tui_mcmc.triage.verdicts import results, skipped

__all__ = ["Detail", "checked", "detail", "no_collection", "triage"]

BLOCK = 2**19  # points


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
def triage(charts: Sequence[Series], seed: int = DEFAULT_SEED) -> list[ChartResult]:
    """A result for each chart, in order. It does not depend on which other charts are given."""
    prepared = prepare(charts)
    usable = [points for points in prepared if not points.fault]
    found: dict[int, ChartResult] = {}
    for members, values, lengths in blocks([points.values for points in usable], BLOCK):
        own, studied = [usable[member] for member in members], study(values, lengths)
        found.update(zip(map(id, own), results(own, studied, measure(studied, seed)), strict=True))
    return [found.get(id(points)) or skipped(points) for points in prepared]


def detail(series: Series, seed: int = DEFAULT_SEED) -> Detail:
    """What `triage` finds in one chart, with its fitted levels and the posterior of each change's row."""
    return _alone(series, seed, thorough=False)


def checked(series: Series, seed: int = DEFAULT_SEED) -> Detail:
    """The same verdict and changes, with intervals counted from walkers that ran until they agreed."""
    return _alone(series, seed, thorough=True)


def _alone(series: Series, seed: int, *, thorough: bool) -> Detail:
    [points] = prepare([series])
    if points.fault:
        blank = np.full(len(series.values), np.nan)
        return Detail(skipped(points), series.values, blank, blank, np.zeros(len(blank)))
    [(_, values, lengths)] = blocks([points.values], BLOCK)
    studied = study(values, lengths)
    measured = measure(studied, seed)
    [result] = results([points], studied, measured)
    worth = None
    if thorough:
        converged = True
        if measured:
            measured, converged, worth = check(studied, measured, seed)
        changes = results([points], studied, measured)[0].changes
        review = result.review or (None if converged else "The walkers disagree about where the changes are.")
        result = replace(result, changes=changes, review=review, converged=converged)
    return replace(drawn(result, points, studied), worth=worth)
