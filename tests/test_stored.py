"""What a release stored opens, whole, in every later one. Add a file for each new version; never edit one."""

import json
from pathlib import Path

import polars as pl
import pytest
import xarray

from tui_mcmc import compare, read_draws, scan

STORED = Path(__file__).with_name("stored")


def test_marks_version_1():
    result = scan(["nile", "coal"], marks=STORED / "marks-1.jsonl").to_dict()
    assert [chart["changes"][0]["state"] for chart in result["charts"]] == ["dismissed", "confirmed"]
    assert not result["notes"]


def test_marks_version_1_takes_new_marks(tmp_path):
    (path := tmp_path / "marks.jsonl").write_text(old := (STORED / "marks-1.jsonl").read_text())
    result = scan(["nile", "coal"], marks=path)
    result.marks.put(result.charts[1], "accepted")
    assert path.read_text().startswith(old + '{"format": "mcmc-tui marks", "version": 2}\n')
    assert scan(["nile", "coal"], marks=path).exit_status == 0


def test_marks_version_2():
    result = scan(["nile", "coal"], marks=STORED / "marks-2.jsonl").to_dict()
    changes = [chart["changes"][0] for chart in result["charts"]]
    assert [(c["state"], c["note"]) for c in changes] == [("accepted", "Drier years"), ("dismissed", None)]
    assert not result["notes"]


def test_arena_version_1():
    path = STORED / "arena-1.json"
    saved, opened = json.loads(path.read_text()), compare(str(path)).to_dict()
    assert saved["settings"].items() <= opened["settings"].items()
    for was, now in zip(saved["targets"][0]["samplers"], opened["targets"][0]["samplers"], strict=True):
        assert len(was["runs"]) == 4
        assert all(old.items() <= new.items() for old, new in zip(was["runs"], now["runs"], strict=True))


@pytest.mark.parametrize("ending", ["csv", "parquet", "nc"])
def test_draws_version_1(ending):
    opened, table = read_draws(STORED / f"draws-1.{ending}"), pl.read_csv(STORED / "draws-1.csv")
    assert opened.names == tuple(table.columns[2:]) and opened.sample["gap"].shape == (3, 12, 2, 2)
    assert opened.values.swapaxes(0, 1).reshape(36, -1).tolist() == table[:, 2:].to_numpy().tolist()
    assert set(opened.sample.stats) == ({"lp", "diverging"} if ending == "nc" else set())


def test_draws_version_2():
    """netCDF with named dimensions and ArviZ's other groups. CSV and Parquet are as in version 1."""
    opened = read_draws(STORED / "draws-2.nc")
    with xarray.open_datatree(STORED / "draws-2.nc") as tree:
        assert opened.sample["mean"].tolist() == tree.posterior["mean"].values.tolist()
        assert tree.observed_data["sales"].values.tolist() == [9, 4, 10]
        assert {"log_likelihood", "posterior_predictive"} <= set(tree.children)
    assert opened.names == ("mean[Bath]", "mean[York]")
    assert {"lp", "diverging", "energy"} <= set(opened.sample.stats)
