import json
from functools import partial
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

import tui_mcmc
from tests.fleet import fleet
from tests.terminal import Session
from tui_mcmc.api import scan as api
from tui_mcmc.cli.main import cli
from tui_mcmc.core.errors import InputError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fleet().write_csv("fleet.csv")


def run(line, **options):
    return CliRunner().invoke(cli, ["scan", *line.split()], catch_exceptions=False, **options)


def changed(line):
    return [chart["name"] for chart in json.loads(run(f"{line} --json").stdout)["charts"] if chart["changes"]]


def test_json_is_all_that_is_printed():
    done = run("- --json --seed 3", input=fleet().write_csv())
    document = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (done.exit_code, done.stderr, document["seed"]) == (0, "", 3)
    assert document["seconds"].keys() == {"read", "scan"}
    assert document["charts"][2]["changes"][0]["at"] == "2026-08-03"
    assert document["charts"][-1]["verdict"] == "skipped"
    assert [path.name for path in Path().iterdir()] == ["fleet.csv"]


@pytest.mark.parametrize("width", [30, 80, 110])
def test_the_report_ranks_and_keeps_names_as_text(width):
    text = run("fleet.csv --report", env={"COLUMNS": str(width)}).stdout
    assert text.index("large") < text.index("=1+1") < text.index("small") < text.index("Skipped")
    assert "[bold]静か\\x1b" in text and "\x1b" not in text
    assert "2026-08-03" in text


def test_filters_decide_the_exit_status():
    assert changed("fleet.csv --since 40d") == ["large", "late"]
    assert changed("fleet.csv --since 2026-08-01 --min-shift 150%") == ["large"]
    assert run("fleet.csv --fail-on-change").exit_code == 1
    assert run("fleet.csv --fail-on-change --min-shift 50").exit_code == 0


def test_tomorrow_remembers_marks_and_shows_what_is_new():
    today = tui_mcmc.scan("fleet.csv")
    for chart in today.charts[:4]:
        today.marks.put(chart, "dismissed")
    assert run("fleet.csv --fail-on-change").exit_code == 0
    fleet(170).write_csv("longer.csv")
    done = run("longer.csv --fail-on-change --json")
    states = [[change["state"] for change in chart["changes"]] for chart in json.loads(done.stdout)["charts"]]
    assert states[:4] == [["dismissed"], ["dismissed", "new"], ["dismissed"], ["dismissed"]]
    assert done.exit_code == 1
    assert "1 new, 4 dismissed" in run("longer.csv").stdout


def test_out_has_a_row_a_chart():
    run("fleet.csv --out out.csv --out out.parquet --out out.json")
    table = pl.read_parquet("out.parquet")
    assert table["name"].to_list() == fleet().columns[1:]
    assert table.sort("rank")["name"].to_list()[-1] == "empty"
    assert table.row(2, named=True)["level_after"] == pytest.approx(4, abs=0.5)
    assert pl.read_csv("out.csv")["name"][2] == "'=1+1"
    assert json.loads(Path("out.json").read_text())["charts"][2]["name"] == "=1+1"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fleet.csv --out ./fleet.csv", "this is an input"),
        ("fleet.csv --out marks.json --marks marks.json", "this is an input"),
        ("fleet.csv --marks fleet.csv", "not a marks file"),
        ("fleet.csv --marks absent/marks.jsonl", "folder does not exist"),
        ("fleet.csv --since soon", "--since"),
        ("fleet.csv --name host", 'no column "host"'),
        ("fleet.csv --value empty", "no numbers"),
        ("--name host", "Name the file"),
    ],
)
def test_mistakes_are_found_before_the_scan(line, message, monkeypatch):
    monkeypatch.setattr(api, "detect", None)
    with pytest.raises(InputError, match=message):
        run(line)
    assert Path("fleet.csv").read_text() == fleet().write_csv()


def test_progress_shows_only_on_a_terminal():
    with Session("scan", "fleet.csv", "--report") as session:
        assert session.finish() == 0
        assert b"Scanning" in session.raw and "Scanning" not in session.text
    assert run("fleet.csv --report", env={"FORCE_COLOR": "1"}).stderr == ""


def test_the_app_takes_a_pipe_and_leaves_the_report_the_file_and_the_status():
    line = "scan - --out out.csv --fail-on-change"
    with open("fleet.csv") as piped, Session(*line.split(), stdin=piped) as session:
        session.expect("▸ late")
        session.press("d")
        session.expect("1 of 1 marked")
        session.press("q")
        assert session.finish() == 1
        assert "1 dismissed" in session.scrollback
    assert pl.read_csv("out.csv")["state"][3] == "dismissed"


def test_with_no_input_it_says_how_it_did(monkeypatch):
    monkeypatch.setattr(api, "generate", partial(api.generate, 40, 100))
    assert "These charts were generated" in run("").stdout


def test_the_report_and_the_summary_name_what_fails_the_gate_and_not_a_greater_gain():
    times = [100 + row % 3 + 20 * (row >= 30) - 90 * (row >= 60) for row in range(90)]
    pl.DataFrame({"run": range(90), "ms": times}).write_csv("ms.csv")
    done = run("ms.csv --worse up --fail-on-change --report --out ms.md")
    assert done.exit_code == 1 and "better" not in done.stdout
    for text in done.stdout, Path("ms.md").read_text():
        assert "1 of 2 changes fails the gate." in text and "ms: The level rose" in text
    assert "No change fails" in run("ms.csv --worse up --since 50 --report").stdout
