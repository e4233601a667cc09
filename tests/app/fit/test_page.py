import threading
from contextlib import asynccontextmanager

import numpy as np
import polars as pl
import pytest

from tests.app.pilot import piloted, text, until
from tests.terminal import Session
from tui_mcmc import InputError, Real, model
from tui_mcmc.api.fit import FitJob
from tui_mcmc.app.fit import page
from tui_mcmc.app.shell import Shell
from tui_mcmc.logpdf import normal
from tui_mcmc.models.fitting.stages import FitSettings, Fitting
from tui_mcmc.models.language.loading import load

gate = threading.Event()


@model(z=Real(["[red]a", "日本", "c\x1b"]), far=Real(start=1e9))
def small(z, far):
    gate.wait()
    yield normal(z, [3, 1, 2], 1)
    yield normal(far, 1e9, 0.5)
    return {"endless": np.where(far > 1e9, np.inf, 0), "same": np.ones_like(far)}


@small.conclusion
def conclusion(draws):
    return "So it is."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page.FitPage, "REFRESH_SECONDS", 0)
    gate.set()
    yield
    gate.set()


@asynccontextmanager
async def opened(source=small, size=(80, 24), **settings):
    job = FitJob(Fitting(load(source), FitSettings(**settings), live=True))
    async with piloted(Shell(lambda: page.FitPage(job), seed=7), size) as pilot:
        yield pilot, pilot.app.home


@pytest.mark.parametrize("size", [(80, 24), (140, 42)])
async def test_every_key_on_a_finished_fit(size):
    async with opened(size=size) as (pilot, screen):
        await until(lambda: not screen.working())
        await pilot.settle()
        screen.animate_frame()  # columns that proved too narrow widen in the next frame
        assert all(words in text(screen) for words in ("So it is.", "✓ Converged", "z[[red]a]", r"z[c\x1b]"))
        assert screen.places[0] == screen.fit.shortfall.argmax()
        assert "…" not in screen.rows.text

        await pilot.press("o", "down", "enter", "down", "4")
        assert screen.places == list(range(6))
        assert r"z[c\x1b] × z[日本]" in text(screen)
        await pilot.press("x")
        assert r"z[c\x1b] × far" in text(screen)
        await pilot.press("t", "end", "up")
        assert "Traces ─" in text(screen)
        assert "×" not in text(screen)
        await pilot.press("o", "1", "slash", "z", "enter")
        assert screen.places == [0, 2, 1]
        await pilot.press("escape", "s", "y")
        assert len(screen.places) == 6
        await until(lambda: "Saved" in screen.foot.text)
        assert len(pl.read_csv("draws.csv", infer_schema=False)) == screen.fit.sample.size
        for other in ((20, 5), (50, 14), size):
            await pilot.resize_terminal(*other)
            await pilot.press("right")
        await pilot.press("1")
        assert "Converged" in text(screen)


async def test_keys_work_and_draws_are_kept_while_the_model_is_stuck_in_a_call():
    async with opened(ess=1e9) as (pilot, screen):
        await until(lambda: "Walking" in screen.verdict.text)
        gate.clear()
        seen = len(screen.fit.values)
        await pilot.press("o")
        assert "the model's order" in screen.rows.text
        await pilot.press("K")
        await until(lambda: "Stopped early" in screen.verdict.text)
        assert len(screen.job.fitting.result().values) >= seen > 0


async def test_it_can_be_stopped_before_the_first_step():
    gate.clear()
    async with opened() as (pilot, screen):
        await pilot.press("down", "o", "x", "enter", "s", "t", "K")
        await until(lambda: "before the first step" in screen.verdict.text)


async def test_a_mistake_found_late_closes_the_app():
    @model(x=Real())
    def late(x):
        gate.wait()
        yield normal(x, [1, 2], [1, 2, 3])

    gate.clear()
    async with opened(late) as (pilot, screen):
        gate.set()
        await until(lambda: pilot.app.return_code is not None)
    with pytest.raises(InputError, match="broadcast"):
        screen.job.outcome()


def test_quitting_part_way_leaves_the_report_and_the_draws(tmp_path):
    with Session("fit", "failures", "--ess", "1e9", "--out", "d.parquet", cwd=tmp_path) as session:
        session.expect("Walking")
        session.press("q")
        assert session.finish() == 3
        assert session.restored
        assert "Stopped early" in session.scrollback
    assert len(pl.read_parquet(tmp_path / "d.parquet"))


async def test_the_checks_tab_opens_on_the_observation_that_is_missed():
    good, wide = np.random.default_rng(1).normal(0, [[1], [3]], (2, 80))

    @model(mean=Real())
    def two(mean):
        yield normal(mean, 0, 5)
        yield normal(good, mean, 1)
        yield normal(wide, mean, 1)

    async with opened(two, ess=200) as (pilot, screen):
        await until(lambda: not screen.working())
        await pilot.press("c")
        assert all(words in text(screen) for words in ("Replicates wide", "wide varies more", "wide["))
        await pilot.press("c")
        assert "Replicates good" in text(screen)
        await pilot.press("1")
        assert "prior" in text(screen)
