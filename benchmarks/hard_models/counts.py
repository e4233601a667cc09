"""Overdispersed counts against calendar years and populations, where most guesses overflow."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import (
    exponential,
    negative_binomial,
)

dice = np.random.default_rng(3)
year, people = dice.integers(1980, 2025, 300), dice.uniform(1e4, 2e6, 300)
X = np.stack([np.ones(300), year, people])
cases = dice.negative_binomial(4, 4 / (4 + np.exp(np.array([-58, 0.03, 6e-7]) @ X)))


@model(b=Real(3), shape=Positive())
def counts(b, shape):
    yield exponential(shape, 0.1)
    yield negative_binomial(cases, np.exp(np.dot(b, X)), shape)
