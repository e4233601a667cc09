"""`mcmc-tui mark`: what the Scan screen's keys do, from a script."""

from typing import Annotated, Literal

import typer

from tui_mcmc.cli.options import Encoding, Label, MarksFile, Names, Seed, Sheet, Time, Value, option
from tui_mcmc.cli.output import Output
from tui_mcmc.core.seed import DEFAULT_SEED
from tui_mcmc.tables.named import read_as


def mark(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The table that was scanned.")],
    chart: Annotated[str, typer.Argument(metavar="CHART", help="The chart's name, as the scan gives it.")],
    status: Annotated[
        Literal["confirmed", "accepted", "dismissed", "cleared"],
        typer.Option("--as", help="An accepted or dismissed change no longer fails the gate."),
    ],
    at: Annotated[str | None, option("WHEN", "Which change, by its time or its label.")] = None,
    note: Annotated[str | None, option("TEXT", "Why. It is kept with the mark.")] = None,
    marks: MarksFile = None,
    name: Names = None,
    time: Time = None,
    value: Value = None,
    label: Label = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    seed: Seed = DEFAULT_SEED,
) -> None:
    """Confirm, accept or dismiss one change that the scan lists, or take its mark back."""
    from tui_mcmc.api.mark import mark_change
    from tui_mcmc.core.figures import printable

    options = {"marks": marks, "name": name or (), "time": time, "value": value, "label": label}
    Output().say(
        printable(mark_change(read_as(file, sheet, encoding), chart, status, at, note, seed=seed, **options))
    )
