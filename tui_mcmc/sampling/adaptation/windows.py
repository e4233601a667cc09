"""Gibbs's warm-up, which learns how far along each dial to look."""

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.step import Step

# A window, in usual moves. On normal ground it then holds the whole slice nine times in ten, so that a draw
# is nearly independent of the last. Each doubling costs about one score more.
_WIDTH = 32.0
_MEMORY = 0.8


class WindowWarmup:
    """`windows` is (walkers, dials). Each `team` of neighbouring walkers pools its moves."""

    def __init__(self, start: Array, length: int, team: int) -> None:
        self.windows: Array = np.full(start.shape, _WIDTH)
        self._left, self._team = length, team

    def observe(self, step: Step) -> None:
        if not self._left:
            return
        self._left -= 1
        moves = np.abs(step.position - step.here).reshape(-1, self._team, self.windows.shape[1]).mean(axis=1)
        wanted = np.clip(_WIDTH * moves, 1e-100, 1e100).repeat(self._team, axis=0)
        self.windows = self.windows**_MEMORY * wanted ** (1 - _MEMORY)
