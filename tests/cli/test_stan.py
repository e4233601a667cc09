import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tui_mcmc.cli.main import main

WRITTEN = Path(__file__).parents[1] / "draws"
SHARES = """
data { array[3] int seen; }
transformed data { print("read ", seen); }
parameters { simplex[3] share; corr_matrix[2] R; }
model { print("\x1b[2J", share[1]); seen ~ multinomial(share); }
"""


@pytest.fixture
def shares(saved):
    saved(SHARES, "shares.stan")
    saved('{"seen": [9, 19, 69]}', "shares.json")


def test_prints_cannot_spoil_the_json(shares, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["mcmc-tui", "fit", "shares.stan", "--data", "shares.json", "--json"])
    with pytest.raises(SystemExit):
        main()
    out, error = capfd.readouterr()
    result = json.loads(out)
    assert result["converged"] and result["dials"]["share[3]"]["mean"] == pytest.approx(0.7, abs=0.01)
    assert "read [9,19,69]" in result["notes"][0] and "\x1b" not in result["notes"][0] + error


def test_the_arena_judges_a_simplex_by_its_values(shares, command_line):
    rng = np.random.default_rng(1)
    share, r = rng.dirichlet([10, 20, 70], 8000), rng.uniform(-1, 1, 8000)
    exact = {f"share[{k + 1}]": share[:, k] for k in range(3)} | {"R[1,2]": r, "R[2,1]": r}
    pl.DataFrame(exact).write_csv("exact.csv")
    line = "arena shares.stan --data shares.json --reference exact.csv --sampler hmc --runs 2 --warmup 100"
    assert command_line(f"{line} --out runs.csv")[0] == 0
    assert pl.read_csv("runs.csv")["rmse"].max() < 0.12  # in sds; 2,000 draws give about 0.03


@pytest.mark.parametrize("reference", ["schools_1.csv --reference schools_2.csv", "schools_*.csv"])
def test_a_reference_is_every_chain_of_a_cmdstan_run(command_line, reference, monkeypatch):
    for file in (WRITTEN / "schools.stan", *WRITTEN.glob("written/schools_*.csv")):
        shutil.copy(file, ".")
    Path("d.json").write_text(json.dumps({"J": 8, "K": 1, "y": [5] * 8, "sigma": [10] * 8}))
    rules = "--sampler metropolis --runs 2 --draws 50 --warmup 20 --json"
    line = f"arena schools.stan --data d.json --reference {reference} {rules}"
    status, _, error = command_line(line)
    assert status == 2 and "cannot stand as the truth" in error
    for limit in ("MOST_DIVERGENT", "_APART"):  # so short a run can only be used by waiving both
        monkeypatch.setattr(f"tui_mcmc.arena.problems.reference.{limit}", 99)
    status, out, _ = command_line(line)
    assert status == 0 and "the 80 draws in schools_1.csv and 1 other file" in out
