"""Footprints turned into what the user asked about: dials in their own units, then derived quantities."""

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.store import Store
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.language.running import explained
from tui_mcmc.sampling.run import Run

_BLOCK = 256  # guesses given to the model at a time


class Outputs:
    """Only new footprints are worked out.

    Each block of steps has its own dice, so predictions do not depend on how often the run was looked at.
    """

    def __init__(self, posterior: Posterior, starts: Array, seed: int) -> None:
        self._posterior, self._seed = posterior, seed
        with explained(posterior):
            self.quantities = (*posterior.dials, *posterior.derive(starts[:2], np.random.default_rng(seed)))
        self.width = sum(quantity.size for quantity in self.quantities)
        self._pointwise = self.quantities[-1] if posterior.pointwise else None
        self._judged = self.width - (self._pointwise.size if self._pointwise else 0)
        self._steps = max(1, _BLOCK // len(starts))
        self._kept, self._seen = Store(), starts[:0]

    def of(self, run: Run) -> Draws:
        values, pointwise = np.split(self._values(run.draws), [self._judged], axis=2)
        if not self._pointwise:
            return Draws(self.quantities, values, run.stats, run.ensemble)
        groups = {"log_likelihood": Draws((self._pointwise,), pointwise)}
        return Draws(self.quantities[:-1], values, run.stats, run.ensemble, groups=groups)

    def judged(self, draws: Array) -> Array:
        """The values, with a dial standing in for any quantity on which walkers cannot be judged."""
        values = self._values(draws)[..., : self._judged]
        exempt = self._posterior.exempt(values)
        return np.where(exempt, values[..., [exempt.argmin()]], values) if exempt.any() else values

    def _values(self, draws: Array) -> Array:
        """(draws, walkers, names). A run that has begun afresh, or been thinned, is noticed."""
        if not len(draws):
            return np.empty((0, draws.shape[1], self.width))
        done = len(self._seen)
        if done and not (done <= len(draws) and np.array_equal(draws[done - 1], self._seen[-1])):
            done, self._kept = 0, Store()
        if len(draws) > done:
            self._kept.rewind(done - done % self._steps)
            for first in range(len(self._kept), len(draws), self._steps):
                self._kept.add({"values": self._block(draws[first : first + self._steps], first)})
        self._seen = draws
        return self._kept["values"]

    def _block(self, draws: Array, first: int) -> Array:
        guesses = draws.reshape(-1, draws.shape[2])
        with explained(self._posterior):
            if len(self.quantities) > len(self._posterior.dials):
                values = self._posterior.with_derived(guesses, np.random.default_rng([self._seed, first]))
            else:
                values = self._posterior.constrain(guesses)
        return values.reshape(*draws.shape[:2], -1)
