"""What every sampler promises, and what it declares about itself.

A sampler is a generator `f(target, start, rng, ...)` that yields a `Step` for ever. It is told only what it
`needs`, out of these:

    warmup      how many of its first steps are not counted, and so may be used for tuning
    team        how many neighbouring walkers tune together; all of them, unless it is told
    ensemble    how many neighbouring walkers move by one another, and so count as one chain
    show        whether to add each step's path or shape, for the map
"""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Target

Sampler = Callable[..., Iterator[Step]]
Need = Literal["warmup", "team", "ensemble", "show"]


class Option(NamedTuple):
    """A number that the user may set, strictly between `low` and `high`."""

    kind: type
    low: float
    high: float = math.inf


@dataclass(frozen=True)
class Method:
    """A sampler, what it needs and offers, and what suits it on a given number of dials."""

    name: str
    title: str
    sampler: Sampler
    needs: tuple[Need, ...] = ("warmup",)
    gradients: bool = False
    warmup: Callable[[int], int] = lambda dials: 200 + 20 * dials + 2 * dials**2
    walkers: Callable[[int], int] = lambda dials: 64
    chain: Callable[[int], int] = lambda dials: 1  # walkers in an ensemble
    offers: Mapping[str, Option] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # those that have been set
    cautions: tuple[Mapping[str, Any], ...] = ()  # options to try in turn when steps diverge

    def walk(self, target: Target, start: Array, rng: np.random.Generator, **offered: Any) -> Iterator[Step]:
        offered = {"ensemble": self.ensemble(start), **offered}
        told = {need: offered[need] for need in self.needs if need in offered}
        return self.sampler(target, start, rng, **{**told, **self.options})

    def ensemble(self, start: Array) -> int:
        """How many of these walkers count as one chain: all, if they do not make whole ensembles."""
        walkers, dials = start.shape
        return walkers if walkers % self.chain(dials) else self.chain(dials)

    @property
    def careful(self) -> bool:
        """Whether an option that governs divergence has been set."""
        return any(option in self.options for caution in self.cautions for option in caution)

    def more_careful(self) -> Iterator["Method"]:
        """Ever more careful versions of this method; none, if the user has chosen how careful to be."""
        for caution in () if self.careful else self.cautions:
            yield replace(self, options={**self.options, **caution})


def plug_in(function: Sampler) -> Method:
    """A user's bare function, which declares its one possible need by having a `warmup` parameter."""
    name = getattr(getattr(function, "func", function), "__name__", "sampler")  # a partial has a `func`
    return Method(name, name, function, ("warmup",) * ("warmup" in inspect.signature(function).parameters))
