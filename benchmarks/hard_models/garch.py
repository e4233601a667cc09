"""GARCH(1, 1): a recursion written into an array, with a hard wall where it stops being stationary."""

import numpy as np

from tui_mcmc import Between, Positive, Real, model
from tui_mcmc.logpdf import (
    normal,
)

dice = np.random.default_rng(3)
y, variance = np.full(200, 5.0), 0.25
for t in range(1, 200):
    variance = 1.2 + 0.55 * (y[t - 1] - 5) ** 2 + 0.3 * variance
    y[t] = dice.normal(5, variance**0.5)


@model(mu=Real(), base=Positive(), shock=Between(0, 1), memory=Between(0, 1))
def garch(mu, base, shock, memory):
    yield np.where(shock + memory < 1, 0, -np.inf)
    fresh = base + shock * (y - mu) ** 2
    variance = np.full((len(mu), len(y)), 0.25)
    for t in range(1, len(y)):
        variance[:, t] = fresh[:, t - 1] + memory[:, 0] * variance[:, t - 1]
    yield normal(y, mu, np.sqrt(variance))
