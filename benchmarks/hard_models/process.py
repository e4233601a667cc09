"""A Gaussian process with its curve integrated out: a covariance matrix for every walker."""

import numpy as np

from tui_mcmc import Positive, model
from tui_mcmc.logpdf import (
    gamma,
    multivariate_normal,
    normal,
)

dice = np.random.default_rng(3)
x = np.linspace(-10, 10, 15)
y = 2 * np.sin(x / 3) + dice.normal(0, 0.8, 15)


@model(length=Positive(), height=Positive(), noise=Positive())
def process(length, height, noise):
    yield gamma(length, 5, 1) + normal(height, 0, 2) + normal(noise, 0, 1)
    kernel = height[..., None] ** 2 * np.exp(-0.5 * (np.subtract.outer(x, x) / length[..., None]) ** 2)
    yield multivariate_normal(y, 0, kernel + noise[..., None] ** 2 * np.eye(15))
