"""The `model` decorator."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.models.language.dials import Dial

Conclusion = Callable[[Mapping[str, Array]], str]
SUPPLIED = ("data", "rng")


class Labelled(NamedTuple):
    """A returned quantity whose elements are named rather than numbered."""

    values: Any
    labels: Sequence[str]


@dataclass(eq=False)
class Model:
    """A function that yields the terms of a log score, and the dials that it takes."""

    function: Callable[..., Any]
    dials: Mapping[str, Dial]
    conclude: Conclusion | None = None

    def conclusion(self, function: Conclusion) -> Conclusion:
        """Decorates a function that turns the draws into the sentence that ends the report."""
        self.conclude = function
        return function


def model(*misplaced: Any, **dials: Dial) -> Callable[[Callable[..., Any]], Model]:
    """Declare a model's dials: ``@model(level=Real(), spread=Positive())``."""
    if misplaced or not dials:
        raise InputError("@model needs the dials by name, as in @model(level=Real(), spread=Positive())")
    for name, dial in dials.items():
        if name in SUPPLIED:
            raise InputError(f"a dial cannot be called {name}, a name kept for what fit supplies. Rename it")
        if not isinstance(dial, Dial):
            raise InputError(f"{name} is not a dial. Write {name}=Real(), Positive(), Simplex(3) or the like")

    def define(function: Callable[..., Any]) -> Model:
        title, takes = function.__name__, inspect.signature(function).parameters
        if not inspect.isgeneratorfunction(function):
            raise InputError(f"{title} yields nothing. Write `yield` before each term of the log score")
        gathered = any(parameter.kind is parameter.VAR_KEYWORD for parameter in takes.values())
        for name in dials:
            if name not in takes and not gathered:
                raise InputError(f"{title} does not take the dial {name}. Add it to the parameters")
        for name in required(function):
            if name not in (*dials, *SUPPLIED):
                raise InputError(f"{title} takes {name}, which is not a dial. Add {name}=Real() to @model")
        return Model(function, dials)

    return define


def required(function: Callable[..., Any]) -> list[str]:
    """The parameters that have no default."""
    return [
        name
        for name, each in inspect.signature(function).parameters.items()
        if each.default is each.empty and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    ]
