"""Two overlapping bells, with each of 1,000 points' membership summed out."""

import numpy as np

from tui_mcmc import Between, Positive, Real, model
from tui_mcmc.logpdf import lognormal, normal

dice = np.random.default_rng(11)
N = 1000
y = np.where(dice.random(N) < 0.35, dice.normal(-1.5, 0.8, N), dice.normal(2, 1.1, N))


@model(low=Real(), gap=Positive(), sd=Positive(2), share=Between(0, 1))
def mixture(low, gap, sd, share):
    yield normal(low, -1, 1)
    yield lognormal(gap, 1, 0.5)
    yield lognormal(sd, 0, 0.5)
    yield np.logaddexp(
        np.log(share) + normal(y, low, sd[:, :1]), np.log1p(-share) + normal(y, low + gap, sd[:, 1:])
    )
