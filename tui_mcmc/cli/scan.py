"""`mcmc-tui scan`: many charts in, the few that need a person out."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from tui_mcmc.cli.attend import attend, progress_bar, raise_any_trouble
from tui_mcmc.cli.options import (
    Cluster,
    Encoding,
    Jobs,
    Label,
    MadeUp,
    MarksFile,
    Names,
    Sheet,
    Time,
    Value,
    option,
    out_option,
)
from tui_mcmc.cli.output import CHANGED, Output
from tui_mcmc.cli.pipe import sources
from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.named import read_as

if TYPE_CHECKING:
    from tui_mcmc.app.page import Page


def scan(
    output: Output,
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...", help="A wide table, a long one, or many files. None: made-up charts."
        ),
    ] = None,
    name: Names = None,
    time: Time = None,
    value: Value = None,
    label: Label = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    since: Annotated[str | None, option("WHEN", "Keep only changes since then: 7d, 36h, 2026-08-03.")] = None,
    min_shift: Annotated[str | None, option("X", "Keep only changes this large: 2.5, or 5%.")] = None,
    worse: Annotated[
        list[str] | None, option("WAY", "Only up, or only down, fails the gate. Or PATTERN=down. Repeatable.")
    ] = None,
    follow: Annotated[
        bool,
        typer.Option("--follow", help="Keep watching a pipe or a growing file, and tell each change once."),
    ] = False,
    fail_on_change: Annotated[
        bool, typer.Option("--fail-on-change", help="Exit with 1 for a change, or 2 for a chart not read.")
    ] = False,
    out: Annotated[list[str] | None, out_option("every chart's result, as .csv, .parquet or .json")] = None,
    per_change: Annotated[
        bool, typer.Option("--per-change", help="Give the table of --out a row for each change.")
    ] = False,
    marks: MarksFile = None,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="Charts in each list of the report.")] = 10,
    jobs: Jobs = 1,
    cluster: Cluster = None,
    made_up: MadeUp = False,
) -> None:
    """Find what changed in thousands of charts, and which of them need a person."""
    from tui_mcmc.api.scan import Request, ScanJob, Scanning
    from tui_mcmc.core.out import Destination
    from tui_mcmc.core.workers import Workers
    from tui_mcmc.views.scan.report import scan_report

    if follow and (made_up or len(files or ()) > 1):
        raise InputError("--follow watches one file, or a pipe. A long table can hold all the charts.")
    files = read_as((files or ["-"]) if follow else sources(files, made_up), sheet, encoding)
    destination = Destination(out, [*files, marks])
    request = Request(name or (), time, value, label, since, min_shift, worse or (), marks, output.seed)

    def page() -> "Page":
        from tui_mcmc.app.scan.page import ScanPage

        return ScanPage(job)

    with Workers(jobs, cluster, apart=output.app) as workers:
        if follow:
            from tui_mcmc.cli.follow import following

            job: ScanJob = following(files[0], request, output, workers, destination, per_change)
        else:
            with progress_bar("Reading"):
                job = ScanJob(Scanning.of(files or None, request, workers), workers, destination, per_change)
        # A file or an exit status must speak for every chart, even if the app was left early.
        attend(job, output, page, to_the_end=(bool(out) or fail_on_change) and not follow, bar=not follow)
    if output.app and job.whole:
        job.save_out()  # with the marks that were made since it ended
    result = job.result
    if result is not None and (job.whole or not job.error) and (not follow or (output.app and result.charts)):
        output.show(result, partial(scan_report, top=top, saved=job.saved))
    raise_any_trouble(job)
    assert result is not None
    if fail_on_change and job.changed:
        raise typer.Exit(CHANGED)
    if fail_on_change and result.unjudged:
        raise InputError(result.unjudged)
