"""Each dial's prior beside its answer."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.core.normal import in_sds, share_below
from tui_mcmc.logpdf import dirichlet, lkj, normal
from tui_mcmc.models.criticism.anatomy import Anatomy, singly
from tui_mcmc.models.criticism.calls import Call, Evaluation
from tui_mcmc.models.language.dials import Dial
from tui_mcmc.models.language.transforms import Rising

_POINTS = 48  # along each curve
# The largest gap between the two distribution functions. A shift of 0.2 sd makes 0.08, as does a spread
# that is 30% narrower; the noise of 1,000 draws passes 0.06 once in 700.
_UNMOVED = 0.07
_SHARES = np.arange(1, 20)[:, None] / 20  # the quantiles at which that gap is sought
_DRAWN = 8000  # from a prior whose single values have no formula
_MOST_VALUES = 2**23  # of priors worked out for the curves


@dataclass(frozen=True, eq=False)
class Priors:
    """`curves` are the x and the height of each name's prior, by its place, across the range of its draws."""

    curves: dict[int, tuple[Array, Array]]
    unmoved: tuple[int, ...]


def priors_behind(anatomy: Anatomy, run: Evaluation, draws: Array, rng: np.random.Generator) -> Priors:
    """`draws` are (draws, names). A dial that has several densities, or one written by hand, has no curve."""
    posterior, ends, ordered = anatomy.posterior, anatomy.ranges, np.sort(draws, axis=0)
    dials = [each for each in posterior.dials.items() for _ in range(each[0].size)]  # of each name
    room = (ordered[-1] - ordered[0]) / 4
    low, high = np.maximum(ordered[0] - room, ends[0]), np.minimum(ordered[-1] + room, ends[1])
    grid = low + (high - low) * (np.arange(_POINTS)[:, None] + 0.5) / _POINTS
    marks = ordered[(_SHARES[:, 0] * len(ordered)).astype(int)]
    heights, below = np.full(grid.shape, np.nan), np.full(marks.shape, np.nan)
    flat = [place for place in anatomy.flat() if singly(dials[place][1])]
    with np.errstate(invalid="ignore"):
        heights[:, flat], below[:, flat] = 1, ((marks - ends[0]) / (ends[1] - ends[0]))[:, flat]
    shaped, shared = frozenset[str]().union(*anatomy.by_hand), _shared(anatomy)
    for prior in anatomy.priors:
        call, places, (quantity, dial) = run.calls[prior.call], prior.places, dials[prior.places[0]]
        if prior.call in shared or any(dials[place][0].name in shaped for place in places):
            continue
        if not singly(dial):
            drawn = _whole_dial(call, dial, rng) if prior.fixed and len(places) == quantity.size else None
            if drawn is not None:
                places = posterior.names.index(quantity.names[0]) + np.arange(quantity.size)
                heights[:, places], below[:, places] = _smoothed(drawn, grid[:, places], marks[:, places])
        elif call.score.shape == call.value.shape and call.score.size * _POINTS <= _MOST_VALUES:
            heights[:, places] = _heights(call, grid[:, places])
            if prior.fixed and call.family.has_tail:
                chances = _below(call, marks[:, places], ends[:, places])
                if _unmoved(chances).all() or not _standardised(call):
                    below[:, places] = chances
    known = np.flatnonzero(np.isfinite(heights).all(axis=0) & ~posterior.fixed)
    curves = {int(place): (grid[:, place], heights[:, place]) for place in known}
    return Priors(curves, tuple(np.flatnonzero(_unmoved(below) & ~posterior.fixed).tolist()))


def _shared(anatomy: Anatomy) -> set[int]:
    """The calls whose dials have another density as well."""
    calls = np.zeros(len(anatomy.posterior.names), int)
    for prior in anatomy.priors:
        calls[prior.places] += 1
    return {prior.call for prior in anatomy.priors if calls[prior.places].max() > 1}


def _unmoved(below: Array) -> Mask:
    """From the prior's chance of less than each of the answer's quantiles: Kolmogorov's distance."""
    return np.abs(below - _SHARES).max(axis=0) < _UNMOVED


def _whole_dial(call: Call, dial: Dial, rng: np.random.Generator) -> Array | None:
    """(draws, values) from the prior of shares, of a correlation matrix, or of values in order."""
    size, given = (_DRAWN, *call.score.shape[1:]), [*call.parameters, *call.named.values()]
    if call.family is lkj:
        drawn = lkj.draw(rng, size, *given, k=dial.shape[-1])
    elif call.family is dirichlet:
        drawn = dirichlet.draw(rng, size, given[0] + np.zeros(dial.shape[-1]))
    elif isinstance(dial.transform, Rising) and all(np.size(each) == 1 for each in given):
        drawn = np.sort(call.family.draw(rng, size, *call.parameters, **call.named))
    else:
        return None
    return drawn.reshape(_DRAWN, -1)


def _smoothed(drawn: Array, grid: Array, marks: Array) -> tuple[Array, Array]:
    """The heights along the grid, and the chances below the marks, of a prior that is known by its draws."""
    levels = np.linspace(0, 1, 21)
    quantiles = np.quantile(drawn, levels, axis=0).T
    heights, below = [], []
    for own, x, mark in zip(quantiles, grid.T, marks.T, strict=True):
        heights.append(np.interp(x, (own[1:] + own[:-1]) / 2, 1 / (np.diff(own) + 1e-12)))
        below.append(np.interp(mark, own, levels))
    return np.transpose(heights), np.transpose(below)


def _at(call: Call, formula: Any, points: Array) -> Array:
    """(points, guesses, elements), from (points, elements)."""
    x = points.reshape(len(points), 1, *call.value.shape[1:])
    found = formula(x, *call.parameters, **call.named)
    return found.reshape(len(points), -1, points.shape[1])


@np.errstate(all="ignore")
def _heights(call: Call, grid: Array) -> Array:
    scores = _at(call, call.family, grid)
    return np.nan_to_num(np.exp(scores - scores.max(axis=(0, 1)))).mean(axis=1)


@np.errstate(all="ignore")
def _below(call: Call, marks: Array, ends: Array) -> Array:
    """The prior's chance of less than each mark, as it is cut off by the dial's range."""
    points = np.vstack([ends, marks])
    if call.family is normal:
        below = share_below(_at(call, in_sds, points)[:, 0])
    else:
        below = np.exp(_at(call, partial(call.family.tail, -1), points)[:, 0])
    least, most = np.where(np.isfinite(ends), below[:2], [[0], [1]])
    return (below[2:] - least) / (most - least)


def _standardised(call: Call) -> bool:
    """Among standardised group effects, some are bound to lie where they began."""
    return call.value[0].size > 1 and np.allclose(call.score, normal(call.value))
