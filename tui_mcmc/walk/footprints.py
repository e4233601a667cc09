"""Where the walkers have stood, in bounded memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.scenario import DICE, Quantities, Scenario

MOST = 32_768


class Footprints:
    """Keeps every `stride`-th step. When full it drops every other one, and doubles the stride."""

    def __init__(self, scenario: Scenario, walkers: int, rng: np.random.Generator) -> None:
        self._scenario, self._dice = scenario, rng.spawn(DICE)
        self._room = max(MOST // walkers // 2 * 2, 2)
        self._columns: dict[str, Array] = {}
        self._kept = self.steps = 0
        self.stride, self.walkers = 1, walkers

    def __len__(self) -> int:
        return self._kept * self.walkers

    def add(self, steps: Sequence[Step]) -> None:
        first, self.steps = self.steps, self.steps + len(steps)
        while due := steps[self._kept * self.stride - first :: self.stride]:
            if self._kept == self._room:
                self._kept, self.stride = self._room // 2, 2 * self.stride
                for column in self._columns.values():
                    column[: self._kept] = column[::2]
            else:
                self._keep(due[: self._room - self._kept])

    def _keep(self, steps: Sequence[Step]) -> None:
        fresh = self._scenario.quantities(np.concatenate([step.position for step in steps]), self._dice)
        fresh["log score"] = np.concatenate([step.score for step in steps])
        for name, values in fresh.items():
            if name not in self._columns:
                self._columns[name] = np.empty((self._room, self.walkers))
            self._columns[name][self._kept : self._kept + len(steps)] = values.reshape(len(steps), -1)
        self._kept += len(steps)

    @property
    def quantities(self) -> Quantities:
        """Step by step, and within a step walker by walker."""
        return {name: column[: self._kept].ravel() for name, column in self._columns.items()}

    def chains(self, *names: str) -> Array:
        """(steps, walkers, names)."""
        return np.stack([self._columns[name][: self._kept] for name in names], axis=-1)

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
        columns |= {name: values.copy() for name, values in self.quantities.items()}  # the walk goes on
        for axis in self._scenario.axes:
            if axis.timeline:
                columns[axis.name] = [axis.say(row) for row in columns[axis.name]]
        return columns
