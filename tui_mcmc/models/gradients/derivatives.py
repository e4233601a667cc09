"""autograd for code written in plain NumPy, run on recorded arrays so that it need only run once."""

from collections.abc import Sequence
from typing import Any, NoReturn

import autograd.numpy as anp
import numpy as np
from autograd.core import backward_pass
from autograd.extend import VSpace, vspace
from autograd.numpy.numpy_boxes import ArrayBox
from autograd.tracer import getval, trace

from tui_mcmc.models.gradients.elementwise import Operation, for_ufunc
from tui_mcmc.models.gradients.functions import METHODS, REPLACEMENTS, pick
from tui_mcmc.models.gradients.recording import Recorded
from tui_mcmc.models.gradients.stand_ins import stand_in
from tui_mcmc.models.language.posterior import Posterior


def differentiate(posterior: Posterior, guesses: Any) -> Any:
    """The gradient of each guess's score. A `log_prob` takes one guess, with no walker axis."""
    model = posterior.rebound(stand_in)

    def total(parts: Sequence[Any]) -> Any:
        score = model.log_prob(parts[0] * model.units) if model.log_prob else model.score_parts(parts)
        if not isinstance(summed := anp.sum(score), _Box):
            raise TypeError("the score has no slope")
        return summed

    _, last = trace(
        Operation.new_root(), total, (guesses,) if model.log_prob else tuple(model.split(guesses))
    )
    return np.concatenate(backward_pass(np.ones(()), last), axis=-1)


class _Box(ArrayBox):
    """autograd's box, made to hand `np.anything(box)` to autograd, or to fail rather than drop a gradient."""

    __slots__ = ()

    def __array_function__(self, function: Any, types: Any, args: Any, named: Any) -> Any:
        home = anp.linalg if "linalg" in function.__module__ else anp
        return (REPLACEMENTS.get(function) or getattr(home, function.__name__))(*args, **named)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **named: Any) -> Any:
        named.pop("out", None)  # `a += b` makes a new `a`
        if method == "__call__":
            return (REPLACEMENTS.get(ufunc) or for_ufunc(ufunc))(*args, **named)
        if method == "outer":
            return ufunc(np.reshape(args[0], np.shape(args[0]) + (1,) * np.ndim(args[1])), args[1])
        if (ufunc, method) not in METHODS:
            raise TypeError(f"{ufunc.__name__}.{method} has no known gradient")
        return METHODS[ufunc, method](*args, **{"axis": 0, **named})

    def __array__(self, *args: Any, **named: Any) -> NoReturn:
        raise TypeError("it needs plain numbers")

    def __getitem__(self, index: Any) -> Any:
        return pick(self, getval(index))

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise TypeError("it assigns into an array, where np.stack or np.concatenate would serve")

    def __pos__(self) -> Any:
        return self

    copy = __pos__
    mT = property(REPLACEMENTS[np.matrix_transpose])


for _method in (np.clip, np.cumprod, np.diagonal, np.dot, np.repeat, np.take, np.trace):
    setattr(_Box, _method.__name__, REPLACEMENTS[_method])
_Box.register(Recorded)
VSpace.register(Recorded, lambda recorded: vspace(recorded.value))
