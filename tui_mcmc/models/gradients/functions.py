"""NumPy's functions that autograd lacks or gets wrong, made of those that it can follow."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.extend import defvjp, defvjp_argnum, primitive
from autograd.numpy.numpy_vjps import unbroadcast_f
from autograd.tracer import getval, isbox

from tui_mcmc.logpdf.vectors import root_or_nan
from tui_mcmc.models.gradients.elementwise import recorded, where


def _rearranging(move: Callable[..., Any]) -> Callable[..., Any]:
    """A function that only picks or repeats elements: each one's gradient goes back to where it came from."""

    def rule(_: Any, source: Any, *args: Any, **named: Any) -> Callable[[Any], Any]:
        origins = np.ravel(recorded(move, np.arange(source.size).reshape(source.shape), *args, **named))
        return lambda g: np.reshape(np.bincount(origins, np.ravel(g), source.size), source.shape)

    moved = primitive(lambda *args, **named: recorded(move, *args, **named))
    defvjp(moved, rule)
    return moved


pick = _rearranging(operator.getitem)


@primitive
def _explicit_einsum(subscripts: str, *operands: Any, **named: Any) -> Any:
    return np.einsum(subscripts, *operands, **named)


def _einsum_rule(place: int, _: Any, args: Any, named: Any) -> Callable[[Any], Any]:
    """The same sum with one operand and the result exchanged. autograd's own rule needs plain numbers."""
    inputs, output = args[0].split("->")
    others, operands = inputs.split(","), list(args[1:])
    own, operand = others.pop(place - 1), operands.pop(place - 1)
    return unbroadcast_f(operand, lambda g: np.einsum(f"{','.join([output, *others])}->{own}", g, *operands))


defvjp_argnum(_explicit_einsum, _einsum_rule)


def _einsum(subscripts: str, *operands: Any, **named: Any) -> Any:
    if "->" not in subscripts:
        once = sorted(letter for letter in subscripts if letter.isalpha() and subscripts.count(letter) == 1)
        subscripts += "->" + "..." * ("..." in subscripts) + "".join(once)
    return _explicit_einsum(subscripts, *operands, **named)


@primitive
def _cholesky(a: Any) -> Any:
    """NaN where there is no root, since an error at one wild guess would cost every walker its gradient."""
    return recorded(root_or_nan, a)


def _cholesky_rule(root: Any, _: Any) -> Callable[[Any], Any]:
    """Murray (2016), with one inverse where autograd's own rule solves twice."""

    def back(g: Any) -> Any:
        inverse, size = np.linalg.inv(root), root.shape[-1]
        lower = (np.swapaxes(root, -1, -2) @ g) * ((np.tri(size) - np.eye(size) / 2) / 2)
        return np.swapaxes(inverse, -1, -2) @ (lower + np.swapaxes(lower, -1, -2)) @ inverse

    return back


defvjp(_cholesky, _cholesky_rule)


def array(parts: Any, *_: Any, ndmin: int = 0, **__: Any) -> Any:
    """One array from nested lists. Its type is always a float's."""
    whole = np.stack([array(part) for part in parts]) if isinstance(parts, list | tuple) else parts
    missing = ndmin - np.ndim(whole)
    return np.reshape(whole, (1,) * missing + np.shape(whole)) if missing > 0 else whole


def logsumexp(a: Any, axis: Any = None, b: Any = None, keepdims: bool = False) -> Any:
    a = array(a)
    top = np.max(getval(a), axis=axis, keepdims=True)
    terms = np.exp(a - top) if b is None else array(b) * np.exp(a - top)
    total = np.log(np.sum(terms, axis=axis, keepdims=True)) + top
    return total if keepdims else np.squeeze(total, axis=axis)


def _sort(a: Any, axis: int | None = -1, **_: Any) -> Any:
    a, axis = (np.ravel(a), -1) if axis is None else (a, axis)
    return np.take_along_axis(a, np.argsort(a, axis=axis), axis)


def _quantile(a: Any, q: float, axis: int | None = None, keepdims: bool = False) -> Any:
    rising, along = _sort(a, axis), axis or 0
    places = np.arange(rising.shape[along])
    weights = np.maximum(1 - np.abs(places - float(q) * places[-1]), 0)
    return _average(rising, along, weights, keepdims=keepdims)


def _average(a: Any, axis: Any = None, weights: Any = None, *, keepdims: bool = False) -> Any:
    if weights is None:
        return np.mean(a, axis=axis, keepdims=keepdims)
    if np.shape(weights) != np.shape(a):
        weights = np.reshape(weights, (-1, *[1] * (np.ndim(a) - 1 - axis % np.ndim(a))))
    total = partial(np.sum, axis=axis, keepdims=keepdims)
    return total(a * weights) / total(weights + np.zeros(np.shape(a)))


def _nansum(a: Any, *args: Any, **named: Any) -> Any:
    return np.sum(where(np.isnan(a), 0.0, a), *args, **named)


def _norm(x: Any, ord: float | None = None, axis: Any = None, keepdims: bool = False) -> Any:
    if ord is not None and x.ndim > 1 and not isinstance(axis, int):
        return anp.linalg.norm(x, ord, axis)
    if ord == np.inf:
        return np.max(np.abs(x), axis=axis, keepdims=keepdims)
    return np.sum(np.abs(x) ** (ord or 2), axis=axis, keepdims=keepdims) ** (1 / (ord or 2))


def _interp(x: Any, xp: Any, fp: Any) -> Any:
    xp, fp = (each if isbox(each) else np.asarray(each, float) for each in (xp, fp))
    left = np.clip(recorded(np.searchsorted, getval(xp), getval(x)), 1, len(xp) - 1) - 1
    share = (x - pick(xp, left)) / pick(np.diff(xp), left)
    return pick(fp, left) + _clip(share, 0, 1) * pick(np.diff(fp), left)


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = (min if a_min is None else a_min), (max if a_max is None else a_max)
    a = a if low is None else np.maximum(a, low)
    return a if high is None else np.minimum(a, high)


def polyval(p: Any, x: Any) -> Any:
    return reduce(lambda total, coefficient: total * x + coefficient, p, 0 * x)


def _diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    edge = np.zeros([1 if place == axis % a.ndim else length for place, length in enumerate(a.shape)])
    if prepend is not None:
        a = np.concatenate([prepend + edge, a], axis)
    if append is not None:
        a = np.concatenate([a, append + edge], axis)
    for _ in range(n):
        a = _along(a, axis, np.s_[1:]) - _along(a, axis, np.s_[:-1])
    return a


def _along(a: Any, axis: int, part: slice) -> Any:
    return a[(np.s_[:],) * (axis % a.ndim) + (part,)]


def _trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Any:
    y = np.moveaxis(y, axis, -1)
    widths = dx if x is None else np.diff(x if np.ndim(x) == 1 else np.moveaxis(x, axis, -1))
    return np.sum(widths * (y[..., 1:] + y[..., :-1]), axis=-1) / 2


def laid_out(arrange: Callable[..., Any], *parts: Any) -> Any:
    """For any function that only places its parts' elements: see where it puts their numbers."""
    parts = tuple(part if isbox(part) else np.asarray(part, float) for part in parts)
    ends = np.cumsum([part.size for part in parts])
    numbers = [np.arange(end - p.size, end).reshape(p.shape) for p, end in zip(parts, ends, strict=True)]
    return np.concatenate([np.ravel(part) for part in parts])[arrange(*numbers)]


def _pad(a: Any, pad_width: Any, mode: Any = "constant", constant_values: float = 0) -> Any:
    filling = {"constant_values": a.size} if mode == "constant" else {}
    return laid_out(lambda a, _: np.pad(a, pad_width, mode, **filling), a, constant_values)


def _linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, *, axis: int = 0) -> Any:
    shares = np.linspace(0, 1, num, endpoint).reshape(-1, *[1] * np.ndim(stop - start))
    return np.moveaxis(start + shares * (stop - start), 0, axis)


def _convolve(a: Any, v: Any, mode: str = "full") -> Any:
    long, short = sorted((a, v), key=len, reverse=True)
    n, k = len(long), len(short)
    full = np.pad(long, k - 1)[np.arange(n + k - 1)[:, None] + np.arange(k)[::-1]] @ short
    return {"full": full, "same": full[(k - 1) // 2 :][:n], "valid": full[k - 1 : n]}[mode]


def _select(conditions: Any, choices: Any, default: Any = 0) -> Any:
    for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
        default = where(condition, choice, default)
    return default


def _cumprod(a: Any, axis: int | None = None) -> Any:
    return np.cumprod(np.sign(getval(a)), axis=axis) * np.exp(np.cumsum(np.log(np.abs(a)), axis=axis))


def _diagonal(a: Any, offset: int = 0) -> Any:
    return np.diagonal(a, offset, -2, -1)


_MOVES = (np.take, np.take_along_axis, np.repeat, np.tile, np.flip, np.diagonal, np.broadcast_to, np.delete)
REPLACEMENTS: dict[Any, Callable[..., Any]] = {
    **{move: _rearranging(move) for move in _MOVES},
    np.append: lambda a, b, axis=None: (
        np.concatenate([np.ravel(a), np.ravel(b)]) if axis is None else np.concatenate([a, b], axis)
    ),
    np.average: _average,
    np.broadcast_arrays: lambda *arrays: [a + 0 * sum(arrays) for a in arrays],
    np.choose: lambda a, choices: laid_out(lambda *choices: np.choose(a, choices), *choices),
    np.clip: _clip,
    np.column_stack: lambda arrays: anp.concatenate([a if a.ndim > 1 else a[:, None] for a in arrays], 1),
    np.convolve: _convolve,
    np.copy: lambda a: a,
    np.cumprod: _cumprod,
    np.diff: _diff,
    np.dot: lambda a, b: anp.matmul(a, b) if np.ndim(a) and np.ndim(b) else a * b,
    np.dstack: lambda arrays: laid_out(lambda *arrays: np.dstack(arrays), *arrays),
    np.einsum: _einsum,
    np.inner: lambda a, b: np.dot(a, np.transpose(b)),
    np.insert: lambda a, at, values, axis=None: laid_out(
        lambda a, new: np.insert(a, at, new, axis), a, values
    ),
    np.interp: _interp,
    np.linalg.cholesky: _cholesky,
    np.linalg.diagonal: _diagonal,
    np.linalg.eigvalsh: lambda a: np.linalg.eigh(a)[0],
    np.linalg.matrix_power: lambda a, n: reduce(np.matmul, [a] * n),
    np.linalg.multi_dot: partial(reduce, np.matmul),
    np.linalg.norm: _norm,
    np.linspace: _linspace,
    np.matrix_transpose: lambda a: np.swapaxes(a, -1, -2),
    np.median: lambda a, axis=None, keepdims=False: _quantile(a, 0.5, axis, keepdims),
    np.nanmean: lambda a, *args, **named: _nansum(a, *args, **named) / np.sum(a == a, *args, **named),
    np.nansum: _nansum,
    np.outer: lambda a, b: np.ravel(a)[:, None] * np.ravel(b),
    np.pad: _pad,
    np.percentile: lambda a, q, *args, **named: _quantile(a, q / 100, *args, **named),
    np.polyval: polyval,
    np.ptp: lambda a, *args, **named: np.max(a, *args, **named) - np.min(a, *args, **named),
    np.quantile: _quantile,
    np.select: _select,
    np.sort: _sort,
    np.stack: lambda arrays, axis=0: anp.concatenate([anp.expand_dims(a, axis) for a in arrays], axis),
    np.trace: lambda a, *args, **named: np.sum(np.diagonal(a, *args, **named), axis=-1),
    np.trapezoid: _trapezoid,
    np.vecdot: lambda a, b, axis=-1: np.sum(a * b, axis=axis),
    np.where: where,
}
if hasattr(np, "matvec"):  # from NumPy 2.2
    REPLACEMENTS[np.matvec] = lambda a, b: (a @ b[..., None])[..., 0]
# What `ufunc.reduce` and `ufunc.accumulate` do.
METHODS: dict[tuple[np.ufunc, str], Callable[..., Any]] = {
    (np.add, "accumulate"): np.cumsum,
    (np.add, "reduce"): np.sum,
    (np.logaddexp, "reduce"): logsumexp,
    (np.maximum, "reduce"): np.max,
    (np.minimum, "reduce"): np.min,
    (np.multiply, "accumulate"): np.cumprod,
    (np.multiply, "reduce"): np.prod,
}
