"""Lessons as strips of frames, a row to a beat, for judging whether each shows what it says.

python -m screenshots.strip LESSON [BEAT...] [--size 140x42] [--theme light] [--ascii] [--out FILE]

The app runs without a terminal and its time is the script's, so the pictures are the same on any machine.
With --press, those keys are pressed first. The beat after the last is the free play that ends the lesson.
"""

import argparse
import asyncio
from math import inf
from typing import NamedTuple

import pyte
from PIL import Image

from screenshots.paint import paint
from tests.app.pilot import piloted
from tui_mcmc.app.shell import Shell
from tui_mcmc.app.walk.page import WalkPage
from tui_mcmc.app.wire import LOCAL, Wire
from tui_mcmc.lessons.catalogue import lesson_named
from tui_mcmc.walk.walk import Settings

TICK = 1 / 20
ENDLESS = 6  # seconds shown of a scene that does not end


class Look(NamedTuple):
    size: tuple[int, int]
    theme: str = "dark"
    colours: str = "truecolor"
    ascii: bool = False
    cell: int = 8


def tick(scene):
    scene.go_on() if scene.waiting else scene.advance(TICK, inf)


def ticks_in(scene):
    ticks = 0
    while scene.waiting or (scene.moving and (scene.ends or ticks < ENDLESS / TICK)):
        tick(scene)
        ticks += 1
    return ticks


def still_app(page, seed, look):
    """An app in which no time passes by itself."""
    app = Shell(page, seed)
    app.touring, app.colours, app.fps = True, look.colours, 1e-9
    app._dress(look.theme)
    return app


def picture(app, look):
    wire, screen = Wire(look.colours, LOCAL, look.ascii), pyte.Screen(*look.size)
    wire.stage(app.screen._compositor.render_full_update())
    pyte.Stream(screen).feed(wire.render_segments(app.console))
    return paint(screen, look.cell)


async def strip(asked, beat):
    settings, lesson = Settings(asked.seed), lesson_named(asked.lesson)
    look = Look(*(getattr(asked, name) for name in Look._fields))
    app = still_app(lambda: WalkPage(settings, beat=beat - 1, lesson=asked.lesson), asked.seed, look)
    told = beat <= len(lesson.beats) and not asked.press
    length = ticks_in(lesson.beats[beat - 1].stage(settings)) if told else ENDLESS / TICK
    frames, done = [], 0
    async with piloted(app, asked.size) as pilot:
        await pilot.press(*asked.press.split())
        for share in asked.at:
            while done < share * length:
                tick(app.home.scene)
                done += 1
            app.home.paint()
            await pilot.settle()
            frames.append(picture(app, look))
    print(f"beat {beat}: {length * TICK:.1f} s")
    return frames


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lesson")
    parser.add_argument("beats", type=int, nargs="*")
    parser.add_argument("--size", type=lambda size: tuple(map(int, size.split("x"))), default=(80, 24))
    parser.add_argument("--at", type=float, nargs="+", default=[0.25, 0.6, 1], help="shares of each beat")
    parser.add_argument("--theme", default="dark")
    parser.add_argument("--colours", default="truecolor", choices=["truecolor", "256", "standard"])
    parser.add_argument("--ascii", action="store_true")
    parser.add_argument("--press", default="")
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--cell", type=int, default=8, help="a character's width in pixels")
    parser.add_argument("--out", default="strip.png")
    asked = parser.parse_args()
    beats = asked.beats or range(1, len(lesson_named(asked.lesson).beats) + 1)
    rows = [asyncio.run(strip(asked, beat)) for beat in beats]
    width, height = rows[0][0].size
    sheet = Image.new("RGB", (width * len(asked.at), height * len(rows)))
    for down, frames in enumerate(rows):
        for across, frame in enumerate(frames):
            sheet.paste(frame, (across * width, down * height))
    sheet.save(asked.out)


if __name__ == "__main__":
    main()
