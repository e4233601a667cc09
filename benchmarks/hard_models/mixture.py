"""Two overlapping normals, ordered by a positive gap."""

import numpy as np

from tui_mcmc import Between, Positive, Real, model
from tui_mcmc.logpdf import (
    beta,
    normal,
)

dice = np.random.default_rng(3)
y = np.where(dice.random(400) < 0.62, dice.normal(-2.7, 1, 400), dice.normal(1.9, 1.4, 400))


@model(low=Real(), gap=Positive(), sd=Positive(2), share=Between(0, 1))
def mixture(low, gap, sd, share):
    yield normal(low, 0, 2) + normal(low + gap, 0, 2)
    yield normal(sd, 0, 2)
    yield beta(share, 5, 5)
    first, second = normal(y, low, sd[:, :1]), normal(y, low + gap, sd[:, 1:])
    yield np.logaddexp(np.log(share) + first, np.log1p(-share) + second)
