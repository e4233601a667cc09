"""autograd for code written in plain NumPy, run on recorded arrays so that it need only run once."""

import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NoReturn

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.extend import VSpace, defvjp, defvjp_argnum, primitive, vspace
from autograd.numpy.numpy_boxes import ArrayBox
from autograd.numpy.numpy_vjps import unbroadcast_f
from autograd.tracer import getval

from tui_mcmc.models.gradients.recording import Recorded
from tui_mcmc.models.gradients.swapping import swapped


def differentiate(score: Callable[[Sequence[Any]], Any], parts: Sequence[Any], names: dict[str, Any]) -> Any:
    """The gradient of the summed score by each of `parts`, side by side. `names` are the model's globals."""

    def total(boxed: Sequence[Any]) -> Any:
        if not isinstance(summed := anp.sum(score(boxed)), _Box):
            raise TypeError("the score has no slope")
        return summed

    with _standing_in(names):
        return np.concatenate(grad(total)(tuple(parts)), axis=-1)


def _logsumexp(a: Any, axis: Any = None, keepdims: bool = False) -> Any:
    if isinstance(a, list | tuple):
        a = np.stack(a)
    top = np.max(getval(a), axis=axis, keepdims=True)
    total = np.log(np.sum(np.exp(a - top), axis=axis, keepdims=True)) + top
    return total if keepdims else np.squeeze(total, axis=axis)


_STAND_INS: dict[str, Callable[..., Any]] = {
    "logsumexp": _logsumexp,
    "log_softmax": lambda x, axis=None: x - _logsumexp(x, axis, True),
    "softmax": lambda x, axis=None: np.exp(x - _logsumexp(x, axis, True)),
}


@contextmanager
def _standing_in(names: dict[str, Any]) -> Iterator[None]:
    """SciPy's functions for mixtures take only plain arrays, so their names lead to ours for a moment."""
    special = sys.modules.get("scipy.special")
    originals = {id(getattr(special, name)): name for name in _STAND_INS} if special else {}
    with ExitStack() as stack:
        for home in [names, vars(special)] if special else []:
            for name, theirs in list(home.items()):
                if id(theirs) in originals:
                    ours = _STAND_INS[originals[id(theirs)]]
                    stack.enter_context(swapped(home, name, partial(partial, _either, ours)))
        yield


def _either(ours: Callable[..., Any], theirs: Callable[..., Any], *args: Any, **named: Any) -> Any:
    """Plain numbers, as from another thread, still go to SciPy."""
    given = [part for arg in args[:1] for part in (arg if isinstance(arg, list | tuple) else [arg])]
    return (ours if any(isinstance(part, _Box) for part in given) else theirs)(*args, **named)


def _rearranging(move: Callable[..., Any]) -> Callable[..., Any]:
    """A function that only picks or repeats elements: each one's gradient goes back to where it came from."""

    def rule(_: Any, source: Any, *args: Any, **named: Any) -> Callable[[Any], Any]:
        origins = np.ravel(move(np.arange(source.size).reshape(source.shape), *args, **named))
        return lambda g: np.reshape(np.bincount(origins, np.ravel(g), source.size), source.shape)

    moved = primitive(move)
    defvjp(moved, rule)
    return moved


@primitive
def _where(condition: Any, yes: Any, no: Any) -> Any:
    return np.where(condition, yes, no)


# autograd's own rule forgets to undo broadcasting.
defvjp(
    _where,
    None,
    lambda _, condition, yes, no: unbroadcast_f(yes, lambda g: np.where(condition, g, 0.0)),
    lambda _, condition, yes, no: unbroadcast_f(no, lambda g: np.where(condition, 0.0, g)),
)


@primitive
def _einsum(subscripts: str, *operands: Any, **named: Any) -> Any:
    return np.einsum(subscripts, *operands, **named)


def _einsum_rule(place: int, _: Any, args: Any, named: Any) -> Callable[[Any], Any]:
    """The same sum with one operand and the result exchanged. autograd's own rule needs plain numbers."""
    inputs, output = args[0].split("->")
    others, operands = inputs.split(","), list(args[1:])
    own, operand = others.pop(place - 1), operands.pop(place - 1)
    return unbroadcast_f(operand, lambda g: np.einsum(f"{','.join([output, *others])}->{own}", g, *operands))


defvjp_argnum(_einsum, _einsum_rule)

# autograd's own rule needs the slow function's value; this one lets a replay leave it out.
_logaddexp = primitive(lambda a, b: np.logaddexp(a, b))
defvjp(
    _logaddexp,
    lambda _, a, b: unbroadcast_f(a, lambda g: g / (1 + np.exp(b - a))),
    lambda _, a, b: unbroadcast_f(b, lambda g: g / (1 + np.exp(a - b))),
)

_pick = _rearranging(operator.getitem)
_MOVES = (np.take, np.repeat, np.tile, np.flip, np.diagonal, np.broadcast_to, np.delete)
_REPLACEMENTS: dict[Any, Callable[..., Any]] = {
    **{move: _rearranging(move) for move in _MOVES},
    np.where: _where,
    np.einsum: _einsum,
    np.dot: lambda a, b: anp.matmul(a, b) if np.ndim(a) and np.ndim(b) else a * b,
    np.stack: lambda arrays, axis=0: anp.concatenate([anp.expand_dims(a, axis) for a in arrays], axis),
    np.column_stack: lambda arrays: anp.concatenate([a if a.ndim > 1 else a[:, None] for a in arrays], 1),
    np.copy: lambda a: a,
    np.cumprod: lambda a, axis=None: anp.exp(anp.cumsum(anp.log(a), axis=axis)),
}


def _special(function: np.ufunc) -> Callable[..., Any]:
    """The functions of scipy.special that scores use; autograd's own wrappers take a second to import."""
    from scipy import special

    def bell(x: Any) -> Any:
        return -0.5 * np.square(x) - 0.5 * np.log(2 * np.pi)

    if function is special.betaln:
        return lambda a, b: special.gammaln(a) + special.gammaln(b) - special.gammaln(a + b)
    if function is special.xlogy:
        return lambda times, x: times * np.log(x + (times == 0))
    slopes = {
        special.gammaln: lambda y, x: special.digamma(x),
        special.expit: lambda y, x: y * (1 - y),
        special.log_expit: lambda y, x: -np.expm1(y),
        special.logit: lambda y, x: 1 / (x * (1 - x)),
        special.erf: lambda y, x: 2 / np.sqrt(np.pi) * np.exp(-np.square(x)),
        special.ndtr: lambda y, x: np.exp(bell(x)),
        special.log_ndtr: lambda y, x: np.exp(bell(x) - y),
    }
    if function not in slopes:
        raise TypeError(f"{function.__name__} has no known gradient")
    wrapped = primitive(lambda x: function(x))
    defvjp(wrapped, lambda y, x: lambda g: g * slopes[function](y, x))
    return wrapped


class _Box(ArrayBox):
    """autograd's box, made to hand `np.anything(box)` to autograd, or to fail rather than drop a gradient."""

    __slots__ = ()

    def __array_function__(self, function: Any, types: Any, args: Any, named: Any) -> Any:
        home = anp.linalg if "linalg" in function.__module__ else anp
        return (_REPLACEMENTS.get(function) or getattr(home, function.__name__))(*args, **named)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **named: Any) -> Any:
        if ufunc is np.logaddexp and method == "reduce":
            return _logsumexp(*args, **{"axis": 0, **named})
        if method != "__call__":
            raise TypeError(f"{ufunc.__name__}.{method} has no known gradient")
        named.pop("out", None)  # `a += b` makes a new `a`
        if ufunc is np.logaddexp:
            return _logaddexp(*args)
        in_numpy = getattr(np, ufunc.__name__, None) is ufunc
        return (getattr(anp, ufunc.__name__) if in_numpy else _special(ufunc))(*args, **named)

    def __array__(self, *args: Any, **named: Any) -> NoReturn:
        raise TypeError("it needs plain numbers")

    def __getitem__(self, index: Any) -> Any:
        return _pick(self, getval(index))

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise TypeError("it assigns into an array, where np.stack or np.concatenate would serve")

    def __pos__(self) -> Any:
        return self

    copy = __pos__
    dot, take, repeat, diagonal = (_REPLACEMENTS[f] for f in (np.dot, np.take, np.repeat, np.diagonal))


_Box.register(Recorded)
VSpace.register(Recorded, lambda recorded: vspace(recorded.value))
