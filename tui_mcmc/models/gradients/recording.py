"""Record the NumPy calls that a function makes, as a graph.

Whatever does not depend on the input is worked out once, while recording. A branch is recorded as it was
taken, so a replay may steer a walker but never scores one.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from tui_mcmc.core.arrays import Array
from tui_mcmc.models.gradients.graph import Node, needed_for, replaced

# For each operation: the constant that changes nothing, and the places where it may stand.
_NEUTRAL: dict[Any, tuple[float, tuple[int, ...]]] = {
    np.add: (0, (0, 1)),
    np.subtract: (0, (1,)),
    np.multiply: (1, (0, 1)),
    np.divide: (1, (1,)),
    np.power: (1, (1,)),
}


class TooLong(Exception):
    pass


@dataclass
class Tape:
    left: int  # calls


class Recorded(NDArrayOperatorsMixin):
    """Stands in for an array, and notes how each array made from it was made."""

    __slots__ = ("node", "tape", "value")

    def __init__(self, value: Any, tape: Tape, node: Node) -> None:
        tape.left -= 1
        if tape.left < 0:
            raise TooLong
        self.value, self.tape, self.node = value, tape, node

    def _call(self, function: Callable[..., Any], *args: Any, **named: Any) -> Any:
        value = function(*_values(args), **{name: _values(each) for name, each in named.items()})
        if function in (np.sum, np.reshape) and np.shape(value) == np.shape(args[0]):
            return args[0]
        if function in _NEUTRAL and not named:
            neutral, places = _NEUTRAL[function]
            for place in places:
                constant, other = args[place], args[1 - place]
                whole = isinstance(other, Recorded) and other.shape == value.shape
                if whole and other.dtype == value.dtype and _is_all(constant, neutral):
                    return other
        call = function, _nodes(args), {name: _nodes(each) for name, each in named.items()}
        if isinstance(value, np.ndarray | np.generic):
            return Recorded(value, self.tape, Node(*call, value.shape, value.dtype))
        if isinstance(value, tuple | list) and value and isinstance(value[0], np.ndarray | np.floating):
            parts = Recorded(value, self.tape, Node(*call, (), None))
            return getattr(value, "_make", type(value))([parts[place] for place in range(len(value))])
        return value  # a shape or a type, which is the same at every replay

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **named: Any) -> Any:
        if any(getattr(arg, "__array_priority__", 0) > 0 for arg in args):
            return NotImplemented
        named.pop("out", None)  # `a += b` makes a new `a`
        return self._call(ufunc if method == "__call__" else getattr(ufunc, method), *args, **named)

    def __array_function__(self, function: Any, types: Any, args: Any, named: Any) -> Any:
        if not all(issubclass(kind, Recorded | np.ndarray) for kind in types):
            return NotImplemented
        return self._call(function, *args, **named)

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "ndim", "size", "dtype"):
            return getattr(self.value, name)
        if name.startswith("_"):
            raise AttributeError(name)
        if name == "T":
            return np.transpose(self)
        return partial(self._call, _method(name), self)

    def __getitem__(self, index: Any) -> Any:
        return self._call(operator.getitem, self, index)

    def __len__(self) -> int:
        return len(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __array__(self, *args: Any, **named: Any) -> NoReturn:
        raise TypeError("it needs plain numbers")


def record(function: Callable[[Any], Any], example: Array, longest: int) -> list[Node]:
    """The calls that `function`'s result needs, for inputs shaped like `example`. It may make `longest`."""
    given = Node(np.asarray, (), {}, example.shape, example.dtype)
    result = function(Recorded(example, Tape(longest), given))
    if isinstance(result, Recorded):
        return needed_for(result.node)
    return [given, Node(np.array, (result,), {}, np.shape(result), example.dtype)]


@cache
def _method(name: str) -> Callable[..., Any]:
    if name in ("sum", "cumsum", "swapaxes", "ravel"):  # these take the same arguments as the functions
        return getattr(np, name)
    return lambda value, *args, **named: getattr(value, name)(*args, **named)


def _values(thing: Any) -> Any:
    return replaced(thing, Recorded, lambda recorded: recorded.value)


def _nodes(thing: Any) -> Any:
    return replaced(thing, Recorded, lambda recorded: recorded.node)


def _is_all(thing: Any, number: float) -> bool:
    return not isinstance(thing, Recorded) and bool(np.equal(thing, number).all())
