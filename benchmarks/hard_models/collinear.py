"""Twenty-five nearly collinear predictors and heavy-tailed noise."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import (
    normal,
    student_t,
)

dice = np.random.default_rng(3)
X = dice.normal(size=(500, 3)) @ dice.normal(size=(3, 25)) + 0.02 * dice.normal(size=(500, 25)) + 5
y = 8 + X @ dice.normal(size=25) + 0.12 * dice.standard_t(5, 500)


@model(level=Real(), b=Real(25), sigma=Positive())
def collinear(level, b, sigma):
    yield normal(b, 0, 1)
    yield student_t(level, 3, 8, 10)
    yield student_t(sigma, 3, 0, 10)
    yield student_t(y, 5, level + np.einsum("wk,nk->wn", b, X), sigma)
