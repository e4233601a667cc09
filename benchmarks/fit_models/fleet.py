"""A failure rate for each of 300 machines."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import normal, poisson

dice = np.random.default_rng(11)
N = 300
x = dice.uniform(1, 12, N)
y = dice.poisson(x * dice.lognormal(np.log(0.5), 0.6, N))


@model(typical=Real(), variety=Positive(), z=Real(N))
def fleet(typical, variety, z):
    yield normal(typical, 0, 3)
    yield normal(variety, 0, 1)
    yield normal(z, 0, 1)
    yield poisson(y, np.exp(typical + variety * z) * x)
