"""Simulation-based calibration (Talts and others, 2018): a truth from the prior ranks evenly among draws.

The dials' first axis holds many data sets, so that one fit serves for all. NumPy and SciPy make the data.
"""

import numpy as np
import pytest
from scipy import stats

from tui_mcmc import Correlation, Ordered, Real, Simplex, model
from tui_mcmc.logpdf import (
    categorical,
    censored,
    dirichlet,
    lkj,
    mixture,
    multivariate_normal,
    normal,
    ordered_logistic,
    truncated,
)
from tui_mcmc.models.fitting.stages import FitSettings, Fitting
from tui_mcmc.models.language.loading import load

SETS, ROWS, STEPS = 60, 4, 25
OF_ROW = np.repeat(np.arange(SETS), ROWS)


def shares(dice):
    truth = dice.dirichlet([1, 2, 3], SETS)
    picks = dice.multinomial(1, truth[OF_ROW]).argmax(axis=-1)
    values = dice.normal(np.array([-2, 0, 2])[dice.multinomial(1, truth[OF_ROW]).argmax(axis=-1)])

    @model(x=Simplex((SETS, 3)))
    def shares(x):
        yield dirichlet(x, [1, 2, 3])
        yield categorical(picks, x[:, OF_ROW])
        yield mixture(values, x[:, OF_ROW], normal, [-2, 0, 2], 1)

    return shares, truth


def cuts(dice):
    truth = np.sort(dice.normal(0, 1.5, (SETS, 3)))
    ratings = (dice.logistic(0.5, 1, (len(OF_ROW), 1)) > truth[OF_ROW]).sum(axis=-1)

    @model(x=Ordered((SETS, 3)))
    def cuts(x):
        yield normal(x, 0, 1.5)
        yield ordered_logistic(ratings, 0.5, x[:, OF_ROW])

    return cuts, truth


def correlations(dice):
    covariance = stats.wishart(8, np.eye(3)).rvs(SETS, dice)  # whose correlations are LKJ(3)
    sds = np.sqrt(np.diagonal(covariance, 0, 1, 2))
    truth = covariance / sds[:, None] / sds[..., None]
    seen = np.array([dice.multivariate_normal(np.zeros(3), each) for each in truth])

    @model(x=Correlation((SETS, 3)))
    def correlations(x):
        yield lkj(x, 3)
        yield multivariate_normal(seen, 0, x)

    return correlations, truth


def bounds(dice):
    truth = dice.normal(size=(SETS, 2))
    clipped = np.clip(dice.normal(truth[OF_ROW, 0]), -0.5, 0.5)
    kept = stats.truncnorm(-truth[OF_ROW, 1], np.inf, truth[OF_ROW, 1]).rvs(random_state=dice)

    @model(x=Real((SETS, 2)))
    def bounds(x):
        yield normal(x)
        yield censored(clipped, normal, x[:, OF_ROW, 0], 1, floor=-0.5, ceiling=0.5)
        yield truncated(kept, normal, x[:, OF_ROW, 1], 1, low=0)

    return bounds, truth


def ranks(case, seed):
    """For each data set, the share of draws below each true value that is not fixed."""
    built, truth = case(np.random.default_rng(seed))
    fitting = Fitting(load(built), FitSettings(ess=10**6, walkers=8, jobs=1, seed=seed), live=True)
    values = next(fit.values for fit in fitting if len(fit.values) >= STEPS)
    draws = values[:STEPS].reshape(-1, SETS, truth[0].size)
    return (draws < truth.reshape(SETS, -1)).mean(axis=0)[:, draws[:, 0].std(axis=0) > 0]


@pytest.mark.parametrize("case", [shares, cuts, correlations, bounds])
def test_the_truth_ranks_evenly(case):
    found = ranks(case, 0)
    for each in (found, 2 * abs(found - 0.5)):  # a wrong width shows in the distance from the middle
        assert stats.kstest(each, "uniform").pvalue.min() > 1e-3
