"""Footprints turned into what the user asked about: dials in their own units, then derived quantities."""

import numpy as np

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.language.running import explained

_BLOCK = 256  # guesses given to the model at a time


class Ledger:
    """Only new footprints are worked out.

    Each block of steps has its own dice, so predictions do not depend on how often the run was looked at.
    """

    def __init__(self, posterior: Posterior, starts: Array, seed: int) -> None:
        self._posterior, self._seed = posterior, seed
        with explained(posterior):
            self.quantities = (*posterior.dials, *posterior.derive(starts[:2], np.random.default_rng(seed)))
        self.names = tuple(name for quantity in self.quantities for name in quantity.names)
        self._steps = max(1, _BLOCK // len(starts))
        self._values = np.empty((0, len(starts), len(self.names)))
        self._seen = np.empty((0, *starts.shape))

    def values(self, draws: Array) -> Array:
        """(draws, walkers, quantities). A run that has begun afresh, or been thinned, is noticed."""
        done = len(self._seen)
        if done and not (done <= len(draws) and np.array_equal(draws[done - 1], self._seen[-1])):
            done, self._values = 0, self._values[:0]
        if len(draws) > len(self._values):
            kept, self._values = (
                self._values[:done],
                np.empty((4 * len(draws) + 512, *self._values.shape[1:])),
            )
            self._values[:done] = kept
        if len(draws) > done:
            for first in range(done - done % self._steps, len(draws), self._steps):
                block = draws[first : first + self._steps]
                self._fill(self._values[first : first + len(block)], block, first)
        self._seen = draws
        return self._values[: len(draws)]

    def judged(self, draws: Array) -> Array:
        """The values, with the first dial standing in for any quantity on which walkers cannot be judged."""
        values = self.values(draws)
        exempt = beyond_judging(values, len(self._posterior.names))
        return np.where(exempt, values[..., :1], values) if exempt.any() else values

    def _fill(self, rows: Array, draws: Array, first: int) -> None:
        guesses = draws.reshape(-1, draws.shape[2])
        with explained(self._posterior):
            dials = self._posterior.constrain(guesses)
            returns = len(self.quantities) > len(self._posterior.dials)
            dice = np.random.default_rng([self._seed, first])
            derived = self._posterior.derive(guesses, dice) if returns else {}
            np.concatenate([dials, *derived.values()], axis=1, out=rows.reshape(len(guesses), -1))


@np.errstate(all="ignore")
def beyond_judging(values: Array, dials: int) -> Mask:
    """Derived quantities that are constant, or sometimes not finite. A dial like that is stuck."""
    exempt = np.zeros(values.shape[2], bool)
    if len(values):
        derived = values[..., dials:]
        alike = np.flatnonzero((derived[0] == derived[0, 0]).all(axis=0))
        exempt[dials + alike] = (derived[..., alike] == derived[0, 0, alike]).all(axis=(0, 1))
        exempt[dials:] |= ~np.isfinite(derived.sum(axis=(0, 1)))
    return exempt
