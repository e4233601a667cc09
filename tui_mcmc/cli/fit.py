"""`mcmc-tui fit`: a user's own model."""

import sys
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tui_mcmc.cli.attend import attend, raise_any_trouble, reserve_stdout
from tui_mcmc.cli.options import Encoding, Jobs, ModelData, Sheet, option, out_option
from tui_mcmc.cli.output import NOT_CONVERGED, Output, write
from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.named import read_as

if TYPE_CHECKING:
    from tui_mcmc.app.page import Page


def fit(
    output: Output,
    models: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MODEL.py|MODEL.stan|EXAMPLE]...",
            help="Several are compared. With none, the examples are listed.",
        ),
    ] = None,
    data: ModelData = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    prior: Annotated[bool, typer.Option("--prior", help="Show what the priors alone predict.")] = False,
    loo: Annotated[bool, typer.Option("--loo", help="Score each point as if it were left out.")] = False,
    predict: Annotated[str | None, option("FILE", "Predict each observation at this table's rows.")] = None,
    predict_sheet: Annotated[str | None, option("NAME", "Which sheet holds the rows to predict.")] = None,
    sampler: Annotated[
        str | None,
        option(
            "NAME",
            "hmc, nuts, delayed, uncentred, adaptive, metropolis, gibbs, ensemble, tempering "
            "or FILE.py:FUNCTION; options as hmc:steps=20.",
        ),
    ] = None,
    ess: Annotated[
        float | None, option("N", "Independent draws wanted of every dial: 1,000 unless told.")
    ] = None,
    seconds: Annotated[float | None, option("S", "Walk for about this long instead.")] = None,
    budget: Annotated[float | None, option("S", "Give up after this many seconds: 120 unless told.")] = None,
    walkers: Annotated[
        int | None, option("N", "How many walk: fewer for a costly model, unless told.")
    ] = None,
    warmup: Annotated[int | None, option("N", "Steps for tuning, which are not counted.")] = None,
    jobs: Jobs = 0,
    out: Annotated[list[str] | None, out_option("the draws, as .csv, .parquet or ArviZ's .nc")] = None,
    show: Annotated[bool, typer.Option("--show", help="Print the model's file, to copy.")] = False,
    every: Annotated[bool, typer.Option("--all", help="Report every dial, check and prediction.")] = False,
) -> None:
    """Fit your own model, and say whether the answer can be trusted."""
    from tui_mcmc.models.examples import Examples, locate

    if not models:
        if show or data or out or prior or loo or predict:
            raise InputError(
                "There is no model to fit. Name a .py file, or run `mcmc-tui fit` for the examples."
            )
        from tui_mcmc.views.fit.examples import examples_report

        listed = Examples(output.seed)
        return (
            output.show(listed, examples_report)
            if output.json
            else output.print(partial(examples_report, listed))
        )
    if show:
        return write(b"\n".join(locate(model).read_bytes() for model in models))
    if ess is not None and seconds is not None:
        raise InputError("--ess and --seconds both say when to stop. Give one of them.")

    from tui_mcmc.api.fit import FitJob, fit_job
    from tui_mcmc.models.fitting.stages import FitSettings

    goal = {name: value for name, value in (("ess", ess), ("budget", budget)) if value is not None}
    settings = FitSettings(
        sampler, seconds=seconds, seed=output.seed, walkers=walkers, warmup=warmup, jobs=jobs, **goal
    )
    if models[1:]:
        output = replace(output, report=True)  # a comparison has no screen of its own
    reserve_stdout(output)
    table = read_as(data, sheet, encoding if data or not predict else None)
    predict = predict and read_as(predict, predict_sheet, encoding)
    job: Any = fit_job(models, table, settings, out, prior, loo, predict, output.app)

    def report(result: Any, width: int) -> Any:
        from tui_mcmc.views.fit.ranking import ranking_report
        from tui_mcmc.views.fit.report import fit_report

        if isinstance(job, FitJob):
            return fit_report(result, width, every=every, saved=job.saved)
        return ranking_report(result, width, saved=job.saved)

    def page() -> "Page":
        from tui_mcmc.app.fit.page import FitPage

        return FitPage(job)

    attend(job, output, page)
    if job.result and (job.whole or not job.failed):
        output.show(job.result, report)
    elif not job.failed:
        print("Stopped before the first step, so there is nothing to show.", file=sys.stderr)
    raise_any_trouble(job)
    if not (job.result and job.result.converged):
        raise typer.Exit(NOT_CONVERGED)
    return None
