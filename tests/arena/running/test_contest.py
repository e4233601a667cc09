from pathlib import Path

from tests.arena import known
from tui_mcmc import compare


def test_a_plug_in_that_changes_folder_loses_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("elsewhere").mkdir()
    wander = f"import os\nos.chdir({str(tmp_path / 'elsewhere')!r})\n"
    Path("mine.py").write_text(wander + Path(known.__file__).read_text())
    result = compare("normal", ["mine.py:ar1", "mine.py:independent"], runs=2, draws=8, warmup=0)
    assert result.names == ("mine.py:ar1", "mine.py:independent")
    assert [len(one.finished) for one in result.problems[0].samplers] == [2, 2]
