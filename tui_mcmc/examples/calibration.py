"""When will an outbreak peak, and how high, from a simulation and seven counts?

The counts are made up, from 10 first cases, an illness of 5 days and growth of 0.24 a day.
"""

import numpy as np
from scipy.integrate import odeint

from tui_mcmc import Between, model
from tui_mcmc.logpdf import lognormal, normal

TOWN = 50_000
days = np.array([2, 5, 8, 12, 16, 20, 24])
ill = np.array([17, 30, 73, 169, 487, 1083, 2790])


def simulate(growth, illness, first_cases, days):
    """The black box: how many are ill on each day. It runs every walker's outbreak in one call."""
    infection, recovery = np.ravel(growth + 1 / illness), np.ravel(1 / illness)

    def change(logs, _):
        healthy, sick = np.exp(logs.reshape(2, -1))
        return np.concatenate([-infection * sick, infection * healthy - recovery])

    share = np.ravel(first_cases / TOWN)
    logs = odeint(change, np.log([1 - share, share]).ravel(), [0, *days], rtol=1e-6, ml=0, mu=0)
    return TOWN * np.exp(logs[1:, len(share) :].T)


@model(growth=Between(0, 1), illness=Between(2, 12), first_cases=Between(1, 100), error=Between(0, 1))
def calibration(growth, illness, first_cases, error, rng):
    yield normal(illness, 5, 1)  # known from the clinic; early counts alone cannot tell it
    yield lognormal(error, np.log(0.1), 0.5)
    yield lognormal(ill, np.log(simulate(growth, illness, first_cases, days)), error)

    luck = rng.lognormal(0, error)  # the count at the peak will be off by as much as the others are
    ahead = np.arange(1, 100)
    course = simulate(growth, illness, first_cases, ahead)
    return {
        "reproduction": 1 + growth * illness,
        "peak": course.max(axis=-1, keepdims=True) * luck,
        "peak_day": ahead[course.argmax(axis=-1)],
    }


@calibration.conclusion
def conclusion(draws):
    early, late = np.quantile(draws["peak_day"], [0.025, 0.975])
    likely, high = np.round(np.quantile(draws["peak"], [0.5, 0.95]), -2)
    return (
        f"The outbreak peaks between day {early:.0f} and day {late:.0f}, with about {likely:,.0f} ill. "
        f"Plan for {high:,.0f} to be 95% safe."
    )
