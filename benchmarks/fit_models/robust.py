"""Regression with heavy-tailed errors."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import lognormal, normal, student_t

dice = np.random.default_rng(11)
N, K = 1000, 8
x = dice.normal(size=(N, K))
y = 3 + x @ dice.normal(size=K) + 0.7 * dice.standard_t(4, N)


@model(level=Real(), b=Real(K), scale=Positive(), df=Positive())
def robust(level, b, scale, df):
    yield normal(level, 0, 10)
    yield normal(b, 0, 3)
    yield normal(scale, 0, 2)
    yield lognormal(df, 2, 1)
    yield student_t(y, df, level + b @ x.T, scale)
