"""From a claims triangle, how much to hold for claims that have not arrived?

The triangle is that of Taylor and Ashe (1983). The chain ladder reserves 18,680,856 for it.
"""

import numpy as np

from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import gamma, lognormal, normal

# A row is an accident year; a column is what was paid that many years later.
triangle = [
    [357848, 766940, 610542, 482940, 527326, 574398, 146342, 139950, 227229, 67948],
    [352118, 884021, 933894, 1183289, 445745, 320996, 527804, 266172, 425046],
    [290507, 1001799, 926219, 1016654, 750816, 146923, 495992, 280405],
    [310608, 1108250, 776189, 1562400, 272482, 352053, 206286],
    [443160, 693190, 991983, 769488, 504851, 470639],
    [396132, 937085, 847498, 805037, 705960],
    [440832, 847631, 1131398, 1063269],
    [359480, 1061648, 1443370],
    [376686, 986608],
    [344014],
]
years = len(triangle)
paid = np.concatenate(triangle) / 1e6
year, delay = np.indices((years, years))
past = year + delay < years


@model(ultimate=Positive(years), pace=Real(years - 1), lumpiness=Positive())
def reserving(ultimate, pace, lumpiness, rng):
    """A year's `ultimate` cost, in millions, is paid in shares, each with variance lumpiness × mean."""
    weight = np.concatenate([np.ones_like(lumpiness), np.exp(pace)], axis=-1)
    share = weight / weight.sum(axis=-1, keepdims=True)
    expected = ultimate[:, year[past]] * share[:, delay[past]]
    yield lognormal(ultimate, np.log(5), 2)
    yield normal(pace, 0, 3)
    yield lognormal(lumpiness, np.log(0.05), 2)
    yield gamma(paid, expected / lumpiness, 1 / lumpiness)

    due = ultimate[:, year[~past]] * share[:, delay[~past]]
    future = rng.gamma(due / lumpiness, lumpiness)  # what will be paid, not only what is expected
    return {"reserve": future.sum(axis=-1)}


@reserving.conclusion
def conclusion(draws):
    mean, worst = draws["reserve"].mean(), np.quantile(draws["reserve"], 0.995)
    return f"Reserve {mean:.1f} million for the claims to come, and {worst:.1f} million to be 99.5% safe."
