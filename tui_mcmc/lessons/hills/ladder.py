"""Parallel tempering on two hills, with nudges of a fixed size so that only swaps can take the credit."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.lessons.film import Reel
from tui_mcmc.sampling.adaptation.metric import Metric
from tui_mcmc.sampling.kernels.metropolis import metropolis
from tui_mcmc.sampling.kernels.tempering import Copies, nudge, swap
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.targets import grounds

GAP, EASTERN = 14.0, 0.7  # sds between the summits, and the eastern hill's share of the answer
HILLS = grounds.hills(2, GAP, EASTERN).target
NUDGE = 1.4  # on cold ground, where a nudge to the other hill's foot would be one of six sds
STRETCH = 0.7  # hot ground is wider by the root of its temperature, and wider still for having both hills
HOT = 10.0
EAST, NORTH, OWNER = range(3)  # what is kept of each copy. Its owner is the rung that it began on


def tempered(seed: int, temperatures: Sequence[float], walkers: int, rounds: int, swaps: bool = True) -> Reel:
    """(steps, rungs, walkers, 3). A round is two steps: a nudge, and then the offer of a swap.

    The walkers start on the western summit and the eastern by turns.
    """
    ladder, rng = np.array(temperatures, float), np.random.default_rng(seed)
    start = np.zeros((len(ladder), walkers, 3))
    start[..., EAST], start[..., OWNER] = np.resize([-GAP / 2, GAP / 2], walkers), np.c_[: len(ladder)]
    stride = Metric(NUDGE * (ladder**STRETCH).repeat(walkers)[:, None] * np.ones(2))

    def steps() -> Iterator[Array]:
        position, owners = start[..., :OWNER], start[..., OWNER]
        copies = Copies(position, HILLS.score(position.reshape(-1, 2)).reshape(owners.shape))
        while True:
            _, copies = nudge(HILLS, copies, ladder, stride, rng)
            yield np.dstack([copies.position, owners])
            if swaps and len(ladder) > 1:
                step, copies = swap(copies, ladder, rng, show=True)
                assert step.ladder is not None
                assert step.ladder.came_from is not None
                owners = np.take_along_axis(owners, step.ladder.came_from.T, 0)
            yield np.dstack([copies.position, owners])

    return Reel(start, steps(), 2 * rounds)


def along_the_valley(seed: int, steps: int) -> list[Step]:
    """Plain Metropolis from the western summit, on the east dial alone."""
    side = grounds.hills(1, GAP, EASTERN).target
    return list(islice(metropolis(side, np.array([[-GAP / 2]]), np.random.default_rng(seed), NUDGE), steps))


def eastern(walked: Array) -> Array:
    """For each rung, the share of its footprints that are in the east, after a fifth for warm-up."""
    kept = walked[len(walked) // 5 :, ..., EAST].swapaxes(0, 1)
    return np.array([np.count_nonzero(rung > 0) / rung.size for rung in kept])
