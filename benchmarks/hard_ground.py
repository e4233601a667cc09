"""The contests that chose what `fit` does about a funnel and about far hills. The first needs walnutpie."""

import argparse
import time

import numpy as np

from tui_mcmc import Real, compare, fit, model
from tui_mcmc.logpdf import normal

CANDIDATES = ["nuts", "hmc:accept=0.99", "walnutpie", "delayed", "uncentred"]
BUDGET = 15  # seconds for a fit


def funnels(runs, seed):
    """The first dial is the funnel's log variance, and the banana's length."""
    print(f"{'':10}{'':18}{'first dial':>11}{'all means':>11}{'evals':>10}{'diverged':>10}")
    for target in ("funnel", "banana", "normal"):
        for name in CANDIDATES:
            (one,) = (
                compare(target, name, runs=runs, batch=runs, draws=250, warmup=250, seed=seed)
                .problems[0]
                .samplers
            )
            first = np.sqrt(np.mean([run.errors[0] ** 2 for run in one.finished]))
            error, evals = (one.spreads[name].mean for name in ("rmse", "evals"))
            diverged = f"{sum(run.divergences > 0 for run in one.finished)}/{len(one.finished)}"
            print(f"{target:10}{name:18}{first:11.3f}{error:11.3f}{evals:10,.0f}{diverged:>10}")


def hills(seed):
    """A narrow hill holds 70% of the answer, and a wide one far away the rest."""
    print(f"{'dials':>5}  {'':12}{'share':>7}{'converged':>11}{'CPU s':>8}")
    for dials in (2, 5, 20):

        @model(x=Real(dials))
        def two(x):
            wide, narrow = normal(x, -6, 1.2).sum(axis=-1), normal(x, 8, 0.5).sum(axis=-1)
            yield np.logaddexp(np.log(0.3) + wide, np.log(0.7) + narrow)

        for sampler in ("hmc", "tempering", None):
            began = time.process_time()
            found = fit(two, sampler=sampler, budget=BUDGET, seed=seed)
            share, seconds = (found.draws["x"][:, 0] > 1).mean(), time.process_time() - began
            print(f"{dials:5}  {sampler or 'default':12}{share:7.1%}{found.converged!s:>11}{seconds:8.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contest", choices=["funnels", "hills"])
    parser.add_argument("--runs", type=int, default=8)
    parser.add_argument("--seed", type=int, default=2027)
    given = parser.parse_args()
    return funnels(given.runs, given.seed) if given.contest == "funnels" else hills(given.seed)


if __name__ == "__main__":
    main()
