"""A scan that follows its rows: each change is told once, and old rows are forgotten."""

import json
import subprocess

import numpy as np
import pytest

from tests.terminal import COMMAND, Session
from tui_mcmc.api import follow
from tui_mcmc.api.scan import Request
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.workers import Workers
from tui_mcmc.tables.growing import Growing
from tui_mcmc.tables.named import TableFile


def rows(levels, line="{value:.2f}\n"):
    values = np.asarray(levels) + np.random.default_rng(0).normal(size=len(levels))
    return [line.format(t=t, value=value, other=200 - value) for t, value in enumerate(values)]


def followed(path, pieces, monkeypatch, **options):
    """Each piece is added as the job rests. Gives the job, its news, and the most that it held."""
    pieces, news, sizes = iter(pieces), [], []

    def rest(_):
        sizes.append(growing.size)
        if (piece := next(pieces, None)) is None:
            job.stopped = True
        else:
            path.write_text(piece[1:] if piece.startswith("\f") else path.read_text() + piece)

    path.write_text("")
    monkeypatch.setattr(follow, "sleep", rest)
    growing = Growing(TableFile.of(path))
    tell = lambda item, line: news.append((item.what, line["name"], line["at"], line["index"]))  # noqa: E731
    job = follow.FollowJob(growing, Request(**options), tell, lambda _: None, Workers())
    job.run().outcome()
    return job, news, max(sizes)


def test_a_change_is_told_once_and_then_confirmed_or_withdrawn(tmp_path, monkeypatch):
    lines = rows([100] * 40 + [200] + [100] * 19 + [150] * 12)
    pieces = ["ms\n", "".join(lines[:40]), lines[40][:2], lines[40][2:], "".join(lines[41:60]), *lines[60:]]
    job, news, _ = followed(tmp_path / "ms.csv", pieces, monkeypatch)
    assert [(what, at) for what, _, at, _ in news] == [
        ("new", "40"),
        ("withdrawn", "40"),
        ("new", "60"),
        ("confirmed", "60"),
    ]
    assert job.changed


@pytest.mark.parametrize("line", ["{value:.2f}\n", "{t},a,{value:.2f}\n{t},b,{other:.2f}\n"])
def test_old_rows_are_forgotten_but_not_their_count_or_the_gate(tmp_path, monkeypatch, line):
    monkeypatch.setattr(follow, "HELD", 100)
    lines = rows([100] * 130 + [130] * 370 + [100] * 400, line)
    pieces = ["t,host,ms\n" if "," in line else "ms\n"] + [
        "".join(lines[n : n + 45]) for n in range(0, 900, 45)
    ]
    job, news, held = followed(tmp_path / "ms.csv", pieces, monkeypatch)
    names = ["a", "b"] if "," in line else ["ms"]
    assert news == [("new", name, str(row), row) for row in (130, 500) for name in names]
    assert held < len("".join(lines)) / 3
    assert job.changed and not job.result.changed


def test_a_file_that_is_written_anew_tells_nothing_twice(tmp_path, monkeypatch):
    lines = rows([100] * 40 + [130] * 30 + [160] * 30, "{t},{value:.2f}\n")
    pieces = ["t,ms\n" + "".join(lines[:60]), "\f", "\ft,ms\n" + "".join(lines[5:])]
    assert [at for _, _, at, _ in followed(tmp_path / "ms.csv", pieces, monkeypatch)[1]] == ["40", "70"]


def test_a_mistake_is_told_at_once_with_its_true_line(tmp_path, monkeypatch):
    monkeypatch.setattr(follow, "HELD", 20)
    start = "t,ms\n" + "".join(rows([100] * 60, "{t},{value:.2f}\n"))
    with pytest.raises(InputError, match="line 62: it has more cells"):
        followed(tmp_path / "ms.csv", [start, "60,1,2\n"], monkeypatch)
    with pytest.raises(InputError, match="no column"):
        followed(tmp_path / "ms.csv", ["t,ms\n1,2\n"], monkeypatch, value="s")


def test_a_pipe_gives_a_line_of_json_before_it_ends(tmp_path):
    arguments = [*COMMAND, "scan", "--follow", "--json", "--fail-on-change", "--worse", "up"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(arguments, text=True, cwd=tmp_path, **pipes) as child:
        lines = rows([100] * 40 + [150] * 10, '{{"t": {t}, "ms": {value:.2f}}}\n')
        print(*lines[:41], sep="", end="", file=child.stdin, flush=True)
        first = json.loads(child.stdout.readline())
        assert (first["name"], first["index"], first["provisional"], first["worse"]) == ("ms", 40, True, True)
        assert child.communicate("".join(lines[41:]))[0] == "" and child.returncode == 1


def test_the_screen_redraws_as_rows_arrive(tmp_path):
    lines, path = rows([100] * 40 + [150] * 20, "{t},{value:.2f},{other:.2f}\n"), tmp_path / "ms.csv"
    path.write_text("")
    with Session("scan", path, "--follow", size=(100, 30)) as session:
        session.expect("Waiting for rows")
        path.write_text("t,up,down\n" + "".join(lines[:40]))
        session.expect("2 steady")
        path.write_text("t,up,down\n" + "".join(lines))
        session.expect("2 changed")
        session.press("6")
        session.expect("40 +╭")
        session.press("q")
        assert session.finish() == 0
