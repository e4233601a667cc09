"""`--help` names everything, fits the terminal, and gives examples that the commands accept."""

import re
import shlex

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from tui_mcmc.cli.main import cli
from tui_mcmc.lessons.walk import LESSON
from tui_mcmc.sampling.catalogue import SAMPLERS

COMMANDS = get_command(cli).commands


def help_of(*command):
    return CliRunner().invoke(cli, [*command, "--help"], prog_name="mcmc-tui", env={"COLUMNS": "80"}).output


def test_the_commands_come_before_the_options_under_what_people_want():
    page = help_of().partition("\nOptions\n")[0]
    assert re.search(r"Learn MCMC\n  learn ", page)
    assert all(f"\n  {name} " in page for name in COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_page_fits_and_its_examples_parse(name):
    page, command = help_of(name), COMMANDS[name]
    assert max(map(len, page.splitlines())) <= 80
    assert page.isascii()
    assert not re.search(r"<\w+|: None", page)
    assert all(flag in page for each in command.params for flag in each.opts if flag.startswith("--"))
    examples = re.findall(rf"^  mcmc-tui {name}(.*)", page, re.M)
    assert examples
    for example in examples:
        command.make_context(name, shlex.split(example))


@pytest.mark.parametrize("command", ["fit", "arena"])
def test_every_sampler_is_named(command):
    """The names are written out, so that the help need not import the samplers."""
    assert set(SAMPLERS) <= set(re.findall(r"\w+", help_of(command)))


def test_the_last_beat_that_can_be_asked_for_is_the_storys():
    [beat] = (option for option in get_command(cli).params if option.name == "beat")
    assert beat.max == len(LESSON.beats)
