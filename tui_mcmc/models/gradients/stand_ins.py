"""Stand-ins for the library functions that would turn a value into plain numbers, and lose its gradient."""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from autograd.tracer import isbox

from tui_mcmc.logpdf import normal
from tui_mcmc.models.gradients.elementwise import elementwise
from tui_mcmc.models.gradients.functions import array, logsumexp, polyval
from tui_mcmc.models.gradients.recording import Recorded
from tui_mcmc.models.language.rebinding import distribution_through

_SAME_IN_NUMPY = ("exp", "expm1", "log1p", "log10", "sqrt", "sin", "cos", "tan", "tanh", "fabs", "isfinite")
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
        if name in ours and getattr(sys.modules.get(library), name, ours) is thing:
            return partial(_either, ours[name], thing)
    return distribution_through(_distribution, thing)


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
