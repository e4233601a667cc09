"""An item-response model: 60 pupils crossed with 12 questions, on a third axis."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import (
    bernoulli_logit,
    cauchy,
    normal,
)

dice = np.random.default_rng(3)
right = dice.random((60, 12)) < 1 / (1 + np.exp(dice.normal(0, 1, 12) - dice.normal(0, 1.2, (60, 1))))


@model(z=Real(60), difficulty=Real(12), spread=Positive())
def pupils(z, difficulty, spread):
    yield normal(z)
    yield normal(difficulty, 0, 2)
    yield cauchy(spread, 0, 2)
    log_odds = (spread * z)[:, :, None] - difficulty[:, None, :]
    yield bernoulli_logit(right, log_odds).sum(axis=-1)
