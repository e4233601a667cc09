"""How often will these units fail, given a handful of failures and many still running?

The hours are made up.
"""

import numpy as np

from tui_mcmc import Positive, model
from tui_mcmc.logpdf import censored, lognormal, weibull

failed_at = np.array([2150, 3900, 4720, 5630, 6880])
still_running = np.repeat([1500, 3000, 4500, 6000, 7500], [6, 8, 10, 7, 4])
AHEAD = 2000  # hours until the next delivery of spares


@model(life=Positive(start=10_000), wear=Positive())
def failures(life, wear, rng):
    """63% of units fail by the age `life`. With `wear` above 1, the old fail more often than the young."""
    yield lognormal(life, np.log(10_000), 1.5)
    yield lognormal(wear, 0, 0.7)
    yield weibull(failed_at, wear, life)
    yield censored(still_running, weibull, wear, life, right=True)  # these will last longer, is all we know

    risk = 1 - np.exp((still_running / life) ** wear - ((still_running + AHEAD) / life) ** wear)
    return {
        "rate": risk.mean(axis=-1) / AHEAD * 1e6,
        "spares": rng.binomial(1, risk).sum(axis=-1),
    }


@failures.conclusion
def conclusion(draws):
    low, rate, high = np.quantile(draws["rate"], [0.025, 0.5, 0.975])
    spares = np.quantile(draws["spares"], 0.95, method="higher")
    return (
        f"Expect {rate:.0f} failures in a million hours of running (95% between {low:.0f} and {high:.0f}). "
        f"Keep {spares:.0f} spares to be 95% sure of covering the next {AHEAD:,} hours."
    )
