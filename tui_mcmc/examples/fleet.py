"""Which of 300 machines really fail more often, and which were only unlucky?

The records are made up from hidden rates, so the answer can be checked.
"""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import normal, poisson

MACHINES = 300
dice = np.random.default_rng(1)
hidden_rate = dice.lognormal(np.log(0.5), 0.6, MACHINES)  # failures in a thousand hours
hours = dice.uniform(1, 12, MACHINES)  # in thousands
failures = dice.poisson(hidden_rate * hours)


@model(typical=Real(), variety=Positive(), z=Real(MACHINES))
def fleet(typical, variety, z):
    """`z` is how many of the fleet's standard deviations a machine stands from the typical log rate."""
    rate = np.exp(typical + variety * z)
    yield normal(typical, 0, 3)
    yield normal(variety, 0, 1)
    yield normal(z, 0, 1)
    yield poisson(failures, rate * hours)
    return {"rate": rate}


@fleet.conclusion
def conclusion(draws):
    chance = (draws["rate"] > 2 * np.exp(draws["typical"])[:, None]).mean(axis=0)
    worst = draws["rate"].mean(axis=0).argsort()[::-1][:3]
    return (
        f"Inspect the {(chance > 0.9).sum()} machines that are 90% sure to fail at over twice the typical "
        f"rate, starting with numbers {worst[0]}, {worst[1]} and {worst[2]}."
    )
