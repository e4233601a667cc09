"""One sampler's runs on one target, and what they add up to."""

import math
from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from tui_mcmc.arena.settings import RunBudget
from tui_mcmc.arena.statistics.calibration import Calibration, calibration
from tui_mcmc.arena.statistics.deadlines import DEADLINES, WAYS
from tui_mcmc.arena.statistics.metrics import METRICS, RunMetric, Spread
from tui_mcmc.arena.statistics.record import Record
from tui_mcmc.arena.statistics.waiting import Wait, waits
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import two_digits

BUDGET_TOLERANCE = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class SamplerRuns:
    name: str
    title: str
    batch_size: int  # runs that shared one array; seconds are compared only where this is equal
    reference_error: float = 0.0
    kurtosis: float = 3.0  # the target's
    records: tuple[Record, ...] = ()
    budget: RunBudget | None = None

    @cached_property
    def finished(self) -> list[Record]:
        return [record for record in self.records if record.failure is None]

    @cached_property
    def failures(self) -> Counter[str]:
        return Counter(record.failure for record in self.records if record.failure is not None)

    @cached_property
    def stuck(self) -> int:
        return sum(record.stuck for record in self.records)

    @cached_property
    def values(self) -> dict[str, Array]:
        """Each metric for each run. A failed run has NaN."""
        return {
            name: np.array(
                [math.nan if run.failure is not None else metric.value(run) for run in self.records]
            )
            for name, metric in METRICS.items()
        }

    def units(self, metric: RunMetric) -> Array:
        """Which runs are independent of which: all of them, except that a batch shares its stopwatch."""
        return np.array([record.batch if metric.timed else record.run for record in self.records])

    @cached_property
    def spreads(self) -> dict[str, Spread]:
        return {name: Spread.of(self.values[name], self.units(metric)) for name, metric in METRICS.items()}

    @property
    def missed_budget(self) -> bool:
        """Whether the finished runs spent, on average, too much or too little to be compared."""
        if not (self.budget and self.finished):
            return False
        return abs(self.spreads[self.budget.unit].mean / self.budget.amount - 1) > BUDGET_TOLERANCE

    @cached_property
    def calibration(self) -> Calibration:
        errors, squares, claims = (
            np.array([getattr(run, name) for run in self.finished])
            for name in ("errors", "square_errors", "ess")
        )
        return calibration(errors, squares, claims, self.reference_error, self.kurtosis)

    @cached_property
    def dial_ess(self) -> Array:
        """Each dial's claimed ESS, as a harmonic mean over the runs that were not stuck."""
        moving = [run.dial_ess for run in self.finished if not run.stuck]
        return 1 / np.mean(np.reciprocal(moving), axis=0) if moving else np.empty(0)

    @cached_property
    def least_ess(self) -> Array:
        """Each run's worst dial. The least of many noisy figures is biased low, so it never ranks."""
        return np.array([run.dial_ess.min() for run in self.finished])

    @cached_property
    def multivariate(self) -> tuple[Array, str | None]:
        """Each run's multivariate ESS; or none, and the reason. Showing only some runs' would flatter."""
        values = np.array([run.multivariate_ess for run in self.finished])
        if len(values) and np.isfinite(values).all():
            return values, None
        if self.stuck or not len(values):
            return np.empty(0), "stuck runs" if self.stuck else "no finished runs"
        needed = max(run.multivariate_needs for run in self.finished)
        return np.empty(0), f"needs {two_digits(needed):,.0f} draws a chain"

    @cached_property
    def chain_evals(self) -> Array:
        return np.array([run.chain_evals for run in self.finished]).ravel()

    @cached_property
    def waits(self) -> list[Wait]:
        return waits(self.chain_evals)

    @cached_property
    def clock(self) -> dict[int, list[Spread]]:
        """On the toll road, the bias of each way of stopping at each deadline that the runs reached."""
        errors = np.array([run.clock for run in self.finished if run.clock.size])
        reached = [row for row in range(len(DEADLINES)) if len(errors) and np.isfinite(errors[:, row]).any()]
        return {DEADLINES[row]: [Spread.of(way) for way in errors[:, row].T] for row in reached}

    def to_dict(self) -> dict[str, Any]:
        together, reason = self.multivariate
        return {
            "name": self.name,
            "title": self.title,
            "batch": self.batch_size,
            "failed": self.failures.total(),
            "stuck": self.stuck,
            "missed_budget": self.missed_budget,
            **msgspec.to_builtins(self.calibration),
            "metrics": {name: asdict(spread) for name, spread in self.spreads.items()},
            "dial_ess": self.dial_ess,
            "min_ess": asdict(Spread.of(self.least_ess)),
            "multivariate_ess": {**asdict(Spread.of(together)), "reason": reason},
            "waiting": [asdict(wait) for wait in self.waits],
            "clock": [
                {"deadline": deadline, "way": way, "bias": bias.mean, "se": bias.se}
                for deadline, biases in self.clock.items()
                for way, bias in zip(WAYS, biases, strict=True)
            ],
            "runs": [record.to_dict() for record in self.records],
        }
