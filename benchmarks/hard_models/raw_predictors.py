"""Seventy predictors as they come, with scales and offsets from 0.01 to 1,000, on 2,000 rows."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import normal

dice = np.random.default_rng(6)
scales, offsets = 10 ** dice.uniform(-2, 3, (2, 70))
X = offsets + scales * dice.normal(size=(2000, 70))
y = dice.normal(X @ dice.normal(size=70), 0.1)


@model(b=Real(70), sigma=Positive())
def raw_predictors(b, sigma):
    yield normal(b, 0, 10)
    yield normal(sigma, 0, 10)
    yield normal(y, b @ X.T, sigma)
