"""Stan programs: our default fit beside stanli's default NUTS, in effective draws a second of wall time.

    python -m benchmarks.stan [--seeds N] [--cpu] [PROGRAM...]

Each side goes from the program's file to its draws, in this process and on every core. Ours includes its
checks and diagnostics, and stanli's does not. Both are scored alike, by the least bulk ESS of a parameter.
`apart` is the widest gap between the two sides' means, in sds. With --cpu each side has one core, and the
clock counts only its own work, which is fair on a busy machine.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import stanli

from benchmarks.stan_programs import data
from tui_mcmc import fit
from tui_mcmc.draws.diagnostics import diagnose

FOLDER = Path(data.__file__).parent
# The number of walkers was set on the first half alone.
HALVES = {
    "tuned on": ("schools", "line", "logistic", "counties", "garch", "volatility", "process", "states"),
    "held out": ("growth", "lags", "ratings", "slopes", "mixture", "items", "epidemic", "counts"),
}


def timed(function, cpu):
    clock = time.process_time if cpu else time.perf_counter
    began = clock()
    return function(), clock() - began


def race(name, seed, cpu=False):
    """Each side's seconds and ESS, the gap between their means, and whether ours converged."""
    path, given = FOLDER / f"{name}.stan", getattr(data, name)(np.random.default_rng(0))
    ours, our_seconds = timed(lambda: fit(path, given, seed=seed, jobs=int(cpu)), cpu)
    rules = {"seed": seed, "refresh": 0, "parallel_chains": 1 if cpu else None}
    theirs, their_seconds = timed(lambda: stanli.Model(path, given).sample(**rules), cpu)
    places = np.flatnonzero(~ours.exempt[: ours.dials])
    both = ours.values[..., places], np.stack([theirs.draws(ours.names[p]).T for p in places], axis=-1)
    our_ess, their_ess = (diagnose(draws).ess_bulk.min() for draws in both)
    gap = np.abs(both[0].mean(axis=(0, 1)) - both[1].mean(axis=(0, 1))) / both[1].std(axis=(0, 1))
    return our_seconds, our_ess, their_seconds, their_ess, gap.max(), ours.converged


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cpu", action="store_true")
    given = parser.parse_args()
    race("schools", 0)  # so that no import is timed
    for half, names in HALVES.items():
        print(
            f"{half:12}{'ours, s':>9}{'ESS':>7}{'stanli, s':>11}{'ESS':>7}{'ratio':>8}{'apart':>7}  converged"
        )
        ratios = []
        for name in [name for name in names if name in (given.programs or names)]:
            runs = np.array([race(name, seed, given.cpu) for seed in range(1, given.seeds + 1)])
            ours, our_ess, theirs, their_ess = np.median(runs[:, :4], axis=0)
            ratios.append(np.median((runs[:, 1] / runs[:, 0]) / (runs[:, 3] / runs[:, 2])))
            print(
                f"{name:12}{ours:9.2f}{our_ess:7.0f}{theirs:11.2f}{their_ess:7.0f}{ratios[-1]:7.1f}×"
                f"{runs[:, 4].max():7.2f}  {runs[:, 5].sum():.0f} of {len(runs)}",
                flush=True,
            )
        if ratios:
            print(f"median {np.median(ratios):.1f}×, least {min(ratios):.1f}×\n")


if __name__ == "__main__":
    main()
