"""Far hills folded into one (the Warp-U transform of Wang, Jones and Meng, 2022).

Each hill has a middle and a shape, so one round guess z stands for a point middle + root @ z on every hill.
The walkers move on z, scored by all those points together, and each footprint is then dealt to one hill in
proportion to its score there. No valley is ever crossed, so neither its depth nor the dials' number matters.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array, Mask, Rows
from tui_mcmc.sampling.method import Method
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Target


@dataclass(frozen=True, eq=False)
class Hills:
    """A normal that roughly fits each hill. The fit sets how quickly the walk mixes, and not its answer."""

    middles: Array  # (hills, dials)
    roots: Array  # (hills, dials, dials), of the covariances
    weights: Array  # (hills,): rough logs of their masses

    @classmethod
    def of_footprints(cls, footprints: Sequence[Array], scores: Sequence[Array]) -> "Hills":
        roots = np.array([_root(points) for points in footprints])
        weights = np.array([each.mean() for each in scores]) + np.linalg.slogdet(roots)[1]
        return cls(np.array([points.mean(axis=0) for points in footprints]), roots, weights)

    def __len__(self) -> int:
        return len(self.middles)

    def heaviest(self, within: float) -> "Hills":
        """Those with at least exp(-within) of the greatest mass, the greatest first."""
        order = np.argsort(-self.weights)[: (self.weights > self.weights.max() - within).sum()]
        return Hills(self.middles[order], self.roots[order], self.weights[order])

    def nearest(self, guesses: Array) -> Rows:
        return self._claims(guesses).argmax(axis=0)

    def reached(self, guesses: Array) -> Mask:
        """For each hill, whether any guess is as near its middle as its own footprints would be."""
        rounded, dials = self._rounded(guesses), guesses.shape[1]
        return np.vecdot(rounded, rounded).min(axis=1) < dials + 3 * np.sqrt(2 * dials)

    def real(self, folded: Array) -> Array:
        """(hills, walkers, dials)."""
        return self.middles[:, None] + folded @ self.roots.mT

    def folded(self, guesses: Array) -> Array:
        return self._rounded(guesses)[self.nearest(guesses), np.arange(len(guesses))]

    def portions(self, points: Array, scores: Array) -> Array:
        """What each hill's point adds to the folded score: its claim to that point, times its breadth."""
        claims = self._claims(np.concatenate(points)).reshape(len(self), len(self), -1)
        own = np.diagonal(claims - np.logaddexp.reduce(claims, axis=0)).T
        return np.fmax(scores.reshape(own.shape) + own + self._log_volumes[:, None], -np.inf)

    def over(self, target: Target) -> Target:
        """The folded target. Its gradient leaves the claims out, as they are level except in a valley."""

        @np.errstate(all="ignore")
        def score(folded: Array) -> Array:
            points = self.real(folded)
            return np.logaddexp.reduce(self.portions(points, target.score(np.concatenate(points))), axis=0)

        @np.errstate(all="ignore")
        def score_and_gradient(folded: Array) -> tuple[Array, Array]:
            assert target.score_and_gradient is not None
            points = self.real(folded)
            scores, gradients = target.score_and_gradient(np.concatenate(points))
            portions = self.portions(points, scores)
            total = np.logaddexp.reduce(portions, axis=0)
            pulls = np.exp(portions - total)[..., None] * (gradients.reshape(points.shape) @ self.roots)
            return total, np.nansum(pulls, axis=0)

        return Target(target.names, score, target.score_and_gradient and score_and_gradient)

    @cached_property
    def _log_volumes(self) -> Array:
        return np.linalg.slogdet(self.roots)[1]

    @cached_property
    def _inverses(self) -> Array:
        return np.asarray(np.linalg.inv(self.roots), float)

    def _rounded(self, guesses: Array) -> Array:
        return (guesses - self.middles[:, None]) @ self._inverses.mT

    def _claims(self, guesses: Array) -> Array:
        """(hills, guesses): the log density of each hill's normal, times its mass."""
        rounded = self._rounded(guesses)
        return (self.weights - self._log_volumes)[:, None] - np.vecdot(rounded, rounded) / 2


def folding(method: Method, hills: Hills) -> Method:
    """`method`, walking all the hills at once. Of its steps, only where they end is on the real ground."""

    def folded(target: Target, start: Array, rng: np.random.Generator, **told: Any) -> Iterator[Step]:
        walkers = np.arange(len(start))
        for step in method.walk(hills.over(target), hills.folded(start), rng, **told):
            points = hills.real(step.position)
            scores = target.score(np.concatenate(points)).reshape(len(hills), -1)
            dealt = (hills.portions(points, scores) + rng.gumbel(size=scores.shape)).argmax(axis=0)
            yield step._replace(position=points[dealt, walkers], score=scores[dealt, walkers])

    title = f"{method.title} on {len(hills)} hills at once"
    return replace(method, title=title, sampler=folded, needs=("warmup",), options={}, roams=True)


def _root(points: Array) -> Array:
    """Each dial's sd times the symmetric root of the correlations, so that like hills are folded alike."""
    sd = points.std(axis=0)
    sizes, axes = np.linalg.eigh(np.atleast_2d(np.corrcoef(points.T)))
    return sd[:, None] * (axes * np.sqrt(np.maximum(sizes, 1e-14)) @ axes.T)
