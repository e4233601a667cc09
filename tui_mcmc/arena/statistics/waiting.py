"""Waiting for the slowest chain, when each chain has a core of its own."""

from dataclasses import dataclass

import numpy as np

from tui_mcmc.core.arrays import Array

CROWDS = (1, 4, 16, 64, 256, 1024)
FEW = 5


@dataclass(frozen=True)
class Wait:
    """The evals of the slowest of so many chains. If `thin`, it rests mostly on the `FEW` slowest seen."""

    chains: int
    mean: float
    sd: float
    thin: bool


def waits(costs: Array) -> list[Wait]:
    """Exact for chains drawn from those seen. None can exceed the longest seen, so thin waits run low."""
    ordered, found = np.sort(costs), []
    for chains in CROWDS if len(costs) else ():
        chances = np.diff(np.linspace(0, 1, len(costs) + 1) ** chains)
        mean = ordered[0] + chances @ (ordered - ordered[0])
        sd = np.sqrt(chances @ (ordered - mean) ** 2)
        thin = chances[-FEW:].sum() > 0.5 and (len(costs) <= FEW or ordered[0] < ordered[-1])
        found.append(Wait(chains, float(mean), float(sd), bool(thin)))
    return found
