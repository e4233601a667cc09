"""Densities made of others. Each is one family, so an observation of it has one score for each row."""

from functools import reduce

import numpy as np

from tui_mcmc.core.errors import InputError
from tui_mcmc.logpdf.arithmetic import log_one_less_exp, unless
from tui_mcmc.logpdf.family import Family, Values, family
from tui_mcmc.logpdf.vectors import Size, categorical, for_each_row, only_shares

_FLOAT_BITS = 64


def _checked(density: Values, usage: str) -> Family:
    if not isinstance(density, Family):
        raise InputError(f"give the density by its name in tui_mcmc.logpdf, uncalled, as in {usage}")
    return density


def _log_mass(density: Family, low: Values, high: Values, /, *args: Values, **named: Values) -> Values:
    """The log of the chance of a value from low to high, both included. Either may be None."""

    def tail(side: int, x: Values) -> Values:
        return density.tail(side, x, *args, **named)

    if low is None:
        return 0.0 if high is None else tail(-1, high)
    short = np.ceil(low) - 1 if _counts(density, args) else low
    if high is None:
        return tail(1, short)
    # Between two tails that are both nearly 1 there is only rounding, so take those of the other side.
    above, below = tail(1, short), tail(-1, high)
    upper = above < below
    whole: Values = np.where(upper, above, below)
    part: Values = np.where(upper, tail(1, high), tail(-1, short))
    return unless(whole + log_one_less_exp(part - whole), whole == -np.inf)


def _counts(density: Family, args: tuple[Values, ...]) -> bool:
    return args[0].discrete if density is truncated else density.discrete


def _draw_truncated(
    rng: np.random.Generator,
    size: Size,
    density: Family,
    *args: Values,
    low: Values = None,
    high: Values = None,
    **named: Values,
) -> Values:
    """Invert the tail by halving. Floats sort as their bits do, so that takes 64 steps at any scale."""

    def flipped(bits: Values) -> Values:
        return np.where(bits < 0, np.iinfo(np.int64).min - bits, bits)

    ends = (-np.inf if low is None else low, np.inf if high is None else high)
    left, right = (flipped(np.full(size, end, float).view(np.int64)) for end in ends)
    wanted, left = np.log(rng.random(size)) + _log_mass(density, low, high, *args, **named), left - 1
    for _ in range(_FLOAT_BITS):
        middle = (left >> 1) + (right >> 1) + ((left | right) & 1)
        enough = _log_mass(density, low, flipped(middle).view(float), *args, **named) >= wanted
        left, right = np.where(enough, left, middle), np.where(enough, middle, right)
    return flipped(right).view(float) + 0.0


def _truncated_tail(
    side: int,
    x: Values,
    density: Family,
    *args: Values,
    low: Values = None,
    high: Values = None,
    **named: Values,
) -> Values:
    if side < 0:
        part = low, x if high is None else np.minimum(x, high)
    else:
        beyond = np.floor(x) + 1 if density.discrete else x
        part = beyond if low is None else np.maximum(beyond, low), high
    tail = _log_mass(density, *part, *args, **named) - _log_mass(density, low, high, *args, **named)
    return tail if part[0] is None or part[1] is None else unless(tail, part[0] > part[1])


@family(draw=_draw_truncated, tail=_truncated_tail)
def truncated(
    x: Values, density: Family, *args: Values, low: Values = None, high: Values = None, **named: Values
) -> Values:
    """Values outside low to high never reach the data: `truncated(y, normal, mu, sd, low=0)`."""
    density = _checked(density, "truncated(y, normal, mu, sd, low=0)")
    score = density(x, *args, **named) - _log_mass(density, low, high, *args, **named)
    score = score if low is None else unless(score, x < low)
    return score if high is None else unless(score, x > high)


def _draw_censored(
    rng: np.random.Generator,
    size: Size,
    density: Family,
    *args: Values,
    left: Values = None,
    right: Values = None,
    floor: Values = None,
    ceiling: Values = None,
    until: Values = None,
    **named: Values,
) -> Values:
    """A floor or ceiling applies to a new value too. The others tell only of the old ones."""
    values = density.draw(rng, size, *args, **named)
    return np.clip(values, -np.inf if floor is None else floor, np.inf if ceiling is None else ceiling)


@family(draw=_draw_censored)
def censored(
    x: Values,
    density: Family,
    *args: Values,
    left: Values = None,
    right: Values = None,
    floor: Values = None,
    ceiling: Values = None,
    until: Values = None,
    **named: Values,
) -> Values:
    """Some values are only bounds: `censored(hours, weibull, shape, scale, right=still_running)`.

    Where `right` is true the real value is x or more, and where `left` is, x or less. A `floor` or `ceiling`
    is an instrument's limit, and a value at it or beyond stands for all that are. Where `until` is above x,
    the real value lies between the two.
    """
    density = _checked(density, "censored(y, normal, mu, sd, ceiling=100)")
    if all(each is None for each in (left, right, floor, ceiling, until)):
        raise InputError("censored needs left=, right=, floor=, ceiling= or until=, to say what is a bound")
    for name, flags, limit in (("left", left, "floor"), ("right", right, "ceiling")):
        if flags is not None and ((flags != 0) & (flags != 1)).any():
            raise InputError(f"{name}= takes true or false for each row. For a limit, write {limit}=")
    score = density(x, *args, **named)
    if until is not None:
        score = np.where(until > x, _log_mass(density, x, until, *args, **named), score)
    if left is not None:
        score = np.where(left == 1, _log_mass(density, None, x, *args, **named), score)
    if right is not None:
        score = np.where(right == 1, _log_mass(density, x, None, *args, **named), score)
    if floor is not None:
        score = np.where(x <= floor, _log_mass(density, None, floor, *args, **named), score)
    if ceiling is not None:
        score = np.where(x >= ceiling, _log_mass(density, ceiling, None, *args, **named), score)
    return score


def _components(weights: Values, parts: tuple[Values, ...]) -> tuple[Values, list[list[Values]]]:
    """The weights along a last axis, and each component as its family and parameters."""
    if isinstance(weights, list):
        whole = np.zeros((1, 1)) * sum(weights)
        weights = np.stack([each + whole for each in weights], axis=-1)
    k = weights.shape[-1]
    if not parts or not isinstance(parts[0], list):
        density = _checked(parts[0] if parts else None, "mixture(y, weights, normal, means, sds)")
        lengths = [(len(each),) if isinstance(each, list) else each.shape[-1:] for each in parts[1:]]
        if any(length not in ((), (1,), (k,)) for length in lengths):
            raise InputError(f"with {k} weights, each parameter needs 1 or {k} values along its last axis")
        return weights, [[density, *(_element(each, place) for each in parts[1:])] for place in range(k)]
    if len(parts) != k:
        raise InputError(f"a mixture of {len(parts)} parts needs as many weights, as in [share, 1 - share]")
    usage = "mixture(y, weights, (normal, mu, sd), (cauchy, mu, 5))"
    return weights, [[_checked(part[0], usage), *part[1:]] for part in parts]


def _element(vectors: Values, place: int) -> Values:
    """One component's value, in a shape that broadcasts against the rows."""
    if isinstance(vectors, list):
        return vectors[place % len(vectors)]
    return for_each_row(vectors, 2)[..., place % vectors.shape[-1]] if vectors.ndim else vectors


def _draw_mixture(rng: np.random.Generator, size: Size, weights: Values, *parts: Values) -> Values:
    weights, components = _components(weights, parts)
    values = np.stack([density.draw(rng, size, *args) for density, *args in components])
    return values[categorical.draw(rng, size, weights), *np.indices(size, sparse=True)]


@family(draw=_draw_mixture, lists=True)
def mixture(x: Values, weights: Values, *parts: Values) -> Values:
    """Each value comes from one of several components, and nobody saw which.

    `mixture(y, weights, normal, means, sds)` has them along the parameters' last axis, and
    `mixture(y, [share, 1 - share], (poisson, 0), (poisson, rate))` lists them.
    """
    weights, components = _components(weights, parts)
    logs = np.log(only_shares(weights))
    scores = (_element(logs, place) + density(x, *args) for place, (density, *args) in enumerate(components))
    return reduce(np.logaddexp, scores)
