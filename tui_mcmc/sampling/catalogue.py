"""The samplers by name. A new one is one file and one line of the table."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tui_mcmc.errors import InputError
from tui_mcmc.figures import printable
from tui_mcmc.sampling.adaptive import adaptive, tuned_metropolis
from tui_mcmc.sampling.ensemble import ensemble, ensemble_size
from tui_mcmc.sampling.hmc import hmc
from tui_mcmc.sampling.nuts import nuts
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Array, Target

Sampler = Callable[..., Iterator[Step]]


@dataclass(frozen=True)
class Method:
    """A sampler with its options, and what suits it on a given number of dials."""

    name: str
    title: str
    sampler: Sampler
    gradients: bool = False
    warmup: Callable[[int], int] = lambda dials: 200 + 20 * dials + 2 * dials**2
    walkers: Callable[[int], int] = lambda dials: 64
    chain: Callable[[int], int] = lambda dials: 1  # walkers that count as one chain
    options: Mapping[str, Any] = field(default_factory=dict)

    def takes(self, parameter: str) -> bool:
        return parameter in inspect.signature(self.sampler).parameters

    def walk(self, target: Target, start: Array, rng: np.random.Generator, **offered: Any) -> Iterator[Step]:
        """Start the sampler, telling it whichever of `warmup`, `team` and `show` it asks for."""
        told = {name: value for name, value in offered.items() if self.takes(name)}
        return self.sampler(target, start, rng, **{**told, **self.options})


SAMPLERS = {
    method.name: method
    for method in (
        Method("metropolis", "Metropolis", tuned_metropolis),
        Method("adaptive", "Adaptive", adaptive),
        Method(
            "ensemble",
            "Ensemble",
            ensemble,
            walkers=lambda dials: 4 * ensemble_size(dials),
            chain=ensemble_size,
        ),
        Method(
            "hmc",
            "HMC",
            hmc,
            True,
            lambda dials: 80,
            lambda dials: 64 if dials <= 50 else 32 if dials <= 1000 else 16,
        ),
        Method("nuts", "NUTS", nuts, True, lambda dials: 1000, lambda dials: 8),
    )
}

# Each option's type, and the bounds that it must lie strictly between.
_OPTIONS: dict[str, tuple[type, float, float]] = {
    "step_size": (float, 0, math.inf),
    "stretch": (float, 1, math.inf),
    "steps": (int, 0, 10_001),
    "depth": (int, 0, 16),
    "accept": (float, 0, 1),
}


def choose(wanted: str | Method | Sampler) -> Method:
    """The method for a name with options, such as `hmc:steps=20,accept=0.9`, or for a generator function."""
    if isinstance(wanted, Method):
        return wanted
    if callable(wanted):
        name = getattr(getattr(wanted, "func", wanted), "__name__", "sampler")  # a partial has a `func`
        return Method(name, name, wanted)
    name, _, listed = wanted.strip().lower().partition(":")
    place = f'Sampler "{printable(wanted)}"'
    if name not in SAMPLERS:
        raise InputError(f"{place}: there is no such sampler. Choose from {', '.join(SAMPLERS)}.")
    method = SAMPLERS[name]
    options = dict(_option(place, method, text) for text in listed.replace(":", ",").split(",") if text)
    suffix = ":" + ",".join(f"{key}={value:g}" for key, value in options.items()) if options else ""
    return replace(method, name=name + suffix, title=method.title + suffix, options=options)


def _option(place: str, method: Method, text: str) -> tuple[str, float]:
    key, _, value = text.partition("=")
    key, known = key.strip().replace("-", "_"), [key for key in _OPTIONS if method.takes(key)]
    if key not in known:
        mend = f"It has {' and '.join(known)}." if known else "It has none, so leave it out."
        raise InputError(f'{place}: {method.name} has no option "{printable(key)}". {mend}')
    kind, low, high = _OPTIONS[key]
    try:
        number = kind(value)
    except ValueError:
        number = math.nan
    if not low < number < high:
        bounds = f"above {low:g}" + (f" and below {high:,g}" if high < math.inf else "")
        raise InputError(
            f"{place}: {key} must be a {'whole ' * (kind is int)}number {bounds}. Write {key}=VALUE."
        )
    return key, number
