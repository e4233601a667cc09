"""The `mcmc-tui` command."""

import gc
import os
import shlex
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from tui_mcmc.cli.arena import arena
from tui_mcmc.cli.draws import draws
from tui_mcmc.cli.fit import fit
from tui_mcmc.cli.learn import learn
from tui_mcmc.cli.mark import mark
from tui_mcmc.cli.options import with_groups
from tui_mcmc.cli.output import BAD_INPUT, CLOSED_PIPE, Output, discard_output, write
from tui_mcmc.cli.scan import scan
from tui_mcmc.cli.shapes import FORMULA_FIRST, shapes
from tui_mcmc.cli.tour import tour
from tui_mcmc.cli.walk import Start, ab, changepoint, coin, trend
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.core.result import Result

COMMANDS: list[Callable[..., None]] = [
    changepoint,
    trend,
    ab,
    coin,
    learn,
    shapes,
    tour,
    scan,
    mark,
    fit,
    draws,
    arena,
]

cli = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})


@cli.callback(invoke_without_command=True)
@with_groups
def story(
    context: typer.Context,
    start: Start,
    output: Output,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Watch MCMC at work, then put the same walker to work. With no command, it tells the story."""
    if version:
        from importlib import metadata

        write(f"mcmc-tui {metadata.version('mcmc-tui')}\n")
    elif not context.invoked_subcommand:
        changepoint(start, output)
    elif (start, output) != (Start(), Output()):
        raise InputError(f"Options come after the command: mcmc-tui {context.invoked_subcommand} ...")


for command in COMMANDS:
    cli.command(context_settings=FORMULA_FIRST if command is shapes else None)(with_groups(command))


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `api.threads` does, but before NumPy starts any
    gc.set_threshold(10_000)  # at the usual 700, sweeping the modules as they load takes 7% of a launch
    Result.command = shlex.join(["mcmc-tui", *sys.argv[1:]])
    try:
        sys.exit(cli(prog_name="mcmc-tui", standalone_mode=False) or 0)
    except SystemExit as end:
        if not isinstance(end.__context__, BrokenPipeError):
            raise
        discard_output()
        sys.exit(CLOSED_PIPE)  # Typer and Rich would exit with 1, which means that a chart changed
    except InputError as error:
        mistake = str(error)
    except typer.TyperException as error:
        mistake = f"{error.format_message().rstrip('.?')}. See --help."
    print("mcmc-tui:", "\n".join(map(printable, mistake.split("\n"))), file=sys.stderr)
    sys.exit(BAD_INPUT)
