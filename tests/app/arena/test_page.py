from threading import Event

import pytest

from tests.app.pilot import piloted, text, until
from tests.arena import known
from tui_mcmc import compare
from tui_mcmc.api.compare import ArenaJob
from tui_mcmc.app.arena.page import ArenaPage
from tui_mcmc.app.arena.tabs import TABS
from tui_mcmc.app.shell import Shell
from tui_mcmc.arena.running.contest import Contest
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.core.out import Destination
from tui_mcmc.core.workers import Workers
from tui_mcmc.views.arena.ess import ess_table
from tui_mcmc.views.arena.scene import ArenaScene

SAMPLERS = [known.independent, known.flaky, known.stuck, known.ends, known.biased]
SMALL = {"runs": 8, "draws": 90, "warmup": 20}


@pytest.fixture(scope="module")
def result():
    return compare(["normal", "toll"], SAMPLERS, **SMALL)


@pytest.mark.parametrize("size", [(80, 24), (140, 42)])
async def test_every_key(result, size, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with piloted(Shell(lambda: ArenaPage(ArenaJob(result)), seed=7), size) as pilot:
        page = pilot.app.page
        await until(lambda: not page.working())
        assert "independent beats biased in 100%" in page.verdict.text and "8 failed" in page.plots[0].text
        for keys, expected in [
            ("x", "Error of squares · across runs"),
            ("2", "biased ÷ independent"),
            ("2", "the same"),
            ("b", "independent ÷ biased"),
            ("3", "Expected wait"),
            ("3", "Every independent chain does the same work"),
            ("4", "A run of independent claims an ESS"),
            ("down", "flaky"),
            ("5", "count fixed first"),
            ("left", "Verdict · Standard normal"),
            ("4 6 o", "ValueError: no [bold]luck"),
            ("s y", "Saved 80 runs to arena.json and arena.csv"),
            ("1", "Error of squares · across runs"),
        ]:
            await pilot.press(*keys.split())
            assert expected in text(page)
        await pilot.resize_terminal(20, 5)
        await pilot.resize_terminal(*size)
        assert "Error of squares" in page.plots[0].text
        await pilot.press("question_mark")
        assert pilot.app.screen is not page
    assert compare("arena.json").to_dict() == result.to_dict()


async def test_runs_fill_in_and_saving_and_stopping_keep_them_all(tmp_path):
    contest, begin, end = Contest(["normal"], SAMPLERS[::4], ArenaSettings(**SMALL)), Event(), Event()
    batches = contest.run(Workers())

    def four_runs(*_, **__):
        begin.wait(60)
        yield [next(batches) for _ in range(3)][-1]
        next(batches)  # finished, though the screen has not been told
        end.wait(60)

    contest.run = four_runs
    job = ArenaJob(contest, Workers(), Destination([tmp_path / "a.json"]))
    async with piloted(Shell(lambda: ArenaPage(job), seed=7)) as pilot:
        page = pilot.app.page
        assert "waiting" in page.plots[0].text
        begin.set()
        await until(lambda: "3 of 16 runs" in text(page) and contest.result.done == 4)
        assert "Verdict so far" in page.verdict.text
        await pilot.press("s")
        assert compare(tmp_path / "a.json").done == 4
        await pilot.press("K")
        await until(lambda: not page.working())
        assert "stopped" in text(page) and page.result.done == 4
    end.set()


def test_a_claim_is_not_called_plausible_on_two_runs():
    found = compare("normal", known.independent, **SMALL | {"runs": 2})
    assert "cannot tell" in str(ess_table(ArenaScene(found.problems[0], found.names), 100).body)


@pytest.mark.parametrize("size", [(1, 1), (16, 3), (76, 8), (200, 50)])
def test_every_card_can_be_drawn_at_any_size_and_stage(result, size):
    empty = Contest(["toll"], SAMPLERS[:2], ArenaSettings()).result
    lone = compare("toll", known.stuck, runs=1, chains=1, draws=8, warmup=0)
    for found in (result, empty, lone):
        for place in range(len(found.names)):
            scene = ArenaScene(found.problems[-1], found.names, place, pointer=True)
            for view in (view for views in TABS.values() for view in views[:4]):
                assert view.plot(scene, *size).title and view.table(scene, size[0]).title
