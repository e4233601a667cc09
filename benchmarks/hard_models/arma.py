"""ARMA(1, 1): a recursion gathered in a list, which explodes over half of the usual starts."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import (
    cauchy,
    normal,
)

dice = np.random.default_rng(3)
shocks, y = dice.normal(0, 0.17, 200), np.zeros(200)
for t in range(1, 200):
    y[t] = 0.95 * y[t - 1] + shocks[t] - 0.05 * shocks[t - 1]


@model(mu=Real(), phi=Real(), theta=Real(), sigma=Positive())
def arma(mu, phi, theta, sigma):
    yield normal(mu, 0, 10) + normal(phi, 0, 2) + normal(theta, 0, 2) + cauchy(sigma, 0, 2.5)
    errors = [y[0] - mu - phi * mu]
    for t in range(1, len(y)):
        errors.append(y[t] - (mu + phi * y[t - 1] + theta * errors[-1]))
    yield normal(np.concatenate(errors, axis=1), 0, sigma)
