import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.arena import known
from tui_mcmc.cli.main import cli
from tui_mcmc.core.errors import InputError

SMALL = "--runs 6 --draws 40 --warmup 20"
INTERRUPTED = """
from pathlib import Path

def impatient(target, start, rng):
    with open("calls", "a") as calls:
        calls.write(".")
    if len(Path("calls").read_text()) == 4:
        raise KeyboardInterrupt
    while True:
        yield rng.standard_normal(start.shape)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(Path(known.__file__).read_text() + INTERRUPTED)


def run(line):
    return CliRunner().invoke(cli, ["arena", *line.split()], catch_exceptions=False)


def test_json_has_the_promised_names_and_nothing_else_is_printed():
    document = json.loads(run(f"normal --sampler hmc --sampler mine.py:flaky {SMALL} --seed 3 --json").stdout)
    (target,) = document["targets"]
    assert (document["seed"], document["version"], target["name"]) == (3, 1, "normal")
    assert [sampler["name"] for sampler in target["samplers"]] == ["hmc", "mine.py:flaky"]
    assert {"ess_empirical", "ess_estimated"} <= set(target["samplers"][0])
    assert {"rmse", "evals", "seconds"} <= set(target["samplers"][0]["runs"][0])
    pairs = {pair["metric"]: pair for pair in target["pairs"]}
    assert (pairs["rmse"]["contender"], pairs["rmse"]["baseline"]) == ("mine.py:flaky", "hmc")
    assert pairs["seconds"]["p_better"] is None and "--batch 1" in document["notes"][0]


def test_nuts_is_the_baseline_unless_told():
    document = json.loads(run("--runs 1 --draws 8 --warmup 0 --dials 1 --json").stdout)
    assert {pair["baseline"] for target in document["targets"] for pair in target["pairs"]} == {"nuts"}


def test_the_report_shows_everything_and_reopens_without_the_plug_in():
    samplers = "--sampler metropolis --sampler mine.py:ar1:memory=0.1 --sampler mine.py:flaky"
    report = run(f"toll {samplers} {SMALL} --out a.json --report").stdout
    for part in ("of pairings", "Error of squares", "ESS per eval", "mean log ratio", "within", "measured"):
        assert part in report
    for part in ("worst dial", "Expected wait", "count fixed first", "seed 7", r"[bold]luck\x1b"):
        assert part in report
    Path("mine.py").unlink()
    assert run("a.json --report").stdout == report.replace("The runs are in a.json.\n\n", "")


def test_an_interruption_keeps_the_finished_runs():
    ended = run(f"normal --sampler mine.py:impatient {SMALL} --out a.json --report")
    assert ended.exit_code == 130 and "stopped after 3 of 6 runs" in ended.stdout
    saved = json.loads(Path("a.json").read_text())
    assert not saved["complete"] and len(saved["targets"][0]["samplers"][0]["runs"]) == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("nromal", "there is no such target"),
        ("--sampler mine.py:ar2", 'no function "ar2"'),
        ("--sampler mine.py:ar1:size=2", "cannot be called"),
        ("--sampler mine.py:ar1:memory", "options cannot be read"),
        ("--runs 0", "--runs is 0"),
        ("--seconds nan", "--seconds is nan"),
        ("--draws 50 --evals 50", "Give one of them"),
        ("--seconds 1 --batch 2", "clock to itself"),
        ("banana --dials 1", "at least 2"),
        ("normal --dials 10000 --draws 100000", "the limit is 2 GB"),
        ("changepoint --sampler nuts", "it has no gradient"),
        ("--reference r.csv", "for one model file"),
        ("a.json --runs 3", "reopened as it is"),
        ("a.json --out a.json", "would be overwritten"),
    ],
)
def test_mistakes_name_their_mend(line, message):
    with pytest.raises(InputError, match=message):
        run(line)
