"""The manual's commands and code run, page by page, and its links lead somewhere."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from tui_mcmc.cli.main import main
from tui_mcmc.play.challenges import CHALLENGES

ROOT = Path(__file__).parents[1]
PAGES = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.S | re.M)


@PAGES
def test_commands_and_code_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text()):
        if file := re.match(r"# (\w+\.\w+)\n", block):
            Path(file[1]).write_text(block if language == "python" else block[file.end() :])
        elif language == "python":
            exec(block, names)
        elif language == "sh":
            for line in re.findall(r"^mcmc-tui\b.*", block, re.M):
                command, _, saved = line.partition(" > ")
                monkeypatch.setattr(sys, "argv", shlex.split(command, comments=True))
                with pytest.raises(SystemExit) as ended:
                    main()
                out, error = capsys.readouterr()
                assert ended.value.code in ((0, 1) if "--fail-on-change" in line else (0,)), (line, error)
                assert out.strip(), line
                Path(saved.split()[0] if saved else os.devnull).write_text(out)


@PAGES
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], anchor


def test_the_front_page_lists_every_page_and_every_picture_is_shown():
    front, pages = (ROOT / "README.md").read_text(), sorted(ROOT.glob("docs/*.md"))
    assert [page.name for page in pages if f"](docs/{page.name})" not in front] == []
    manual = front + "".join(page.read_text() for page in pages)
    assert [path.name for path in ROOT.glob("screenshots/*.png") if f"/{path.name})" not in manual] == []


def test_the_homework_has_answers_that_pass():
    given = re.findall(
        r"--challenge (\w+) --seed (\d+) --answer (\S+)", (ROOT / "docs/teaching.md").read_text()
    )
    passed = {name for name, seed, answer in given if CHALLENGES[name].mark(int(seed), answer).passed}
    assert passed == set(CHALLENGES)
