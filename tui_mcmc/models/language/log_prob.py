"""A posterior from a function written for emcee, which scores one guess at a time."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count
from tui_mcmc.draws.quantities import Quantity, numbered
from tui_mcmc.models.language.data import Data
from tui_mcmc.models.language.definition import required
from tui_mcmc.models.language.dials import Dial
from tui_mcmc.models.language.posterior import MOST_DIALS, LogProb, Posterior, Run
from tui_mcmc.models.language.source import place
from tui_mcmc.models.language.transforms import Interval

# What scripts call each thing. The first of each is the manual's.
SCORES = ("log_prob", "log_probability", "log_posterior", "lnprob")
STARTS = ("start", "p0", "pos", "coords", "initial")
NAMES = ("names", "labels")


@dataclass(frozen=True)
class Sampled:
    """What emcee's sampler is given, under its names."""

    log_prob_fn: Callable[..., Any]
    args: Sequence[Any] | None = None
    kwargs: Mapping[str, Any] | None = None
    vectorize: bool = False
    blobs_dtype: Any = None
    parameter_names: Sequence[str] | None = None
    ndim: int | None = None
    line: int | None = None  # of the script

    @property
    def title(self) -> str:
        return getattr(getattr(self.log_prob_fn, "func", self.log_prob_fn), "__name__", "log_prob")

    def lacks(self) -> list[str]:
        """The function's parameters that nothing fills."""
        unfilled = required(self.log_prob_fn)[1 + len(self.args or ()) :]
        return [name for name in unfilled if name not in (self.kwargs or ()) and name != "data"]


def middle(start: Any) -> Array:
    """One guess, or of a ball of them the one nearest its middle, which need not be a possible guess."""
    with suppress(TypeError, ValueError):
        ball = np.array(start, dtype=float, ndmin=2)
        if ball.ndim == 2 and len(ball) and 0 < ball.shape[1] <= MOST_DIALS and np.isfinite(ball).all():
            return ball[np.argmin((abs(ball - ball.mean(axis=0)) / (ball.std(axis=0) + 1e-300)).sum(axis=1))]
    raise InputError(f"start must be a list of 1 to {MOST_DIALS:,} numbers, or a row of them for each walker")


def fits(names: Any, dials: int) -> bool:
    listed = isinstance(names, list | tuple | np.ndarray) and np.shape(names[:1]) == (1,)
    return listed and len(names) == dials == len(set(map(str, names)))


def named(start: Array, names: Any) -> dict[Quantity, Dial]:
    if names is None:
        labels = numbered(len(start))
        return {Quantity("theta", labels): Dial(Interval(), len(start), start, (labels,))}
    if not fits(names := list(names), len(start)):
        raise InputError(
            f"names must hold {count(len(start), 'different name')}, one for each value in start"
        )
    return {Quantity(str(name)): Dial(Interval(), start=v) for name, v in zip(names, start, strict=True)}


def from_log_prob(
    sampled: Sampled, dials: dict[Quantity, Dial], data: Data | None, title: str, path: str, line: int
) -> Posterior:
    if lacks := sampled.lacks():
        raise InputError(
            f"{place(path, line)}: {sampled.title} takes {', '.join(lacks)} as well as the guess. "
            f"Give their values, as in args = ({', '.join(lacks)}{',' * (len(lacks) == 1)})."
        )
    given = {**(sampled.kwargs or {}), **({} if data is None else {"data": data})}

    def returned(function: Callable[..., Any], theta: Any) -> Sequence[Any]:
        """The score, then the blobs."""
        theta = theta[None] if sampled.vectorize else theta
        if sampled.parameter_names:
            theta = dict(zip(sampled.parameter_names, theta, strict=True))
        result = function(theta, *(sampled.args or ()), **given)
        result = result[0] if sampled.vectorize else result
        return result if isinstance(result, tuple) and result else (result,)

    def run(function: Callable[..., Any], values: dict[str, Any], rng: Any) -> Any:
        rows = [returned(function, theta) for theta in np.concatenate(list(values.values()), axis=-1)]
        scores = [row[0] for row in rows]
        if odd := [s for s in scores if not isinstance(s, float) and (s is None or np.size(s) != 1)]:
            gave = "nothing" if odd[0] is None else f"{np.size(odd[0])} numbers"
            sentence = f"{sampled.title} returned {gave}. Return one number, the sum."
            raise InputError(f"{place(path, line)}: {sentence}")
        yield np.array([s if isinstance(s, float) else np.ravel(s)[0] for s in scores], dtype=float)
        if type(rng) is np.random.Generator:
            return _blobs([row[1:] for row in rows], sampled.blobs_dtype, {each.name for each in dials})

    def callers(function: Callable[..., Any]) -> tuple[Run, LogProb]:
        return partial(run, function), lambda theta: returned(function, theta)[0]

    function, units = sampled.log_prob_fn, np.ones(sum(quantity.size for quantity in dials))
    scores, one = callers(function)
    return Posterior(title, path, line, line, dials, function, callers, scores, units, data, log_prob=one)


def _blobs(rows: list[Sequence[Any]], dtype: Any, taken: set[str]) -> dict[str, Array]:
    """Those that are numbers, or arrays of one shape."""
    columns = list(zip(*rows, strict=False))
    names = np.dtype(dtype).names or ()
    if len(names) != len(columns):
        names = ("blob",) if len(columns) == 1 else tuple(f"blob_{n}" for n in range(len(columns)))
    blobs = {}
    for name, column in zip(names, columns, strict=True):
        with suppress(TypeError, ValueError):
            if (values := np.array(column)).dtype.kind in "fiub" and 0 < values[0].size <= MOST_DIALS:
                blobs[f"{name}_blob" if name in taken else name] = values
    return blobs
