"""A Gaussian process on 40 points: a covariance matrix to factorise for every guess."""

import numpy as np

from tui_mcmc import Positive, model
from tui_mcmc.logpdf import lognormal, multivariate_normal, normal

dice = np.random.default_rng(11)
N = 40
x = np.linspace(0, 20, N)
y = dice.normal(2 * np.sin(x / 2), 0.7)


@model(length=Positive(), height=Positive(), noise=Positive())
def process(length, height, noise):
    near = np.exp(-0.5 * (x[:, None] - x) ** 2 / length[:, :, None] ** 2)
    yield lognormal(length, 1, 0.7)
    yield normal(height, 0, 3)
    yield normal(noise, 0, 2)
    yield multivariate_normal(y, 0, height[:, :, None] ** 2 * near + noise[:, :, None] ** 2 * np.eye(N))
