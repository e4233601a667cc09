"""Turn a budget in evals or seconds into counts of steps, each fixed before those steps are taken."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tui_mcmc.arena.running.walk import MeteredWalk
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.core.arrays import Array, Rows
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS

BATCH_VALUES = 2**25  # in the draws of runs that share an array, where their number is known: 256 MB
BUDGETED_VALUES = 4 * BATCH_VALUES  # where a budget sets it, and only its upper bound is known
_TUNING_SHARE, _PILOT_SHARE = 0.3, 0.08  # of the budget; with the gap after the pilot, about 40%
_FEWEST_TUNING_STEPS = 20  # in fewer, Stan's warm-up learns no metric
_MOST_STEPS = 20_000  # of tuning, and of the pilot, for a sampler that costs next to nothing
_FREE_DRAWS = 200_000  # for one that costs nothing at all
_TRIAL_STEPS, _TRIALS = 40, 8
_TRIAL_WARMUP = 100


class DrawPlan(NamedTuple):
    draws: Rows  # for each run. Its chains step together, so a shorter count would only waste draws
    pilot_evals: Array  # (runs, chains): the cost of a step in the pilot


def warm_up(walk: MeteredWalk, spare: Callable[[], MeteredWalk], settings: ArenaSettings) -> DrawPlan:
    """Tune, run a pilot that prices a step, and leave a gap in which the chains forget the pilot.

    Under a budget the pilot follows the tuning, since a new metric can make NUTS's steps ten times cheaper.
    `spare` makes a walk for an uncounted trial.
    """
    tuning = settings.warmup or 0
    if not (budget := settings.allowance):
        pilot, gap = tuning // 4, tuning // 10
        walk.begin(tuning)
        walk.advance(tuning - pilot - gap)
        before = walk.costs().evals
        walk.advance(pilot)
        plan = DrawPlan(np.full(len(before), settings.draws), (walk.costs().evals - before) / max(pilot, 1))
        walk.advance(gap)
        return plan

    if settings.warmup is None:
        affordable = np.divide(_TUNING_SHARE * budget.amount, _trial_price(spare, budget.amount))
        tuning = int(np.clip(affordable, _FEWEST_TUNING_STEPS, _MOST_STEPS))
    walk.begin(tuning)
    walk.advance(tuning + (not tuning))  # the first step also pays for starting up
    spent, before, pilot = walk.spent(), walk.costs().evals, 0
    while pilot < _MOST_STEPS and np.mean(walk.spent() - spent) < _PILOT_SHARE * budget.amount:
        more = pilot // 4 + 1  # adding up the costs after every step would slow the steps being timed
        walk.advance(more)
        pilot += more
    price, gap = (walk.spent() - spent) / pilot, pilot // 4
    draws = np.where(price > 0, (budget.amount - walk.spent()) / price - gap, _FREE_DRAWS)
    draws = np.maximum(np.minimum(draws.round(), BUDGETED_VALUES // walk.start.size), FEWEST_DRAWS)
    plan = DrawPlan(draws.astype(int), (walk.costs().evals - before) / pilot)
    walk.advance(gap)
    return plan


def whole_run(spare: Callable[[], MeteredWalk], settings: ArenaSettings) -> tuple[int, int]:
    """The warm-up and draws for a sampler that runs to completion, and so cannot pause for a pilot.

    A short uncounted run sets the warm-up, and then an uncounted rehearsal at full length sets the draws.
    """
    if not (budget := settings.allowance):
        return settings.warmup or 0, settings.draws or 0

    def affordable(warmup: int, draws: int) -> int:
        walk = spare()
        walk.complete(warmup, draws)
        price = max(walk.spent()[0] / walk.steps, budget.amount / _FREE_DRAWS)
        return int(min(budget.amount / price, BUDGETED_VALUES // walk.start.size))

    steps = affordable(_TRIAL_WARMUP, 2 * _TRIAL_WARMUP)
    tuning = settings.warmup
    if tuning is None:
        tuning = int(np.clip(_TUNING_SHARE * steps, _FEWEST_TUNING_STEPS, _MOST_STEPS))
    steps = affordable(tuning, max(steps - tuning, FEWEST_DRAWS))
    return tuning, max(steps - tuning, FEWEST_DRAWS)


def _trial_price(spare: Callable[[], MeteredWalk], budget: float) -> float:
    """A trial's failure is no run's. If every trial fails, the run is left to fail with its own cause."""
    for _ in range(_TRIALS):
        with suppress(Exception, SystemExit):
            walk = spare()
            walk.begin(_TRIAL_STEPS)
            while walk.steps < _TRIAL_STEPS and (walk.steps < 3 or walk.spent()[0] < budget / 2):
                walk.advance(1)
            return float(walk.spent()[0] / walk.steps)
    return budget
