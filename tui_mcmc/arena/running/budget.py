"""Turn a budget in evals or seconds into counts of steps, each fixed before those steps are taken."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tui_mcmc.arena.running.walk import MeteredWalk
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.sampling.driver import FEWEST_STEPS, affordable
from tui_mcmc.sampling.target import Array, Rows

ROOM = 2**25  # values in a batch's draws, unless one run needs more
_MOST_STEPS = 200_000  # for a sampler that costs next to nothing
_TRIAL_STEPS, _TRIALS = 40, 8
_SHORTEST_PILOT = 8  # a shorter warm-up says too little about the cost of a step
_WARMUP_SHARE = 0.4


class Plan(NamedTuple):
    draws: Rows  # for each run; its chains step together, so they share a count
    pilot_evals: Array  # (runs, chains): the cost of a step, late in warm-up


def warm_up(walk: MeteredWalk, spare: Callable[[], MeteredWalk], settings: ArenaSettings) -> Plan:
    """A quarter of it is the pilot, which prices a step. `spare` makes a walk for an uncounted trial.

    The last tenth comes after the counts are fixed, so that they say little about where the draws begin.
    """
    budget, warmup, price = settings.evals or settings.seconds, settings.warmup or 0, np.zeros(1)
    if budget and warmup < _SHORTEST_PILOT:
        price += _trial_price(spare, budget)
    if budget and settings.warmup is None:
        warmup = int(np.clip(_WARMUP_SHARE * budget / price[0], 10, _MOST_STEPS // 10))
    pilot, gap = warmup // 4, warmup // 10
    before = warmup - pilot - gap
    # Tuning takes time that later steps do not. A plug-in is promised the whole length, so it is told it.
    untuned_pilot = settings.seconds and settings.warmup is None and walk.built_in
    walk.begin(warmup, tuning=before if untuned_pilot else warmup)
    walk.advance(before)
    spent, evals = walk.spent(), walk.chain_evals()
    walk.advance(pilot)
    pilot_evals = (walk.chain_evals() - evals) / max(pilot, 1)
    if warmup >= _SHORTEST_PILOT:
        price = (walk.spent() - spent) / pilot

    draws = np.full(len(spent), settings.draws or 0)
    if budget:
        most = np.clip(4 * ROOM // walk.start.size, FEWEST_STEPS, _MOST_STEPS)
        draws = np.minimum(affordable(budget - walk.spent() - gap * price, price), most)
    walk.advance(gap)
    return Plan(draws, pilot_evals)


def _trial_price(spare: Callable[[], MeteredWalk], budget: float) -> float:
    """A trial's failure is no run's. If every trial fails, the run is left to fail with its own cause."""
    for _ in range(_TRIALS):
        with suppress(Exception, SystemExit):
            walk = spare()
            walk.begin(_TRIAL_STEPS, tuning=_TRIAL_STEPS)
            while walk.steps < _TRIAL_STEPS and (walk.steps < 3 or walk.spent()[0] < budget / 2):
                walk.advance(1)
            return float(walk.spent()[0] / walk.steps)
    return budget
