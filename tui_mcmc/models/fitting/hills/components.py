"""The components of a score that is written as a mixture, with `logaddexp` or `logsumexp`.

Beside a wide component a far, narrow one leaves no trace in the sum, and among many dials no probe comes
near it. Taken alone, it slopes towards its own hill from everywhere.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.models.fitting.guard import Guard
from tui_mcmc.models.language.posterior import Posterior

_MOST_COMPONENTS = 32  # more are the states of a chain or a summed-out unknown, and not hills
_OUTWEIGHING = 1e6  # added to a component's score, so that it wins any sum that it then goes into


def components(posterior: Posterior, guess: Array) -> list[Callable[[Array], Array]]:
    """A score for each. Only sums over a whole guess count, and not those made for each row of data."""
    sums = _Sums()
    score = Guard(posterior.rebound(sums.stand_in)).score
    score(guess[None])
    choices = [(call, place) for call, size in enumerate(sums.sizes) for place in range(size)]

    def alone(choice: tuple[int, int], guesses: Array) -> Array:
        sums.choice, sums.calls = choice, 0
        return score(guesses)

    return [partial(alone, choice) for choice in choices] if len(choices) <= _MOST_COMPONENTS else []


class _Sums:
    """Stands in for the sums: first to count their components, and then to let one take over."""

    def __init__(self) -> None:
        self.sizes: list[int] = []  # for each call in a run of the model
        self.choice: tuple[int, int] | None = None
        self.calls = 0

    def stand_in(self, thing: Any) -> Any:
        if thing is np.logaddexp:
            pair: Any = partial(self._pair)
            pair.reduce = partial(self._along, np.logaddexp.reduce, 0)
            pair.accumulate, pair.outer = np.logaddexp.accumulate, np.logaddexp.outer
            return pair
        if callable(thing) and getattr(thing, "__name__", "") == "logsumexp":
            return partial(self._along, thing, None)
        return thing

    def _pair(self, first: Any, second: Any, **named: Any) -> Any:
        return self._chosen(np.logaddexp(first, second, **named), lambda: np.broadcast_arrays(first, second))

    def _along(
        self, total: Callable[..., Any], usual: int | None, terms: Any, *args: Any, **named: Any
    ) -> Any:
        axis = args[0] if args else named.get("axis", usual)
        whole = total(terms, *args, **named)
        return self._chosen(
            whole, lambda: np.moveaxis(terms, axis, 0) if type(axis) is int else np.ravel(terms)
        )

    def _chosen(self, whole: Any, parts: Callable[[], Any]) -> Any:
        if self.choice is None:
            self.sizes.append(len(parts()) if np.size(whole) == 1 else 0)
            return whole
        call, self.calls = self.calls % len(self.sizes), self.calls + 1  # a `log_prob` runs for each guess
        if call != self.choice[0]:
            return whole
        return np.reshape(parts()[self.choice[1]], np.shape(whole)) + _OUTWEIGHING
