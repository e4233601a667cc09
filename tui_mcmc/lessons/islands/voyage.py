"""Metropolis on a row of islands, in whole numbers, and three ways to break it.

The dice picks one floor of the walker's own island, and it crosses if the neighbour reaches that floor. That
happens with chance min(1, new height / old height), which is the rule of `sampling.step.decide`.
"""

from collections import Counter
from collections.abc import Sequence
from enum import Enum
from random import Random
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array

HEIGHTS = (1, 3, 7, 2, 4, 5, 3)  # the tallest has low neighbours, so that its stays matter
TALLEST = max(HEIGHTS)


class Variant(Enum):
    METROPOLIS = "the true rule"
    CLIMB = "only climb"
    ALWAYS = "always move"
    NO_STAYS = "do not count stays"


class Hop(NamedTuple):
    here: int
    proposal: int
    floor: int  # what the dice picked, from 1
    moved: bool

    @property
    def position(self) -> int:
        return self.proposal if self.moved else self.here


class Voyage:
    """`coming` is the next hop, which is drawn before it is counted."""

    def __init__(
        self, seed: str, start: int, rule: Variant = Variant.METROPOLIS, heights: Sequence[int] = HEIGHTS
    ) -> None:
        self.seed, self.start, self.rule, self.heights = seed, start, rule, heights
        self._random = Random(seed).random
        self.steps, self.visits = 0, [0] * len(heights)
        self.hops: Counter[Hop] = Counter()
        # From each island, every way that the coin and the dice can fall. They are equally likely.
        self._ways = [
            [self._judged(here, here + side, floor) for side in (-1, 1) for floor in range(1, height + 1)]
            for here, height in enumerate(heights)
        ]
        self.coming = self._hop(start)

    def again(self) -> "Voyage":
        return Voyage(self.seed, self.start, self.rule, self.heights)

    def height(self, island: int) -> int:
        """Beyond either end is the sea."""
        return self.heights[island] if 0 <= island < len(self.heights) else 0

    def _judged(self, here: int, proposal: int, floor: int) -> Hop:
        needed = {Variant.CLIMB: self.heights[here], Variant.ALWAYS: 1}.get(self.rule, floor)
        return Hop(here, proposal, floor, self.height(proposal) >= needed)

    def _hop(self, here: int) -> Hop:
        ways = self._ways[here]
        return ways[int(self._random() * len(ways))]

    def go_to(self, steps: int) -> "Voyage":
        stays_count = self.rule is not Variant.NO_STAYS
        while self.steps < steps:
            hop, position = self.coming, self.coming.position
            self.hops[hop] += 1
            self.visits[position] += hop.moved or stays_count
            self.steps, self.coming = self.steps + 1, self._hop(position)
        return self

    @property
    def shares(self) -> Array:
        return np.array(self.visits) / max(sum(self.visits), 1)

    @property
    def truth(self) -> Array:
        return np.array(self.heights) / sum(self.heights)

    def tries(self, here: int, proposal: int) -> list[int]:
        """How often each floor was picked for this crossing, from the bottom up."""
        floors = range(1, self.heights[here] + 1)
        return [sum(self.hops[Hop(here, proposal, f, moved)] for moved in (True, False)) for f in floors]

    def crossings(self, here: int, proposal: int) -> int:
        return sum(self.tries(here, proposal)[: self.heights[proposal]])
