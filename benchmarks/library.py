"""Each function that Python users call, on a small input and on larger ones, once its imports are done.

python -m benchmarks.library
"""

import time
from collections import deque
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

from tui_mcmc import Target, compare, fit, metropolis, scan


def walk(walkers):
    hill = Target(("x", "y"), lambda guesses: -0.5 * np.vecdot(guesses, guesses))
    deque(islice(metropolis(hill, np.zeros((walkers, 2)), np.random.default_rng(1)), 10_000), maxlen=0)


def main():
    charts = np.random.default_rng(1).standard_normal((100_000, 500))
    charts[::10, 300:] += 2
    calls = {
        "metropolis, 10,000 steps of 1 walker": partial(walk, 1),
        "metropolis, 10,000 steps of 1,000": partial(walk, 1000),
        "scan, an array of 1 × 500": partial(scan, charts[:1]),
        "scan, an array of 10,000 × 500": partial(scan, charts[:10_000]),
        "scan, a frame of 10,000 × 500": partial(scan, pl.DataFrame(charts[:10_000].T)),
        "scan, an array of 100,000 × 500": partial(scan, charts),
        **{
            f"fit, {name}": partial(fit, name)
            for name in ("failures", "pricing", "reserving", "calibration", "fleet")
        },
        "compare, 4 samplers × 40 runs": partial(compare, "normal"),
        "compare, 4 samplers × 400 runs": partial(compare, "normal", runs=400),
    }
    scan(pl.DataFrame(charts[:2].T))
    fit("failures")
    for name, call in calls.items():
        began = time.perf_counter()
        call()
        print(f"{name:40}{time.perf_counter() - began:8.3f} s", flush=True)


if __name__ == "__main__":
    main()
