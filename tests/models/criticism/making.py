"""A line with known noise, whose answer, left-out scores and predictions all have closed forms."""

import numpy as np

import tui_mcmc
from tui_mcmc import Real, model
from tui_mcmc.logpdf import normal

PRIOR_SD = 3


def table(rows=60, seed=1):
    rng = np.random.default_rng(seed)
    x, shop = rng.normal(2, 1, rows), np.resize(["york", "bath", "hull"], rows)
    return {"x": x, "shop": shop, "y": rng.normal(1 + x, 1)}


def line(
    density=lambda y, mean: normal(y, mean, 1), outcome=lambda data: data["y"], x=lambda data: data["x"]
):
    @model(a=Real(), b=Real())
    def straight(a, b, data):
        yield normal(a, 0, PRIOR_SD) + normal(b, 0, PRIOR_SD)
        yield density(outcome(data), a + b * x(data))

    return straight


def exact(x, y, new):
    """The mean and sd of a new value at each of `new`."""
    design, at = (np.column_stack([np.ones_like(each), each]) for each in (x, np.atleast_1d(new)))
    covariance = np.linalg.inv(design.T @ design + np.eye(2) / PRIOR_SD**2)
    return at @ covariance @ design.T @ y, np.sqrt(1 + np.sum(at @ covariance * at, axis=1))


def fit(source, data=None, **options):
    return tui_mcmc.fit(source, data, **{"ess": 400, "walkers": 32, "jobs": 1} | options)
