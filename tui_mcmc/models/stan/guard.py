"""A Stan program's score as the walkers see it: a rejection is a refused proposal, and is counted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import count
from tui_mcmc.models.fitting.guard import Guard
from tui_mcmc.models.stan.posterior import StanPosterior


@dataclass(eq=False)
class StanGuard(Guard):
    """`check_time` comes before every call of the program."""

    posterior: StanPosterior
    check_time: Callable[[], None] = lambda: None
    _guess: Array | None = None  # the first that was refused
    _cause: str = ""

    def score(self, guesses: Array) -> Array:
        self.check_time()
        return self._counted(guesses, self.posterior.score(guesses))

    def score_and_gradient(self, guesses: Array) -> tuple[Array, Array]:
        self.check_time()
        scores, slopes = self.posterior.score_and_gradient(guesses)
        return self._counted(guesses, scores), slopes

    def gradient(self, guesses: Array) -> Array:
        """For the middle of a trajectory, which is no proposal."""
        self.check_time()
        return self.posterior.score_and_gradient(guesses)[1]

    def _counted(self, guesses: Array, scores: Array) -> Array:
        if (scores < np.inf).all():
            return scores
        sane = np.isfinite(guesses).all(axis=1)  # a runaway trajectory is no guess
        failed = ~(scores < np.inf) & sane
        if failed.any() and not self.failures:
            self._guess = guesses[failed][0]
        self.failures += int(failed.sum())
        return np.where(failed, np.nan, np.where(sane, scores, -np.inf))

    def forget(self) -> None:
        self.failures, self._guess, self._cause = 0, None, ""
        self.posterior.unmade.forget()

    @property
    def notes(self) -> list[str]:
        notes, unmade = [], self.posterior.unmade
        if self._guess is not None:
            self._cause = self._cause or self.posterior.why_refused(self._guess)
            notes.append(
                f"{self._cause} Stan rejected {count(self.failures, 'proposal')}, first at "
                f"{self.posterior.show(self._guess)}. The answer leaves such guesses out."
            )
        if unmade.count:
            notes.append(f"{unmade.cause} In draws where that happened, the generated quantities are NaN.")
        return notes
