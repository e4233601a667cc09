"""The record of one step, and the accept rule that every sampler shares."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask, Rows


class Ladder(NamedTuple):
    """Each walker's copies in parallel tempering, coldest first. Steps nudge and swap by turns."""

    temperatures: Array  # (rungs,); a rung's ground is the log score divided by its temperature
    before: Array  # (walkers, rungs, dials)
    after: Array
    came_from: Rows | None = None  # (walkers, rungs): in a step that swaps, the rung that each copy has left


class Step(NamedTuple):
    """What happened to each walker. Scores are logs; every array leads with the walker axis."""

    here: Array
    here_score: Array
    proposal: Array
    proposal_score: Array
    chance: Array
    dice: Array
    moved: Mask
    position: Array  # where the walker stands afterwards: its footprint
    score: Array
    # What some samplers add, for the card and the map to show and the diagnostics to count:
    correction: Array | float = 0.0  # chance = min(1, exp(proposal_score - here_score + correction))
    shape: Array | None = None  # (walkers, dials, dials): the proposal is here + shape @ standard normal
    path: Array | None = None  # (walkers, points, dials): a trajectory, padded with NaN
    kinetic: Array | None = None  # (walkers, points): the energy of motion along the path
    doubling: Array | None = None  # (walkers, points): which of NUTS's doublings reached each; 0 for `here`
    diverged: Mask | None = None
    energy: Array | None = None  # kinetic energy less the score, where the walker stands afterwards
    ladder: Ladder | None = None
    strained: bool | None = None  # trajectories are so long that a longer warm-up may pay

    @property
    def walled(self) -> Mask:
        """Whose proposal lay outside the support, though the way there was calm."""
        return ~np.isfinite(self.proposal_score) & ~np.asarray(self.diverged, bool)


def decide(
    here: Array,
    here_score: Array,
    proposal: Array,
    proposal_score: Array,
    rng: np.random.Generator,
    correction: Array | float = 0.0,
) -> Step:
    """Move with chance min(1, new score / old score). A proposal that scores NaN is refused.

    `correction` is the log Hastings ratio, for proposals that are easier to make than to undo. Every
    sampler ends here, even one that never refuses, so that one card can show them all.
    """
    chance = np.fmax(np.exp(np.minimum(proposal_score - here_score + correction, 0.0)), 0.0)
    dice = rng.random(len(here))
    moved = dice < chance
    position = np.where(moved[:, None], proposal, here)
    score = np.where(moved, proposal_score, here_score)
    return Step(here, here_score, proposal, proposal_score, chance, dice, moved, position, score, correction)
