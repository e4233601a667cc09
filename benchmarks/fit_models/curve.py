"""A dose-response curve, which is not linear in its dials."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import lognormal, normal

dice = np.random.default_rng(11)
N = 60
x = np.geomspace(0.05, 50, N)
y = dice.normal(1 + 8 / (1 + (2 / x) ** 1.3), 0.5)


@model(base=Real(), rise=Positive(), half=Positive(), steepness=Positive(), noise=Positive())
def curve(base, rise, half, steepness, noise):
    yield normal(base, 0, 5)
    yield normal(rise, 0, 10)
    yield lognormal(half, 0, 2)
    yield lognormal(steepness, 0, 1)
    yield normal(noise, 0, 2)
    yield normal(y, base + rise / (1 + (half / x) ** steepness), noise)
