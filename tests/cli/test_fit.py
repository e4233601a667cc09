import json
import re
import warnings
from io import StringIO
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from arviz_stats.base import array_stats
from rich.console import Console
from typer.testing import CliRunner

import tui_mcmc
from tui_mcmc.cli.main import cli
from tui_mcmc.core.errors import InputError
from tui_mcmc.models.examples import EXAMPLES
from tui_mcmc.models.fitting.stages import Fitting
from tui_mcmc.views.fit.report import fit_report
from tui_mcmc.views.palette import palette

MODEL = """
from tui_mcmc import Real, model
from tui_mcmc.logpdf import normal
print("loading")

@model(mean=Real("shop"), z=Real(2), draw=Real())
def shops(mean, z, draw, data):
    print("scoring", end="")
    yield normal(z)
    yield normal(draw)
    yield normal(data["sold"], mean[:, data.codes("shop")], 1)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shops.py").write_text(MODEL)
    Path("shops.csv").write_text("shop,sold\n[red]York,4\nBa\x1bth,9\n")


def run(line):
    return CliRunner().invoke(cli, ["fit", *line.split()], catch_exceptions=False)


def test_with_no_model_it_lists_the_examples():
    assert all(name in run("").stdout for name in EXAMPLES)
    assert all(question.endswith("?") for question in json.loads(run("--json").stdout)["examples"].values())


def test_a_shown_example_is_a_file_that_fits_and_ends_in_its_sentence():
    Path("mine.py").write_text(run("failures --show").stdout)
    result = run("mine.py --report")
    assert result.exit_code == 0
    assert " ".join(result.stdout.split()).endswith(tui_mcmc.fit("failures").conclusion)
    assert "gradients by autograd" in result.stdout


def test_json_is_all_that_is_printed_and_is_what_python_gives():
    document = json.loads(run("shops.py --data shops.csv --json --seed 2").stdout)
    assert document | {"seconds": 0} == tui_mcmc.fit("shops.py", "shops.csv", seed=2).to_dict() | {
        "seconds": 0
    }
    assert {"sampler": "hmc", "converged": True, "seed": 2}.items() <= document.items()
    assert " ".join(document["dials"]["z[0]"]) == "mean sd median low high ess_bulk ess_tail rhat mcse"


def test_names_from_the_data_stay_text():
    report = run("shops.py --data shops.csv --report").stdout
    assert "mean[[red]York]" in report
    assert r"mean[Ba\x1bth]" in report


def test_not_converged_exits_3_with_the_worst_dials_and_what_to_try(monkeypatch):
    clock = SimpleNamespace(now=count(step=5e-5).__next__)  # so that a slow machine walks as far
    monkeypatch.setattr("tui_mcmc.sampling.budget.clock", clock)
    result = run("pricing --sampler metropolis:step_size=1e-4 --budget 0.4 --report")
    words = " ".join(result.stdout.split())
    assert result.exit_code == 3
    assert "Not converged" in words
    assert "Worst: " in words
    assert "Charge" not in words


@pytest.mark.parametrize(("name", "read"), [("d.csv", pl.read_csv), ("d.parquet", pl.read_parquet)])
def test_tables_of_draws(name, read):
    document = json.loads(run(f"shops.py --data shops.csv --json --out {name} --out also.tsv").stdout)
    table = read(name)
    assert pl.read_csv("also.tsv", separator="\t").shape == table.shape
    assert table.columns == ["chain", "_draw", *document["dials"]]
    assert (table["chain"].n_unique(), table["_draw"].max() + 1) == (document["walkers"], document["draws"])
    assert table["z[1]"].mean() == pytest.approx(document["dials"]["z[1]"]["mean"])


def test_arviz_opens_the_netcdf_and_finds_the_same_figures():
    with warnings.catch_warnings(action="ignore"):
        import arviz

    dials = json.loads(run("shops.py --data shops.csv --json --out d.nc").stdout)["dials"]
    opened = arviz.from_netcdf("d.nc")
    assert opened.posterior["z"].dims == ("chain", "draw", "z_dim_0")
    assert opened.sample_stats["diverging"].dtype == bool
    assert (opened.sample_stats["energy"] > -opened.sample_stats["lp"]).all()
    york = opened.posterior["mean"].sel(shop="[red]York")
    assert float(york.mean()) == pytest.approx(dials["mean[[red]York]"]["mean"])
    assert np.asarray(arviz.rhat(opened)["z"])[1] == pytest.approx(dials["z[1]"]["rhat"], abs=1e-4)
    assert np.asarray(arviz.ess(opened)["z"])[1] == pytest.approx(dials["z[1]"]["ess_bulk"], rel=0.02)


def test_an_ensemble_that_has_not_converged_shows_it_in_the_export():
    Path("two.py").write_text(
        "import numpy as np\nstart = [0]\nlog_prob = lambda x: -0.5 * (abs(x[0]) - 30) ** 2"
    )
    result = run("two.py --sampler ensemble --seconds 0.2 --json --out d.csv")
    document = json.loads(result.stdout)
    chains = pl.read_csv("d.csv")["theta[0]"].to_numpy().reshape(document["walkers"], -1)
    assert pl.read_csv("d.csv")["chain"].n_unique() == document["walkers"]
    assert document["dials"]["theta[0]"]["rhat"] == pytest.approx(array_stats.rhat(chains), rel=0.01)
    assert result.exit_code == 3 and array_stats.rhat(chains) > 1.1


@pytest.mark.parametrize("width", [40, 60, 80])
def test_the_report_never_breaks_a_number(width):
    @tui_mcmc.model(the_moment_of_the_deepest_dip=tui_mcmc.Real(start=2459790.9))
    def dip(the_moment_of_the_deepest_dip):
        yield -0.5 * ((the_moment_of_the_deepest_dip - 2459790.901) / 3e-4) ** 2

    console = Console(width=width, file=StringIO(), theme=palette())
    console.print(fit_report(tui_mcmc.fit(dip), width))
    assert len(re.findall(r" 2,459,790\.90\d{3}\b", console.file.getvalue())) == 3


def test_an_interrupt_keeps_the_draws(monkeypatch):
    walk = Fitting.__iter__

    def interrupted(fitting):
        next(fit for fit in walk(fitting) if len(fit.values))
        raise KeyboardInterrupt

    monkeypatch.setattr(Fitting, "__iter__", interrupted)
    result = run("failures --ess 1e9 --json --out d.csv")
    document = json.loads(result.stdout)
    assert (result.exit_code, document["converged"]) == (130, False)
    assert len(pl.read_csv("d.csv")) == document["walkers"] * document["draws"] > 0


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("shops.py --data shops.csv --out shops.csv", "is an input"),
        ("failures --out d.xlsx", "names no format"),
        ("failures --ess 10 --seconds 1", "one of them"),
        ("shops.csv", "not a model"),
        ("--show", "no model"),
    ],
)
def test_bad_usage(line, words):
    with pytest.raises(InputError, match=words):
        run(line)
