"""The score as the walkers see it: a guess that the model cannot score is refused, and counted."""

from dataclasses import dataclass

import numpy as np

from tui_mcmc.errors import InputError
from tui_mcmc.figures import count
from tui_mcmc.models.checks import explained, terms_at
from tui_mcmc.models.posterior import Posterior
from tui_mcmc.models.source import place
from tui_mcmc.sampling.target import Array


@dataclass(eq=False)
class Guard:
    posterior: Posterior
    failures: int = 0
    first: Array | None = None

    def score(self, guesses: Array) -> Array:
        sane = np.isfinite(guesses).all(axis=1)  # a runaway trajectory is no guess, and could hang a solver
        if not sane.all():
            scores = np.full(len(guesses), -np.inf)
            scores[sane] = self.score(guesses[sane]) if sane.any() else []
            return scores
        with explained(self.posterior):
            scores = self._attempt(guesses)
        failed = ~(scores < np.inf)
        if failed.any():
            self.first = guesses[failed][0] if self.first is None else self.first
            self.failures += int(failed.sum())
            scores[failed] = np.nan
        return scores

    def _attempt(self, guesses: Array) -> Array:
        """An arithmetic error, such as a singular matrix, fails only the guesses that cause it."""
        try:
            return self.posterior.score(guesses)
        except InputError:
            raise
        except (ArithmeticError, ValueError):
            if len(guesses) == 1:
                return np.full(1, np.nan)
        return np.concatenate([self._attempt(half) for half in np.array_split(guesses, 2)])

    def forget(self) -> None:
        self.failures, self.first = 0, None

    def notes(self) -> list[str]:
        if self.first is None:
            return []
        try:
            terms = terms_at(self.posterior, self.first[None])
            line = next((term.line for term in terms if not (term.value < np.inf).all()), self.posterior.line)
            cause = f"{place(self.posterior.path, line)}: the score was NaN"
        except InputError as error:
            cause = f"{error} That made the score NaN"
        return [
            f"{cause} for {count(self.failures, 'proposal')}, first at {self.posterior.show(self.first)}. "
            "They were refused, so the answer leaves such guesses out."
        ]
