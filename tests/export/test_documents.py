import re
import shlex
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from markdown_it import MarkdownIt

import tui_mcmc
from tui_mcmc import InputError, Real, model
from tui_mcmc.cli.main import main
from tui_mcmc.core.result import Result
from tui_mcmc.logpdf import normal

NASTY = "<script>$x^$</script> *a* | [b](c) & @d"


class Read(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.texts = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def scanned():
    noise = np.random.default_rng(0).normal(10, 1, (2, 80))
    return tui_mcmc.scan(pl.DataFrame({NASTY: noise[0] + 8 * (np.arange(80) >= 50), "calm": noise[1]}))


@pytest.fixture(scope="module")
def fitted():
    @model(a=Real(), b=Real())
    def pair(a, b):
        yield normal(a, 3, 1)
        yield normal(b, a, 1)

    return tui_mcmc.fit(pair)


def test_a_page_stands_alone_and_keeps_users_text_as_text(scanned, tmp_path):
    scanned.save(path := tmp_path / "page.html")
    page = Read(path.read_text())
    assert "svg" in page.tags and not {"script", "img", "link", "a"} & set(page.tags)
    assert all(address.startswith("#") for address in page.addresses) and "://" not in path.read_text()
    assert page.texts.count(NASTY) == 2  # in the table, and over its plot
    assert page.texts.index(NASTY) < page.texts.index("calm")


def test_markdown_keeps_users_text_as_text(scanned, tmp_path):
    scanned.save(path := tmp_path / "summary.md")
    shown = Read(MarkdownIt("commonmark").enable("table").render(path.read_text()))
    assert NASTY in "".join(shown.texts) and "table" in shown.tags
    assert not {"script", "em", "a"} & set(shown.tags) and "@d" not in path.read_text()


def test_a_figure_is_chosen_by_its_name_and_is_the_same_every_time(fitted, tmp_path):
    def words(name):
        fitted.save(tmp_path / name)
        return [text.text for text in ElementTree.parse(tmp_path / name).iterfind(".//{*}text")]

    assert {"a", "b"} <= set(words("one.svg")) and "Ranks" in words("one.traces.svg")
    assert "Ranks" not in words("two.corner.svg")
    assert (tmp_path / "one.svg").read_bytes() == (tmp_path / "two.corner.svg").read_bytes()


def test_a_notebook_gets_the_table_and_its_plot(fitted):
    cell = Read(fitted._repr_html_())
    assert {"table", "svg"} <= set(cell.tags) and fitted.verdict[0] in cell.texts


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("changepoint nile", "1899"),
        ("trend coal --reaches -3", "a year"),
        ("ab 120/2400 150/2380 141/2410", "best"),
        ("arena banana --sampler metropolis --sampler adaptive --runs 4 --draws 100 --warmup 50", "wins"),
    ],
)
def test_a_command_writes_its_page_and_signs_it(command, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Result, "command", "")
    monkeypatch.setattr(sys, "argv", ["mcmc-tui", *command.split(), "--json", "--out", "a b.html"])
    with pytest.raises(SystemExit, match=r"^0$"):
        main()
    page = Read((tmp_path / "a b.html").read_text())
    assert shlex.join(sys.argv) in page.texts and said in " ".join(page.texts) and "path" in page.tags


def test_a_png_is_sharp_enough_to_print(tmp_path):
    tui_mcmc.coin(61, 100, out=tmp_path / "coin.png")
    content = (tmp_path / "coin.png").read_bytes()
    assert content[1:4] == b"PNG" and int.from_bytes(content[16:20]) > 2000


def test_without_the_extra_the_line_to_type_comes_before_the_work(scanned, tmp_path, monkeypatch):
    monkeypatch.setattr("tui_mcmc.core.extras.find_spec", lambda name: None)
    with pytest.raises(InputError, match=re.escape("pip install '.[figures]'")):
        tui_mcmc.scan("no such file.csv", out=tmp_path / "page.html")
    scanned.save(tmp_path / "summary.md")
    assert "calm" in (tmp_path / "summary.md").read_text() and "<table>" in scanned._repr_html_()
