"""Named arrays by draw and chain: what any sampler leaves behind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.draws.quantities import Quantity, columns, numbered


@dataclass(frozen=True, eq=False, repr=False)
class Draws:
    """Every element of every quantity, side by side, for each draw of each walker.

    `stats` and `groups` go by ArviZ's names. The statistics that are understood are lp, diverging, energy,
    tree_depth, reached_max_treedepth, n_steps, step_size and acceptance_rate. The groups are log_likelihood,
    posterior_predictive, predictions, prior and prior_predictive.
    """

    quantities: tuple[Quantity, ...]
    values: Array  # (draws, walkers, names)
    stats: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # each (draws, walkers)
    ensemble: int = 1  # neighbouring walkers that lean on each other, and so count as one chain
    observed: Mapping[Quantity, NDArray[Any]] = field(default_factory=dict)  # each (elements,)
    groups: Mapping[str, "Draws"] = field(default_factory=dict)

    @classmethod
    def of(cls, arrays: Mapping[str, ArrayLike], **rest: Any) -> Self:
        """From arrays shaped (walkers, draws, ...), whose elements are numbered from 0."""
        found = {name: np.asarray(array, float) for name, array in arrays.items()}
        quantities = [Quantity(n, numbered(*a.shape[2:]) if a.ndim > 2 else None) for n, a in found.items()]
        flat = [a.reshape(*a.shape[:2], q.size) for q, a in zip(quantities, found.values(), strict=True)]
        return cls(tuple(quantities), np.concatenate(flat, axis=2).swapaxes(0, 1), **rest)

    def __len__(self) -> int:
        """The draws of each walker."""
        return len(self.values)

    @property
    def walkers(self) -> int:
        return self.values.shape[1]

    @property
    def size(self) -> int:
        """The draws of all the walkers together."""
        return len(self) * self.walkers

    @cached_property
    def names(self) -> tuple[str, ...]:
        return _names(self.quantities)

    @cached_property
    def by_walker(self) -> dict[str, Array]:
        """Each quantity as (walkers, draws) or (walkers, draws, elements)."""
        spans = zip(self.quantities, columns(self.quantities), strict=True)
        turned = self.values.swapaxes(0, 1)
        return {q.name: turned[..., span.start if q.labels is None else span] for q, span in spans}

    @cached_property
    def pooled(self) -> dict[str, Array]:
        """Each quantity as (draws,) or (draws, elements), one walker after another.

        One that declares several dimensions, as a matrix dial does, keeps them.
        """
        shapes = {quantity.name: quantity.shape for quantity in self.quantities if quantity.dims[1:]}
        return {
            name: each.reshape(self.size, *shapes.get(name, each.shape[2:]))
            for name, each in self.by_walker.items()
        }

    def __getitem__(self, name: str) -> Array:
        """A quantity in its own shape: (walkers, draws, ...)."""
        shape = next((q.shape for q in self.quantities if q.name == name), ())
        return self.by_walker[name].reshape(self.walkers, len(self), *shape)

    @property
    def diverged(self) -> Mask:
        return self.stats.get("diverging", np.zeros(self.values.shape[:2], bool))

    def __repr__(self) -> str:
        return f"<Draws: {self.walkers} walkers × {len(self):,} draws × {len(self.names):,} names>"


@lru_cache(4)  # a run in progress makes many `Draws` of the same quantities
def _names(quantities: tuple[Quantity, ...]) -> tuple[str, ...]:
    return tuple(name for quantity in quantities for name in quantity.names)
