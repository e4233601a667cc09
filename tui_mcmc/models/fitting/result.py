"""A fit, finished or so far."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array, Mask, Rows
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.diagnostics import Diagnostics
from tui_mcmc.draws.summary import Estimate, estimates
from tui_mcmc.models.language.posterior import Quantity, columns
from tui_mcmc.sampling.run import Run

_PRINTED = 20


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    title: str
    quantities: tuple[Quantity, ...]
    names: tuple[str, ...]  # the dials' elements, then those of the derived quantities
    dials: int  # how many of the names are dials
    values: Array  # (draws, walkers, names), in the user's units
    diagnostics: Diagnostics
    exempt: Mask  # derived quantities that are constant or not finite, and so are not judged
    run: Run
    method: str  # the sampler and its gradients, in words
    goal: float  # the bulk ESS wanted
    seed: int
    converged: bool = False
    verdict: tuple[str, ...] = ()
    conclusion: str | None = None
    notes: tuple[str, ...] = ()

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        # A few at a time, since each is sorted in a copy.
        found = [
            each
            for first in range(0, len(self.names), 32)
            for each in estimates(self.values[..., first : first + 32])
        ]
        return dict(zip(self.names, found, strict=True))

    @cached_property
    def chains(self) -> Mapping[str, Array]:
        """Each quantity's draws, as (walkers, draws) or (walkers, draws, size)."""
        spans = zip(self.quantities, columns(self.quantities), strict=True)
        return {
            q.name: self.values.swapaxes(0, 1)[..., span if q.labels else span.start] for q, span in spans
        }

    @cached_property
    def draws(self) -> Mapping[str, Array]:
        """Each quantity's draws with the walkers pooled, as (draws,) or (draws, size)."""
        return {name: chains.reshape(-1, *chains.shape[2:]) for name, chains in self.chains.items()}

    @cached_property
    def shortfall(self) -> Array:
        """How many times longer the run must be for each name to pass. Infinite if there is no figure."""
        short = self.diagnostics.shortfall(self.goal)
        return np.where(self.exempt, 0, np.nan_to_num(short, nan=np.inf, posinf=np.inf))

    @cached_property
    def passes(self) -> Mask:
        return self.diagnostics.passes(self.goal) | self.exempt

    @cached_property
    def worst_first(self) -> Rows:
        return np.argsort(-self.shortfall, kind="stable")

    def digest(self, most: int) -> list[int]:
        """The places of about `most` quantities: the start of each long one, and the worst that fail."""
        spans = [range(span.start, span.stop) for span in columns(self.quantities)]
        longest = max(n for n in range(1, most + 1) if n == 1 or sum(min(len(s), n) for s in spans) <= most)
        shown = {place for span in spans for place in (span if len(span) <= longest else span[:4])}
        return sorted(shown | {int(place) for place in self.worst_first[:5] if not self.passes[place]})

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.title,
            "dials": {
                name: found.to_dict() | self.diagnostics.of(place)
                for place, (name, found) in enumerate(self.estimates.items())
            },
            "sampler": self.run.sampler,
            "method": self.method,
            "converged": self.converged,
            "verdict": " ".join(self.verdict),
            "conclusion": self.conclusion,
            "walkers": self.values.shape[1],
            "draws": len(self.values),
            "warmup": self.run.warmup,
            "divergences": self.run.divergences,
            "seconds": self.run.seconds,
            "seed": self.seed,
            "notes": list(self.notes if self.converged else (*self.verdict, *self.notes)),
        }

    def __str__(self) -> str:
        shown = [self.names[place] for place in self.digest(_PRINTED)]
        lines = [f"{name} is {self.estimates[name]}." for name in shown]
        if len(shown) < len(self.names):
            lines.append(f"{len(self.names) - len(shown):,} more are in .estimates.")
        ending = [self.conclusion] if self.conclusion else []
        return "\n".join(map(printable, [*lines, *self.notes, *self.verdict, *ending]))

    __repr__ = __str__
