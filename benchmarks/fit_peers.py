"""`mcmc-tui fit` beside nutpie, PyMC, NumPyro and emcee, at 3, 30 and 302 dials. Needs the `peers` extra.

Every run is a fresh process with the tool's own defaults, and four chains where it must be told.
"launch" is from starting that process to having the draws; ours includes diagnostics and printing.
"sampling" is warm-up and sampling, without imports, compilation or the final diagnostics.
ESS is the worst dial's bulk ESS. We use one core; nutpie, PyMC and NumPyro use them all.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

MODELS = {"line": 3, "logistic": 30, "fleet": 302}
PEERS = ("nutpie", "pymc", "numpyro", "emcee")
EMCEE_SECONDS = 8
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # or the peers' parallel chains fight over the cores

OURS = """
import numpy as np
from tui_mcmc import Positive, Real, model
from tui_mcmc.logpdf import bernoulli_logit, normal, poisson
x, y = np.load({data!r}).values()
"""
SOURCES = {
    "line": """
@model(level=Real(), slope=Real(), spread=Positive())
def line(level, slope, spread):
    yield normal(level, 0, 10)
    yield normal(slope, 0, 10)
    yield normal(spread, 0, 5)
    yield normal(y, level + slope * x, spread)
""",
    "logistic": """
@model(b=Real(x.shape[1]))
def logistic(b):
    yield normal(b, 0, 2)
    yield bernoulli_logit(y, b @ x.T)
""",
    "fleet": """
@model(typical=Real(), variety=Positive(), z=Real(len(x)))
def fleet(typical, variety, z):
    yield normal(typical, 0, 3)
    yield normal(variety, 0, 1)
    yield normal(z, 0, 1)
    yield poisson(y, np.exp(typical + variety * z) * x)
""",
}


def invent(model, dials):
    rng = np.random.default_rng(11)
    if model == "line":
        x = np.linspace(0, 10, 100)
        return x, rng.normal(2 + 0.5 * x, 1)
    if model == "logistic":
        x = rng.normal(size=(500, dials)) + 0.5 * rng.normal(size=(500, 1))
        return x, 1.0 * (rng.random(500) < 1 / (1 + np.exp(-x @ rng.normal(0, 0.4, dials))))
    hours = rng.uniform(1, 12, dials - 2)
    return hours, rng.poisson(hours * rng.lognormal(np.log(0.5), 0.6, dials - 2))


def in_pymc(model, x, y):
    import pymc as pm

    with pm.Model() as built:
        if model == "line":
            mean = pm.Normal("level", 0, 10) + pm.Normal("slope", 0, 10) * x
            pm.Normal("y", mean, pm.HalfNormal("spread", 5), observed=y)
        elif model == "logistic":
            pm.Bernoulli("y", logit_p=x @ pm.Normal("b", 0, 2, shape=x.shape[1]), observed=y)
        else:
            effect = pm.HalfNormal("variety", 1) * pm.Normal("z", 0, 1, shape=len(x))
            pm.Poisson("y", pm.math.exp(pm.Normal("typical", 0, 3) + effect) * x, observed=y)
    return built


def side_by_side(chains):
    """From (chains, draws, ...) for each variable to (draws, chains, dials)."""
    return np.concatenate([np.reshape(c, (*np.shape(c)[:2], -1)) for c in chains], axis=2).swapaxes(0, 1)


def run_nutpie(model, x, y, seed):
    import nutpie

    built = in_pymc(model, x, y)
    compiled = nutpie.compile_pymc_model(built)
    began = time.perf_counter()
    trace = nutpie.sample(compiled, chains=4, seed=seed, progress_bar=False)
    seconds = time.perf_counter() - began
    return side_by_side(trace.posterior[v.name].values for v in built.free_RVs), seconds, time.time()


def run_pymc(model, x, y, seed):
    import pymc as pm

    with in_pymc(model, x, y) as built:
        options = {"progressbar": False, "compute_convergence_checks": False, "nuts_sampler": "pymc"}
        trace = pm.sample(chains=4, cores=min(4, os.cpu_count()), random_seed=seed, **options)
    draws = side_by_side(trace.posterior[v.name].values for v in built.free_RVs)
    return draws, trace.posterior.attrs["sampling_time"], time.time()


def run_numpyro(model, x, y, seed):
    import jax
    import numpyro
    from numpyro import distributions as d
    from numpyro import sample
    from numpyro.infer import MCMC, NUTS

    numpyro.set_host_device_count(4)

    def built():
        if model == "line":
            mean = sample("level", d.Normal(0, 10)) + sample("slope", d.Normal(0, 10)) * x
            sample("y", d.Normal(mean, sample("spread", d.HalfNormal(5))), obs=y)
        elif model == "logistic":
            sample("y", d.Bernoulli(logits=x @ sample("b", d.Normal(0, 2).expand([x.shape[1]]))), obs=y)
        else:
            effect = sample("variety", d.HalfNormal(1)) * sample("z", d.Normal(0, 1).expand([len(x)]))
            sample("y", d.Poisson(jax.numpy.exp(sample("typical", d.Normal(0, 3)) + effect) * x), obs=y)

    def chain(key):
        run = MCMC(NUTS(built), num_warmup=1000, num_samples=1000, progress_bar=False)
        run.run(key)
        return run.get_samples()

    chains, keys = jax.pmap(chain), jax.random.split(jax.random.PRNGKey(seed), 4)
    jax.block_until_ready(chains(keys))
    answered, began = time.time(), time.perf_counter()
    draws = jax.block_until_ready(chains(keys))  # again, now that it is compiled
    return side_by_side(draws.values()), time.perf_counter() - began, answered


def run_emcee(model, x, y, seed):
    """Vectorised, until 3,000 steps or the time limit; the first half is warm-up."""
    import emcee

    def log_prob(t):
        if model == "logistic":
            odds = t @ x.T
            return (y * odds - np.logaddexp(0, odds)).sum(axis=1) - (t**2).sum(axis=1) / 8
        if model == "line":
            misfit = ((y - t[:, :1] - t[:, 1:2] * x) ** 2).sum(axis=1) / np.exp(2 * t[:, 2])
            prior = (t[:, :2] ** 2).sum(axis=1) / 100 + np.exp(2 * t[:, 2]) / 25
            return -(misfit + prior) / 2 - (len(x) - 1) * t[:, 2]
        log_rate = t[:, :1] + np.exp(t[:, 1:2]) * t[:, 2:]
        prior = t[:, 0] ** 2 / 9 + np.exp(2 * t[:, 1]) + (t[:, 2:] ** 2).sum(axis=1)
        return (y * log_rate - np.exp(log_rate) * x).sum(axis=1) - prior / 2 + t[:, 1]

    dials = MODELS[model]
    start = np.random.default_rng(seed).normal(0, 0.1, (max(32, 2 * dials + 2), dials))
    np.random.seed(seed)  # noqa: NPY002  emcee copies the global state
    sampler, began = emcee.EnsembleSampler(*start.shape, log_prob, vectorize=True), time.perf_counter()
    thin = 1 + dials // 30
    for _ in sampler.sample(start, iterations=3000 // thin, thin_by=thin):
        if time.perf_counter() - began > EMCEE_SECONDS:
            break
    return sampler.get_chain(discard=sampler.iteration // 2), time.perf_counter() - began, time.time()


def launch(command, printed):
    """When it began, its peak memory in MB, and what it printed."""
    began = time.time()
    with open(printed, "w") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=os.environ | ONE_BLAS_THREAD)
        _, status, usage = os.wait4(process.pid, 0)
        errors.seek(0)
        if status:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()[-2000:]}")
    return began, usage.ru_maxrss / 1024, Path(printed).read_text()


def ours(folder, model, dials, seed):
    data, source = folder / f"{model}{dials}.npz", folder / "model.py"
    np.savez(data, *invent(model, dials))
    source.write_text(OURS.format(data=str(data)) + SOURCES[model])
    command = [sys.executable, "-m", "tui_mcmc", "fit", str(source), "--json", "--seed", str(seed)]
    began, memory, printed = launch(command, folder / "out")
    waited, found = time.time() - began, json.loads(printed)
    ess, rhat = (np.array([dial[name] for dial in found["dials"].values()]) for name in ("ess_bulk", "rhat"))
    return waited, found["seconds"], ess.min(), ess.min() / found["seconds"], rhat.max(), memory


def theirs(folder, peer, model, seed):
    command = [sys.executable, __file__, "--child", peer, model, str(seed), str(folder / "draws.npy")]
    began, memory, printed = launch(command, folder / "out")
    seconds, answered = json.loads(printed.splitlines()[-1])
    # In a process of its own, since a child's peak memory starts from its parent's.
    judge = [sys.executable, __file__, "--judge", peer, str(folder / "draws.npy")]
    ess, rhat = json.loads(launch(judge, folder / "out")[2])
    return answered - began, seconds, ess, ess / seconds, rhat, memory


def row(label, runs):
    figures = [statistics.median(column) for column in zip(*runs, strict=True)]
    print("{:16}{:9.2f}{:12.3f}{:9,.0f}{:10,.0f}{:8.3f}{:7,.0f}".format(label, *figures), flush=True)
    return figures


def compare(models, peers, repeats):
    heading = f"{'launch s':>9}{'sampling s':>12}{'ESS':>9}{'ESS/s':>10}{'R-hat':>8}{'MB':>7}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for model in models:
            print(f"\n{f'{model}, {MODELS[model]}':16}{heading}")
            us = row("mcmc-tui", [ours(folder, model, MODELS[model], seed) for seed in range(5)])
            them = [row(p, [theirs(folder, p, model, seed) for seed in range(repeats)]) for p in peers]
            # A run that has not converged has given no answer. The bar for peers is the usual, laxer one.
            if answered := [figures for figures in them if figures[4] < 1.05]:
                sooner = min(figures[0] for figures in answered) / us[0]
                faster = us[3] / max(figures[3] for figures in answered)
                print(f"{sooner:.1f}x sooner and {faster:.1f}x the ESS a second of the best that converged")
                print(
                    f"{min(figures[0] for figures in them) / us[0]:.1f}x sooner than the first to end at all"
                )
        print(f"\n{'fleet':16}{heading}")
        small, large = (row(f"{n:,} dials", [ours(folder, "fleet", n, 0)]) for n in (302, 3002))
        print(
            f"10x the dials cost {small[3] / large[3]:.0f}x the time an effective draw; HMC's d^1.25 says 18x"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="*", default=list(MODELS), choices=list(MODELS))
    parser.add_argument("--peers", nargs="*", default=PEERS, choices=PEERS)
    parser.add_argument("--full", action="store_true", help="the median of three runs of each peer, not one")
    parser.add_argument("--child", nargs=4, help=argparse.SUPPRESS)
    parser.add_argument("--judge", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.child:
        peer, model, seed, path = given.child
        draws, *times = globals()[f"run_{peer}"](model, *invent(model, MODELS[model]), int(seed))
        np.save(path, draws)
        print(json.dumps(times))
    elif given.judge:
        from tui_mcmc.draws.diagnostics import diagnose

        draws = np.load(given.judge[1]).astype(float)
        found = diagnose(draws)  # each of emcee's walkers is taken for a chain, which flatters it
        print(json.dumps([found.worst_ess, found.worst_rhat]))
    else:
        compare(given.models, given.peers, 3 if given.full else 1)


if __name__ == "__main__":
    main()
