"""Logistic regression on many rows."""

import numpy as np

from tui_mcmc import Real, model
from tui_mcmc.logpdf import bernoulli_logit, normal

dice = np.random.default_rng(11)
N, K = 10_000, 25
x = dice.normal(size=(N, K)) + 0.5 * dice.normal(size=(N, 1))
y = 1 * (dice.random(N) < 1 / (1 + np.exp(-x @ dice.normal(0, 0.4, K))))


@model(b=Real(K))
def rows(b):
    yield normal(b, 0, 2)
    yield bernoulli_logit(y, b @ x.T)
