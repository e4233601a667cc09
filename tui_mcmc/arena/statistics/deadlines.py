"""Four ways to stop chains at a deadline, replayed on a run's own draws with its costs as the clock.

On the toll road a guess costs ten times as much where the first dial is positive. Each way estimates the
chance that it is positive, which is one half.
"""

import numpy as np

from tui_mcmc.core.arrays import Array

DEADLINES = (3, 10, 50)  # in steps of average cost
WAYS = ("last state", "all draws pooled", "chain means", "count fixed first")
_HEADROOM = 8  # a chain that stays on cheap ground takes several times the average number of steps


def clock_errors(positive: Array, spent: Array, pilot: Array) -> Array:
    """(deadlines, ways), NaN where the run is too short for the deadline.

    `positive` and the running cost `spent` are (draws, chains). `pilot` is a chain's cost a step in warm-up.
    Replays start at fixed steps, where the chains are in equilibrium whatever the clock says.
    """
    errors = np.full((len(DEADLINES), len(WAYS)), np.nan)
    chains = np.arange(positive.shape[1])
    totals = np.concatenate([np.zeros((1, len(chains))), positive.cumsum(axis=0)])
    for row, steps in zip(errors, DEADLINES, strict=True):
        starts = np.arange(0, len(positive) - _HEADROOM * steps, 2 * steps)[:, None]
        if not (len(starts) and pilot.all()):
            continue
        deadline = steps * pilot.mean()
        ends = np.column_stack([own.searchsorted(own[starts[:, 0]] + deadline, "right") for own in spent.T])
        fixed = np.minimum(starts + 1 + (deadline / pilot).astype(int), len(positive))
        hits, fixed_hits = (totals[end, chains] - totals[starts, chains] for end in (ends, fixed))
        row[:] = [
            positive[ends - 1, chains].mean(),
            hits.sum() / (ends - starts).sum(),
            (hits / (ends - starts)).mean(),
            (fixed_hits / (fixed - starts)).mean(),
        ]
    return errors - 0.5
