"""Stand-ins for the library functions that would turn a value into plain numbers, and lose its gradient."""

import math
import sys
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np
from autograd.tracer import isbox

from tui_mcmc.logpdf import multivariate_normal, normal
from tui_mcmc.models.gradients.elementwise import elementwise
from tui_mcmc.models.gradients.functions import array, laid_out, logsumexp, polyval
from tui_mcmc.models.gradients.recording import Recorded
from tui_mcmc.models.language.rebinding import distribution_through

_SAME_IN_NUMPY = ("exp", "expm1", "log1p", "log10", "sqrt", "sin", "cos", "tan", "tanh", "fabs", "isfinite")
# Splines, polynomials and special functions work on each element alone. Any that does not fails its check.
_CURVES = ("scipy.interpolate", "numpy.polynomial", "scipy.special._basic")
_GIVEN_LISTS = ("sum", "mean", "prod", "max", "min", "cumsum", "diag", "dot", "polyval", "interp", "average")


def _with_arrays(function: Callable[..., Any], *args: Any, **named: Any) -> Any:
    """NumPy does not look inside a list for an argument that it should hand the call to."""
    return function(*(array(arg) if _followed(arg) else arg for arg in args), **named)


def _special(name: str, *args: Any) -> Any:
    from scipy import special

    return getattr(special, name)(*args)


def _cholesky(a: Any, lower: bool = False, **_: Any) -> Any:
    return np.linalg.cholesky(a) if lower else np.linalg.cholesky(a).mT


def _cho_solve(factor: tuple[Any, bool], b: Any, **_: Any) -> Any:
    root = np.tril(factor[0]) if factor[1] else np.triu(factor[0]).mT
    return np.linalg.solve(root.mT, np.linalg.solve(root, b))


_STAND_INS: dict[str, dict[str, Any]] = {
    "math": {
        **{name: getattr(np, name) for name in _SAME_IN_NUMPY},
        "erf": partial(_special, "erf"),
        "lgamma": partial(_special, "gammaln"),
        "log": lambda x, base=math.e: np.log(x) / np.log(base),
        "pow": np.power,
    },
    "numpy": {
        **dict.fromkeys(("array", "asarray", "asanyarray", "ascontiguousarray"), array),
        **{name: partial(_with_arrays, getattr(np, name)) for name in _GIVEN_LISTS},
        "full": lambda shape, fill_value, dtype=None: fill_value + np.zeros(shape),
    },
    "numpy.polynomial.polynomial": {"polyval": lambda x, c: polyval(c[::-1], x)},
    "scipy.integrate": {"trapezoid": np.trapezoid},
    "scipy.linalg": {
        "cho_factor": lambda a, lower=False, **_: (_cholesky(a, lower), lower),
        "cho_solve": _cho_solve,
        "cholesky": _cholesky,
        "inv": lambda a, **_: np.linalg.inv(a),
        "solve": lambda a, b, **_: np.linalg.solve(a, b),
        "solve_triangular": lambda a, b, lower=False, **_: np.linalg.solve(
            np.tril(a) if lower else np.triu(a), b
        ),
    },
    "scipy.special": {
        "log_softmax": lambda x, axis=None: array(x) - logsumexp(x, axis, keepdims=True),
        "logsumexp": logsumexp,
        "softmax": lambda x, axis=None: np.exp(array(x) - logsumexp(x, axis, keepdims=True)),
    },
}


def stand_in(thing: Any) -> Any:
    """What to call in place of a library's function, which still gets every call with plain numbers."""
    name = getattr(thing, "__name__", "") if callable(thing) else ""
    for library, ours in _STAND_INS.items():
        if name in ours and _is_from(library, name, thing):
            return partial(_either, ours[name], thing)
    if thing is np.c_ or thing is np.r_:
        return _Joiner(thing)
    if _is_from("scipy.stats", "multivariate_normal", thing):
        return _Object(thing, logpdf=partial(_either, _multivariate_normal, thing.logpdf))
    kind = thing if isinstance(thing, FunctionType) else type(thing)
    if callable(thing) and str(kind.__module__).startswith(_CURVES):
        return _Object(thing, __call__=partial(_either, partial(_curve, thing), thing))
    return distribution_through(_distribution, thing)


def _is_from(library: str, name: str, thing: Any) -> bool:
    """Without importing the library, which a model that has not done so does not need."""
    return library in sys.modules and getattr(sys.modules[library], name) is thing


class _Object:
    """Another object, with some of its methods replaced."""

    def __init__(self, theirs: Any, **ours: Any) -> None:
        self._theirs, self._ours = theirs, ours

    def __getattr__(self, name: str) -> Any:
        return self._ours.get(name) or getattr(self._theirs, name)

    def __call__(self, *args: Any, **named: Any) -> Any:
        return self._ours.get("__call__", self._theirs)(*args, **named)


class _Joiner(_Object):
    """np.c_ or np.r_."""

    def __getitem__(self, parts: Any) -> Any:
        if not _followed(parts):
            return self._theirs[parts]
        return laid_out(lambda *parts: self._theirs[parts], *parts)


def _curve(function: Callable[..., Any], *args: Any, **named: Any) -> Any:
    return elementwise(partial(function, **named))(*args)


def _multivariate_normal(x: Any, mean: Any = None, cov: Any = 1) -> Any:
    x, cov = array(x), array(cov)
    covariance = cov if np.ndim(cov) == 2 else cov * np.eye(np.shape(x)[-1])
    return multivariate_normal(x, 0 if mean is None else array(mean), covariance)


def _either(ours: Callable[..., Any], theirs: Callable[..., Any], *args: Any, **named: Any) -> Any:
    return (ours if _followed([args, list(named.values())]) else theirs)(*args, **named)


def _followed(thing: Any) -> bool:
    if isinstance(thing, list | tuple):
        return any(map(_followed, thing))
    return isbox(thing) or isinstance(thing, Recorded)


def _distribution(family: Any, method: str, *args: Any, **named: Any) -> Any:
    if (family.name, method) == ("norm", "logpdf") and args:
        return (lambda x, loc=0.0, scale=1.0: normal(x, loc, scale))(*args, **named)

    def positional(*values: Any) -> Any:
        return getattr(family, method)(
            *values[: len(args)], **dict(zip(named, values[len(args) :], strict=True))
        )

    return elementwise(positional)(*map(array, (*args, *named.values())))
