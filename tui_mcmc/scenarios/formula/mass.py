"""Where a surface has its mass, and whether that is finite.

A grid would step over a thin ridge that runs off for ever. So each line across the surface is climbed to its
own summit and summed about that, on rungs that widen by a steady factor and so suit any scale.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError

NEAREST, FARTHEST = 1e-7, 1e7  # rungs, from a summit
# Mass that grows as slowly as a log has a seventh of itself beyond either; a Cauchy's tail has 1 part in 10⁵.
SPIKE, FAR, NEGLIGIBLE = 1e-5, 1e5, 0.01
TALLEST = 1e12  # a log score, which is then good to a ten-thousandth
ZOOMS, PROBES = 14, 9  # each zoom narrows the search to a quarter


def _ladder(*distances: Array) -> Array:
    outward = np.unique(np.concatenate(distances))
    return np.concatenate([-outward[::-1], outward])


_COARSE = _ladder(np.geomspace(NEAREST, FARTHEST, 50))
_FINE = _ladder(np.geomspace(NEAREST, FARTHEST, 90), np.geomspace(1, 200, 90))  # to see other hills


class Marginal(NamedTuple):
    """One dial's share of the mass that lies below each of `places`."""

    places: Array
    below: Array

    def quantile(self, shares: Array | list[float]) -> Array:
        return np.interp(shares, self.below, self.places)


def marginal(score: Callable[[Array, Array], Array], name: str) -> Marginal:
    """Of the score's first dial, which is called `name`."""

    def across(x: Array) -> tuple[Array, Array]:
        return _summits(lambda y: score(x[:, None], y), len(x))

    [centre], [top] = _summits(lambda x: across(x[0])[1][None], 1)
    if top == -np.inf:
        raise InputError("It has no value anywhere. Look for a log or a root of something negative.")
    if abs(centre) > FARTHEST / 2 and top > across(np.zeros(1))[1][0] + 1:
        raise InputError(f"It has no finite mass: it keeps rising along {name}. Is a minus sign missing?")
    if TALLEST < abs(top) < np.inf:
        raise InputError(f"Its summit is at {top:.0e}, where rounding hides its shape. Bring it nearer 0.")
    x = centre + _FINE
    scores = score(x[:, None], across(x)[0][:, None] + _COARSE)
    if (top := scores.max()) == np.inf:
        raise InputError("It has no finite mass: the score rises to infinity. Is a minus sign missing?")
    density = np.trapezoid(np.exp(scores - top), _COARSE) if top > -np.inf else np.ones(len(x))
    shares = np.diff(_FINE) * (density[1:] + density[:-1])
    shares /= shares.sum()
    distance = abs(_FINE[1:] + _FINE[:-1]) / 2
    if shares[distance > FAR].sum() > NEGLIGIBLE:
        raise InputError(f"It has no finite mass within ±{FAR:,.0f} along {name}. Try adding - {name}^2.")
    if shares[distance < SPIKE].sum() > NEGLIGIBLE:
        raise InputError(f"It has no finite mass, or too thin a spike to walk on, at {name} = {centre:.3g}.")
    return Marginal(x, np.concatenate([[0], shares.cumsum()]))


def _summits(score: Callable[[Array], Array], lines: int) -> tuple[Array, Array]:
    """The place and the height of the top of each line. `score` takes a row of places for each."""
    each = np.arange(lines)
    places = np.tile(np.insert(_COARSE, len(_COARSE) // 2, 0), (lines, 1))
    for _ in range(ZOOMS):
        scores = score(places)
        best = np.where(scores == scores.max(1, keepdims=True), abs(places), np.inf).argmin(1)
        summit, height = places[each, best], scores[each, best]
        low, high = (places[each, np.clip(best + side, 0, places.shape[1] - 1)] for side in (-1, 1))
        shares = np.linspace(-1, 1, PROBES)
        places = summit[:, None] + shares * np.where(
            shares < 0, (summit - low)[:, None], (high - summit)[:, None]
        )
    return summit, height
