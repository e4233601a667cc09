"""A funnel made into a cylinder, as a modeller does by writing effects as typical + spread * z.

Given a spread v, its children x are taken to be normal, with precision A + pull × B, where the pull is
exp(-rate × v). That is exact in any normal hierarchy, and keeps a child that the data pin down centred
(Kleppe, 2019). In the axes that make both A and B diagonal, each child y is

    y = (loose + pull × tight) / (firmness + pull) + z / √(firmness + pull),

where `loose` is where the data want it, times their `firmness`, and `tight` is the funnel's neck. Both are
linear in the other dials. The walkers move on z.
"""

from dataclasses import dataclass

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.sampling.target import Target


@dataclass(frozen=True, eq=False)
class Funnel:
    spread: int  # the dial
    children: Rows
    rate: float
    origin: Array  # (dials,): a typical guess, from which everything is measured
    axes: Array  # (children, children): x = axes @ y
    firmness: Array  # (children,)
    slopes: Array  # (dials, 2 × children): of loose and then tight, and 0 in the children's rows
    intercepts: Array  # (2 × children,)

    def real(self, warped: Array) -> tuple[Array, Array]:
        """The guesses on the target's own scale, and the log of the Jacobian."""
        _, _, middle, width = self._given(warped)
        return self._placed(warped, middle + width * warped[:, self.children]), np.log(width).sum(axis=1)

    def warped(self, guesses: Array) -> Array:
        _, _, middle, width = self._given(guesses)
        warped = guesses.copy()
        offsets = (guesses - self.origin)[:, self.children]
        warped[:, self.children] = (np.linalg.solve(self.axes, offsets.T).T - middle) / width
        return warped

    def neck(self, guess: Array) -> Array:
        """The guess, with its children where they would be with no spread at all."""
        return self._placed(guess[None], self._given(guess[None])[1])[0]

    def over(self, target: Target) -> Target:
        """The same posterior, with z in place of the children."""

        @np.errstate(all="ignore")
        def score(warped: Array) -> Array:
            guesses, log_jacobian = self.real(warped)
            return target.score(guesses) + log_jacobian

        @np.errstate(all="ignore")
        def both(warped: Array, scored: bool = True) -> tuple[Array, Array]:
            assert target.score_and_gradient is not None
            pull, tight, middle, width = self._given(warped)
            offset, variance = width * warped[:, self.children], width * width
            guesses = self._placed(warped, middle + offset)
            if scored or target.gradient is None:
                scores, gradient = target.score_and_gradient(guesses)
            else:
                scores, gradient = np.zeros(len(guesses)), target.gradient(guesses)
            along = gradient[:, self.children] @ self.axes
            eased = along * variance
            gradient = gradient + np.concatenate([eased, eased * pull], axis=1) @ self.slopes.T
            by_pull = np.vecdot(eased, tight - middle - offset / 2) - variance.sum(axis=1) / 2
            gradient[:, self.spread] -= self.rate * pull[:, 0] * by_pull
            gradient[:, self.children] = along * width
            return scores + np.log(width).sum(axis=1), gradient

        return Target(target.names, score, both, lambda warped: both(warped, scored=False)[1])

    def _given(self, guesses: Array) -> tuple[Array, Array, Array, Array]:
        """The pull, the neck, and the children's middle and width, which depend on the other dials alone."""
        offsets, count = guesses - self.origin, len(self.children)
        pull = np.exp(-self.rate * offsets[:, self.spread, None])
        lines = offsets @ self.slopes + self.intercepts
        loose, tight, precision = lines[:, :count], lines[:, count:], self.firmness + pull
        return pull, tight, (loose + pull * tight) / precision, precision**-0.5

    def _placed(self, warped: Array, children: Array) -> Array:
        guesses = warped.copy()
        guesses[:, self.children] = self.origin[self.children] + children @ self.axes.T
        return guesses
