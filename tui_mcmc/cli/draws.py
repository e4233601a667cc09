"""`mcmc-tui draws`: anyone's draws."""

import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from tui_mcmc.cli.attend import attend, raise_any_trouble
from tui_mcmc.cli.options import Encoding, Sheet, option, out_option
from tui_mcmc.cli.output import NOT_CONVERGED, Output
from tui_mcmc.tables.named import read_as

if TYPE_CHECKING:
    from tui_mcmc.app.page import Page


def draws(
    output: Output,
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="From CmdStan, ArviZ, nutpie, emcee, Cobaya, GetDist; or a table."
        ),
    ],
    follow: Annotated[bool, typer.Option("--follow", help="Watch a run in progress, to its end.")] = False,
    ess: Annotated[float, option("N", "Independent draws wanted of every dial.")] = 400,
    warmup: Annotated[int | None, option("N", "Leave out the first N draws of each chain.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    out: Annotated[list[str] | None, out_option("the draws, as .csv, .parquet or ArviZ's .nc")] = None,
    every: Annotated[bool, typer.Option("--all", help="List every dial in the report.")] = False,
) -> None:
    """Judge another sampler's draws, or watch them arrive."""
    from tui_mcmc.api.draws import ReadingJob
    from tui_mcmc.core.out import Destination
    from tui_mcmc.draws.following import Following
    from tui_mcmc.draws.formats.writing import DRAWS
    from tui_mcmc.views.fit.report import fit_report

    following = Following(
        read_as(files, sheet, encoding), follow or (None if output.app else False), ess, warmup
    )
    job = ReadingJob(following, Destination(out, following.files, DRAWS))

    def page() -> "Page":
        from tui_mcmc.app.fit.reading import ReadingPage

        return ReadingPage(job)

    attend(job, output, page)
    if job.result and not job.failed:
        output.show(job.result, partial(fit_report, every=every, saved=job.saved))
    elif not job.failed:
        print("Stopped before the draws were read, so there is nothing to show.", file=sys.stderr)
    raise_any_trouble(job)
    if not (job.result and job.result.converged):
        raise typer.Exit(NOT_CONVERGED)
