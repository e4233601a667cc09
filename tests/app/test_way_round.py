"""The bar, opening a file, pausing, and free play, as a newcomer meets them."""

import asyncio

import pytest

from tests.app.pilot import piloted, text, until
from tests.app.walk.test_page import running, shown
from tui_mcmc.api.fit import FitJob, read_model
from tui_mcmc.app.files.listing import Item
from tui_mcmc.app.files.preview import look_at
from tui_mcmc.app.fit.page import FitPage
from tui_mcmc.app.shell import Shell
from tui_mcmc.core.out import Destination
from tui_mcmc.models.fitting.stages import FitSettings, Fitting

MODEL = """
from tui_mcmc import Real, logpdf, model

@model(level=Real())
def level(level, data):
    yield logpdf.normal(data["y"], level, 1)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


async def test_learn_and_play_each_wait_as_they_were_left():
    async with running(beat=6) as (page, pilot):
        lesson = await shown(pilot, seconds=3)
        play = await shown(pilot, "P", "3", "v", seconds=2)
        assert await shown(pilot, "L") == lesson
        await pilot.press("O")
        assert await shown(pilot, "P") == play
        assert "7 of 12" in await shown(pilot, "L", "tab", "L")
        assert page.place_name == "learn"


async def test_no_letter_writes_a_file_unasked(folder):
    async with running() as (_, pilot):
        await shown(pilot, seconds=5)
        pilot.app.touring = False
        assert "footprints.csv?" in await shown(pilot, "space", "s")
        await pilot.press("s", "enter", "H", "n", "y")
        assert "capital F" in await shown(pilot, "f")
        assert not list(folder.iterdir())
        await pilot.press("s", "y")
        assert [path.name for path in folder.iterdir()] == ["footprints.csv"]


async def test_only_keys_that_work_are_offered():
    async with running((140, 42)) as (page, pilot):
        assert "H page" in await shown(pilot)
        pilot.app.ascii = True
        assert "up/down speed" in await shown(pilot, "5")
        assert not {"H", "right_square_bracket"} & {binding.key for binding in page.keys()}  # noqa: SIM118


async def test_the_sampler_is_tried_from_a_list_and_outlasts_a_ground_that_it_cannot_walk():
    async with running() as (page, pilot):
        before = await shown(pilot, "5", seconds=2)
        assert "as in Stan" in await shown(pilot, "m", "down", "down")
        assert await shown(pilot, "escape") == before
        await pilot.press("m", "down", "down", "enter")
        methods = [(await pilot.press(tab), page.walk.settings.method)[1] for tab in "312"]
        assert (methods, page.walk.settings.walkers) == (["hmc", "metropolis", "hmc"], 1)


async def test_a_race_on_a_typed_ground():
    async with running() as (page, pilot):
        await pilot.press("e", *"-x^2")
        await until(lambda: "no finite mass" in text(page))
        await pilot.press("enter", "-", "q")
        await until(lambda: 'There is no "q"' in text(page))
        await pilot.press("backspace", *"y^4", "enter")
        screen = await shown(pilot, "vertical_line", "left", "plus", seconds=5)
        assert screen.count("% alike") == screen.count("ESS") == 2
        assert "Metropolis, step 1.5" in screen and "HMC" in screen
        assert page.walk.scenario.text == "-x^2-y^4"


async def test_the_best_try_at_a_challenge_is_left_for_the_teacher():
    async with running() as (page, pilot):
        await shown(pilot, "C", "enter", *["plus"] * 7, seconds=4)
        assert "of 200" in await shown(pilot, *["minus"] * 3, seconds=4)
        await pilot.press("escape")
        [report] = page.reports()
        assert "--challenge steps --seed 7 --answer metropolis:size=2" in report(80).plain


@pytest.mark.parametrize(
    ("name", "content", "offered"),
    [
        ("arms.csv", "arm,visitors,conversions\nA,100,5\nB,100,9\n", ["A/B test"]),
        ("tosses.csv", "toss\n" + "H\nT\nH\n" * 9, ["Coin"]),
        ("model.py", "open('ran', 'w')", ["Fit", "Arena", "With data"]),
        ("empty.csv", "", []),
    ],
)
def test_a_file_is_offered_what_it_will_bear(folder, name, content, offered):
    (folder / name).write_text(content)
    preview = look_at(Item(name, folder / name))
    assert [use.name for use in preview.uses if use.name != "Scan"] == offered
    assert offered or preview.refusal
    assert not (folder / "ran").exists()


async def test_an_example_and_a_model_with_its_table_are_opened(folder):
    (folder / "level.py").write_text(MODEL)
    (folder / "ys.csv").write_text("y\n" + "4\n6\n" * 8)
    async with running(beat=0) as (page, pilot):
        await pilot.press("O", "slash", *"nile", "enter", "enter", "enter")
        await until(lambda: pilot.app.screen is page)
        assert page.walk.scenario.series.name == "flow"
        await pilot.press("O", "escape", "home", "enter", "up", "enter", "down", "enter", "enter")
        await until(lambda: "Converged" in text(pilot.app.screen))
        assert pilot.app.page.fit.values.mean() == pytest.approx(5, abs=0.05)
        assert [len(each.reports()) for each in pilot.app.pages] == [1, 0, 1]


async def test_a_model_that_will_not_open_is_explained_beside_its_file(folder):
    (folder / "broken.py").write_text(MODEL.replace(", data)", ")").replace('data["y"]', "unheard_of"))
    async with running() as (_, pilot):
        await pilot.press("O", "enter", "enter")
        await until(lambda: "NameError" in text(pilot.app.screen))


async def test_a_paused_fit_stands_still_and_one_that_is_left_is_still_saved(folder):
    (folder / "level.py").write_text(MODEL)
    fitting = Fitting(read_model("level.py", {"y": [4.0, 6.0]}), FitSettings(), live=True)
    job = FitJob(fitting, Destination(["kept.csv"]))
    job.paused = True
    async with piloted(Shell(lambda: FitPage(job), 7)) as pilot:
        await asyncio.sleep(0.5)
        assert not job.over and "space resume" in text(pilot.app.screen)
        await pilot.press("space", "O")
        await until((folder / "kept.csv").exists)
        await pilot.press("F")
        await until(lambda: "Converged" in text(pilot.app.screen))
