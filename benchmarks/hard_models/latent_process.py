"""Counts from a latent Gaussian process, through a Cholesky factor that can fail."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import (
    gamma,
    normal,
    poisson,
)

dice = np.random.default_rng(3)
x = np.linspace(-10, 10, 11)
k = dice.poisson(np.exp(2.5 + 1.7 * np.sin(x / 3.5)))


@model(length=Positive(), height=Positive(), z=Real(11))
def latent_process(length, height, z):
    yield gamma(length, 25, 4) + normal(height, 0, 2)
    yield normal(z)
    kernel = height[:, :, None] ** 2 * np.exp(-0.5 * (x[:, None] - x) ** 2 / length[:, :, None] ** 2)
    root = np.linalg.cholesky(kernel + 1e-10 * np.eye(11))
    yield poisson(k, np.exp((root @ z[:, :, None])[:, :, 0]))
