"""Stan's warm-up, for any kernel that takes leapfrog steps. Each walker learns by itself."""

import numpy as np

from tui_mcmc.core.arrays import Array, Mask, Rows
from tui_mcmc.sampling.adaptation.metric import Metric, from_variances
from tui_mcmc.sampling.adaptation.warmup import Warmup, stan_windows
from tui_mcmc.sampling.kernels.leapfrog import State, Trajectory
from tui_mcmc.sampling.target import Target

# Stan's own settings.
_GAMMA, _BOLDNESS = 0.05, 10
_FAIR_CHANCE = 0.8  # that the search looks for, whatever acceptance the warm-up aims at
_LARGEST, _SMALLEST = 1e7, 1e-300  # Stan gives up at about these; here the diagnostics say what is wrong


class StanWarmup:
    """Dual averaging and windows of variances, with a search for a step size under each new metric."""

    def __init__(
        self, target: Target, state: State, length: int, accept: float, rng: np.random.Generator
    ) -> None:
        self._target, self._rng = target, rng
        self._tuning = Warmup(
            state.position,
            length,
            team=1,
            aim=accept,
            step_size=1,
            learn=from_variances,
            windows=stan_windows(length),
            damping=_GAMMA,
            boldness=_BOLDNESS,
        )
        if length:  # as in Stan, this first search does not move the size that dual averaging leans towards
            self._tuning.step_size = self._search(state)

    @property
    def stride(self) -> Metric:
        return self._tuning.stride

    def observe(self, acceptance: Array, state: State) -> None:
        if self._tuning.observe(acceptance, state.position):
            self._tuning.restart(self._search(state))

    def _search(self, state: State) -> Array:
        return first_step_size(self._target, state, self._tuning.metric, self._tuning.step_size, self._rng)


@np.errstate(all="ignore")
def first_step_size(
    target: Target, state: State, metric: Metric, step_size: Array, rng: np.random.Generator
) -> Array:
    """Double or halve each size until one leapfrog step's chance, with new momentum, crosses 0.8."""
    step_size = step_size.astype(float)

    def too_short(rows: Rows) -> Mask:
        first = state.among(rows)._replace(momentum=rng.standard_normal(state.momentum[rows].shape))
        last = Trajectory(target.among(rows), metric.among(rows).times(step_size[rows]), first).leapfrog()
        return last.log_weight() - first.log_weight() > np.log(_FAIR_CHANCE)

    rows = np.arange(len(step_size))
    growing = too_short(rows)
    while len(rows := rows[too_short(rows) == growing[rows]]):
        step_size[rows] *= np.where(growing[rows], 2, 0.5)
        if not len(rows := rows[(step_size[rows] > _SMALLEST) & (step_size[rows] < _LARGEST)]):
            break
    return step_size
