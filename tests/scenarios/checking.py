"""The walker and the grid against closed forms and plain enumeration."""

import numpy as np
from scipy import stats

from tui_mcmc.core.series import Series, Timeline
from tui_mcmc.draws.diagnostics import diagnose
from tui_mcmc.walk.walk import Settings, Walk


def series(values, times=None):
    return Series(
        "y",
        np.asarray(values, float),
        Timeline.counting(len(values)) if times is None else Timeline("t", times),
    )


def assert_mean(scenario, name, truth, seed=1):
    """The animated walker's mean is within five of its own standard errors."""
    walk = Walk(scenario, Settings(seed, walkers=32))
    walk.take(1500)
    chains = walk.footprints.chains(name)[100:]
    judged = diagnose(chains)
    assert judged.worst_ess > 300  # or a walker that sticks would widen its own tolerance
    assert abs(chains.mean() - truth) < 5 * judged.mcse[0]


def assert_calibrated(ranks):
    """The truth's ranks in its posteriors are uniform: intervals too narrow or too wide both fail."""
    scores = stats.norm.ppf(np.clip(ranks, 1e-4, 1 - 1e-4))
    low, high = stats.chi2.interval(0.999, len(scores))
    assert low < scores @ scores < high
    assert abs(scores.mean()) < 4 / len(scores) ** 0.5
