import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from tui_mcmc import scan
from tui_mcmc.cli.main import cli
from tui_mcmc.core.errors import InputError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return CliRunner().invoke(cli, line.split(), catch_exceptions=False)


def table(seed=0, steps=((40, 3),)):
    row = np.arange(90)
    values = np.random.default_rng(seed).normal(10, 0.2, 90) + sum(size * (row >= at) for at, size in steps)
    return pl.DataFrame({"day": np.datetime64("2026-03-01") + row, "ms": values.round(3)})


def write(path, *recipe):
    Path(path).parent.mkdir(exist_ok=True)
    table(*recipe).write_csv(path)


@pytest.mark.parametrize(
    ("marked", "scanned", "recipe", "status"),
    [
        ("staging.csv", "prod.csv", (1,), 1),
        ("web1.csv", "web2.csv", (1,), 1),
        ("staging/ms.csv", "prod/ms.csv", (1,), 1),
        ("ms.csv", "ms.csv", (0, [(40, 500)]), 1),
        ("ms.csv", "ms.csv", (1,), 0),
        ("ms-2026-05-01.csv", "ms-2026-05-02.csv", (1,), 0),
        ("ms_20260501T0900.csv", "ms_20260502T0905.csv", (1,), 0),
        ("ms.csv", "ms(1).csv", (0,), 0),
    ],
)
def test_a_mark_covers_its_own_data_and_size(marked, scanned, recipe, status):
    write(marked)
    run(f"mark {marked} ms --as dismissed --marks marks.jsonl")
    write(scanned, *recipe)
    assert run(f"scan {scanned} --fail-on-change --marks marks.jsonl").exit_code == status


def test_marks_move_with_their_checkout():
    write("here/ms.csv")
    run("mark here/ms.csv ms --as dismissed")
    shutil.move("here", "there")
    write("there/ms.csv", 1)
    assert scan(Path("there/ms.csv").absolute()).exit_status == 0


def test_data_with_no_name_is_known_by_its_readings():
    first = scan(table(), marks="marks.jsonl")
    first.marks.put(first.charts[0], "dismissed")
    assert scan(table()[5:], marks="marks.jsonl").exit_status == 0
    other = scan(table(1), marks="marks.jsonl")
    assert other.exit_status == 1 and "1 mark on other data" in other.notes[0]


def test_each_change_is_marked_by_itself():
    write("ms.csv", 0, [(30, 3), (60, 5)])
    assert "2026-03-31" in run("mark ms.csv ms --at 2026-03-31 --as accepted --note slower-parser").stdout
    statuses = [scan("ms.csv").exit_status]
    for mark in ("confirmed", "dismissed", "cleared"):
        run(f"mark ms.csv ms --at 2026-04-30 --as {mark}")
        statuses.append(scan("ms.csv").exit_status)
    assert statuses == [1, 1, 0, 1]
    changes = json.loads(run("scan ms.csv --json").stdout)["charts"][0]["changes"]
    assert [(c["state"], c["note"]) for c in changes] == [("accepted", "slower-parser"), ("open", None)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ms", "has 2 changes. Give --at"),
        ("ms --at 2026-03-05", "no changes at 2026-03-05"),
        ("ms --at soon", "not a date"),
        ("web", 'no chart "web"'),
    ],
)
def test_it_never_guesses_which_change(line, message):
    write("ms.csv", 0, [(30, 3), (60, 5)])
    with pytest.raises(InputError, match=message):
        run(f"mark ms.csv {line} --as dismissed")
    assert not Path("mcmc-marks.jsonl").exists()


def test_a_chart_of_several_files_is_marked_by_the_name_that_their_scan_gives_it():
    write("web.csv")
    write("db.csv", 1, [])
    assert scan(["web.csv", "db.csv"]).exit_status == 1
    run("mark web.csv web --as accepted")
    assert scan(["web.csv", "db.csv"]).exit_status == 0


def test_the_gate_names_the_chart_that_it_could_not_read():
    table(0, []).with_columns(lag=pl.Series(["1.5", "2.5"] * 35 + ["timeout"] * 20)).write_csv("ms.csv")
    assert run("scan ms.csv").exit_code == 0
    with pytest.raises(InputError, match=r"1 chart could not be read.*lag.*timeout"):
        run("scan ms.csv --fail-on-change")
