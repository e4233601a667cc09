"""Rubin's (1981) eight schools, centred, for the picture of a run that diverged."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import cauchy, normal

gain, error = np.array([[28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]], float)


@model(mu=Real(), tau=Positive(), theta=Real(8))
def schools(mu, tau, theta):
    yield normal(mu, 0, 5) + cauchy(tau, 0, 5)
    yield normal(theta, mu, tau)
    yield normal(gain, theta, error)
