"""Stochastic volatility: 150 shocks summed into a wandering log variance."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import (
    exponential,
    normal,
)

dice = np.random.default_rng(3)
y = dice.normal(0, np.exp(np.cumsum(dice.normal(0, 0.15, 150)) - 4))


@model(first=Real(), drift=Positive(), z=Real(150))
def volatility(first, drift, z):
    yield normal(first, 0, 10)
    yield exponential(drift, 5)
    yield normal(z)
    yield normal(y, 0, np.exp(first + drift * np.cumsum(z, axis=-1)))
