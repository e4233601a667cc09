"""Run a model once on arrays that remember where they came from, to learn what each density is a density of.

Only the checks run this way. Once a value is handed to code that wants plain numbers, such as a solver, it
counts as used and is followed no further.
"""

import inspect
import operator
import traceback
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from types import CodeType
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from tui_mcmc.core.arrays import Array
from tui_mcmc.logpdf.family import watched_by
from tui_mcmc.models.language.data import Codes
from tui_mcmc.models.language.definition import Labelled
from tui_mcmc.models.language.posterior import Posterior
from tui_mcmc.models.language.rebinding import distribution_through

_GRID = np.linspace(-4, 4, 17)  # across a dial's range, on the scale that the walker roams


class Site(NamedTuple):
    """A line of the model, or of a generator that it yields from."""

    path: str
    line: int


class Curve(NamedTuple):
    """A value each of whose elements is the same function of one element of one dial."""

    dial: str
    elements: Array  # the dial's own, laid out as the value is
    inputs: Array  # a grid across the dial's range
    outputs: Array  # the function on that grid


@dataclass(eq=False)
class Lineage:
    """How a value was made. It does not keep the value, so a long loop costs little memory."""

    function: Any  # None for a dial itself
    parents: tuple["Lineage", ...]
    dials: frozenset[str]
    shape: tuple[int, ...]
    site: Site
    in_helper: bool = False
    curve: Curve | None = None
    density: "Density | None" = None
    negative: bool = False  # for every walker, once summed
    with_array: bool = False  # whether a plain array went into it, other than as an index
    kept: bool = False  # by a name or a list, when the model moved on to another line


@dataclass(eq=False)
class Density:
    """One call of a density, with plain arrays for its value and parameters."""

    name: str
    family: Any  # a logpdf Family, or a method of scipy.stats
    value: Any
    parameters: tuple[Any, ...]
    named: dict[str, Any]
    source: Lineage | None  # of the value, if it came from the dials
    walkers: int

    @property
    def of(self) -> Literal["data", "dial", "function"]:
        """A density of data is an observation, and one of a dial is its prior."""
        if self.source is None:
            through_a_solver = np.ndim(self.value) > 1 and len(self.value) == self.walkers
            return "function" if through_a_solver else "data"
        curve = self.source.curve
        picked = curve and np.array_equal(curve.inputs, curve.outputs)
        return "dial" if picked or self.source.function is None else "function"


@dataclass(eq=False)
class Watch:
    """What one run of a model did."""

    posterior: Posterior
    walkers: int
    origins: list[Lineage] = field(default_factory=list)
    terms: list[tuple[int, Lineage]] = field(default_factory=list)  # each with the line that yields it
    used: set[Lineage] = field(default_factory=set)  # yielded, returned, or turned into plain numbers
    labelled: list[tuple[Lineage, tuple[str, ...]]] = field(default_factory=list)
    whole_numbers: list[tuple[Lineage, Any, int]] = field(default_factory=list)  # picked, index, axis
    factors: list[tuple[Lineage, Any]] = field(default_factory=list)  # codes or zeros, with each product
    generators: set[CodeType] = field(default_factory=set)  # those that ran
    _fresh: list[tuple[Lineage, weakref.ref["Watched"]]] = field(default_factory=list)

    def call(self, function: Any, *args: Any, **named: Any) -> Any:
        """Call a NumPy function on the plain arrays, and watch what it gives."""
        given = list(_watched_in([args, list(named.values())]))
        value = function(*_plain(args), **{name: _plain(each) for name, each in named.items()})
        if not isinstance(value, np.ndarray | np.generic):
            self.used.update(each.origin for each in given)
            return value
        result = self.note(value, function, given)
        result.origin.curve = None if named else _curve(function, args)
        operands = args[:1] if function in (operator.getitem, np.take) else args
        result.origin.with_array = any(isinstance(a, np.ndarray) and a.size > 1 for a in operands)
        if function in (operator.getitem, np.take):
            picks = _by_axis(args[1]) if function is operator.getitem else {named.get("axis") or -1: args[1]}
            self.whole_numbers += [(result.origin, i, a) for a, i in picks.items() if np.ndim(_plain(i)) == 1]
        elif function is np.multiply:
            self.factors += [(result.origin, a) for a in args if _worth_keeping(a)]
        return result

    def density(self, name: str, formula: Callable[..., Any], *args: Any, **named: Any) -> Any:
        plain, plain_named = _plain(args), {key: _plain(each) for key, each in named.items()}
        score = formula(*plain, **plain_named)
        result = self.note(score, formula, list(_watched_in([args, list(named.values())])))
        value = args[0] if args else next(named[key] for key in ("x", "k", "counts") if key in named)
        plain_named = {key: each for key, each in plain_named.items() if key not in ("x", "k", "counts")}
        source = value.origin if isinstance(value, Watched) else None
        result.origin.density = Density(
            name, formula, _plain(value), plain[1:], plain_named, source, self.walkers
        )
        return result

    def scipy_method(self, family: Any, name: str, *args: Any, **named: Any) -> Any:
        method = getattr(family, name)
        if name in ("logpdf", "logpmf") and any(True for _ in _watched_in([args, list(named.values())])):
            return self.density(f"{family.name}.{name}", method, *args, **named)
        return method(*args, **named)

    def note(self, value: Any, function: Any, given: Iterable["Watched"]) -> "Watched":
        parents = tuple(each.origin for each in given)
        dials = frozenset[str]().union(*(parent.dials for parent in parents))
        origin = Lineage(function, parents, dials, np.shape(value), *self._site())
        if origin.in_helper and origin.shape[:1] == (self.walkers,) and value.dtype.kind == "f":
            origin.negative = bool((value.reshape(self.walkers, -1).sum(axis=1) < 0).all())
        if self._fresh and self._fresh[-1][0].site != origin.site:
            self.settle()
        self.origins.append(origin)
        self._fresh.append((origin, weakref.ref(result := Watched(value, origin, self))))
        return result

    def settle(self) -> None:
        for origin, value in self._fresh:
            origin.kept = value() is not None
        self._fresh.clear()

    def _site(self) -> tuple[Site, bool]:
        """A value does not know its line, and a message needs one, so it is read from the stack."""
        in_helper = False
        for frame, line in traceback.walk_stack(inspect.currentframe()):
            code = frame.f_code
            if code is _run.__code__:
                break
            if frame.f_globals is self.posterior.scope:
                if code.co_flags & inspect.CO_GENERATOR and code.co_name != "<genexpr>":
                    self.generators.add(code)
                    return Site(code.co_filename, line), in_helper
                in_helper = True
        return Site(self.posterior.path, self.posterior.line), True


def _leaving(convert: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: "Watched", *args: Any, **named: Any) -> Any:
        self.watch.used.add(self.origin)
        return convert(self.array, *args, **named)

    return method


class Watched(NDArrayOperatorsMixin):
    """Stands in for an array. A subclass of NumPy's would not see itself being turned into a plain one."""

    def __init__(self, array: Any, origin: Lineage, watch: Watch) -> None:
        self.array, self.origin, self.watch = array, origin, watch

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **named: Any) -> Any:
        result = self.watch.call(ufunc if method == "__call__" else getattr(ufunc, method), *args, **named)
        for target in named.get("out", ()):
            if isinstance(target, Watched):
                target.origin = result.origin
            if not isinstance(target, Watched) or target.array.base is not None:
                self.watch.used.add(result.origin)  # it may be read through another array
        return result

    def __array_function__(self, function: Any, types: Any, args: Any, named: Any) -> Any:
        result = self.watch.call(function, *args, **named)
        if "out" in named:
            self.watch.used.add(result.origin)
        return result

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if callable(getattr(self.array, name)):
            return partial(self.watch.call, getattr(type(self.array), name), self)
        return self.watch.call(getattr, self, name)

    def __getitem__(self, index: Any) -> Any:
        return self.watch.call(operator.getitem, self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self.watch.call(operator.setitem, self, index, value)
        self.origin = self.watch.note(self.array, operator.setitem, _watched_in([self, value])).origin
        self.watch.used.add(self.origin)

    __array__, __len__, __bool__ = _leaving(np.array), _leaving(len), _leaving(bool)
    __float__, __int__, __index__ = _leaving(float), _leaving(int), _leaving(operator.index)
    __repr__, __format__ = _leaving(repr), _leaving(format)


def watch(posterior: Posterior, guesses: Array) -> Watch | None:
    """If the model insists on plain dials, only its densities are followed; None if it refuses those too."""
    for follow_dials in (True, False):
        seen = Watch(posterior, len(guesses))
        with suppress(Exception), np.errstate(all="ignore"), watched_by(seen.density):
            seen.posterior = posterior.rebound(partial(distribution_through, seen.scipy_method))
            _run(seen, guesses, follow_dials)
            return seen
    return None


def _run(seen: Watch, guesses: Array, follow_dials: bool) -> None:
    posterior = seen.posterior
    values = posterior.values(posterior.split(guesses))[0]
    for (name, *_), dial in posterior.dials.items() if follow_dials else ():
        origin = Lineage(
            None, (), frozenset([name]), values[name].shape, Site(posterior.path, posterior.line)
        )
        grid = dial.transform.span.constrain(_GRID)[0]
        origin.curve = Curve(name, values[name].copy(), grid, grid)
        values[name] = Watched(values[name], origin, seen)
    running = posterior.run(values, np.random.default_rng(0))
    frame = running.gi_frame  # held, so that the model's names outlive its last line
    seen.generators.add(frame.f_code)
    try:
        while True:
            if isinstance(term := next(running), Watched):
                seen.terms.append((frame.f_lineno, term.origin))
                seen.used.add(term.origin)
    except StopIteration as stop:
        seen.settle()
        for value in stop.value.values() if isinstance(stop.value, Mapping) else [stop.value]:
            if isinstance(value, Labelled) and isinstance(value.values, Watched):
                seen.labelled.append((value.values.origin, tuple(map(str, value.labels))))
            seen.used.update(each.origin for each in _watched_in(value))


def ancestors(origins: Iterable[Lineage]) -> set[Lineage]:
    """These, and all that they were made from."""
    found, waiting = set(), list(origins)
    while waiting:
        if (origin := waiting.pop()) not in found:
            found.add(origin)
            waiting += origin.parents
    return found


def _curve(function: Any, args: tuple[Any, ...]) -> Curve | None:
    """Picking elements keeps a curve, as does arithmetic with single numbers or with the same elements."""
    curves = [arg.origin.curve for arg in args if isinstance(arg, Watched)]
    if not curves or (first := curves[0]) is None:
        return None
    if function is operator.getitem and len(curves) == 1:
        return first._replace(elements=first.elements[_plain(args[1])])
    if (
        isinstance(function, np.ufunc)
        and function.signature is None
        and all(each and np.array_equal(each.elements, first.elements) for each in curves)
        and all(isinstance(arg, Watched) or np.ndim(arg) == 0 for arg in args)
    ):
        on_grid = [arg.origin.curve.outputs if isinstance(arg, Watched) else arg for arg in args]  # type: ignore[union-attr]
        return first._replace(outputs=function(*on_grid))
    return None


def _by_axis(index: Any) -> dict[int, Any]:
    """The parts of an index. Those after `...` count their axes from the end."""
    parts = [part for part in (index if isinstance(index, tuple) else (index,)) if part is not None]
    gap = next((place for place, part in enumerate(parts) if part is Ellipsis), len(parts))
    return {place - len(parts) * (place > gap): part for place, part in enumerate(parts) if place != gap}


def _worth_keeping(factor: Any) -> bool:
    return isinstance(factor, Codes) or (type(factor) is np.ndarray and factor.ndim == 1 and not factor.any())


def _plain(thing: Any) -> Any:
    if type(thing) in (list, tuple):
        return type(thing)(map(_plain, thing))
    return thing.array if isinstance(thing, Watched) else thing


def _watched_in(thing: Any) -> Iterator[Watched]:
    if isinstance(thing, Watched):
        yield thing
    elif isinstance(thing, list | tuple):
        for part in thing:
            yield from _watched_in(part)
