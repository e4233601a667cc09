"""A regression in dollars on raw heights, their squares and an interaction, with flat priors."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import (
    normal,
)

dice = np.random.default_rng(3)
height, male = dice.normal(67, 4, 1000), dice.integers(0, 2, 1000)
X = np.column_stack([np.ones(1000), height, height**2, male, male * height])
earned = X @ [-60_000, 1200, 0.5, -3000, 200] + dice.normal(0, 19_000, 1000)


@model(b=Real(5), sigma=Positive())
def earnings(b, sigma):
    yield normal(earned, b @ X.T, sigma)
