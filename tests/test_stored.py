"""What a release stored opens, whole, in every later one. Add a file for each new version; never edit one."""

import json
from pathlib import Path

from tui_mcmc import compare, scan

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
