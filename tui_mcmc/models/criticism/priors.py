"""Each dial's prior beside its answer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.draws.quantities import columns
from tui_mcmc.logpdf import normal
from tui_mcmc.models.criticism.anatomy import Anatomy
from tui_mcmc.models.criticism.calls import Call, Evaluation
from tui_mcmc.models.language.transforms import Interval

_POINTS = 48  # along each curve
# The largest gap between the two distribution functions. A shift of 0.2 sd makes 0.08, as does a spread
# that is 30% narrower; the noise of 1,000 draws passes 0.06 once in 700.
_UNMOVED = 0.07
_MOST_VALUES = 2**21  # of priors worked out for the curves


@dataclass(frozen=True, eq=False)
class Priors:
    """`curves` are the x and the height of each name's prior, by its place, across the range of its draws."""

    curves: dict[int, tuple[Array, Array]]
    unmoved: tuple[int, ...]


def priors_behind(anatomy: Anatomy, run: Evaluation, draws: Array) -> Priors:
    """`draws` are (draws, names). A prior that rests on other dials is averaged over their answers.

    Only a dial with a single density to itself has a curve.
    """
    posterior, alone = anatomy.posterior, anatomy.densities_of_each() == 1
    shaped, ends = frozenset[str]().union(*anatomy.by_hand), np.zeros((2, len(alone)))
    for (quantity, dial), span in zip(posterior.dials.items(), columns(list(posterior.dials)), strict=True):
        alone[span] &= isinstance(dial.transform, Interval) and quantity.name not in shaped
        ends[:, span] = [[dial.transform.span.low], [dial.transform.span.high]]
    curves, unmoved = {}, []
    for prior in anatomy.priors:
        call, places = run.calls[prior.call], prior.places
        if call.score.shape != call.value.shape or not alone[places].all():
            continue
        own = np.sort(draws[:, places], axis=0)
        if call.score.size * _POINTS <= _MOST_VALUES:
            room = (own[-1] - own[0]) / 4
            low, high = (
                np.maximum(own[0] - room, ends[0, places]),
                np.minimum(own[-1] + room, ends[1, places]),
            )
            grid = low + (high - low) * (np.arange(_POINTS)[:, None] + 0.5) / _POINTS
            heights = _heights(call, grid)
            curves |= {int(place): (grid[:, at], heights[:, at]) for at, place in enumerate(places)}
        if prior.fixed and call.family.has_tail:
            still = _distance(call, own, ends[:, places]) < _UNMOVED
            if still.all() or not _standardised(call):
                unmoved += places[still].tolist()
    return Priors(curves, tuple(sorted(unmoved)))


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
def _distance(call: Call, ordered: Array, ends: Array) -> Array:
    """Kolmogorov's, from the prior as it is cut off by the dial's range."""
    shares = (np.arange(19) + 1) / 20
    points = np.vstack([ends, ordered[(shares * len(ordered)).astype(int)]])
    below = np.exp(_at(call, lambda *args, **named: call.family.tail(-1, *args, **named), points)[:, 0])
    return np.abs((below[2:] - below[0]) / (below[1] - below[0]) - shares[:, None]).max(axis=0)


def _standardised(call: Call) -> bool:
    """Among standardised group effects, some are bound to lie where they began."""
    return call.value[0].size > 1 and np.allclose(call.score, normal(call.value))
