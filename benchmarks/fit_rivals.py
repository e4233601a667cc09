"""One run of one peer, in a process of its own, for fit_peers.py.

    python fit_rivals.py PEER MODEL SEED DRAWS FOLDER

It reads FOLDER/data.json, saves (draws, chains, dials) as FOLDER/draws.npy, and prints its timings.
"""

import json
import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from fit_twins import in_numpyro, in_pymc

MODELS = Path(__file__).parent / "fit_models"
CHAINS, EMCEE_SECONDS = 4, 8
timings = {}


@contextmanager
def timed():
    began, spent = time.perf_counter(), time.process_time()
    yield
    timings.update(seconds=time.perf_counter() - began, cpu=time.process_time() - spent)
    timings.setdefault("answered", time.time())


def read(path):
    given = json.loads(path.read_text())
    return SimpleNamespace(**{name: np.array(v) if isinstance(v, list) else v for name, v in given.items()})


def side_by_side(chains):
    """From (chains, draws, ...) for each variable to (draws, chains, dials)."""
    return np.concatenate([np.reshape(c, (*np.shape(c)[:2], -1)) for c in chains], axis=2).swapaxes(0, 1)


def run_nutpie(model, data, seed, draws):
    import nutpie

    built = in_pymc(model, read(data))
    compiled = nutpie.compile_pymc_model(built)
    with timed():
        trace = nutpie.sample(compiled, chains=CHAINS, draws=draws, seed=seed, progress_bar=False)
    return side_by_side(trace.posterior[v.name].values for v in built.free_RVs)


def run_stanli(model, data, seed, draws):
    import stanli

    built = stanli.Model(stan_file=MODELS / f"{model}.stan", data=str(data))
    with timed():
        found = built.sample(chains=CHAINS, samples=draws, seed=seed, refresh=0)
    found.summary()
    timings["answered"] = time.time()
    return found.draws().swapaxes(0, 1)


def run_walnutpie(model, data, seed, draws):
    """On stanli's gradient. It would stop as soon as R-hat allows, so it is held to the others' length."""
    import stanli
    import walnutpie

    built = stanli.bridgestan_model(stan_file=MODELS / f"{model}.stan", data=str(data))
    length = {"min_sampling_iter": draws, "max_sampling_iter": draws}
    with timed():
        chains = walnutpie.walnuts_stan(built, num_chains=CHAINS, seed=seed, **length)
    return np.stack([np.asarray(chain.data) for chain in chains], axis=1)


def run_pymc(model, data, seed, draws):
    import pymc as pm

    options = {"progressbar": False, "compute_convergence_checks": False, "nuts_sampler": "pymc"}
    with in_pymc(model, read(data)) as built, timed():
        trace = pm.sample(
            draws, chains=CHAINS, cores=min(CHAINS, os.cpu_count()), random_seed=seed, **options
        )
    timings["seconds"] = trace.posterior.attrs["sampling_time"]
    return side_by_side(trace.posterior[v.name].values for v in built.free_RVs)


def run_numpyro(model, data, seed, draws):
    import jax
    import numpyro
    from numpyro.infer import MCMC, NUTS

    numpyro.set_host_device_count(CHAINS)
    built = in_numpyro(model, read(data))

    def chain(key):
        run = MCMC(NUTS(built), num_warmup=1000, num_samples=draws, progress_bar=False)
        run.run(key)
        return run.get_samples()

    chains, keys = jax.pmap(chain), jax.random.split(jax.random.PRNGKey(seed), CHAINS)
    for _ in range(2):  # the first gives the answer, and the second its time without compiling
        with timed():
            found = jax.block_until_ready(chains(keys))
    return side_by_side(found.values())


def run_emcee(model, data, seed, draws):
    """On our vectorised score, until three times the draws or the time limit; the first half is warm-up."""
    import emcee

    from tui_mcmc.models.language.loading import load

    posterior = load(MODELS / f"{model}.py")
    dials = len(posterior.free_names)
    start, thin = np.random.default_rng(seed).normal(0, 0.1, (max(32, 2 * dials + 2), dials)), 1 + dials // 30
    np.random.seed(seed)  # noqa: NPY002  emcee copies the global state
    sampler = emcee.EnsembleSampler(*start.shape, posterior.score, vectorize=True)
    with timed():
        deadline = time.perf_counter() + EMCEE_SECONDS
        for _ in sampler.sample(start, iterations=3 * draws // thin, thin_by=thin):
            if time.perf_counter() > deadline:
                break
    return sampler.get_chain(discard=sampler.iteration // 2)


if __name__ == "__main__":
    peer, model, seed, draws, folder = sys.argv[1:]
    found = globals()[f"run_{peer}"](model, Path(folder, "data.json"), int(seed), int(draws))
    np.save(Path(folder, "draws.npy"), found)
    print(json.dumps(timings))
