"""The way in: many charts quickly, or one chart thoroughly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tui_mcmc.sampling.summary import estimate
from tui_mcmc.sampling.target import DEFAULT_SEED, Array
from tui_mcmc.scenarios.segments import MEMORY_LOG_PRIOR, Segments
from tui_mcmc.series import Series
from tui_mcmc.triage.results import Change, ChartResult


@dataclass(frozen=True, eq=False)
class Detail:
    """One chart's result, and what it takes to draw it. Each array has a value for every row."""

    result: ChartResult
    cleaned: Array
    level: Array
    spread: Array
    position: Array

    def window(self, change: int) -> tuple[int, int]:
        """The rows between a change's neighbours, as start and stop."""
        edges = [0, *(listed.index for listed in self.result.changes), self.result.n]
        return edges[change], edges[min(change + 2, len(edges) - 1)]


def triage(charts: Sequence[Series], seed: int = DEFAULT_SEED) -> list[ChartResult]:
    return [detail(chart, seed).result for chart in charts]


def checked(series: Series, seed: int = DEFAULT_SEED) -> Detail:
    found = detail(series, seed)
    return replace(found, result=replace(found.result, converged=True))


def detail(series: Series, seed: int = DEFAULT_SEED) -> Detail:
    x, n = series.values, len(series.values)
    if np.isfinite(x).sum() < 8:
        cause = getattr(series, "fault", None) or "At least 8 points are needed."
        return Detail(
            ChartResult(series.name, n, "skipped", notes=(*series.notes, cause)), x, x, x * 0, x * 0
        )
    segments, cuts = Segments.of(x), np.arange(n)
    split = segments.flat(0, cuts).evidence + segments.flat(cuts, n).evidence + MEMORY_LOG_PRIOR[:, None]
    curve = np.logaddexp.reduce(split)
    chance = np.exp(curve - curve.max())
    p = float(chance[1:].sum() / (chance[1:].sum() + 4 * n * chance[0]))
    chance /= chance.sum()
    level, spread, changes = np.full(n, np.nanmean(x)), np.full(n, np.nanstd(x)), []
    at, (low, high) = int(chance.argmax()), np.searchsorted(chance.cumsum(), [0.025, 0.975]).tolist()
    if p > 0.5 and min(np.isfinite(x[:at]).sum(), np.isfinite(x[at:]).sum()) > 1:
        noise = np.random.default_rng(seed).normal(size=99)
        for rows in (slice(at), slice(at, n)):
            level[rows], spread[rows] = np.nanmean(x[rows]), np.nanstd(x[rows])
        sides = [estimate(v[i] + noise * spread[i] / n**0.5) for v in (level, spread) for i in (0, -1)]
        labels = map(series.timeline.label, (at, low, high))
        size = abs(level[-1] - level[0]) / (spread.max() or 1)
        changes = [Change(*labels, at, low, high, p, *sides, "level", size, series.timeline.times[at])]  # type: ignore
    verdict = "change" if changes else "steady"
    review = "The chance is middling." if 0.3 < p < 0.95 else None
    result = ChartResult(series.name, n, verdict, p, review, series.notes, tuple(changes))
    return Detail(result, x, level, spread, chance * p)
