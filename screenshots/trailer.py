"""The README's GIF: a few short clips of the real app, cut together. It needs the DejaVu Sans Mono font.

python -m screenshots.trailer

The app runs without a terminal and its time is the script's, so the frames are the same on any machine.
"""

import asyncio
from collections.abc import Callable
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from rich.text import Text

from screenshots.strip import Look, picture, still_app
from tests.app.pilot import piloted
from tui_mcmc.app.walk.page import WalkPage
from tui_mcmc.lessons.casting import first_roll
from tui_mcmc.lessons.walking import WalkScene
from tui_mcmc.play.race import Race
from tui_mcmc.scenarios.formula.ground import Formula
from tui_mcmc.scenarios.shapes import shape_named
from tui_mcmc.views.walk.layout import Showing
from tui_mcmc.walk.camera import Shot
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.walk import Settings, Walk

GIF = Path(__file__).with_name("tour.gif")
LOOK = Look(size=(100, 28))
FRAME = 0.08  # seconds
SEED = 7
MOST_BYTES = 2_000_000
STAR = "-(hypot(x, y) - 3 - cos(5 * atan(x / y)) * y / abs(y))^2 / 0.12"
RING = "-(hypot(x, y) - 3)^2 / 0.18"


class Part(NamedTuple):
    """So many seconds of film, in which the app's time runs `faster` than life."""

    caption: str
    seconds: float
    faster: float = 1
    press: str = ""
    skip: float = 0  # seconds that pass unfilmed first


def lesson(name, beat):
    return lambda: WalkPage(Settings(SEED), beat=beat - 1, lesson=name)


def crowd():
    star, settings = Formula(STAR), Settings(SEED, walkers=256, step_size=0.3)
    star.starts = lambda count, rng: star.positions(rng.uniform(-4.6, 4.6, (count, 2)))  # all over the map
    player = Player(Walk(star, settings), 6, quickens=(7, 300), shot=Shot.WIDE)
    return WalkPage(settings, scene=WalkScene(player, Showing(("map",))))


def ball():
    def goes_round(roll):
        turned = np.ptp(np.unwrap(np.arctan2(*roll.path.T)))
        return 3.6 < turned < 5.8 and np.ptp(np.hypot(*roll.path.T)) > 0.8

    settings = Settings(SEED, method="hmc", leapfrog_size=0.04, leapfrog_steps=100)
    walk = first_roll(Formula(RING), settings, (-2.6, 0), goes_round)
    player = Player(walk, 0.21, stop_at=1, revealed=True, shot=Shot.WIDE)
    return WalkPage(settings, scene=WalkScene(player, Showing(("map",), ("energy",))))


def race():
    sides = [Settings(SEED), Settings(SEED, method="hmc")]
    return WalkPage(sides[0], scene=Race(shape_named("ridge"), sides))


CLIPS: list[tuple[Callable[[], WalkPage], list[Part]]] = [
    (
        crowd,
        [
            Part("Walkers set out in the dark, and feel only the ground under their feet.", 2.2),
            Part("Where they spend their time is the answer.", 2.2, 1.5),
            Part("Reveal the ground that they never saw.", 1.8, press="v"),
        ],
    ),
    (ball, [Part("Slow it down. This walker is a rolling ball.", 3.8)]),
    (race, [Part("Race two samplers, with equal work.", 3.4, 1.2)]),
    (lesson("islands", 5), [Part("Eight short lessons show how and why it works.", 3, 3, skip=8)]),
    (lesson("walk", 12), [Part("Then put the same walker to work on your own data.", 3.6, 2.4, skip=1)]),
]


async def filmed(page, parts):
    app, frames = still_app(page, SEED, LOOK), []
    async with piloted(app, LOOK.size) as pilot:
        for part in parts:
            await pilot.press(*part.press.split())
            for _ in range(round(part.skip / FRAME)):
                app.home.scene.advance(FRAME, inf)
            app.caption = Text(part.caption, "strong", justify="center")
            for _ in range(round(part.seconds / FRAME)):
                app.home.paint()
                await pilot.settle()
                frames.append(picture(app, LOOK))
                app.home.scene.advance(FRAME * part.faster, inf)
    return frames


def main():
    pictures = [frame for clip in CLIPS for frame in asyncio.run(filmed(*clip))]
    samples, (width, height) = pictures[::10], pictures[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for index, sample in enumerate(samples):
        sheet.paste(sample, (0, index * height))
    palette = sheet.quantize(127, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    first.save(GIF, save_all=True, append_images=rest, duration=round(1000 * FRAME), loop=0, optimize=True)
    print(f"screenshots/tour.gif: {len(pictures) * FRAME:.0f} s, {GIF.stat().st_size / 1e6:.1f} MB")
    assert GIF.stat().st_size < MOST_BYTES, "It is too large for a front page."


if __name__ == "__main__":
    main()
