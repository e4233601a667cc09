import threading
from contextlib import asynccontextmanager
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from textual import events

from tests.app.pilot import piloted, text, until
from tests.fleet import fleet
from tui_mcmc.api import scan as api
from tui_mcmc.api.scan import ScanJob, Scanning
from tui_mcmc.app.scan import details, page
from tui_mcmc.app.shell import Shell
from tui_mcmc.changes.detect import detect
from tui_mcmc.core.workers import Workers


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page.ScanPage, "REFRESH_SECONDS", 0)
    fleet().write_csv("fleet.csv")


@asynccontextmanager
async def opened(job=None, size=(80, 24), finished=True):
    job = job or Scanning.prepare("fleet.csv")
    async with piloted(Shell(lambda: page.ScanPage(ScanJob(job, Workers())), seed=7), size) as pilot:
        await until(lambda: not finished or not pilot.app.home.working())
        yield pilot, pilot.app.home


def chosen(screen):
    return screen.scan.results[screen.place].name


@pytest.mark.parametrize("size", [(80, 24), (140, 42)])
async def test_every_tab_shows_its_charts_at_any_size(size):
    async with opened(size=size) as (pilot, screen):
        assert "late" in screen.rows.text and "3 points" in text(screen)
        for key, words in zip("2345", ["2026-08-03", "ramp", "[bold]静か\\x1b", "no numbers"], strict=True):
            await pilot.press(key)
            assert words in screen.rows.text
        await pilot.press("2", "down")
        before = text(screen)
        await pilot.resize_terminal(20, 5)
        await pilot.press("3", "2")
        await pilot.resize_terminal(*size)
        await until(lambda: text(screen) == before)
        await pilot.press("question_mark")
        assert "The tabs" in text(pilot.app.screen)


async def test_a_verdict_that_is_cut_short_is_whole_in_the_help():
    async with opened(size=(60, 24)) as (pilot, screen):
        result = screen.scan.results[screen.place]
        assert "? for the rest" in text(screen)
        await pilot.press("question_mark")
        words = " ".join(text(pilot.app.screen).replace("│", " ").split())
        assert result.review in words and result.reason in words


async def test_the_walk_opens_and_the_place_is_kept():
    async with opened() as (pilot, screen):
        await pilot.press("2", "end", "enter")
        assert pilot.app.screen is not screen and "small" in text(pilot.app.screen)
        await pilot.press("escape")
        assert pilot.app.screen is screen and (screen.tab, chosen(screen)) == (1, "small")


async def test_marks_are_on_the_disk_at_once_and_tomorrow_starts_with_what_is_new():
    def on_disk():
        marks = Scanning.prepare("fleet.csv").marks
        return [marks.state(screen.scan.results[place]) for place in screen.places]

    async with opened() as (pilot, screen):
        await pilot.press("2", "c", "d")
        assert on_disk() == ["confirmed", "dismissed", "open"]
        assert "2 of 3 marked" in screen.rows.text
        await pilot.press("u")
        assert on_disk() == ["confirmed", "open", "open"] and chosen(screen) == "=1+1"
    fleet(170).write_csv("fleet.csv")
    async with opened() as (pilot, screen):
        await pilot.press("2")
        assert chosen(screen) == "large" and "1 new" in screen.rows.text


async def test_a_key_marks_the_change_on_show_and_no_other():
    def on_disk():
        return Scanning.prepare("fleet.csv").marks.states(screen.scan.results[0])

    fleet(170).select("day", "large").write_csv("fleet.csv")
    async with opened() as (pilot, screen):
        assert "2026-10-29" in screen.rows.text
        await pilot.press("d")
        assert on_disk() == ["open", "dismissed"] and "2026-08-30" in screen.rows.text
        await pilot.press("a")
        assert on_disk() == ["accepted", "dismissed"]
        await pilot.press("u")
        assert on_disk() == ["open", "dismissed"]


async def test_the_filter_takes_letters_and_not_commands(tmp_path):
    async with opened() as (pilot, screen):
        for key, character in [("slash", "/"), *zip("dcq1", "dcq1", strict=True)]:  # all at once, as over SSH
            pilot.app.post_message(events.Key(key, character))
        await until(lambda: "/ dcq1" in text(screen))
        await pilot.press("escape", "slash", *"SMAx", "backspace", "enter")
        assert (screen.tab, chosen(screen), screen.rows.count) == (1, "small", 1)
        await pilot.press("escape")
        assert (chosen(screen), screen.rows.count) == ("small", 3)
        for name in ("scan.csv", "scan-2.csv"):
            await pilot.press("s", "y")
            await until((tmp_path / name).exists)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fleet.csv", "scan-2.csv", "scan.csv"]
    assert pl.read_csv("scan.csv").height == 7


async def test_the_cursor_stays_on_its_chart_while_others_stream_in(monkeypatch):
    go_on = threading.Event()

    def held(charts, seed):
        if charts[0].name == "large":
            go_on.wait(60)
        return detect(charts, seed)

    monkeypatch.setattr(api, "detect", held)
    monkeypatch.setattr(api, "FULL_CHUNK", 1)
    async with opened(finished=False) as (pilot, screen):
        await until(lambda: "2 of 7" in text(screen))
        await pilot.press("2", "down")
        go_on.set()
        await until(lambda: not screen.working())
        assert (chosen(screen), screen.rows.cursor) == ("small", 2)


async def test_a_long_chart_is_drawn_first_and_fitted_later(monkeypatch):
    monkeypatch.setattr(details, "AT_ONCE", 10)
    async with opened() as (_, screen):
        await until(lambda: "fitted level" in text(screen))


async def test_only_the_rows_in_view_are_drawn():
    job = Scanning.prepare(fleet().select("day", "small"))
    (one,) = detect(job.series)
    job.series *= 100_000
    job.results = {place: replace(one, name=f"host {place}") for place in range(100_000)}
    async with opened(job) as (pilot, screen):
        await pilot.press("2", "end")
        assert "100,000 of 100,000" in screen.rows.text and chosen(screen) == "host 99999"
        assert screen._cached_cell.cache_info().misses < 200


async def test_the_log_has_a_row_for_each_change_and_marks_that_one():
    rows = np.arange(150)
    noise = np.random.default_rng(0).normal(size=(2, 150))
    table = pl.DataFrame(
        {"a": noise[0] + 30 * (rows >= 40) + 10 * (rows >= 100), "b": noise[1] + 20 * (rows >= 100)}
    )
    async with opened(Scanning.prepare(table)) as (pilot, screen):
        await pilot.press("6")
        assert [(e.change.index, e.bracket) for e in screen.shelves.timeline] == [
            (100, "╭"),
            (100, "╰"),
            (40, ""),
        ]
        await pilot.press("down", "a", "y", "d")
        assert screen.scan.marks.states(screen.scan.results[0]) == ["dismissed", "accepted"]
        await pilot.press("u")
        assert screen.scan.marks.states(screen.scan.results[0]) == ["open", "accepted"]
