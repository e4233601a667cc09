"""A scene that is a function of its time, and a sampler's steps kept for it to read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tui_mcmc.core.arrays import Array
from tui_mcmc.lessons.scene import Scene
from tui_mcmc.sampling.kernels.metropolis import metropolis
from tui_mcmc.sampling.target import Target
from tui_mcmc.views.layout import Layout


@dataclass(eq=False)
class Film(Scene):
    """`show` and `quote` are told the share of it that has passed."""

    lasts: float = field()  # so that it does not inherit a default
    show: Callable[[float], Layout]
    quote: Callable[[float], dict[str, Any]] | None = None
    frames: int = Scene.frames

    def layout(self, width: int, height: int) -> Layout:
        return self.show(self.seconds / self.lasts)

    def figures(self) -> dict[str, Any]:
        return self.quote(self.seconds / self.lasts) if self.quote else {}


class Reel:
    """Steps are taken when they are first asked for, so that no frame waits for a whole walk."""

    def __init__(self, start: Array, steps: Iterator[Array], length: int) -> None:
        self.length, self._steps, self._taken = length, steps, 0
        # Filled now, since the first touch of a large, empty page would hold up a frame.
        self._positions = np.repeat(start[None], length + 1, axis=0)

    def upto(self, steps: float) -> Array:
        """The start, and then the positions after each of so many steps."""
        while self._taken < int(steps):
            self._taken += 1
            self._positions[self._taken] = next(self._steps)
        return self._positions[: int(steps) + 1]


def nudged(target: Target, start: ArrayLike, seed: int, size: Any, length: int) -> Reel:
    """Metropolis, with a walker for each row of `start`. A column of sizes gives each its own."""
    start = np.array(start, float)
    steps = metropolis(target, start, np.random.default_rng(seed), size)
    return Reel(start, (step.position for step in steps), length)
