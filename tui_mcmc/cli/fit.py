"""`mcmc-tui fit`: a user's own model."""

import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tui_mcmc.cli.options import option
from tui_mcmc.cli.output import INTERRUPTED, NOT_CONVERGED, Output, progress_bar
from tui_mcmc.errors import InputError

if TYPE_CHECKING:
    from tui_mcmc.models.fitting import Fitting


def fit(
    output: Output,
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL.py|EXAMPLE]", help="With none, the examples are listed.")
    ] = None,
    data: Annotated[str | None, option("FILE", "A table for the model's `data` parameter.")] = None,
    sampler: Annotated[
        str | None, option("NAME", "metropolis, adaptive, ensemble, hmc or nuts; options as hmc:steps=20.")
    ] = None,
    ess: Annotated[
        float | None, option("N", "Independent draws wanted of every dial: 1,000 unless told.")
    ] = None,
    seconds: Annotated[float | None, option("S", "Walk for about this long instead.")] = None,
    budget: Annotated[float | None, option("S", "Give up after this many seconds: 120 unless told.")] = None,
    out: Annotated[
        list[str] | None, option("FILE", "Write the draws: .csv, .parquet, or .nc for ArviZ. Repeatable.")
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Print the model's file, to copy.")] = False,
    every: Annotated[bool, typer.Option("--all", help="List every dial in the report.")] = False,
) -> None:
    """Fit your own model, and say whether the answer can be trusted."""
    from tui_mcmc.models.examples import Examples, locate

    if model is None:
        if show or data or out:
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
        sys.stdout.buffer.write(locate(model).read_bytes())
        return None
    if ess is not None and seconds is not None:
        raise InputError("--ess and --seconds both say when to stop. Give one of them.")

    from tui_mcmc.api.fit import checked_out, read_model, save
    from tui_mcmc.models.fitting import Fitting, Settings
    from tui_mcmc.views.fit.report import fit_report

    goal = {name: value for name, value in (("ess", ess), ("budget", budget)) if value is not None}
    settings = Settings(sampler, seconds=seconds, seed=output.seed, **goal)
    paths = [checked_out(each, model, data) for each in out or ()]
    fitting = Fitting(read_model(model, data), settings, live=output.app)

    def keep(_: object = None) -> Any:
        result = fitting.result()
        if result and len(result.values):
            for path in paths:
                save(result, path)
        return result

    interrupted = _watch(fitting, output, paths, keep) if output.app else _finish(fitting)
    if (result := keep()) is None:
        print("Stopped before the first step, so there is nothing to show.", file=sys.stderr)
    else:
        output.show(result, partial(fit_report, every=every, saved=paths if len(result.values) else ()))
    if interrupted or not (result and result.converged):
        raise typer.Exit(INTERRUPTED if interrupted else NOT_CONVERGED)
    return None


def _watch(fitting: "Fitting", output: Output, paths: list[Path], keep: Any) -> bool:
    from tui_mcmc.app.fit.job import Job

    job = Job(fitting)
    job.wait_for_checks()
    from tui_mcmc.app.fit.page import FitPage

    output.run(lambda: FitPage(job, paths), keep)
    job.raise_error()
    return False


def _finish(fitting: "Fitting") -> bool:
    """Says whether it was interrupted. What the model prints must not mix with the answer."""
    try:
        with progress_bar() as bar, redirect_stdout(sys.stderr):
            task = bar.add_task("Checking", total=1)
            for fit in fitting:
                doing = "Warming up" if fit.run.warming else "Walking"
                bar.update(task, description=doing, completed=fit.run.progress)
    except KeyboardInterrupt:
        return True
    return False
