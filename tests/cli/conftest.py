import sys

import pytest

from tui_mcmc.cli.main import main


@pytest.fixture
def command_line(monkeypatch, capsys, tmp_path):
    """Runs a line in an empty folder, and gives its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["mcmc-tui", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code or 0, *capsys.readouterr()

    return run
