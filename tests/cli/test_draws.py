import json

import numpy as np
import pytest
from typer.testing import CliRunner

from tests.draws.making import SCHOOLS, frame
from tui_mcmc import InputError, Real, compare, fit, model, read_draws
from tui_mcmc.cli.main import cli
from tui_mcmc.logpdf import normal


def run(*words):
    return CliRunner().invoke(cli, ["draws", *map(str, words)], catch_exceptions=False)


@model(z=Real(2))
def pair(z):
    yield normal(z, [0, 10], 1)
    return {"=ratio": z[:, 1] / z[:, 0], "same": np.ones(len(z))}


def test_json_is_what_python_gives_and_a_bad_run_exits_3():
    result = run(*SCHOOLS, "--json", "--follow")
    assert (result.exit_code, json.loads(result.stdout)) == (3, read_draws(*SCHOOLS).to_dict())


def test_a_pipe_is_read_as_its_file_is():
    text, words = SCHOOLS[0].read_text(), ["draws", "-", "--json"]
    assert CliRunner().invoke(cli, words, input=text).stdout == run(SCHOOLS[0], "--json").stdout
    assert str(CliRunner().invoke(cli, words, input="").exception).startswith("standard input: it is empty")


def test_our_own_out_gives_the_fit_s_figures_and_a_heavy_tail_its_median(tmp_path):
    fitted = fit(pair)
    for ending in ("csv", "tsv", "parquet", "nc"):
        fitted.save(path := tmp_path / f"draws.{ending}")
        assert json.loads(run(path, "--json").stdout)["dials"] == fitted.to_dict()["dials"]
    report = run(path, "--report")
    assert report.exit_code == 0
    assert [line.split()[0] for line in report.stdout.splitlines() if " heavy " in line] == ["=ratio", "~"]


def test_out_converts_and_never_overwrites_what_is_read(tmp_path):
    run(*SCHOOLS, "--json", "--out", path := tmp_path / "a.nc")
    assert read_draws(path).to_dict()["dials"] == read_draws(SCHOOLS).to_dict()["dials"]
    with pytest.raises(InputError, match="is an input"):
        run(path, "--out", path)


@pytest.mark.parametrize("names", [("z[0]", "z[1]"), ("z.1", "z.2"), ("theta[0]", "theta[1]")])
def test_the_arena_s_reference_may_count_from_one_or_have_no_names(tmp_path, names):
    z = np.random.default_rng(0).normal(size=(2, 4, 500))
    frame(lp__=z[0], **dict(zip(names, (z[0], z[1] + 10), strict=True))).write_csv(path := tmp_path / "a.csv")
    result = compare(pair, "adaptive", reference=str(path), runs=2, draws=100, warmup=200).to_dict()
    assert max(each["rmse"] for each in result["targets"][0]["samplers"][0]["runs"]) < 1
