"""A straight line through 100 points."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import normal

dice = np.random.default_rng(11)
N = 100
x = np.linspace(0, 10, N)
y = dice.normal(2 + 0.5 * x, 1)


@model(level=Real(), slope=Real(), spread=Positive())
def line(level, slope, spread):
    yield normal(level, 0, 10)
    yield normal(slope, 0, 10)
    yield normal(spread, 0, 5)
    yield normal(y, level + slope * x, spread)
