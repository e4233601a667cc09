"""Intercepts for 85 groups of very different sizes, centred and picked by index."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import (
    normal,
)

dice = np.random.default_rng(3)
county = dice.choice(85, 900, p=dice.dirichlet(np.full(85, 0.8)))
floor = dice.random(900) < 0.2
radon = dice.normal(1.5, 0.33, 85)[county] - 0.65 * floor + dice.normal(0, 0.73, 900)


@model(a=Real(85), b=Real(), mu=Real(), tau=Positive(), sigma=Positive())
def counties(a, b, mu, tau, sigma):
    yield normal(mu, 0, 10) + normal(b, 0, 10) + normal(tau, 0, 1) + normal(sigma, 0, 1)
    yield normal(a, mu, tau)
    expected = a[:, county]
    expected += b * floor
    yield normal(radon, expected, sigma)
