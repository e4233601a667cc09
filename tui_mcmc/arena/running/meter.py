"""A target that counts what each walker asks of it.

Since the target does the counting, each chain pays for its own steps, and any sampler is billed alike.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.core.errors import InputError
from tui_mcmc.sampling.target import Target

GRADIENT_COST = 2.0  # in scores, unless the arena is told otherwise


@dataclass(frozen=True)
class _Metered(Target):
    narrow: Callable[[Rows], Target] = field(kw_only=True)

    def among(self, walkers: Rows) -> Target:
        return self.narrow(walkers)


class Meter:
    """`counts` is (2, walkers): scores, then gradients. A gradient comes with its score.

    A call with a row for each walker bills each its own row. Any other call is shared out equally.
    """

    def __init__(self, target: Target, walkers: int, cost: Callable[[Array], Array] | None = None) -> None:
        self.counts = np.zeros((2, walkers))
        self._inner, self._cost = target, cost
        self.target = self._among(np.arange(walkers))

    def _among(self, walkers: Rows) -> Target:
        inner = self._inner
        everyone = np.array_equal(walkers, np.arange(self.counts.shape[1]))

        def counted(function: Callable[[Array], Any] | None, counts: Array) -> Callable[[Array], Any]:
            def call(guesses: Array) -> Any:
                guesses = np.asarray(guesses, float)
                if function is None:
                    raise InputError("this target has no gradient. Use target.score alone, or another target")
                if guesses.shape[1:] != (len(inner.names),):
                    raise InputError(
                        f"the target was given shape {guesses.shape}. Give it (walkers, {len(inner.names)})"
                    )
                price = 1.0 if self._cost is None else self._cost(guesses)
                if len(guesses) != len(walkers):
                    price = np.broadcast_to(price, len(guesses)).sum() / len(walkers)
                if everyone:
                    counts[:] += price
                else:
                    np.add.at(counts, walkers, price)  # a walker may be named more than once
                return function(guesses)

            return call

        both = counted(inner.score_and_gradient, self.counts[1])
        slope = (
            counted(inner.gradient, self.counts[1]) if inner.gradient else lambda guesses: both(guesses)[1]
        )
        score = counted(inner.score, self.counts[0])
        return _Metered(inner.names, score, both, slope, narrow=lambda rows: self._among(walkers[rows]))
