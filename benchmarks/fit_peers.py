"""`mcmc-tui fit` beside its peers, on the models in fit_models/. Needs the `peers` extra.

    python -m benchmarks.fit_peers [--models slopes fleet] [--peers nutpie] [--long]

Every run is a fresh process with the tool's own defaults, and four chains where it must be told.
"launch" is from starting that process to having the draws; ours and stanli's include the summary.
"sampling" is warm-up and sampling, without imports, compilation or the final diagnostics.
ESS is the worst dial's bulk ESS. Every tool may use all the cores.
"""

import argparse
import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tui_mcmc.draws.diagnostics import diagnose

HERE = Path(__file__).parent
TUNED = (
    "line",
    "schools",
    "logistic",
    "rows",
    "fleet",
    "slopes",
    "volatility",
    "items",
    "process",
    "counts",
    "robust",
)
UNTUNED = ("mixture", "level", "curve")  # no number in the sampler was set by looking at these
COMPILING, INTERPRETED = ("nutpie", "pymc", "numpyro"), ("stanli", "walnutpie", "emcee")
USUAL_PEERS = ("nutpie", "stanli", "walnutpie")
DRAWS, ESS, LONG = 1000, 1000, 10  # a peer's draws a chain, our goal, and how many times more in a long run
CONVERGED = 1.05  # the usual R-hat, which is laxer than ours
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # or the peers' parallel chains fight over the cores


class Figures(NamedTuple):
    launch: float
    sampling: float
    ess: float
    rate: float
    rhat: float


def launch(*command, python=sys.executable):
    """When it began, and what it printed. A fit that has not converged exits 3, and still has figures."""
    began, words = time.time(), [python, *map(str, command)]
    ended = subprocess.run(words, capture_output=True, text=True, env=os.environ | ONE_BLAS_THREAD)
    if ended.returncode not in (0, 3):
        raise RuntimeError(f"{' '.join(words)} failed:\n{ended.stderr[-2000:]}")
    return began, ended.stdout


def ours(model, seed, times):
    path = HERE / "fit_models" / f"{model}.py"
    began, printed = launch("-m", "tui_mcmc", "fit", path, "--json", "--seed", seed, "--ess", times * ESS)
    waited, found = time.time() - began, json.loads(printed)
    ess, rhat = ([dial[name] for dial in found["dials"].values()] for name in ("ess_bulk", "rhat"))
    return Figures(waited, found["seconds"], min(ess), min(ess) / found["seconds"], max(rhat))


def save_data(model, folder):
    """The numbers in the model's file. Stan counts from 1, so it has `g1` for the index `g`."""
    names = runpy.run_path(str(HERE / "fit_models" / f"{model}.py"))
    data = {name: np.asarray(value) for name, value in names.items() if isinstance(value, int | np.ndarray)}
    data |= {f"{name}1": data[name] + 1 for name in ("g", "h") if name in data}
    Path(folder, "data.json").write_text(json.dumps({name: value.tolist() for name, value in data.items()}))


def theirs(python, peer, model, seed, times):
    with tempfile.TemporaryDirectory() as folder:
        save_data(model, folder)
        began, printed = launch(
            HERE / "fit_rivals.py", peer, model, seed, times * DRAWS, folder, python=python
        )
        found = diagnose(np.load(Path(folder, "draws.npy")).astype(float))  # it flatters emcee's walkers
    timings, ess = json.loads(printed.splitlines()[-1]), found.worst_ess
    return Figures(
        timings["answered"] - began, timings["seconds"], ess, ess / timings["seconds"], found.worst_rhat
    )


def row(label, runs):
    figures = Figures(*map(statistics.median, zip(*runs, strict=True)))
    print("{:12}{:9.2f}{:12.3f}{:9,.0f}{:10,.0f}{:8.3f}".format(label, *figures), flush=True)
    return figures


def compare(model, peers, python, repeats, times):
    """How many times each peer's ESS a second we make, and how many times sooner we answer."""
    print(f"\n{model:12}{'launch s':>9}{'sampling s':>12}{'ESS':>9}{'ESS/s':>10}{'R-hat':>8}")
    us = row("mcmc-tui", [ours(model, seed, times) for seed in range(max(3, repeats))])
    them = [
        row(peer, [theirs(python, peer, model, seed + 1, times) for seed in range(repeats)]) for peer in peers
    ]
    return [
        f"{us.rate / they.rate:7.1f}{they.launch / us.launch:7.1f}{' ' if they.rhat < CONVERGED else '?'}"
        for they in them
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=TUNED + UNTUNED, choices=TUNED + UNTUNED)
    parser.add_argument("--peers", nargs="*", default=USUAL_PEERS, choices=COMPILING + INTERPRETED)
    parser.add_argument("--long", action="store_true", help=f"{LONG} times the draws, and our goal")
    parser.add_argument("--full", action="store_true", help="the median of three runs of each peer, not one")
    parser.add_argument("--python", default=sys.executable, help="where the peers are installed, if not here")
    given = parser.parse_args()
    repeats, times = 3 if given.full else 1, LONG if given.long else 1
    ratios = {}
    for model in given.models:
        try:
            ratios[model] = compare(model, given.peers, given.python, repeats, times)
        except RuntimeError as error:  # the other models are still worth having
            print(error)
            ratios[model] = ["failed"]
    print("\nTimes each peer's ESS a second, and times sooner from launch. ? did not converge; * untuned.")
    print(f"{'':12}" + "".join(f"{peer:>14} " for peer in given.peers))
    for model, cells in ratios.items():
        print(f"{model + '*' * (model in UNTUNED):12}" + "".join(cells))


if __name__ == "__main__":
    main()
