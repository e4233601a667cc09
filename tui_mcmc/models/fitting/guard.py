"""The score as the walkers see it: a guess that the model cannot score is refused, and counted."""

from dataclasses import dataclass

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count
from tui_mcmc.models.checks.mistakes import check_refusal
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.language.running import explained, terms_at
from tui_mcmc.models.language.source import place


@dataclass(eq=False)
class Guard:
    posterior: Posterior
    failures: int = 0
    _first: tuple[str, str] = ("", "")  # the cause, and the guess

    def score(self, guesses: Array) -> Array:
        sane = np.isfinite(guesses).all(axis=1)  # a runaway trajectory is no guess, and could hang a solver
        if not sane.all():
            scores = np.full(len(guesses), -np.inf)
            scores[sane] = self.score(guesses[sane]) if sane.any() else []
            return scores
        with explained(self.posterior):
            scores = self._attempt(guesses)
        if len(scores) > 1 and scores.max() == -np.inf and not self.posterior.log_prob:
            check_refusal(self.posterior, guesses)
        failed = ~(scores < np.inf)
        if failed.any():
            if not self.failures:
                self._first = self._trace(guesses[failed][0])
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
        self.failures, self._first = 0, ("", "")

    @property
    def notes(self) -> list[str]:
        cause, guess = self._first
        sentence = (
            f"{cause} the score was NaN for {count(self.failures, 'proposal')}, first at {guess}. "
            "Such guesses were refused, so the answer leaves them out."
        )
        return [sentence] if self.failures else []

    def _trace(self, guess: Array) -> tuple[str, str]:
        try:
            terms = terms_at(self.posterior, guess[None])
        except InputError as error:
            return f"{error} So", self.posterior.show(guess)
        line = next((term.line for term in terms if not (term.value < np.inf).all()), self.posterior.line)
        return f"{place(self.posterior.path, line)}:", self.posterior.show(guess)
