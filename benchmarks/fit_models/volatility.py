"""A latent series: 300 shocks summed into a wandering log sd."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import normal

dice = np.random.default_rng(11)
N = 300
y = dice.normal(0, np.exp(np.cumsum(dice.normal(0, 0.1, N)) - 1))


@model(first=Real(), drift=Positive(), z=Real(N))
def volatility(first, drift, z):
    yield normal(first, 0, 5)
    yield normal(drift, 0, 0.3)
    yield normal(z)
    yield normal(y, 0, np.exp(first + drift * np.cumsum(z, axis=-1)))
