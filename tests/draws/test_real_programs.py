"""Other samplers are followed while they run. They must end well, and we must end with all that they wrote.

Those that are not installed are skipped. For CmdStan, build schools.stan and set STAN_SCHOOLS to the program.
"""

import json
import os
import subprocess
import sys
import time
from importlib.util import find_spec

import h5py  # noqa: F401 (now, or loading it could outlast the run)
import numpy as np
import pytest

from tui_mcmc import read_draws
from tui_mcmc.draws.following import Following

EMCEE = """
import emcee, numpy as np
np.random.seed(0)
backend = emcee.backends.HDFBackend("run.h5")
sampler = emcee.EnsembleSampler(8, 2, lambda x: -x @ x / 2, backend=backend)
sampler.run_mcmc(np.random.normal(size=(8, 2)), 120)
"""
NUTPIE = """
import os, time, numpy as np, nutpie
from nutpie.compiled_pyfunc import from_pyfunc
def score(x):
    time.sleep(0.001)
    return -x @ x / 2, -x
model = from_pyfunc(2, lambda: score, lambda *_: lambda x: {"x": x.copy()}, [np.dtype(float)], [(2,)], ["x"])
os.mkdir("run.zarr")
store = nutpie.zarr_store.LocalStore(os.path.abspath("run.zarr"))
nutpie.sample(model, draws=600, tune=100, chains=2, seed=0, progress_bar=False, zarr_store=store)
"""
COBAYA = """
from cobaya import run
dials = {name: {"prior": {"min": -9, "max": 9}, "proposal": 1} for name in "ab"}
mcmc = {"max_samples": 2000, "seed": 0, "output_every": 50, "Rminus1_stop": 1e-9}
likelihood = {"normal": "lambda a, b: -(a**2 + b**2) / 2"}
run({"likelihood": likelihood, "params": dials, "sampler": {"mcmc": mcmc}, "output": "run", "debug": 40})
"""


def follow(command, folder, name, begun, monkeypatch):
    monkeypatch.setattr("tui_mcmc.draws.following.POLL_SECONDS", 0.002)
    monkeypatch.setenv("HDF5_USE_FILE_LOCKING", "TRUE")
    writer, lengths = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL), set()
    try:
        while not (folder / begun).exists() and writer.poll() is None:
            time.sleep(0.002)
        run = Following([folder / name], follow=True, warmup=0)
        for reading in run:
            assert not writer.poll()
            lengths.add(len(reading.sample) if reading else 0)
        assert writer.wait(60) == 0
    finally:
        writer.kill()
    assert len(lengths) > 2
    assert np.array_equal(run.result().values, read_draws(folder / name, warmup=0).values, equal_nan=True)
    return run.result()


@pytest.mark.parametrize(
    ("library", "script", "name", "begun", "draws"),
    [
        ("emcee", EMCEE, "run.h5", "run.h5", 120),
        ("nutpie", NUTPIE, "run.zarr", "run.zarr/zarr.json", 600),
        ("cobaya", COBAYA, "run.1.txt", "run.1.txt", 2000),
    ],
    ids=["emcee", "nutpie", "cobaya"],
)
def test_a_python_sampler(tmp_path, monkeypatch, library, script, name, begun, draws):
    if not find_spec(library):
        pytest.skip(f"{library} is not installed")
    assert len(follow([sys.executable, "-c", script], tmp_path, name, begun, monkeypatch).sample) >= draws


@pytest.mark.skipif("STAN_SCHOOLS" not in os.environ, reason="STAN_SCHOOLS is not set")
def test_cmdstan_with_rows_wide_enough_to_be_torn(tmp_path, monkeypatch):
    (tmp_path / "data.json").write_text(json.dumps({"J": 2, "y": [28, 8], "sigma": [15, 10], "K": 2000}))
    command = [os.environ["STAN_SCHOOLS"], "sample", "save_warmup=true", "data", "file=data.json"]
    assert len(follow(command, tmp_path, "output.csv", "output.csv", monkeypatch).sample) == 1000
