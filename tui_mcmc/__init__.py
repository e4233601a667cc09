"""Watch MCMC at work in a terminal, then put the same walker to work on your own data."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that the app's first frame does not wait for all of them.
_HOMES = {
    "Between": "models.language.dials",
    "Correlation": "models.language.dials",
    "Labelled": "models.language.definition",
    "Ordered": "models.language.dials",
    "Positive": "models.language.dials",
    "Real": "models.language.dials",
    "Simplex": "models.language.dials",
    "ab": "api.questions",
    "changepoint": "api.questions",
    "coin": "api.questions",
    "trend": "api.questions",
    "compare": "api.compare",
    "fit": "api.fit",
    "read_draws": "api.draws",
    "model": "models.language.definition",
    "InputError": "core.errors",
    "Target": "sampling.target",
    "metropolis": "sampling.kernels.metropolis",
    "scan": "api.scan",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
