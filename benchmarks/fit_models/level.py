"""A latent series written as its own values, each near the last, and seen through noise."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import lognormal, normal

dice = np.random.default_rng(11)
N = 200
y = dice.normal(np.cumsum(dice.normal(0, 0.5, N)), 1)


@model(state=Real(N), drift=Positive(), noise=Positive())
def level(state, drift, noise):
    yield lognormal(drift, -1, 0.7)
    yield lognormal(noise, 0, 0.7)
    yield normal(state[:, :1], 0, 5)
    yield normal(state[:, 1:], state[:, :-1], drift)
    yield normal(y, state, noise)
