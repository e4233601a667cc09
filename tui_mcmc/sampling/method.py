"""What every sampler promises, and what it declares about itself.

A sampler is a generator `f(target, start, rng, ...)` that yields a `Step` for ever. It is told only what it
`needs`, out of these:

    warmup      how many of its first steps are not counted, and so may be used for tuning
    team        how many neighbouring walkers tune together; all of them, unless it is told
    ensemble    how many neighbouring walkers move by one another, and so count as one chain
    draws       how many draws to return, as (draws, walkers, dials), instead of yielding for ever
    show        whether to add each step's path or shape, for the map

`team` alone gives Stan's NUTS (teams of one), a fit (one team), and many independent arena runs in one array.
An ensemble is averaged into one chain for the ESS, but R-hat compares its walkers one by one, since an
average would hide those that keep apart.
"""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.sampling.foreign import as_steps
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Target

Sampler = Callable[..., Any]
Need = Literal["warmup", "team", "ensemble", "draws", "show"]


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
    about: str = ""  # what it is, in a sentence for a learner
    built_in: bool = True  # or else what it gives must be checked
    roams: bool = False  # sound walkers may differ widely in score, so none is taken to be stranded
    one_team: bool = False  # all its walkers may learn from one another, so runs cannot share an array
    warmup: Callable[[int], int] = lambda dials: 200 + 20 * dials + 2 * dials**2
    walkers: Callable[[int], int] = lambda dials: 64
    chain: Callable[[int], int] = lambda dials: 1  # walkers in an ensemble
    fixed_walkers: int | None = None  # in a run, if the user has said
    offers: Mapping[str, Option] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # those that have been set
    cautions: tuple[Mapping[str, Any], ...] = ()  # options to try in turn when steps diverge

    def walk(self, target: Target, start: Array, rng: np.random.Generator, **offered: Any) -> Iterator[Step]:
        if self.built_in:
            return self.call(target, start, rng, **offered)
        if "draws" in self.needs:
            raise InputError(
                f"{printable(self.name)}: it returns all its draws at once, which only the arena can use. "
                "Choose one that yields the positions at each step."
            )
        return as_steps(lambda: self.call(target, start.copy(), rng, **offered), target, start)

    def call(self, target: Target, start: Array, rng: np.random.Generator, **offered: Any) -> Any:
        """Whatever the sampler itself gives, when it is told what it needs."""
        offered = {"ensemble": self.ensemble(start), **offered}
        told: dict[str, Any] = {need: offered[need] for need in self.needs if need in offered}
        return self.sampler(target, start, rng, **{**told, **self.options})

    def with_walkers(self, walkers: int) -> "Method":
        """Walkers that move by one another become a single ensemble."""
        chain = (lambda dials: walkers) if "ensemble" in self.needs else self.chain
        return replace(self, fixed_walkers=walkers, walkers=lambda dials: walkers, chain=chain)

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
    """A user's bare function, which declares its needs by having parameters of their names."""
    inner = getattr(function, "func", function)  # a partial has a `func`
    name, parameters = getattr(inner, "__name__", "sampler"), inspect.signature(function).parameters
    possible: tuple[Need, ...] = ("warmup",) if inspect.isgeneratorfunction(inner) else ("warmup", "draws")
    return Method(
        name,
        name,
        function,
        tuple(need for need in possible if need in parameters),
        built_in=False,
        one_team=True,
    )
