"""What premium should each risk pay, when most have too few claims to go on?

The history is made up.
"""

import numpy as np

from tui_mcmc import Labelled, Positive, Real, model
from tui_mcmc.logpdf import gamma, lognormal, normal, poisson

history = {  # years insured, claims, their total cost
    "bakeries": (410, 31, 139_000),
    "breweries": (35, 7, 41_200),
    "cinemas": (22, 0, 0),
    "dentists": (640, 19, 70_300),
    "florists": (120, 4, 12_900),
    "garages": (530, 78, 362_000),
    "gyms": (75, 9, 35_600),
    "hotels": (260, 29, 141_500),
    "joiners": (48, 6, 30_100),
    "potteries": (6, 2, 5_400),
}
risks = list(history)
years, claims, cost = np.array(list(history.values())).T
some = claims > 0


@model(typical=Real(), variety=Positive(), z=Real(risks), claim_size=Positive(start=4000))
def pricing(typical, variety, z, claim_size):
    """Each risk has its own rate of claims, and `variety` learns how far the rates differ."""
    rate = np.exp(typical + variety * z)
    yield normal(typical, np.log(0.1), 1.5)
    yield normal(variety, 0, 1)
    yield normal(z, 0, 1)
    yield poisson(claims, rate * years)
    yield lognormal(claim_size, np.log(4000), 1)
    yield gamma(cost[some], claims[some], 1 / claim_size)  # a sum of exponential claims
    return {"premium": Labelled(rate * claim_size, risks)}


@pricing.conclusion
def conclusion(draws):
    premium = draws["premium"].mean(axis=0)
    least, most, newest = premium.argmin(), premium.argmax(), years.argmin()
    return (
        f"Charge from {premium[least]:,.0f} a year for {risks[least]} to {premium[most]:,.0f} for "
        f"{risks[most]}, before expenses. For {risks[newest]} charge {premium[newest]:,.0f}, where "
        f"their own {years[newest]} years would say {cost[newest] / years[newest]:,.0f}."
    )
