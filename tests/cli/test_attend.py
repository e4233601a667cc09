"""Real processes, ended badly or given models that misbehave."""

import json
import os
import signal
import subprocess
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from tests.terminal import COMMAND, Session
from tui_mcmc.cli.main import cli
from tui_mcmc.core.errors import InputError

MODEL = """
import ctypes, os, pathlib, signal
from tui_mcmc import Real, model
from tui_mcmc.logpdf import normal
{on_loading}

@model(x=Real())
def mine(x):
    {on_scoring}
    yield normal(x)

@mine.conclusion
def conclusion(draws):
    {on_concluding}
    return "So it is."
"""
PLUG_IN = """
import os

def mine(target, start, rng):
    os.system("echo noise")
    with open("calls", "a") as calls:
        calls.write(".")
    if os.path.getsize("calls") == 4:
        os.kill(os.getpid(), {signal})
    while True:
        yield rng.standard_normal(start.shape)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_model(**lines):
    Path("mine.py").write_text(
        MODEL.format_map({"on_loading": "", "on_scoring": "", "on_concluding": ""} | lines)
    )


def run(line, **options):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.run([*COMMAND, *line.split()], text=True, timeout=120, **streams | options)


def invoke(line):
    return CliRunner().invoke(cli, line.split(), catch_exceptions=False)


def test_sigterm_keeps_a_rerun_beside_the_earlier_file_and_the_json_clean():
    Path("mine.py").write_text(PLUG_IN.format(signal=int(signal.SIGTERM)))
    Path("a.json").write_text("earlier")
    done = run("arena normal --sampler mine.py:mine --runs 6 --draws 40 --warmup 20 --out a.json --json")
    assert (done.returncode, Path("a.json").read_text()) == (143, "earlier")
    assert "noise" in done.stderr and "a.partial.json" in done.stderr
    assert json.loads(done.stdout) == json.loads(Path("a.partial.json").read_text())
    assert len(json.loads(done.stdout)["targets"][0]["samplers"][0]["runs"]) == 3


def test_a_model_that_changes_folder_and_prints_from_c_moves_and_spoils_nothing():
    Path("data").mkdir()
    Path("data/d.csv").write_text("an input")
    write_model(on_loading="os.chdir('data'); os.system('echo noise'); ctypes.CDLL(None).puts(b'from C')")
    done = run("fit mine.py --json --out d.csv")
    assert json.loads(done.stdout)["converged"] and "from C" in done.stderr
    assert Path("data/d.csv").read_text() == "an input" and len(pl.read_csv("d.csv"))


def test_an_error_in_the_conclusion_keeps_the_draws():
    Path("d.csv").write_text("earlier")
    write_model(on_concluding="1 / 0")
    with pytest.raises(InputError, match="line 14: ZeroDivisionError"):
        invoke("fit mine.py --report --out d.csv")
    assert len(pl.read_csv("d.csv")) >= 1000


@pytest.mark.parametrize("line", ["input()", "breakpoint()"])
def test_a_model_cannot_wait_for_the_keyboard(line, monkeypatch):
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)
    write_model(on_scoring=line)
    with pytest.raises(InputError, match="line 9: it waits for the keyboard"):
        invoke("fit mine.py --report")


def test_the_app_saves_a_fit_when_it_ends_and_not_when_it_is_left():
    write_model()
    with Session("fit", "mine.py", "--out", "d.csv") as session:
        session.expect("Saved to d.csv")
        assert len(pl.read_csv("d.csv")) >= 1000


def test_a_line_that_drops_part_way_keeps_the_draws():
    Path("d.csv").write_text("earlier")
    with Session("fit", "failures", "--ess", "1e9", "--out", "d.csv") as session:
        session.expect("Walking")
        session.hang_up()
        assert session.process.wait(60) == 129
    assert Path("d.csv").read_text() == "earlier" and len(pl.read_csv("d.partial.csv"))


def test_an_app_that_ends_with_no_answer_ends_the_command(monkeypatch):
    monkeypatch.setattr("tui_mcmc.app.shell.Shell.run", lambda *_, **__: None)  # as after Textual's panic
    monkeypatch.setattr("tui_mcmc.cli.output._has_terminal", lambda: True)
    assert invoke("coin 3/10").exit_code == 1


@pytest.mark.parametrize("line", ["fit --json", "--help"])
def test_a_closed_pipe_is_not_taken_for_a_change(line):
    reading, writing = os.pipe()
    os.close(reading)
    done = run(line, stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_json_on_a_full_disk_is_a_sentence():
    with open("/dev/full", "w") as full:
        done = run("fit --json", stdout=full)
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "No space left" in done.stderr
