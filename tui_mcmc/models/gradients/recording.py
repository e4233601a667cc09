"""Record the NumPy calls that a function makes, and replay those that matter as one flat function.

Whatever does not depend on the input is worked out once, while recording. A branch is recorded as it was
taken, so a replay may steer a walker but never scores one.
"""

import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from tui_mcmc.core.arrays import Array

_SMALL = 2**14  # values that fit in the cache with room to spare

# For each operation: the constant that changes nothing, and the places where it may stand.
_NEUTRAL: dict[Any, tuple[float, tuple[int, ...]]] = {
    np.add: (0, (0, 1)),
    np.subtract: (0, (1,)),
    np.multiply: (1, (0, 1)),
    np.divide: (1, (1,)),
    np.power: (1, (1,)),
}


class Call(NamedTuple):
    function: Callable[..., Any]
    args: tuple[Any, ...]
    named: dict[str, Any]


class Tape(list[Call]):
    def __init__(self, longest: int) -> None:
        self.longest = longest


class TooLong(Exception):
    pass


class Recorded(NDArrayOperatorsMixin):
    """Stands in for an array, and notes on the tape how each array made from it was made."""

    __slots__ = ("place", "tape", "value")

    def __init__(self, value: Any, tape: Tape, call: Call) -> None:
        if len(tape) > tape.longest:
            raise TooLong
        self.value, self.tape, self.place = value, tape, len(tape)
        tape.append(call)

    def _call(self, function: Callable[..., Any], *args: Any, **named: Any) -> Any:
        value = function(*_values(args), **{name: _values(each) for name, each in named.items()})
        if function in (np.sum, np.reshape) and np.shape(value) == np.shape(args[0]):
            return args[0]
        if function in _NEUTRAL and not named:
            whole = any(isinstance(arg, Recorded) and arg.shape == value.shape for arg in args)
            args = tuple(arg if isinstance(arg, Recorded) else _fitted(arg, value, whole) for arg in args)
            neutral, places = _NEUTRAL[function]
            for place in places:
                constant, other = args[place], args[1 - place]
                same = isinstance(other, Recorded) and (other.shape, other.dtype) == (
                    value.shape,
                    value.dtype,
                )
                if same and not isinstance(constant, Recorded) and np.all(constant == neutral):
                    return other
        return self._note(value, _quicker(Call(function, args, named)))

    def _note(self, value: Any, call: Call) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            return Recorded(value, self.tape, call)
        if isinstance(value, tuple | list) and value and isinstance(value[0], np.ndarray | np.floating):
            whole = Recorded(value, self.tape, call)
            return getattr(value, "_make", type(value))([whole[place] for place in range(len(value))])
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
        return partial(self._call, lambda value, *args, **named: getattr(value, name)(*args, **named), self)

    def __getitem__(self, index: Any) -> Any:
        return self._call(operator.getitem, self, index)

    def __len__(self) -> int:
        return len(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __array__(self, *args: Any, **named: Any) -> NoReturn:
        raise TypeError("it needs plain numbers")


def record(function: Callable[[Any], Any], example: Array, longest: int) -> Callable[[Array], Array]:
    """`function` for inputs shaped like `example`. It may make at most `longest` calls."""
    tape = Tape(longest)
    result = function(Recorded(example, tape, Call(np.asarray, (), {})))
    if not isinstance(result, Recorded):
        return lambda _: np.array(result)
    constants: dict[str, Any] = {}

    def spelt(thing: Any) -> str:
        if isinstance(thing, Recorded):
            return f"v{thing.place}"
        if type(thing) in (list, tuple):
            return ("[{}]" if isinstance(thing, list) else "({})").format(
                "".join(f"{spelt(t)}," for t in thing)
            )
        constants[name := f"c{len(constants)}"] = thing
        return name

    # Backwards, so that a call that nothing needs is left out, and an array is freed after its last use.
    needed, lines = {0, result.place}, [f"return v{result.place}"]
    for place in range(result.place, 0, -1):
        if place in needed:
            call, args, named = tape[place]
            last_uses = set(_places([args, list(named.values())])) - needed
            needed |= last_uses
            lines += [f"del v{used}" for used in last_uses]
            given = [*map(spelt, args), *(f"{name}={spelt(value)}" for name, value in named.items())]
            lines.append(f"v{place} = {spelt(call)}({', '.join(given)})")
    tape.clear()
    exec("def replay(v0):\n " + "\n ".join(reversed(lines)), constants)
    return constants["replay"]


def _values(thing: Any) -> Any:
    if type(thing) in (list, tuple):
        return type(thing)(map(_values, thing))
    return thing.value if isinstance(thing, Recorded) else thing


def _places(thing: Any) -> Iterator[int]:
    if isinstance(thing, Recorded):
        yield thing.place
    elif type(thing) in (list, tuple):
        for part in thing:
            yield from _places(part)


def _quicker(call: Call) -> Call:
    """Summing rows is the commonest step of a gradient, and a product with ones does it in half the time."""
    if call.function is np.sum and call.named == {"axis": 1, "keepdims": True} and call.args[0].ndim == 2:
        return Call(np.dot, (call.args[0], np.ones((call.args[0].shape[1], 1))), {})
    return call


def _fitted(constant: Any, result: Any, whole: bool) -> Any:
    """A constant in the form that NumPy is quickest with: one number, or else with nothing to broadcast."""
    constant = np.asarray(constant, dtype=result.dtype)
    if whole and constant.size and (constant == constant.flat[0]).all():
        return np.array(constant.flat[0])
    return np.array(np.broadcast_to(constant, result.shape) if result.size < _SMALL else constant, order="C")
