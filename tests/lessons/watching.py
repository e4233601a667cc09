"""For tests of what lessons claim. For a long run, set LESSON_SEEDS."""

import os

import pytest

from tui_mcmc.walk.walk import Settings

SEEDS = pytest.mark.parametrize("seed", range(int(os.environ.get("LESSON_SEEDS", "2"))))


def staged(lesson, seed, title):
    return next(beat for beat in lesson.beats if beat.title == title).stage(Settings(seed))


def watched(lesson, seed, title):
    return staged(lesson, seed, title).played()


def press(scene, *names):
    for name in names:
        next(key for key in scene.keys() if key.key == name).press()  # noqa: SIM118
