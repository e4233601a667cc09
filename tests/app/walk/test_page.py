"""Every key and every beat, through Textual's pilot. Time passes only when a test says so."""

from contextlib import asynccontextmanager

import numpy as np
import polars as pl
import pytest

from tests.app.pilot import piloted, text
from tui_mcmc.app.help import Help
from tui_mcmc.app.shell import Shell
from tui_mcmc.app.walk.page import WalkPage, open_chart
from tui_mcmc.core.series import Series, Timeline
from tui_mcmc.tables.layouts.charts import read_series
from tui_mcmc.walk.walk import Settings

SIZES = pytest.mark.parametrize("size", [(80, 24), (140, 42)])


@asynccontextmanager
async def running(size=(80, 24), page=None, **options):
    app = Shell(page or (lambda: WalkPage(Settings(7), **options)), 7)
    app.touring = True
    async with piloted(app, size) as pilot:
        yield app.home, pilot


async def shown(pilot, *keys, seconds=0):
    """The screen after some keys, and then some time."""
    await pilot.press(*keys)
    page = pilot.app.page
    for _ in range(seconds):
        page.advance(1, np.inf)
    page.paint()
    await pilot.settle()
    return text(pilot.app.screen)


@SIZES
async def test_the_story_forwards_and_back(size):
    async with running(size, beat=0) as (page, pilot):
        screens = []
        for index in range(12):
            screens.append(await shown(pilot, *[("enter", "n", "pagedown")[index % 3]][:index], seconds=21))
            assert f"{index + 1} of 12 {page.beat.title}" in screens[-1]
            assert [name for name, pane in page.stage.panes.items() if pane.frame.lit] == [page.beat.lit]
        for index in reversed(range(12 - 1)):
            assert await shown(pilot, ("b", "pageup")[index % 2], seconds=21) == screens[index]
    async with running(size, beat=7) as (page, pilot):
        assert await shown(pilot, seconds=21) == screens[7]


async def test_taking_over_and_skipping():
    async with running(beat=4) as (page, pilot):
        assert "You are driving" in await shown(pilot, "plus")
        assert "A gamble won" in await shown(pilot, "b")
        assert "of 12" not in await shown(pilot, "escape")
        assert page.player.moving
        assert "A gamble won" in await shown(pilot, "pageup")
        await shown(pilot, "escape")
        assert "1 of 12" in await shown(pilot, "home")


@SIZES
async def test_every_key(size, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with running(size) as (page, pilot):
        first = await shown(pilot, seconds=20)
        assert "600 steps" in first
        assert "healthy" in first
        assert await shown(pilot, "r", seconds=20) == first
        assert "600 steps" in await shown(pilot, "space", seconds=5)
        assert "step 601" in await shown(pilot, "full_stop")
        assert "701 steps" in await shown(pilot, "up", "up", "down", "space", seconds=1)

        await shown(pilot, "s", "s")  # a tour is not asked
        saved = pl.read_csv("footprints-2.csv")
        assert saved["level after"].to_list() == page.walk.footprints.quantities["level after"].tolist()
        assert pl.read_csv("footprints.csv").equals(saved)

        assert "crawls" in await shown(pilot, *["left"] * 4, *["minus"] * 3, seconds=3)
        assert "sticks" in await shown(pilot, *["right"] * 7, *["plus"] * 7, seconds=3)
        revealed = await shown(pilot, *["left"] * 7, "v", seconds=3)
        assert "% alike" in revealed
        assert f"Truth: day {page.walk.scenario.truth['change'] + 1}" in revealed
        assert "level after ─" in (await shown(pilot, "x")).split("Map")[1].split("\n", 1)[1]
        assert "Autocorrelation" in await shown(pilot, "t")
        assert "R-hat" in await shown(pilot, "t", "w", seconds=3)
        assert [(await shown(pilot, "w"), page.walk.settings.walkers)[1] for _ in range(2)] == [32, 1]

        truth = page.walk.scenario.truth
        renewed = await shown(pilot, "d")
        assert "seed 8" in renewed
        assert "Truth" not in renewed
        assert page.walk.scenario.truth != truth
        assert [(await shown(pilot, "m"), page.walk.settings.title)[1] for _ in range(5)] == [
            "Adaptive",
            "Ensemble",
            "Gibbs",
            "Tempering",
            "Metropolis",
        ]

        assert "slope" in await shown(pilot, "tab")
        assert "/2,000" in await shown(pilot, "3", "right_square_bracket")
        assert "/500" in await shown(pilot, "left_square_bracket", "left_square_bracket")
        assert "× prior" in await shown(pilot, "4")
        assert "trusting" in await shown(pilot, "p")
        assert "NUTS" in await shown(pilot, "5", *"mmmm", seconds=1)
        assert "min(1, " in await shown(pilot, "question_mark")
        assert isinstance(pilot.app.screen, Help)
        assert "Save the footprints" in await shown(pilot, "pagedown", "pagedown", "pagedown")
        await shown(pilot, "escape")
        await pilot.press("q")
    assert pilot.app.answer[0] is page.walk.scenario


@pytest.mark.parametrize("tab", "12345")
async def test_resizing_down_and_back(tab):
    async with running((140, 42), beat=7) as (page, pilot):
        before = await shown(pilot, *tab.strip("1"), seconds=5)
        for size in [(100, 30), (71, 23), (72, 12), (40, 11), (20, 5), (140, 42)]:
            await pilot.resize_terminal(*size)
            assert "Map" in await shown(pilot)
            assert page.stage.panes["map"].size.height >= 3
        assert await shown(pilot) == before


async def test_the_mouse():
    async with running((140, 42), beat=0) as (page, pilot):
        await pilot.click(page.stage.panes["words"], offset=(134, 3))
        assert page.telling.index == 1
        await pilot.click("#top", offset=(21, 0))
        await pilot.click("#top", offset=(20, 1))
        assert "slope" in await shown(pilot)
        await pilot.click(page.stage.panes["walk"], offset=(38, 1))
        assert page.walk.settings.step_size == 100
        await pilot.click(page.stage.panes["map"], offset=(60, 4))
        assert (await shown(pilot)) and page.stage.panes["map"].text.splitlines()[4][60] == "●"


async def test_the_palette_has_every_action_and_both_themes():
    async with running() as (page, pilot):
        commands = {command.title: command.callback for command in pilot.app.get_system_commands(page)}
        assert {"Faster", "Slower, down to one step in beats", "Tab: Coin", "One step"} <= commands.keys()
        await commands["One step"]()
        assert page.walk.steps == 1
        commands["Theme: light"]()
        assert not pilot.app.current_theme.dark


async def test_the_walker_finds_that_the_nile_fell_in_1899():
    async with running(page=lambda: open_chart(read_series("nile"), 7)) as (page, pilot):
        assert "Most likely change: 1899" in await shown(pilot, seconds=60)
        assert "Only made-up data" in await shown(pilot, "right_square_bracket")
        assert "1900" in await shown(pilot, "d", "1")
        slope = (await shown(pilot, "2", seconds=60)).split("Slope −")[1].split()[0]
        assert float(slope) == pytest.approx(2.7, abs=0.5)  # by least squares
        assert page.answer()[0].series.name == "flow"


async def test_several_changes_open_one_at_a_time():
    values = np.random.default_rng(0).standard_normal(120) + 6 * (np.arange(120) // 40 == 1)
    series = Series("pulse", values, Timeline.counting(120))
    async with running(page=lambda: open_chart(series, 7)) as (_, pilot):
        screens = [await shown(pilot, *keys, seconds=30) for keys in ("", "c")]
        assert {screen.split("Most likely change: ")[1][:6] for screen in screens} == {"row 40", "row 80"}


async def test_arrows_turn_the_beats_until_there_is_a_slider_to_move():
    async with running(beat=0) as (page, pilot):
        assert "2 of 12 A guess" in await shown(pilot, "right")
        assert "1 of 12 A question" in await shown(pilot, "left", "left")
    async with running(beat=8) as (page, pilot):
        assert "9 of 12 Your turn" in await shown(pilot, "right")
        assert page.walk.settings.step_size == 0.1


async def test_one_panel_can_fill_the_screen():
    async with running() as (page, pilot):
        before = await shown(pilot, seconds=3)
        await shown(pilot, "z")
        assert {name: tuple(pane.size) for name, pane in page.stage.panes.items()} == {"map": (80, 21)}
        assert "Map" not in await shown(pilot, "Z")
        assert await shown(pilot, "z") == before


async def test_the_camera_cuts_when_frames_are_scarce():
    async with running(beat=4) as (page, _):
        for _ in range(2):
            page.advance(0.01, np.inf)
        assert page.player.camera.easing
        page._offered_at -= 1
        page.animate_frame()
        assert not page.player.camera.easing


async def test_a_lesson_ends_in_free_play_with_keys_of_its_own_and_leads_to_the_next():
    async with running(beat=0, lesson="hmc") as (_, pilot):
        assert "Try this" in await shown(pilot, "escape")
        assert "30 leapfrog steps" in await shown(pilot, "right_curly_bracket")
        assert "divergence" in await shown(pilot, *["plus"] * 6, seconds=10)
        assert "1 of 9 A funnel" in await shown(pilot, "L", "enter")
        assert "u unfold" in await shown(pilot, "escape")
        assert "non-centred" in await shown(pilot, "u", seconds=4)
