"""What `--help` prints: examples first, and no column of Python's types to squeeze the words."""

import shutil
import textwrap
from collections import defaultdict
from typing import Any, get_args

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

WIDEST = 100
NAMES = 21  # the column of names. A longer name has a line to itself


class _HelpPage:
    """A command's `epilog` holds its examples, one to a line."""

    def get_help(self, context: Any) -> str:
        command, width = context.command, min(shutil.get_terminal_size().columns, WIDEST)
        parameters = command.get_params(context)
        arguments = [each for each in parameters if isinstance(each, TyperArgument)]
        commands = getattr(command, "commands", {})
        sections: dict[str, list[str]] = defaultdict(list)
        sections["Examples"] = [f"  {line}" for line in command.epilog.splitlines()]
        for name, each in commands.items():
            sections[each.rich_help_panel] += _entry(name, each.help, width)
        for each in arguments:
            sections["Arguments"] += _entry(str(each.metavar), str(each.help), width)
        options = [each for each in parameters if each not in arguments and not each.hidden]
        for each in sorted(options, key=lambda each: bool(each.rich_help_panel)):
            sections[each.rich_help_panel or "Options"] += _entry(_spelling(each), _meaning(each), width)
        takes = ["[COMMAND]"] if commands else [str(each.metavar) for each in arguments]
        usage = " ".join([typer.style("Usage:", bold=True), context.command_path, *takes, "[OPTIONS]"])
        blocks = ["\n".join([typer.style(title, bold=True), *lines]) for title, lines in sections.items()]
        return "\n\n".join([usage, textwrap.fill(command.help, width), *blocks])


class Command(_HelpPage, TyperCommand):
    pass


class Group(_HelpPage, TyperGroup):
    pass


def _entry(name: str, words: str, width: int) -> list[str]:
    lines = textwrap.wrap(words, max(width - NAMES - 2, NAMES), break_on_hyphens=False)
    lead = "  " + typer.style(name, typer.colors.CYAN)
    if len(name) < NAMES - 1:
        lead += " " * (NAMES - len(name)) + lines.pop(0)
    return [lead, *(" " * (NAMES + 2) + line for line in lines)]


def _spelling(option: Any) -> str:
    names = ", ".join(sorted(option.opts, key=len))
    if option.is_flag:
        return names
    return f"{names} {option.metavar or '|'.join(get_args(option.type_descriptor.annotation))}"


def _meaning(option: Any) -> str:
    words = [option.help]
    if option.max is not None:
        words.append(f"From {option.min:,} to {option.max:,}.")
    if option.required:
        words.append("Required.")
    elif not option.is_flag and option.default is not None:
        words.append(f"Default: {option.default}.")
    return " ".join(words)
