"""What every lesson owes, whatever it teaches."""

import json

import pytest
from rich.console import Console
from rich.text import Text
from typer.testing import CliRunner

from tui_mcmc.cli.main import cli
from tui_mcmc.core.errors import InputError
from tui_mcmc.lessons.catalogue import LESSONS, lesson_named
from tui_mcmc.views.layout import arrange
from tui_mcmc.views.palette import palette
from tui_mcmc.walk.walk import Settings

CONSOLE = Console(theme=palette("dark", "256"))


def fits(words):
    return len(Text.from_markup(words).wrap(CONSOLE, 76)) <= 2


def drawn(scene, width, height):
    """The names of the panels, once each has been drawn."""
    places = arrange(scene.layout(width, height), width, height)
    for panel, _, _, *size, frame in places:
        assert frame.lines(panel.draw(*frame.inside(*size)), CONSOLE, *size)
    return [place.panel.name for place in places]


@pytest.mark.parametrize("name", LESSONS)
def test_every_beat_can_be_drawn_and_said_from_its_start_to_its_end(name):
    lesson = lesson_named(name)
    for beat in lesson.beats:
        scene = beat.stage(Settings(7))
        for _ in ("start", "end"):
            assert fits(beat.said(scene)), beat.said(scene)
            assert beat.lit in ["", *drawn(scene, 80, 18)]
            assert drawn(scene, 140, 36)
            assert drawn(scene, 20, 3)
            scene.played()
        assert not scene.moving, f"{beat.title} never ends"
    assert fits(lesson.to_try)
    assert not lesson.play or drawn(lesson.play(Settings(7)), 80, 18)


def test_the_command_lists_the_lessons_and_tells_one_without_a_terminal():
    def run(*arguments):
        return CliRunner().invoke(cli, ["learn", *arguments], catch_exceptions=False).stdout

    assert all(name in run() for name in LESSONS)
    beats = json.loads(run("walk", "--beat", "11", "--json"))["beats"]
    assert [beat["name"] for beat in beats] == ["Any answer is counting", "The same walker"]
    with pytest.raises(InputError, match="Choose from walk"):
        run("wlak")
    with pytest.raises(InputError, match="has 12 beats"):
        run("walk", "--beat", "13")
