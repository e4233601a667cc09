"""Lotka and Volterra's predators and prey by Runge-Kutta steps, with false hills at other periods."""

import numpy as np

from tui_mcmc import Positive, model
from tui_mcmc.logpdf import (
    lognormal,
    normal,
)

dice = np.random.default_rng(3)


def populations(rates, first, step=0.5):
    a, b, c, d = rates.T

    def change(logs):
        return np.array([a - b * np.exp(logs[1]), d * np.exp(logs[0]) - c])

    path = [np.log(first.T)]
    for _ in range(40):
        here = path[-1]
        k1 = change(here)
        k2 = change(here + step / 2 * k1)
        k3 = change(here + step / 2 * k2)
        path.append(here + step / 6 * (k1 + 2 * k2 + 2 * k3 + change(here + step * k3)))
    return np.array(path[::2]).T  # logs, (walkers, species, years)


pelts = dice.lognormal(populations(np.array([[0.55, 0.028, 0.8, 0.024]]), np.array([[34, 5.9]]))[0], 0.25)


@model(rates=Positive(4), first=Positive(2), error=Positive(2))
def predators(rates, first, error):
    yield normal(rates, [1, 0.05, 1, 0.05], [0.5, 0.05, 0.5, 0.05])
    yield lognormal(first, np.log(10), 1)
    yield lognormal(error, -1, 1)
    yield lognormal(pelts, populations(rates, first), error[:, :, None]).sum(axis=-1)
