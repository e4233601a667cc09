from itertools import islice

import numpy as np

from tui_mcmc.sampling.samplers import hmc
from tui_mcmc.sampling.target import Target


def test_a_narrow_ridge_costs_few_more_gradients_than_round_ground():
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(10, 10))).Q

    def gradients_a_step(narrowest):
        precision, calls = axes / np.geomspace(narrowest, 1, 10) ** 2 @ axes.T, []

        def feel(x):
            calls.append(1)
            return -0.5 * np.vecdot(x @ precision, x), -x @ precision

        walk = hmc(
            Target(tuple("abcdefghij"), lambda x: feel(x)[0], feel), rng.normal(size=(16, 10)), rng, 120
        )
        list(islice(walk, 120))
        calls.clear()
        list(islice(walk, 50))
        return len(calls) / 50

    assert gradients_a_step(1e-4) < 2 * gradients_a_step(1)
