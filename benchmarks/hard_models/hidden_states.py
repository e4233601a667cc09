"""A two-state hidden Markov model, summed by the forward algorithm."""

import numpy as np

from tui_mcmc import Between, Positive, model
from tui_mcmc.logpdf import (
    normal,
)

dice = np.random.default_rng(3)
state = np.cumsum(dice.random(100) < 0.15) % 2
y = dice.normal(np.where(state, 9, 3), 1)


@model(stay=Between(0, 1, 2), low=Positive(), gap=Positive())
def hidden_states(stay, low, gap):
    yield normal(low, 3, 1) + normal(low + gap, 10, 1)
    seen = normal(y[:, None], np.stack([low, low + gap], axis=-1), 1)  # (walkers, times, states)
    belief, keep, leave = seen[:, 0], np.log(stay), np.log(1 - stay)
    for t in range(1, len(y)):
        belief = np.logaddexp(belief + keep, (belief + leave)[:, ::-1]) + seen[:, t]
    yield np.logaddexp(belief[:, 0], belief[:, 1])
