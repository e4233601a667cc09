"""A warm-up without gradients, from the footprints' covariance (Haario, Saksman and Tamminen, 2001)."""

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.adaptation.metric import from_covariance
from tui_mcmc.sampling.adaptation.warmup import Warmup, quick_windows
from tui_mcmc.sampling.step import Step

_FEWEST_STEPS, _FEWEST_FOOTPRINTS = 10, 40  # in a window


class CovarianceWarmup:
    """`stride` is the proposal for the next step. Unless it is to `learn_shape`, it stays round."""

    def __init__(self, start: Array, length: int, team: int, learn_shape: bool = True) -> None:
        dials = start.shape[1]
        # The best step and share of moves on normal ground (Gelman, Roberts and Gilks, 1996).
        self._best, aim = 2.38 / dials**0.5, 0.234 + 0.21 / dials
        windows = quick_windows(length, max(_FEWEST_STEPS, _FEWEST_FOOTPRINTS // team)) if learn_shape else []
        self._tuning = Warmup(
            start, length, team, aim=aim, step_size=self._best, learn=from_covariance, windows=windows
        )
        self.stride = self._tuning.stride

    def observe(self, step: Step) -> None:
        if not self._tuning.left:
            return
        if self._tuning.observe(step.chance, step.position):
            self._tuning.restart(self._best)
        self.stride = self._tuning.stride
