import csv
import json
import resource

import numpy as np
import polars as pl
import pytest

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.out import atomic, check_out, json_text, write_table
from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.formats.arviz import write_netcdf

COLUMNS = {"=name": ["=1+1", "@a", "-2+3", "-5", "a=b", None], "size": np.array([-1.5, np.nan, 0, 1, 2, 3])}


def test_formulas_stay_text_in_a_spreadsheet(tmp_path, monkeypatch):
    monkeypatch.setattr("tui_mcmc.core.out._CELLS_AT_ONCE", 7)  # so that it is written in parts
    write_table(path := tmp_path / "out.CSV", COLUMNS)
    names, sizes = zip(*csv.reader(path.read_text().splitlines()), strict=True)
    assert names == ("'=name", "'=1+1", "'@a", "'-2+3", "-5", "a=b", "")
    assert sizes[:3] == ("size", "-1.5", "")


def test_other_formats_keep_names_as_they_are(tmp_path):
    write_table(tmp_path / "out.parquet", COLUMNS)
    write_table(tmp_path / "out.json", COLUMNS)
    records = json.loads((tmp_path / "out.json").read_text())
    assert records == pl.read_parquet(tmp_path / "out.parquet").to_dicts()
    assert records[:2] == [{"=name": "=1+1", "size": -1.5}, {"=name": "@a", "size": None}]


def test_json_is_strict():
    document = {"a": [np.nan, np.float32("inf"), np.int64(2)], "b": np.array([[1.0, -np.inf]]), "c": np.True_}
    assert json_text(document) == '{"a": [null, null, 2], "b": [[1.0, null]], "c": true}'


def test_an_interrupted_write_leaves_the_old_file_and_no_litter(saved, tmp_path):
    path = saved("old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("ending", [".csv", ".parquet", ".json", ".nc"])
def test_a_disk_that_fills_leaves_the_old_file_and_names_the_cause(tmp_path, ending):
    (path := tmp_path / f"out{ending}").write_text("old")
    values, usual = np.random.default_rng(0).random((1, 20_000)), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, usual[1]))
    try:
        with pytest.raises(InputError, match=r"cannot be written \(File too large\)"):
            if ending == ".nc":
                write_netcdf(path, Draws.of({"x": values}), {})
            else:
                write_table(path, {"x": values[0]})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_private_file_stays_private(saved):
    (path := saved("old")).chmod(0o600)
    write_table(path, COLUMNS)
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_input_is_never_the_output_under_any_name(saved, tmp_path):
    source = saved("data")
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    for name in ("data.csv", "soft.csv", "hard.csv", f"../{tmp_path.name}/data.csv"):
        with pytest.raises(InputError, match="this is an input"):
            check_out(tmp_path / name, ["nile", None, source])


@pytest.mark.parametrize(
    ("name", "message"),
    [("out.txt", "names no format"), ("absent/out.csv", "does not exist"), ("x" * 300 + ".csv", "too long")],
)
def test_paths_are_checked_beforehand(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        check_out(tmp_path / name)
    assert check_out(tmp_path / "fine.csv") == tmp_path / "fine.csv"
    assert not list(tmp_path.iterdir())
