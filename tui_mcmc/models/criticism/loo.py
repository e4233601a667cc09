"""How well a model predicts each point when that point is left out.

Pareto smoothed importance sampling: Vehtari, Gelman and Gabry (2017), by arviz-stats.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.extras import need
from tui_mcmc.core.figures import count, figure, some
from tui_mcmc.draws.summary import plain
from tui_mcmc.logpdf.arithmetic import special
from tui_mcmc.models.criticism.anatomy import Anatomy
from tui_mcmc.models.criticism.calls import batches

Stream = Callable[[], Iterable[Array]]  # of log likelihoods, as (some draws, points)
_DRAWS, _VALUES = range(1000, 8001), 10**8  # as many as fit in so many values
_SMOOTHED = 2000  # points at a time
_STEADY = 0.2  # the sd of a point's log weights, under which smoothing has next to nothing to do


@dataclass(frozen=True, eq=False)
class Loo:
    """The arrays have a figure for each point of each observation in turn."""

    pointwise: Array
    k: Array  # NaN where the weights were too steady to need smoothing
    p: float  # the effective number of dials
    draws: int
    points: dict[str, int]

    @property
    def elpd(self) -> float:
        return float(self.pointwise.sum())

    @property
    def se(self) -> float:
        return error_of_sum(self.pointwise)

    @property
    def worst_k(self) -> float:
        return float(np.nanmax(self.k, initial=-np.inf))

    @property
    def k_limit(self) -> float:
        """Vehtari and others (2024), as ArviZ has it."""
        return min(1 - 1 / np.log10(max(self.draws, 11)), 0.7)

    @property
    def unsafe(self) -> Rows:
        """The places of the points whose figures cannot be trusted, the worst first."""
        return np.argsort(-np.nan_to_num(self.k, nan=-np.inf))[: np.count_nonzero(self.k > self.k_limit)]

    def label(self, place: int) -> str:
        for name, size in self.points.items():
            if place < size:
                return f"{name}[{place}]"
            place -= size
        raise IndexError(place)

    @property
    def sentence(self) -> str:
        return (
            f"Left out one at a time, the {self.pointwise.size:,} points score an elpd of "
            f"{figure(self.elpd, min(self.se, 9))} ± {figure(self.se, min(self.se, 9))}, with "
            f"{figure(self.p, 1)} effective dials. Pareto k is {figure(self.worst_k, 0.1)} at worst."
        )

    @property
    def warning(self) -> str:
        if not len(unsafe := self.unsafe):
            return ""
        return (
            f"LOO is unsafe: Pareto k is over {self.k_limit:.2g} for {count(len(unsafe), 'point')} "
            f"({some([self.label(place) for place in unsafe], 3)}). The fit leans so hard on each that "
            "leaving it out cannot be mimicked, and the elpd is likely too high."
        )

    def to_dict(self) -> dict[str, Any]:
        figures = {"elpd": self.elpd, "se": self.se, "p": self.p, "worst_k": self.worst_k}
        found = {name: plain(value) for name, value in figures.items()}
        return found | {"points": self.pointwise.size, "unsafe_points": len(self.unsafe)}


def error_of_sum(pointwise: Array) -> float:
    return float(np.sqrt(pointwise.size * pointwise.var()))


def check_loo(anatomy: Anatomy) -> None:
    need("--loo", "loo")
    if anatomy.posterior.pointwise:
        return
    if not anatomy.observations:
        raise anatomy.refusal("--loo")
    if next(_scores(anatomy, anatomy.guesses)).shape[1] < 2:
        only = anatomy.observations[0]
        sentence = f"--loo leaves out one point at a time, but all of {only.name} has a single score."
        raise anatomy.posterior.mistake(sentence, only.line)


def loo_of_observations(anatomy: Anatomy, guesses: Array, ess: float) -> Loo:
    first = next(batches(anatomy.posterior, guesses))
    points = {each.name: each.log_likelihood(first).shape[1] for each in anatomy.observations}
    guesses = guesses[: np.clip(_VALUES // sum(points.values()), _DRAWS[0], _DRAWS[-1])]
    return _leave_one_out(partial(_scores, anatomy, guesses), points, len(guesses), ess)


def loo_of_scores(name: str, scores: Array, ess: float) -> Loo:
    """From a log likelihood that the model itself gives, as (draws, points)."""
    scores = scores.reshape(len(scores), -1)[:: len(scores) // _DRAWS[-1] + 1]
    if not np.isfinite(scores).all():
        raise InputError(f"--loo needs {name} to be finite in every draw, and it is not.")
    return _leave_one_out(lambda: [scores], {name: scores.shape[1]}, len(scores), ess)


def _leave_one_out(stream: Stream, points: dict[str, int], draws: int, ess: float) -> Loo:
    """Every point is weighed as the draws stream by. Those that need it are then smoothed."""
    from arviz_stats.base import array_stats

    size = sum(points.values())
    fitted, pointwise, sd = _unsmoothed(stream, draws, size)
    k, order = np.full(size, np.nan), np.argsort(-sd)[: np.count_nonzero(sd > 1e-9)]
    for start in range(0, len(order), _SMOOTHED):
        if start and sd[order[start]] < _STEADY:
            break
        places = order[start : start + _SMOOTHED]
        scores = np.concatenate([each[:, places] for each in stream()]).T
        # Ties, as from a walker that stood still, would leave no tail to fit.
        scores = scores + 1e-9 * sd[places, None] * np.linspace(0, 1, draws)
        with np.errstate(all="ignore"):
            weights, k[places] = array_stats.psislw(scores, r_eff=min(ess / draws, 1), axis=-1)
        pointwise[places] = special().logsumexp(weights + scores, axis=-1)
    return Loo(pointwise, k, float(np.sum(fitted - pointwise)), draws, points)


def _scores(anatomy: Anatomy, guesses: Array) -> Iterator[Array]:
    for run in batches(anatomy.posterior, guesses):
        yield np.concatenate([each.log_likelihood(run) for each in anatomy.observations], axis=1)


@np.errstate(all="ignore")
def _unsmoothed(stream: Stream, draws: int, size: int) -> tuple[Array, Array, Array]:
    """Each point's log predictive density as fitted and as left out, and the sd of its log likelihood."""
    sums, origin = np.zeros((4, size)), None
    for scores in stream():
        origin = scores.max(axis=0) if origin is None else origin
        gap = scores - origin
        ratio = np.exp(np.minimum(gap, 700))
        sums += [each.sum(axis=0) for each in (ratio, 1 / ratio, gap, gap * gap)]
    ratio, inverse, mean, square = sums / draws
    return origin + np.log(ratio), origin - np.log(inverse), np.sqrt(np.maximum(square - mean**2, 0))
