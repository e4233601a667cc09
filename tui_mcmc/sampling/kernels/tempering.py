"""Parallel tempering (Geyer, 1991). Each walker has copies on a ladder of ever hotter ground.

At temperature T the log score is divided by T, so valleys are shallow and a hot copy strolls across them.
Neighbouring rungs swap places, which hands those crossings down to the cold rung, the only one that counts.
Even and odd pairs take turns, so that a copy keeps going the same way (Syed and others, 2022).
"""

import math
from typing import NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.sampling.adaptation.metric import Metric
from tui_mcmc.sampling.step import Ladder, Step, decide
from tui_mcmc.sampling.target import Target

# On normal ground, rungs whose log temperatures are this / √dials apart swap about four times in ten.
_GAP = 1.7
_MOST_RUNGS = 24


class Copies(NamedTuple):
    """Every walker's copy on every rung, coldest first. Scores are the target's own, not tempered."""

    position: Array  # (rungs, walkers, dials)
    score: Array  # (rungs, walkers)


def rung_temperatures(dials: int, hottest: float, rungs: int | None = None) -> Array:
    enough = 1 + math.ceil(math.log(hottest) * math.sqrt(dials) / _GAP)
    return np.geomspace(1, hottest, rungs or min(enough, _MOST_RUNGS))


def nudge(
    target: Target, copies: Copies, temperatures: Array, stride: Metric, rng: np.random.Generator
) -> tuple[Step, Copies]:
    """A Metropolis step for every copy on its own ground. The step has a row for each, rung by rung."""
    rungs, walkers, dials = copies.position.shape
    here, score = copies.position.reshape(-1, dials), copies.score.ravel()
    proposal = here + stride.push(rng.standard_normal(here.shape))
    proposal_score = target.among(np.tile(np.arange(walkers), rungs)).score(proposal)
    with np.errstate(invalid="ignore"):
        tempered = (proposal_score - score) * (1 / temperatures - 1).repeat(walkers)
    step = decide(here, score, proposal, proposal_score, rng, np.nan_to_num(tempered, posinf=0, neginf=0))
    return step, Copies(step.position.reshape(rungs, walkers, dials), step.score.reshape(rungs, walkers))


def swap(
    copies: Copies, temperatures: Array, rng: np.random.Generator, show: bool = False
) -> tuple[Step, Copies]:
    """Offer every pair of neighbouring rungs a swap. The step is the cold rung's, which comes last."""
    came_from = np.indices(copies.score.shape)[0]
    walkers = np.arange(came_from.shape[1])
    for colder in (np.arange(1, len(temperatures) - 1, 2), np.arange(2, len(temperatures) - 1, 2)):
        scores = copies.score[came_from, walkers]
        gain = (scores[colder + 1] - scores[colder]) * -np.diff(1 / temperatures)[colder, None]
        pair, walker = np.nonzero(-rng.standard_exponential(gain.shape) < gain)
        _exchange(came_from, colder[pair], walker)

    here, score = copies.position[0], copies.score[0]
    offered, offered_score = (part[came_from[1], walkers] for part in copies)
    step = decide(here, score, offered, offered_score, rng, (score - offered_score) / temperatures[1])
    _exchange(came_from, np.zeros(step.moved.sum(), int), walkers[step.moved])
    after = Copies._make(part[came_from, walkers] for part in copies)
    if show:
        before, now = copies.position.swapaxes(0, 1), after.position.swapaxes(0, 1)
        ladder = Ladder(temperatures, before, now, came_from.T)
        step = step._replace(path=np.stack([here, offered], axis=1), ladder=ladder)
    return step, after


def cold_rung(step: Step, temperatures: Array, stride: Metric, show: bool = False) -> Step:
    """The part of a `nudge` that counts."""
    walkers = len(step.here) // len(temperatures)
    cold = Step._make(part[:walkers] if isinstance(part, np.ndarray) else part for part in step)
    if not show:
        return cold
    before, after = (
        rows.reshape(len(temperatures), walkers, -1).swapaxes(0, 1) for rows in (step.here, step.position)
    )
    return cold._replace(shape=stride.matrices()[:walkers], ladder=Ladder(temperatures, before, after))


def _exchange(came_from: Rows, colder: Rows, walkers: Rows) -> None:
    lower, upper = (colder, walkers), (colder + 1, walkers)
    came_from[lower], came_from[upper] = came_from[upper], came_from[lower]
