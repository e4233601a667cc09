import subprocess
import sys

import numpy as np
import pandas as pd

import tui_mcmc
from tests.fleet import fleet
from tui_mcmc.api import scan as api
from tui_mcmc.api.scan import Scanning
from tui_mcmc.core.workers import Workers


def charts(result):
    return [chart | {"columns": None} for chart in result.to_dict()["charts"]]


def test_paths_and_frames_agree(tmp_path):
    frame = fleet()
    frame.write_csv(path := tmp_path / "fleet.csv")
    expected = charts(tui_mcmc.scan(frame))
    assert [chart["name"] for chart in expected] == frame.columns[1:]
    assert charts(tui_mcmc.scan(path)) == expected
    assert charts(tui_mcmc.scan(pd.read_csv(path, index_col="day"))) == expected
    assert charts(tui_mcmc.scan(frame.unpivot(index="day"), name="variable")) == expected


def test_an_array_has_a_row_a_chart():
    result = tui_mcmc.scan(fleet().drop("day").to_numpy().T)
    assert [chart.changes[0].index for chart in result.charts[:3]] == [30, 90, 63]
    assert str(result).startswith("7 charts")


def test_results_are_the_same_for_any_jobs_and_any_chunks(monkeypatch):
    rng = np.random.default_rng(0)
    rows = [rng.normal(size=n) + 1.5 * (np.arange(n) > n // 2) for n in rng.integers(30, 200, 24)]
    alone = charts(tui_mcmc.scan(rows))
    assert [chart["n"] for chart in alone] == [len(row) for row in rows]
    monkeypatch.setattr(api, "FULL_CHUNK", 300)
    assert charts(tui_mcmc.scan(rows, jobs=2)) == alone


def test_a_stopped_scan_says_so_and_can_be_taken_up_again(monkeypatch):
    monkeypatch.setattr(api, "FULL_CHUNK", 200)
    job = Scanning.prepare(fleet())
    next(job.run(Workers()))
    assert job.result().notes == ("Stopped early: 5 charts not scanned.",)
    assert sum(map(len, job.run(Workers()))) == 5
    assert charts(job.result()) == charts(tui_mcmc.scan(fleet()))


def test_python_users_do_not_import_textual():
    code = "import sys, tui_mcmc; tui_mcmc.scan('nile'); sys.exit('textual' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
