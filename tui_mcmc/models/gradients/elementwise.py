"""Slopes of functions that work on each element alone, and of choices between them."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.core import VJPNode, primitive_vjps
from autograd.extend import defvjp, defvjp_argnum, primitive
from autograd.numpy.numpy_vjps import unbroadcast_f
from autograd.tracer import isbox, notrace_primitives

from tui_mcmc.models.gradients.recording import Recorded

Slope = Callable[..., Any]  # given the result, then the arguments
_NUDGE, _NEAR_ZERO = 1e-6, 1e-3  # a central difference of this share of a value is good to about six figures
# Those that have a value and a slope for every number, short of overflow.
_TAME = {np.add, np.subtract, np.multiply, np.negative, np.square, np.exp, np.tanh, np.sin, np.cos}


def recorded(function: Callable[..., Any], *args: Any, **named: Any) -> Any:
    """Call a function that NumPy would not hand over, so that a recording has it as one step."""
    parts = (part for arg in args for part in (arg if isinstance(arg, tuple) else [arg]))
    found = next((part for part in parts if isinstance(part, Recorded)), None)
    return function(*args, **named) if found is None else found.__array_function__(function, (), args, named)


def elementwise(function: Callable[..., Any], *slopes: Slope | None) -> Callable[..., Any]:
    """A slope that is not given is found by nudging every element at once, which costs just two calls."""

    def rule(place: int, result: Any, args: Any, _: Any) -> Callable[[Any], Any]:
        slope = slopes[place] if place < len(slopes) else None
        if slope is None:
            return unbroadcast_f(
                args[place], lambda g: g * recorded(partial(_nudged, function, place), *args)
            )
        return unbroadcast_f(args[place], lambda g: g * slope(result, *args))

    wrapped = primitive(lambda *args: recorded(function, *args))
    wrapped.elementwise = True
    defvjp_argnum(wrapped, rule)
    return wrapped


def _nudged(function: Callable[..., Any], place: int, *args: Any) -> Any:
    args = tuple(np.asarray(arg, float) if np.asarray(arg).dtype.kind == "f" else arg for arg in args)
    nudge = _NUDGE * (np.abs(args[place]) + _NEAR_ZERO)
    up, down = (function(*args[:place], args[place] + step, *args[place + 1 :]) for step in (nudge, -nudge))
    return np.nan_to_num((up - down) / (2 * nudge), posinf=0, neginf=0)


def for_ufunc(ufunc: np.ufunc) -> Callable[..., Any]:
    if ufunc is np.logaddexp:
        return _logaddexp
    if getattr(np, ufunc.__name__, None) is not ufunc:
        return _special(ufunc)
    theirs = getattr(anp, ufunc.__name__)
    return (
        theirs if theirs in primitive_vjps or theirs in notrace_primitives[Operation] else elementwise(ufunc)
    )


@cache
def _special(function: np.ufunc) -> Callable[..., Any]:
    """autograd's own wrappers of scipy.special take a second to import."""
    from scipy import special

    def bell(x: Any) -> Any:
        return -0.5 * np.square(x) - 0.5 * np.log(2 * np.pi)

    if function is special.betaln:
        return lambda a, b: special.gammaln(a) + special.gammaln(b) - special.gammaln(a + b)
    if function is special.xlogy:
        return lambda times, x: times * np.log(x + (times == 0))
    if function.signature or function.nout > 1:
        raise TypeError(f"{function.__name__} has no known gradient")
    slopes = {
        special.gammaln: lambda y, x: special.digamma(x),
        special.gamma: lambda y, x: y * special.digamma(x),
        special.expit: lambda y, x: y * (1 - y),
        special.log_expit: lambda y, x: -np.expm1(y),
        special.logit: lambda y, x: 1 / (x * (1 - x)),
        special.erf: lambda y, x: 2 / np.sqrt(np.pi) * np.exp(-np.square(x)),
        special.erfc: lambda y, x: -2 / np.sqrt(np.pi) * np.exp(-np.square(x)),
        special.ndtr: lambda y, x: np.exp(bell(x)),
        special.ndtri: lambda y, x: np.exp(-bell(y)),
        special.log_ndtr: lambda y, x: np.exp(bell(x) - y),
    }
    return elementwise(function, slopes.get(function))


# autograd's own rule needs the slow function's value; this one lets a replay leave it out.
_logaddexp = primitive(lambda a, b: np.logaddexp(a, b))
_logaddexp.elementwise = True
defvjp(
    _logaddexp,
    lambda _, a, b: unbroadcast_f(a, lambda g: g / (1 + np.exp(b - a))),
    lambda _, a, b: unbroadcast_f(b, lambda g: g / (1 + np.exp(a - b))),
)


class Operation(VJPNode):
    """One step of the score, which can be told that 0 × NaN is 0 on the way back.

    `where(x > 0, sqrt(x), 0)` sends a zero back to each root that it did not choose, and the root's slope
    there is NaN. Guarding costs two more calls, so it is done only where a NaN could arise and be dropped.
    """

    __slots__ = ("_blank", "_call", "_walked", "_wild")

    def __init__(self, value: Any, fun: Any, args: Any, named: Any, places: Any, parents: Any) -> None:
        super().__init__(value, fun, args, named, places, parents)
        ufunc = fun.fun if isinstance(fun.fun, np.ufunc) and not fun.fun.signature else None
        self._call = (value, fun, args, places) if ufunc or hasattr(fun, "elementwise") else None
        self._walked, self._wild = False, any(parent._wild for parent in parents)
        self._blank = self._call is not None and any(
            parent._blank for parent in parents
        )  # NaN or inf in data
        if self._call:
            constants = [arg for arg in args if not isinstance(arg, Recorded)]
            self._blank |= not all(np.isfinite(constant).all() for constant in constants)
            self._wild |= self._blank or ufunc not in _TAME
        if self._blank:
            self._guard()

    def initialize_root(self) -> None:
        super().initialize_root()
        self._call, self._blank, self._walked, self._wild = None, False, False, False

    def guard_back(self) -> None:
        """Guard this step and those before it, as far as any can be NaN."""
        waiting = [self]
        while waiting:
            if (step := waiting.pop())._wild and not step._walked:
                step._walked = True
                waiting += step.parents
                if not step._blank:
                    step._guard()

    def _guard(self) -> None:
        if self._call:
            value, fun, args, places = self._call
            whole = [_stretched(arg, value) if place in places else arg for place, arg in enumerate(args)]
            plain = primitive_vjps[fun](places, value, whole, {})
            gathered = [unbroadcast_f(args[place], lambda slope: slope) for place in places]
            self.vjp = lambda g: [  # type: ignore[misc]
                gather(np.where(g == 0, 0.0, slope)) for gather, slope in zip(gathered, plain(g), strict=True)
            ]


notrace_primitives[Operation] = notrace_primitives[VJPNode]


def _stretched(value: Any, like: Any) -> Any:
    return value if value.shape == like.shape else value + np.zeros(like.shape)


def where(condition: Any, yes: Any, no: Any) -> Any:
    for branch in filter(isbox, (yes, no)):
        branch._node.guard_back()
    return _where(condition != 0 if isbox(condition) else condition, yes, no)


# autograd's own rule forgets to undo broadcasting.
_where = primitive(lambda condition, yes, no: np.where(condition, yes, no))
defvjp(
    _where,
    None,
    lambda _, condition, yes, no: unbroadcast_f(yes, lambda g: np.where(condition, g, 0.0)),
    lambda _, condition, yes, no: unbroadcast_f(no, lambda g: np.where(condition, 0.0, g)),
)
