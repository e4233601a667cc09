"""`mcmc-tui scan`: many charts in, the few that need a person out."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from tui_mcmc.cli.options import Cluster, Jobs, MadeUp, Time, Value, option
from tui_mcmc.cli.output import CHANGED, Output, progress_bar
from tui_mcmc.cli.pipe import sources
from tui_mcmc.errors import InputError

if TYPE_CHECKING:
    from tui_mcmc.api.scan import Job
    from tui_mcmc.workers import Workers


def scan(
    output: Output,
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...", help="A wide table, a long one, or many files. None: made-up charts."
        ),
    ] = None,
    name: Annotated[
        list[str] | None, option("COL", "The column that names a long table's charts. Repeatable.")
    ] = None,
    time: Time = None,
    value: Value = None,
    since: Annotated[str | None, option("WHEN", "Keep only changes since then: 7d, 36h, 2026-08-03.")] = None,
    min_shift: Annotated[str | None, option("X", "Keep only changes this large: 2.5, or 5%.")] = None,
    fail_on_change: Annotated[
        bool, typer.Option("--fail-on-change", help="Exit with 1 for a change, or 2 for a chart not read.")
    ] = False,
    out: Annotated[
        list[str] | None, option("FILE", "Write every chart's result: .csv, .parquet or .json. Repeatable.")
    ] = None,
    marks: Annotated[str | None, option("FILE", "Where marks are kept. By default, beside the data.")] = None,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="Charts in each list of the report.")] = 10,
    jobs: Jobs = 1,
    cluster: Cluster = None,
    made_up: MadeUp = False,
) -> None:
    """Find what changed in thousands of charts, and which of them need a person."""
    from tui_mcmc.api.scan import Job, save
    from tui_mcmc.files.out import check_out
    from tui_mcmc.views.scan.report import scan_report
    from tui_mcmc.workers import Workers

    files = sources(files, made_up)
    paths = [check_out(each, [*files, marks]) for each in out or ()]
    with Workers(jobs, cluster, apart=output.app) as workers:
        with progress_bar() as progress:
            progress.add_task("Reading", total=None)
            job = Job.prepare(
                files or None, name or (), time, value, since, min_shift, marks, output.seed, workers
            )
        if output.app:
            from tui_mcmc.app.scan.page import ScanPage

            def keep(_: object) -> None:
                if paths and job.finished:
                    result = job.result()
                    for path in paths:
                        save(result, path)

            if error := output.run(lambda: ScanPage(job, workers), keep).error:
                raise error
        # A file or an exit status must speak for every chart, even if the app was left early.
        if not output.app or paths or fail_on_change:
            _finish(job, workers)
    result = job.result()
    for path in paths:
        save(result, path)
    output.show(result, partial(scan_report, title=job.title, top=top, saved=paths))
    if fail_on_change and result.changed:
        raise typer.Exit(CHANGED)
    if fail_on_change and result.unjudged:
        raise InputError(result.unjudged)


def _finish(job: "Job", workers: "Workers") -> None:
    with progress_bar() as progress:
        task = progress.add_task("Scanning", total=len(job.series), completed=len(job.results))
        for chunk in job.run(workers):
            progress.advance(task, len(chunk))
