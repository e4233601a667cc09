"""Where the walkers have stood, in bounded memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.draws.store import Store
from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.scenario import DICE, Quantities, Scenario

MOST = 32_768


class Footprints:
    """The scenario's quantities at each step, or at every `stride`-th once there are more than `MOST`."""

    def __init__(self, scenario: Scenario, walkers: int, rng: np.random.Generator) -> None:
        self._scenario, self._dice, self.walkers = scenario, rng.spawn(DICE), walkers
        self._kept = Store(MOST // walkers)

    def __len__(self) -> int:
        return len(self._kept) * self.walkers

    @property
    def steps(self) -> int:
        return self._kept.steps

    @property
    def stride(self) -> int:
        return self._kept.every

    def add(self, steps: Sequence[Step]) -> None:
        self._kept.offer(len(steps), lambda kept: self._rows(steps[kept]))

    def _rows(self, steps: Sequence[Step]) -> Quantities:
        found = self._scenario.quantities(np.concatenate([step.position for step in steps]), self._dice)
        found["log score"] = np.concatenate([step.score for step in steps])
        return {name: values.reshape(len(steps), self.walkers) for name, values in found.items()}

    @property
    def quantities(self) -> Quantities:
        """Step by step, and within a step walker by walker."""
        return {name: rows.ravel() for name, rows in self._kept.arrays.items()}

    def chains(self, *names: str) -> Array:
        """(steps, walkers, names)."""
        return np.stack([self._kept[name] for name in names], axis=-1)

    def some(self, most: int) -> Quantities:
        """An even sample, which changes little as footprints are added."""
        every = 1 << (max(len(self) - 1, 0) // most).bit_length()
        chosen = np.arange(0, len(self), every)
        chosen += np.arange(len(chosen)) % min(every, self.walkers)
        return {name: values.take(chosen, mode="clip") for name, values in self.quantities.items()}

    def table(self) -> dict[str, Any]:
        """Columns to save. A dial along the data's time is saved as the data's own labels."""
        steps, walkers = np.divmod(np.arange(len(self)), self.walkers)
        columns: dict[str, Any] = {"step": steps * self.stride + 1, "walker": walkers + 1}
        columns |= self.quantities
        for axis in self._scenario.axes:
            if axis.timeline:
                columns[axis.name] = [axis.say(row) for row in columns[axis.name]]
        return columns
