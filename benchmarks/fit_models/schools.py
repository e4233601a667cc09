"""Rubin's eight schools (1981): so little work that only the sampler's overhead shows."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import normal

y = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
sd = np.array([15.0, 10, 16, 11, 9, 11, 10, 18])


@model(typical=Real(), variety=Positive(), z=Real(8))
def schools(typical, variety, z):
    yield normal(typical, 0, 5)
    yield normal(variety, 0, 5)
    yield normal(z)
    yield normal(y, typical + variety * z, sd)
