"""Walkers in teams that tune and walk apart, so that each team can have a core.

Every team has its own dice, so the steps are the same on any number of cores.
"""

from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from tui_mcmc.core.ahead import Ahead, safe_to_copy
from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.method import Method
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Target


@dataclass
class Teams:
    """How many there are, and how many processes they may use."""

    count: int = 1
    jobs: int = 1

    def walk(
        self, method: Method, target: Target, start: Array, rng: np.random.Generator, warmup: int
    ) -> Generator[Step, None, None]:
        """The steps of all the walkers. Close it, to end the other processes."""
        if self.count == 1:
            yield from method.walk(target, start, rng, warmup=warmup)
            return
        starts = np.array_split(start, self.count)
        parts = zip(starts, rng.spawn(self.count), strict=True)
        walks = [method.walk(target, walkers, dice, warmup=warmup) for walkers, dice in parts]
        if self.jobs > 1 and not safe_to_copy(lambda: target.score(start[:1])):
            self.jobs = 1
        shares = np.array_split(range(self.count), min(self.jobs, self.count))
        own, *others = (map(_joined, zip(*walks[each[0] : each[-1] + 1], strict=False)) for each in shares)
        with ExitStack() as running:
            copies = [running.enter_context(closing(Ahead(map(_packed, walk)))) for walk in others]
            heres = [np.concatenate(starts[each[0] : each[-1] + 1]) for each in shares[1:]]
            for step in own:
                theirs = [_unpacked(next(copy), here) for copy, here in zip(copies, heres, strict=True)]
                heres = [each.position for each in theirs]
                for copy, each in zip(copies, theirs, strict=True):
                    if not copy.apart:
                        self.jobs = 1  # what failed once would fail after the next warm-up too
                    elif (failed := np.isnan(each.proposal_score)).any():
                        target.score(each.proposal[failed])  # a target may keep count of its failures
                yield _joined([step, *theirs])


def _packed(step: Step) -> Step:
    """A third of the size, for the pipe: without where the walkers were, or the proposals that they took."""
    return step._replace(here=np.empty(0), proposal=step.proposal[~step.moved])


def _unpacked(step: Step, here: Array) -> Step:
    proposal = step.position.copy()
    proposal[~step.moved] = step.proposal
    return step._replace(here=here, proposal=proposal)


def _joined(steps: Sequence[Step]) -> Step:
    return steps[0] if len(steps) == 1 else Step._make(map(_side_by_side, zip(*steps, strict=True)))


def _side_by_side(parts: tuple[Any, ...]) -> Any:
    """Arrays along the walker axis. Anything else is alike for all, or a flag that any team may raise."""
    return np.concatenate(parts) if isinstance(parts[0], np.ndarray) else max(parts, key=bool)
