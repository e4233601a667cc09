"""Guesses at which Stan gave up."""

from collections.abc import Callable
from dataclasses import dataclass

from tui_mcmc.core.arrays import Array


@dataclass
class Refusals:
    """Finding an error's line takes several builds, so only the first is explained."""

    count: int = 0
    cause: str = ""

    def add(self, guesses: Array, explain: Callable[[Array], str]) -> None:
        self.cause = self.cause or explain(guesses[0])
        self.count += len(guesses)

    def forget(self) -> None:
        self.count, self.cause = 0, ""
