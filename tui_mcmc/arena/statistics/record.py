"""What is kept of one run: enough to work out every figure again without running anything."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct, field, structs

from tui_mcmc.core.arrays import Array

_NONE = np.empty(0)


class Record(Struct, eq=False, dict=True):
    """Errors are in true sds. Costs include the warm-up. A failed run has its cause, its cost and no more."""

    run: int
    batch: int = field(name="heat")  # its runs shared an array, and so a stopwatch. Files call it heat
    seconds: float
    chain_scores: Array
    chain_gradients: Array
    chain_evals: Array
    warmup: int
    draws: int = 0
    failure: str | None = None
    divergences: int = 0
    errors: Array = _NONE  # of each dial's mean
    square_errors: Array = _NONE
    dial_ess: Array = _NONE  # as the chains claim it; NaN where they are stuck
    multivariate_ess: float | None = math.nan
    multivariate_needs: int = 0  # the draws that each chain needs for it
    clock: Array = _NONE  # (deadlines, ways) on the toll road

    def __post_init__(self) -> None:
        if self.multivariate_ess is None:  # as JSON writes NaN
            self.multivariate_ess = math.nan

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
            **self._fields(arrays=False),
        }

    def to_dict(self) -> dict[str, Any]:
        return self.figures() | self._fields(arrays=True)

    def _fields(self, arrays: bool) -> dict[str, Any]:
        saved = zip(self.__struct_encode_fields__, structs.astuple(self), strict=True)
        return {name: value for name, value in saved if isinstance(value, np.ndarray) == arrays}


@np.errstate(over="ignore")
def _root_mean_square(errors: Array) -> float:
    return float(np.sqrt(np.mean(errors**2))) if errors.size else math.nan
