"""The `mcmc-tui` command."""

import sys

import typer

from tui_mcmc.cli.options import with_groups
from tui_mcmc.cli.output import BAD_INPUT
from tui_mcmc.errors import InputError
from tui_mcmc.figures import printable

COMMANDS = []

cli = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})
cli.callback(invoke_without_command=True)(lambda: None)
for command in COMMANDS:
    cli.command()(with_groups(command))


def main() -> None:
    try:
        cli(prog_name="mcmc-tui")
    except InputError as error:
        print("mcmc-tui:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        sys.exit(BAD_INPUT)
