"""The ground that a walker walks on."""

from collections.abc import Callable
from dataclasses import dataclass

from tui_mcmc.core.arrays import Array, Rows


@dataclass(frozen=True)
class Target:
    """Named dials and their log score. Guesses are (walkers, dials); scores are (walkers,)."""

    names: tuple[str, ...]
    score: Callable[[Array], Array]
    score_and_gradient: Callable[[Array], tuple[Array, Array]] | None = None
    gradient: Callable[[Array], Array] | None = None  # worth giving when it is quicker without the score
    # Quicker gradients, quickest first, that may be too rough on some ground. A call overwrites the last's
    # result, and leaves NumPy's warnings to its caller.
    shortcuts: tuple[Callable[[Array], Array], ...] = ()
    farthest: Array | None = None  # that each dial may move in one step, while step sizes are still wild
    fenced: bool = False  # whether a guess beyond that may take seconds, and so must not even be asked about

    def among(self, walkers: Rows) -> "Target":
        """The target to ask when only these walkers need a score, so that the arena can bill them alone."""
        return self
