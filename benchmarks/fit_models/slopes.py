"""A level and a slope for each of 100 groups, picked out by index for 5,000 rows."""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import normal

dice = np.random.default_rng(11)
N, G = 5000, 100
g, x = dice.integers(G, size=N), dice.normal(size=N)
y = dice.normal(dice.normal(1, 0.5, G)[g] + dice.normal(0.5, 0.3, G)[g] * x, 1)


@model(mean=Real(2), variety=Positive(2), u=Real(G), v=Real(G), noise=Positive())
def slopes(mean, variety, u, v, noise):
    level = mean[:, :1] + variety[:, :1] * u
    slope = mean[:, 1:] + variety[:, 1:] * v
    yield normal(mean, 0, 5)
    yield normal(variety, 0, 1)
    yield normal(u)
    yield normal(v)
    yield normal(noise, 0, 2)
    yield normal(y, level[:, g] + slope[:, g] * x, noise)
