"""Our NUTS beside NumPyro's: tuned step size, tree depth, divergences and ESS per gradient after warm-up.

Figures are means over chains that each had 1,000 steps of warm-up and 1,000 draws. ESS is of the means, as
a harmonic mean over the dials. Needs the `peers` extra.
"""

from itertools import islice

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.infer import MCMC, NUTS

from tui_mcmc.arena.running.meter import Meter
from tui_mcmc.draws.diagnostics import ess_mean
from tui_mcmc.sampling.samplers import nuts
from tui_mcmc.sampling.targets import grounds

CHAINS, WARMUP, DRAWS = 16, 1000, 1000

# Each ground, and its potential written again for JAX.
CASES = [
    (grounds.normal(10), lambda x: x @ x / 2),
    (grounds.normal(100), lambda x: x @ x / 2),
    (grounds.stretched(30), lambda x: ((x / np.geomspace(0.1, 10, 30)) ** 2).sum() / 2),
    (grounds.correlated(10), lambda x: (x[0] ** 2 + ((x[1:] - 0.9 * x[:-1]) ** 2).sum() / 0.19) / 2),
    (grounds.student(10), lambda x: 3 * jnp.log1p(x**2 / 5).sum()),
    (grounds.banana(2), lambda x: (x[0] ** 2 + 4 * (x[1] - x[0] ** 2 + 1) ** 2) / 2),
]


def ours(ground, start):
    meter = Meter(ground.target, CHAINS)
    walk = nuts(meter.target, start, np.random.default_rng(0), warmup=WARMUP)
    next(islice(walk, WARMUP - 1, None))
    steps = [(meter.counts[1].copy(), next(walk), meter.counts[1].copy()) for _ in range(DRAWS)]
    draws, diverged = (
        np.array([getattr(step, part) for _, step, _ in steps]) for part in ("position", "diverged")
    )
    leapfrogs = np.array([after - before for before, _, after in steps])
    return draws, leapfrogs, diverged, walk.gi_frame.f_locals["tuning"]._tuning.step_size


def theirs(potential, start):
    options = {"num_warmup": WARMUP, "num_samples": DRAWS, "num_chains": CHAINS, "progress_bar": False}
    mcmc = MCMC(NUTS(potential_fn=potential), chain_method="vectorized", **options)
    mcmc.run(jax.random.PRNGKey(0), init_params=jnp.array(start), extra_fields=("num_steps",))
    extra = mcmc.get_extra_fields(group_by_chain=True)
    draws = np.swapaxes(np.array(mcmc.get_samples(group_by_chain=True)), 0, 1)
    return (
        draws,
        np.array(extra["num_steps"]),
        np.array(extra["diverging"]),
        mcmc.last_state.adapt_state.step_size,
    )


def main():
    jax.config.update("jax_enable_x64", True)
    print(f"{'':38}{'step size':>10}{'depth':>7}{'steps':>7}{'diverged':>10}{'ESS/gradient':>14}")
    for ground, potential in CASES:
        dials = len(ground.target.names)
        start = np.random.default_rng(1).uniform(-2, 2, (CHAINS, dials))
        for name, found in (("ours", ours(ground, start)), ("NumPyro", theirs(potential, start))):
            draws, leapfrogs, diverged, step_size = found
            depth, ess = np.ceil(np.log2(leapfrogs + 1)).mean(), 1 / np.mean(1 / ess_mean(draws))
            print(
                f"{f'{ground.title}, {dials}':29}{name:9}{np.mean(step_size):10.3f}{depth:7.2f}"
                f"{leapfrogs.mean():7.1f}{diverged.mean():10.2%}{ess / leapfrogs.sum():14.4f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
