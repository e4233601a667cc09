"""Slips in the terms that a model yields: one thrown away, counted many times, or lacking its Jacobian."""

import dis
import inspect
import operator
from collections.abc import Iterator
from itertools import pairwise
from math import prod
from types import CodeType
from typing import Any

import numpy as np

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.models.checks.watching import Curve, Density, Lineage, Site, Watch, ancestors
from tui_mcmc.models.language.source import place

_SUMS = (np.add, np.subtract, np.negative, np.positive, np.sum, np.ndarray.sum)


def check_yields(seen: Watch) -> None:
    _check_lost(seen)
    _check_started(seen)
    _check_repeated(seen)
    _check_jacobians(seen)


def mistake_at(site: Site, sentence: str) -> InputError:
    return InputError(f"{place(*site)}: {sentence}")


def _check_lost(seen: Watch) -> None:
    """A density must be used. Other values may lie idle under a name, but not be dropped as they are made."""
    used = ancestors(seen.used)
    wanted = ancestors(origin for origin in seen.origins if origin.kept) | used
    fruitful = {origin.site for origin in wanted}
    last = {origin.site: origin for origin in seen.origins}
    counted = {origin.site for origin in used if origin.density and origin.in_helper}
    for origin in seen.origins:
        # A helper may work out several densities, for a caller that wants only some.
        if origin.density and origin not in used and not (origin.in_helper and origin.site in counted):
            what = f"{origin.density.name}(...)"
        elif origin is last[origin.site] and origin.site not in fruitful and _like_a_term(origin):
            what = "this"
        else:
            continue
        raise mistake_at(origin.site, f"{what} is not part of the score. Put `yield` before it.")


def _like_a_term(origin: Lineage) -> bool:
    """A helper may be called for another purpose, so what it gives must at least be a penalty."""
    return origin.negative if origin.in_helper else origin.function in (*_SUMS, np.multiply, np.divide)


def _check_started(seen: Watch) -> None:
    """A generator that is never started makes no value to watch, so its call is sought in the bytecode."""
    named = {name: f.__code__ for name, f in seen.posterior.scope.items() if inspect.isfunction(f)}
    for code in seen.generators:
        known = named | {each.co_name: each for each in code.co_consts if isinstance(each, CodeType)}
        idle = [n for n, c in known.items() if c.co_flags & inspect.CO_GENERATOR and c not in seen.generators]
        steps = [(step.positions and step.positions.lineno, step) for step in dis.get_instructions(code)]
        dropped = {n for (n, a), (_, b) in pairwise(steps) if "CALL" in a.opname and b.opname == "POP_TOP"}
        for line, step in steps:
            if line and line in dropped and step.opname.startswith("LOAD") and step.argval in idle:
                sentence = (
                    f"{printable(step.argval)}(...) is not part of the score. Put `yield from` before it."
                )
                raise mistake_at(Site(code.co_filename, line), sentence)


def summands(term: Lineage) -> Iterator[tuple[Lineage, int]]:
    """What is added up to make a term, and how many times broadcasting repeats each."""
    waiting, met = [(term, 1)], set()
    while waiting:
        origin, times = entry = waiting.pop()
        if entry in met:
            continue
        met.add(entry)
        if origin.function is operator.getitem and prod(origin.shape) == prod(origin.parents[0].shape):
            waiting.append((origin.parents[0], times))  # as in lkj(link, 2)[:, None]
        elif origin.function in _SUMS:
            size = prod(origin.shape)
            waiting += [(each, times * max(1, size // max(1, prod(each.shape)))) for each in origin.parents]
        else:
            yield entry


def is_table(seen: Watch, line: int, shape: tuple[int, ...]) -> bool:
    """Whether a term with several axes is a density of that many values, and not of fewer, repeated."""
    terms = [term for at, term in seen.terms if (at, term.shape) == (line, shape)]
    densities = [origin.density for term in terms for origin, _ in summands(term)]
    values = [np.shape(each.value)[each.of != "data" :] if each else () for each in densities]
    return bool(values) and all(value[: len(shape) - 1] == shape[1:] for value in values)


def _check_repeated(seen: Watch) -> None:
    for line, term in seen.terms:
        for origin, times in summands(term):
            if times > 1 and (density := origin.density) and density.source and density.source.curve:
                raise seen.posterior.mistake(
                    f"{_spelt(density, density.source.curve)} is added to {times:,} values, so it would "
                    f"count {times:,} times. Give it a `yield` of its own.",
                    line,
                )


def _spelt(density: Density, curve: Curve) -> str:
    def number(value: Any) -> str:
        return f"{value:g}" if isinstance(value, int | float) else "..."

    value = printable(curve.dial) if density.of == "dial" else "..."
    return f"{density.name}({', '.join([value, *map(number, density.parameters)])})"


def _check_jacobians(seen: Watch) -> None:
    """A density of log(sd) is no prior for sd. Beside a true prior it passes, as a measurement."""
    parts = [origin for _, term in seen.terms for origin, _ in summands(term)]
    by_hand = {origin.dials for origin in parts if not origin.density}  # a Jacobian, or a prior
    curves = [
        (origin, source.curve)
        for origin in parts
        if origin.density and (source := origin.density.source) and source.curve
    ]
    with_prior = {value for _, curve in curves if _straight(curve) for value in curve.elements.flat}
    sizes = {quantity.name: len(quantity.names) for quantity in seen.posterior.dials}
    for origin, curve in curves:
        rises = np.diff(curve.outputs.astype(float))
        if (
            ((rises > 0).all() or (rises < 0).all())
            and prod(origin.shape) <= seen.walkers * sizes[curve.dial]
            and not with_prior.issuperset(curve.elements.flat)
            and frozenset([curve.dial]) not in by_hand
        ):
            name = printable(curve.dial)
            raise mistake_at(
                origin.site,
                f"this is a density of a function of {name}, which is not a prior for {name}: it lacks the "
                f"Jacobian. Make that function the dial, or give {name} itself a density, as in "
                f"lognormal({name}, 0, 1), or also yield the log of the function's slope.",
            )


def _straight(curve: Curve) -> bool:
    with np.errstate(all="ignore"):
        slopes = np.diff(curve.outputs.astype(float)) / np.diff(curve.inputs)
    return bool(np.allclose(slopes, slopes[0], rtol=1e-3, atol=0))
