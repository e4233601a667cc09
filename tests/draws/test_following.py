import os
from itertools import islice

import numpy as np
import pytest

from tests.draws.making import SCHOOLS, frame
from tui_mcmc import read_draws
from tui_mcmc.draws import following
from tui_mcmc.draws.following import Following
from tui_mcmc.draws.formats.lines import Lines


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(following, "POLL_SECONDS", 0)


def grown(path, content, watching, cuts):
    """Write it in pieces that end anywhere, with a look after each."""
    for piece in np.split(np.frombuffer(content, np.uint8), cuts):
        with path.open("ab") as file:
            file.write(piece)
        yield next(watching, None)


@pytest.mark.parametrize("seed", range(3))
def test_a_file_torn_anywhere_ends_as_if_read_whole_and_no_row_is_parsed_twice(tmp_path, monkeypatch, seed):
    whole, content, parsed = read_draws(SCHOOLS[0]), SCHOOLS[0].read_bytes(), []
    numbers = Lines.numbers
    monkeypatch.setattr(Lines, "numbers", lambda *told: parsed.extend(told[1]) or numbers(*told))
    (path := tmp_path / "a.csv").touch()
    run = Following([path], follow=True)
    cuts = [0, 5, 30, *np.sort(np.random.default_rng(seed).integers(30, len(content), 25))]
    seen = [each for each in grown(path, content, iter(run), cuts) if each]
    assert all(np.array_equal(s.draws["mu"], whole.draws["mu"][: len(s.sample)]) for s in seen)
    assert "Warming up" in {each.progress.stage for each in seen}
    assert run.whole and run.result().to_dict() == whole.to_dict() and len(parsed) == 70


def test_a_run_that_begins_again_is_read_again(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(SCHOOLS[0].read_bytes()[:14_000])
    run = Following([path], follow=True)
    watching = iter(run)
    next(filter(None, watching))
    path.write_bytes(SCHOOLS[1].read_bytes())
    list(watching)
    assert run.result().to_dict() == read_draws(SCHOOLS[1]).to_dict()


def test_a_table_is_followed_until_it_goes_quiet(tmp_path, monkeypatch):
    x = np.random.default_rng(0).normal(size=(2, 50))
    content = frame(x=x).sort("draw").write_csv().encode()
    (path := tmp_path / "a.csv").touch()
    run = Following([path], follow=True)
    list(grown(path, content, watching := iter(run), [4, 14, 20, 333, 1000]))
    monkeypatch.setattr(following, "QUIET", 0)
    list(watching)
    assert np.array_equal(run.result().sample["x"], x)


def test_a_killed_run_is_given_up_but_a_silent_warm_up_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(following, "QUIET", 0)
    monkeypatch.setattr(following, "_GAPS_TO_DEATH", 0)
    content = SCHOOLS[0].read_bytes()
    header = content.index(b"\n", content.index(b"lp__")) + 1
    (path := tmp_path / "a.csv").write_bytes(content[:header])
    os.utime(path, (0, 0))
    run = Following([path], follow=True)
    watching = iter(run)
    assert len(list(islice(watching, 20))) == 20
    os.utime(path)
    next(watching)
    list(grown(path, content[header : content.index(b"#  Elapsed") - 2000], watching, []))
    assert len(list(islice(watching, 20))) < 20
    assert run.whole and "seems to have been killed" in " ".join(run.result().notes)


def test_the_draws_said_to_be_enough_are_about_enough():
    x = np.repeat(np.random.default_rng(0).normal(size=(4, 4000)), 5, axis=1)
    needed = int(read_draws(frame(x=x[:, :2000]), ess=8000).draws_needed)
    assert read_draws(frame(x=x[:, :needed])).diagnostics.ess_bulk == pytest.approx(8800, rel=0.2)
