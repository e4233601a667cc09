"""A growth curve whose dials trade off along a bent ridge."""

import numpy as np

from tui_mcmc import Between, Positive, Real, model
from tui_mcmc.logpdf import (
    gamma,
    normal,
)

dice = np.random.default_rng(3)
age = np.sort(dice.uniform(1, 30, 27))
length = 2.65 - 0.97 * 0.87**age + dice.normal(0, 0.1, 27)


@model(adult=Real(), gain=Real(), pace=Between(0.5, 1), precision=Positive())
def growth(adult, gain, pace, precision):
    yield normal(adult, 0, 5) + normal(gain, 0, 5) + gamma(precision, 0.001, 0.001)
    yield normal(length, adult - gain * pace**age, 1 / np.sqrt(precision))
