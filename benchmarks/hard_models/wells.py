"""A logistic regression on predictors in thousands and thousandths, through the chance itself."""

import numpy as np

from tui_mcmc import Real, model
from tui_mcmc.logpdf import (
    bernoulli,
)

dice = np.random.default_rng(3)
metres, arsenic = dice.gamma(2, 2500, 800), dice.gamma(2, 0.001, 800)
switched = dice.random(800) < 1 / (1 + np.exp(-(0.2 - 0.0002 * metres + 450 * arsenic)))


@model(b=Real(3))
def wells(b):
    chance = 1 / (1 + np.exp(-(b[:, [0]] + b[:, [1]] * metres + b[:, 2:] * arsenic)))
    yield bernoulli(switched, chance)
