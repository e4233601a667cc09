"""Item response: 100 pupils crossed with 20 questions, on a third axis."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import bernoulli_logit, normal

dice = np.random.default_rng(11)
P, Q = 100, 20
y = 1 * (dice.random((P, Q)) < 1 / (1 + np.exp(dice.normal(0, 1, Q) - dice.normal(0, 1.2, (P, 1)))))


@model(z=Real(P), difficulty=Real(Q), spread=Positive())
def items(z, difficulty, spread):
    yield normal(z)
    yield normal(difficulty, 0, 2)
    yield normal(spread, 0, 2)
    yield bernoulli_logit(y, (spread * z)[:, :, None] - difficulty[:, None, :]).sum(axis=-1)
