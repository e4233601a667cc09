"""The figures by which a run is judged. A new one is one line of the table."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tui_mcmc.arena.statistics.record import Record
from tui_mcmc.core.arrays import Array

COMMON_WORK = 10_000


@dataclass(frozen=True)
class RunMetric:
    name: str
    title: str
    value: Callable[[Record], float]
    higher_is_better: bool = False
    timed: bool = False


def _rate(record: Record, cost: float) -> float:
    """Stuck chains are worth nothing. A sampler that asks the target nothing has no rate."""
    return 0.0 if record.stuck else record.ess / cost if cost else math.nan


def _at_common_work(record: Record) -> float:
    """It assumes that error falls as the root of the work, which is false of stuck chains."""
    if record.stuck:
        return record.rmse
    return record.rmse * math.sqrt(record.evals / COMMON_WORK) if record.evals else math.nan


METRICS = {
    metric.name: metric
    for metric in (
        RunMetric("rmse", "Error of means", lambda run: run.rmse),
        RunMetric("rmse_squares", "Error of squares", lambda run: run.rmse_squares),
        RunMetric("evals", "Work in evals", lambda run: run.evals),
        RunMetric("ess_per_eval", "ESS per eval", lambda run: _rate(run, run.evals), higher_is_better=True),
        RunMetric("ess_per_second", "ESS per second", lambda run: _rate(run, run.seconds), True, timed=True),
        RunMetric("seconds", "Seconds", lambda run: run.seconds, timed=True),
        RunMetric("rmse_at_equal_work", "Error at equal work", _at_common_work),
    )
}


@dataclass(frozen=True)
class Spread:
    """A figure across runs: its mean, the standard error of that, and how much one run varies."""

    mean: float
    se: float
    sd: float

    @classmethod
    def of(cls, values: Sequence[float] | Array, units: Array | None = None) -> "Spread":
        """Values that share a unit, such as a stopwatch, count once towards the standard error."""
        known = np.isfinite(values)
        values = np.asarray(values, float)[known]
        if len(values) < 2:
            return cls(float(values[0]) if len(values) else math.nan, math.nan, math.nan)
        if values.min() == values.max():  # spare them the rounding error of a mean
            return cls(float(values[0]), 0.0, 0.0)
        means = values if units is None else unit_means(values, units[known])
        se = means.std(ddof=1) / math.sqrt(len(means)) if len(means) > 1 else math.nan
        return cls(float(values.mean()), float(se), float(values.std(ddof=1)))


def unit_means(values: Array, units: Array) -> Array:
    places = np.unique(units, return_inverse=True)[1]
    return np.bincount(places, values) / np.bincount(places)
