"""What is kept of one run: enough to work out every figure again without running anything."""

import math
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from tui_mcmc.sampling.target import Array


def _none() -> Array:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Record:
    """Errors are in true sds. Costs include the warm-up. A failed run has its cause, its cost and no more."""

    run: int
    batch: int  # runs of one batch shared an array, and so a stopwatch
    seconds: float
    chain_scores: Array
    chain_gradients: Array
    chain_evals: Array
    warmup: int
    draws: int = 0
    failure: str | None = None
    divergences: int = 0
    errors: Array = field(default_factory=_none)  # of each dial's mean
    square_errors: Array = field(default_factory=_none)
    dial_ess: Array = field(default_factory=_none)  # as the chains claim it; NaN where they are stuck
    multivariate_ess: float = math.nan
    multivariate_needs: int = 0  # the draws that each chain needs for it
    clock: Array = field(default_factory=_none)  # (deadlines, ways) on the toll road

    @cached_property
    def rmse(self) -> float:
        return _root_mean_square(self.errors)

    @cached_property
    def rmse_squares(self) -> float:
        return _root_mean_square(self.square_errors)

    @cached_property
    def evals(self) -> float:
        return float(self.chain_evals.sum())

    @cached_property
    def ess(self) -> float:
        """The harmonic mean over the dials."""
        return float(1 / np.mean(1 / self.dial_ess)) if self.dial_ess.size else math.nan

    @property
    def stuck(self) -> bool:
        return self.failure is None and math.isnan(self.ess)

    def figures(self) -> dict[str, Any]:
        """A row of the table of runs."""
        return {
            "run": self.run,
            "rmse": self.rmse,
            "rmse_squares": self.rmse_squares,
            "ess": self.ess,
            "min_ess": float(self.dial_ess.min()) if self.dial_ess.size else math.nan,
            "evals": self.evals,
            "scores": float(self.chain_scores.sum()),
            "gradients": float(self.chain_gradients.sum()),
            **{_SAVED_AS.get(name, name): getattr(self, name) for name in _SINGLE},
        }

    def to_dict(self) -> dict[str, Any]:
        return self.figures() | {name: getattr(self, name) for name in _ARRAYS}


_SAVED_AS = {"batch": "heat"}
_ARRAYS = [f.name for f in fields(Record) if f.type is Array]
_SINGLE = [f.name for f in fields(Record) if f.type is not Array]


@np.errstate(over="ignore")
def _root_mean_square(errors: Array) -> float:
    return float(np.sqrt(np.mean(errors**2))) if errors.size else math.nan
