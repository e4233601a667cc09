"""Walkers over the rows of each chart's changes, all charts on one axis.

A change is proposed from its own curve, which is nearly its posterior, so a step can cross any valley. The
Hastings correction makes up for the curve's coarseness and for the neighbours having moved.
"""

from collections.abc import Iterator
from typing import cast

import numpy as np

from tui_mcmc.changes.model.priors import SHORTEST
from tui_mcmc.changes.model.segments import Rows, Sums
from tui_mcmc.changes.search.cuts import NEVER, Cuts
from tui_mcmc.changes.search.positions import Curves
from tui_mcmc.changes.search.windows import Frames
from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.step import decide

STREAMS = 16  # of random numbers, dealt in turn to a chart's changes


class _Dice:
    """Every chart rolls the same dice, so that its walk does not depend on its company."""

    def __init__(self, rng: np.random.Generator, streams: Rows, walkers: int) -> None:
        self.rng, self.streams, self.walkers = rng, streams, walkers

    def random(self, size: int = 0) -> Array:
        return self.rng.random((STREAMS, self.walkers))[self.streams].ravel()

    def evenly(self) -> Array:
        """(changes, walkers): each walker's number is uniform, and together they cover 0 to 1 evenly."""
        strata = self.rng.permuted(np.tile(np.arange(self.walkers), (STREAMS, 1)), axis=1)
        return (strata[self.streams] + self.random().reshape(-1, self.walkers)) / self.walkers


def between(cuts: Cuts, frames: Frames, rows: Rows) -> tuple[Rows, Rows]:
    """Each change's frame, given the `rows` where each walker has the changes. All are (changes, walkers)."""
    start, stop = (np.repeat(edge[:, None], rows.shape[1], axis=1) for edge in (frames.start, frames.stop))
    first = np.flatnonzero(cuts.chart[1:] == cuts.chart[:-1])
    second = first + 1
    # A frame that ends at a neighbour follows it. One that stops short gives way only if it has to.
    follows = (frames.start[second] == cuts.row[first])[:, None]
    start[second] = np.where(follows, rows[first], np.maximum(start[second], rows[first]))
    follows = (frames.stop[first] == cuts.row[second])[:, None]
    stop[first] = np.where(follows, rows[second], np.minimum(stop[first], rows[second]))
    return start, stop


def walk(sums: Sums, cuts: Cuts, frames: Frames, curves: Curves, walkers: int, seed: int) -> Iterator[Rows]:
    """The rows of every change, (changes, walkers), after each sweep. For ever."""
    rng, rank = np.random.default_rng(seed), cuts.rank
    rows = np.repeat(cuts.row[:, None], walkers, axis=1)
    # How easily each walker's row is proposed: the curve's log height there. It starts at the middle cell.
    ease = np.repeat(curves.score[:, curves.score.shape[1] // 2, None], walkers, axis=1)
    while True:
        proposals, cells = curves.quantiles(_Dice(rng, rank % STREAMS, walkers).evenly())
        # Every other change moves at once, while those between them stand still.
        for own in (np.flatnonzero(rank % 2 == 0), np.flatnonzero(rank % 2 == 1)):
            if not len(own):
                continue
            start, stop = (edge[own] for edge in between(cuts, frames, rows))
            moving, here, proposal = frames.where(own), rows[own], proposals[own]
            fitting = np.clip(proposal, start + SHORTEST, stop - SHORTEST)
            score = moving.score(sums, here, start, stop)
            proposed = np.where(fitting == proposal, moving.score(sums, fitting, start, stop), NEVER)
            proposal_ease = curves.score.take(cells[own])
            dice = cast(np.random.Generator, _Dice(rng, rank[own] % STREAMS, walkers))
            correction = (ease[own] - proposal_ease).ravel()
            old, new = (guess.reshape(-1, 1).astype(float) for guess in (here, proposal))
            step = decide(old, score.ravel(), new, proposed.ravel(), dice, correction)
            rows[own] = step.position.reshape(here.shape)
            ease[own] = np.where(step.moved.reshape(here.shape), proposal_ease, ease[own])
        yield rows.copy()
