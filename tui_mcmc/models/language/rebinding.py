"""A copy of a model's function, in which the names of library functions lead to stand-ins.

`np.asarray`, `logsumexp` and `scipy.stats` turn their arguments into plain arrays and offer no hook, so a
value can only be followed through them by standing in for them. The libraries and the model stay as they are.
"""

import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

StandIn = Callable[[Any], Any]  # gives back whatever it has no stand-in for
_LIBRARIES = ("math", "numpy", "scipy")
_ELEMENTWISE = ("logpdf", "logpmf", "pdf", "pmf", "logcdf", "cdf", "logsf", "sf", "ppf")


def rebound(function: Callable[..., Any], stand_in: StandIn) -> Any:
    """The user's other functions that it calls are copied too."""
    return _Copier(stand_in, getattr(function, "__globals__", {})).copy(function)


class _Copier:
    def __init__(self, stand_in: StandIn, home: dict[str, Any]) -> None:
        self._stand_in, self._home = stand_in, home
        self._scopes: dict[int, dict[str, Any]] = {}
        self._functions: dict[FunctionType, FunctionType] = {}

    def copy(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType):
            followed = thing.__name__.partition(".")[0] in _LIBRARIES or self._is_users(vars(thing))
            return _Module(thing, self.copy) if followed else thing
        if isinstance(thing, FunctionType) and self._is_users(thing.__globals__):
            return self._functions.get(thing) or self._function(thing)
        if isinstance(thing, MethodType) and self._is_users(getattr(thing.__func__, "__globals__", {})):
            return MethodType(self.copy(thing.__func__), thing.__self__)
        if type(thing) is partial:
            return partial(self.copy(thing.func), *thing.args, **thing.keywords)
        return self._stand_in(thing)

    def _is_users(self, scope: dict[str, Any]) -> bool:
        package = scope.get("__name__", "").partition(".")[0]
        library = package in ("tui_mcmc", *_LIBRARIES) or package in sys.stdlib_module_names
        return scope is self._home or not (library or "-packages" in str(scope.get("__file__")))

    def _function(self, old: FunctionType) -> FunctionType:
        if id(old.__globals__) not in self._scopes:
            importing = {"__import__": lambda *args, **named: self.copy(__import__(*args, **named))}
            self._scopes[id(old.__globals__)] = old.__globals__ | {"__builtins__": vars(builtins) | importing}
        scope, cells = self._scopes[id(old.__globals__)], tuple(CellType() for _ in old.__closure__ or ())
        new = self._functions[old] = FunctionType(old.__code__, scope, old.__name__, old.__defaults__, cells)
        new.__kwdefaults__, new.__dict__ = old.__kwdefaults__, old.__dict__
        for cell, original in zip(cells, old.__closure__ or (), strict=True):
            with suppress(ValueError):  # not yet set
                cell.cell_contents = self.copy(original.cell_contents)
        for name in old.__globals__.keys() & _names(old.__code__):
            scope[name] = self.copy(old.__globals__[name])
        return new


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


@dataclass(frozen=True)
class _Module:
    _module: ModuleType
    _copy: StandIn

    def __getattr__(self, name: str) -> Any:
        return self._copy(getattr(self._module, name))


@dataclass(frozen=True)
class _Distribution:
    _family: Any
    _call: Callable[..., Any]
    _frozen: tuple[Any, ...] = ()
    _named: dict[str, Any] = field(default_factory=dict)

    def __call__(self, *args: Any, **named: Any) -> "_Distribution":
        return replace(self, _frozen=args, _named=named)

    def __getattr__(self, name: str) -> Any:
        if name not in _ELEMENTWISE:
            frozen = self._frozen or self._named
            return getattr(self._family(*self._frozen, **self._named) if frozen else self._family, name)
        return lambda *args, **named: self._call(
            self._family, name, *args, *self._frozen, **self._named, **named
        )


def distribution_through(call: Callable[..., Any], thing: Any) -> Any:
    """For a distribution of scipy.stats, one whose `logpdf(...)` is `call(family, "logpdf", ...)`."""
    if stats := sys.modules.get("scipy.stats"):
        if isinstance(thing, stats.rv_continuous | stats.rv_discrete):
            return _Distribution(thing, call)
        if isinstance(thing, stats.distributions.rv_frozen):
            return _Distribution(thing.dist, call, thing.args, thing.kwds)
    return thing
