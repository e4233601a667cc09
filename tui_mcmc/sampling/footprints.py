"""The footprints that a run keeps, in bounded memory."""

import numpy as np

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.sampling.step import Step

MOST_VALUES = 2**25  # 256 MB
_FEWEST_ROWS = 256


class Footprints:
    """Every step's positions and scores; once they fill the room, every second step's, and so on.

    Rows that have been handed out never change, so another thread may read them while the walk goes on.
    """

    def __init__(self, walkers: int, dials: int, room: int = MOST_VALUES) -> None:
        self.steps = self.divergences = self._kept = 0
        self.every = 1
        self._most = max(_FEWEST_ROWS, room // (walkers * (dials + 1)) // 2 * 2)
        self._moved = np.zeros(walkers, bool)
        self._rows: list[np.ndarray] = [
            np.empty((0, walkers, dials)),
            np.empty((0, walkers)),
            np.empty((0, walkers), bool),
        ]

    @property
    def draws(self) -> Array:
        return self._rows[0][: self._kept]

    @property
    def scores(self) -> Array:
        return self._rows[1][: self._kept]

    @property
    def diverged(self) -> Mask:
        return self._rows[2][: self._kept]

    @property
    def frozen(self) -> int:
        """How many walkers have never moved."""
        return int((~self._moved).sum())

    def add(self, step: Step) -> None:
        if self.steps % self.every == 0:
            if self._kept == len(self._rows[0]):
                self._make_room()
            draws, scores, diverged = self._rows
            draws[self._kept], scores[self._kept] = step.position, step.score
            diverged[self._kept] = False if step.diverged is None else step.diverged
            self._kept += 1
        self.steps += 1
        self._moved |= step.moved
        if step.diverged is not None:
            self.divergences += int(np.count_nonzero(step.diverged))

    def _make_room(self) -> None:
        kept = self._rows
        if self._kept == self._most:
            kept = [rows[::2] for rows in kept]
            self.every, self._kept = 2 * self.every, len(kept[0])
        length = min(self._most, max(1024, 4 * self._kept))
        self._rows = [np.empty((length, *rows.shape[1:]), rows.dtype) for rows in kept]
        for new, old in zip(self._rows, kept, strict=True):
            new[: self._kept] = old
