"""Keys, clicks and resizes in bursts, with no waiting between them. For a long run, set MASH_BURSTS."""

import asyncio
import os
import random
from importlib import import_module

import pytest
from textual import events
from textual._xterm_parser import XTermParser
from textual.geometry import Size

from tests.app.pilot import piloted, until
from tui_mcmc.app.overlay import Choices
from tui_mcmc.app.page import Page
from tui_mcmc.app.places import PLACES
from tui_mcmc.app.shell import Shell

BURSTS = int(os.environ.get("MASH_BURSTS", "8"))
SEED = int(os.environ.get("MASH_SEED", "0"))
HELP, PALETTE, ESCAPE, PAGE_DOWN = "?", "\x10", "\x1b[27u", "\x1b[6~"
NAMED = ["\r", "\t", " ", "\x7f", "\x15", *(f"\x1b[{end}" for end in [*"ABCDHFZ", "5~", "6~", "3~"])]
TYPED = [
    *"abcdefjkmnoprstuvwxy123456789+-.[]{}()*|/zZCHKLOPWé日",
    "\x1b[200~[bold]\n\\\x1b[201~",
]  # not q, which quits
KEYS = [*TYPED, *NAMED * 2, *[HELP, PALETTE] * 2, *[ESCAPE] * 5]
SIZES = [(80, 24), (140, 42), (72, 12), (40, 30), (20, 5), (200, 3), (3, 50), (1, 1)]


def click(x, y, button=0):
    return f"\x1b[<{button};{x};{y}M\x1b[<{button};{x};{y}m"


def send(app, typed):
    for event in XTermParser().feed(typed):
        app._driver.process_message(event)


def mash(app, dice, keys):
    width, height = app.size
    for _ in range(dice.randint(1, 12)):
        x, y, kind = dice.randint(1, width + 1), dice.choice([1, dice.randint(1, height + 1)]), dice.random()
        if kind < 0.7:
            typed = dice.choice(keys)
        elif kind < 0.85:
            typed = click(x, y, dice.choice([0, 0, 2]))
        elif kind < 0.9:
            typed = click(dice.randint(1, max(width - 8, 1)), height)  # the key bar, short of "quit"
        elif kind < 0.96:
            typed = f"\x1b[<{dice.choice([32, 35, 64, 65])};{x};{y}M"  # drag, hover, scroll
        else:
            size = Size(*dice.choice(SIZES))
            app.post_message(events.Resize(size, size))
            continue
        send(app, typed * dice.choice([1, 1, 1, 2, 3]))


def shell(place, monkeypatch):
    async def stay(_):
        pass

    monkeypatch.setattr(Shell, "action_quit", stay)  # the palette offers it

    def first():
        page = import_module(f"tui_mcmc.app.{PLACES[place].package}.page").demo(SEED)
        page.arrive(place)
        return page

    return Shell(first, SEED)


@pytest.mark.parametrize("place", PLACES)
async def test_no_burst_of_input_ends_the_app(place, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app, dice = shell(place, monkeypatch), random.Random(f"{place} {SEED}")
    keys = KEYS + [key for key, *_ in PLACES.values()] * (BURSTS > 100)  # each is slow to open
    async with piloted(app) as pilot:
        for _ in range(BURSTS):
            mash(app, dice, keys)
            await (pilot.settle() if dice.random() < 0.2 else asyncio.sleep(dice.choice([0, 0.002, 0.03])))
            assert app.return_code is None
        await pilot.settle()
        for _ in range(20):
            if not isinstance(app.screen, Page):
                await pilot.press("escape")
        assert isinstance(app.screen, Page)
        assert app.screen_stack[0] in app.pages


async def test_input_that_outruns_a_screen_is_harmless(monkeypatch):
    app = shell("play", monkeypatch)
    async with piloted(app) as pilot:
        for opening in (HELP, PALETTE):
            send(app, opening)
            await pilot.settle()
            send(app, click(1, 1) * 3)
            await pilot.settle()
            assert app.screen_stack == [app.home]
        send(app, PALETTE + PAGE_DOWN + ESCAPE)
        await pilot.settle()
        assert app.screen_stack == [app.home]
        send(app, PALETTE)
        await until(lambda: app.screen.has_class("-ready"))
        await pilot.settle()
        send(app, click(20, app.screen.query_one(Choices).region.y + 2) * 30)
        await pilot.settle()
        assert app.screen_stack == [app.home]
        assert app.return_code is None
