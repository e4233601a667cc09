"""A straight line through made-up data that curves, for the picture of a model that misses."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import normal

dice = np.random.default_rng(1)
dose = dice.uniform(0, 10, 200)
growth = dice.normal(2 * dose - 0.13 * dose**2, 0.7)


@model(level=Real(), slope=Real(), noise=Positive())
def straight(level, slope, noise):
    yield normal(level, 0, 5) + normal(slope, 0, 2) + normal(noise, 0, 2)
    yield normal(growth, level + slope * dose, noise)
