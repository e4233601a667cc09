"""Overdispersed counts, with crossed effects of 30 shops and 12 months."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import lognormal, negative_binomial, normal

dice = np.random.default_rng(11)
N, G, H = 600, 30, 12
g, h, x = dice.integers(G, size=N), dice.integers(H, size=N), dice.normal(size=N)
rate = np.exp(1.5 + 0.3 * x + dice.normal(0, 0.5, G)[g] + dice.normal(0, 0.3, H)[h])
y = dice.poisson(rate * dice.gamma(4, 1 / 4, N))


@model(level=Real(), slope=Real(), variety=Positive(2), u=Real(G), v=Real(H), shape=Positive())
def counts(level, slope, variety, u, v, shape):
    yield normal(level, 0, 3)
    yield normal(slope, 0, 1)
    yield normal(variety, 0, 1)
    yield normal(u)
    yield normal(v)
    yield lognormal(shape, 1, 1)
    log_mean = level + slope * x + variety[:, :1] * u[:, g] + variety[:, 1:] * v[:, h]
    yield negative_binomial(y, np.exp(log_mean), shape)
