"""The `mcmc-tui` command."""

import atexit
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
from tui_mcmc.cli.help import Command, Group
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

# What people want, the commands that give it, and examples of each.
COMMANDS: dict[str, dict[Callable[..., None], list[str]]] = {
    "Learn MCMC": {
        learn: ["", "islands", "hmc --beat 3 --theme light"],
        shapes: ["ridge --sampler metropolis --sampler hmc", '"-(y - x^2)^2 - x^2"', "--challenge steps"],
        tour: ["", "--lesson funnel"],
    },
    "Ask a question of your data": {
        changepoint: ["nile", "sales.csv --time week --value units --report"],
        trend: ["coal", "disk.csv --reaches 500"],
        ab: ["120/2400 150/2380", "visits.csv --group arm --value revenue --out test.html"],
        coin: ["61/100", "24/90 --fair 1/6"],
    },
    "Watch many charts": {
        scan: ["", "timings.csv --since 7d --min-shift 5% --fail-on-change"],
        mark: ['timings.csv parse --as accepted --note "It checks more now"'],
    },
    "Fit a model, or judge a sampler": {
        fit: ["failures", "shops.py --data sales.csv --out draws.parquet", "eight.stan --data eight.json"],
        draws: ["trace.nc", "output_*.csv --follow"],
        arena: ["", "banana --sampler nuts --sampler mine.py:my_sampler"],
    },
}

cli = typer.Typer(
    cls=Group,
    epilog="mcmc-tui\nmcmc-tui ab 120/2400 150/2380\nmcmc-tui fit --help",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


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


for want, commands in COMMANDS.items():
    for command, examples in commands.items():
        cli.command(
            cls=Command,
            rich_help_panel=want,
            epilog="\n".join(f"mcmc-tui {command.__name__} {example}".strip() for example in examples),
            context_settings=FORMULA_FIRST if command is shapes else None,
        )(with_groups(command))


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `api.threads` does, but before NumPy starts any
    gc.set_threshold(10_000)  # at the usual 700, sweeping the modules as they load takes 7% of a launch
    atexit.register(gc.freeze)  # nor need they be swept on the way out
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
