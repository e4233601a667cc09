"""`mcmc-tui arena`: is my sampler better than NUTS, and how sure is that?"""

import sys
from contextlib import ExitStack, redirect_stdout
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from tui_mcmc.cli.attend import attend, no_keyboard, progress_bar, raise_any_trouble, reserve_stdout
from tui_mcmc.cli.options import Cluster, Encoding, Jobs, ModelData, Sheet, option, out_option
from tui_mcmc.cli.output import Output
from tui_mcmc.tables.named import read_as

if TYPE_CHECKING:
    from tui_mcmc.app.page import Page

_TARGETS = (
    "normal, ill-conditioned, correlated, banana, funnel, student, hills, ring, toll; "
    "changepoint, trend, ab, coin; a model's .py or .stan file; or a saved .json."
)
_SAMPLERS = (
    "nuts, hmc, delayed, uncentred, adaptive, ensemble, gibbs, tempering, metropolis; "
    "emcee, nutpie, walnutpie or blackjax, if installed; or FILE.py:FUNCTION. "
    "Options as hmc:walkers=16. Repeatable: the first is the baseline."
)


@dataclass(frozen=True)
class Rules:
    dials: Annotated[int | None, option("N", "For the targets that can have any number.")] = None
    runs: Annotated[int | None, option("N", "Independent runs of each sampler: 40 unless told.")] = None
    chains: Annotated[int | None, option("N", "Chains in a run: 4 unless told.")] = None
    draws: Annotated[int | None, option("N", "Kept draws a chain: 500 unless told.")] = None
    evals: Annotated[int | None, option("N", "Instead: about this many evals a run, warm-up included.")] = (
        None
    )
    seconds: Annotated[float | None, option("S", "Instead: about this long a run, warm-up included.")] = None
    warmup: Annotated[int | None, option("N", "Steps dropped first: 500, or a share of the budget.")] = None
    batch: Annotated[
        int | None, option("N", "Runs that share an array. 1 times built-ins like plug-ins.")
    ] = None
    gradient_cost: Annotated[
        float | None, option("X", "Evals that a gradient counts for: 2 unless told.")
    ] = None


def arena(
    output: Output,
    rules: Rules,
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[TARGET...|SAVED.json]", help=_TARGETS)
    ] = None,
    sampler: Annotated[list[str] | None, option("NAME", _SAMPLERS)] = None,
    reference: Annotated[
        list[str] | None,
        option(
            "FILE", "A model's truth: draws, or fit's JSON. Repeatable, or a pattern such as 'out_*.csv'."
        ),
    ] = None,
    data: ModelData = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    out: Annotated[list[str] | None, out_option("the runs, as .json to reopen, .csv or .parquet")] = None,
    jobs: Jobs = 1,
    cluster: Cluster = None,
) -> None:
    """Compare samplers over many independent runs, and say how sure the verdict is."""
    from tui_mcmc.api.compare import ArenaJob, saved_among
    from tui_mcmc.arena.problems.reference import reference_files
    from tui_mcmc.arena.running.contest import Contest
    from tui_mcmc.arena.settings import ArenaSettings
    from tui_mcmc.core.out import Destination
    from tui_mcmc.core.workers import Workers
    from tui_mcmc.views.arena.report import arena_report

    targets, options = targets or [], asdict(rules)
    *reference, data = read_as([*reference_files(reference or []), data], sheet, encoding)
    destination = Destination(out, [*targets, *reference, data])
    reserve_stdout(output)

    def page() -> "Page":
        from tui_mcmc.app.arena.page import ArenaPage

        return ArenaPage(job)

    with ExitStack() as running:
        if saved := saved_among(targets, sampler, reference, data, *options.values()):
            job = ArenaJob(saved, out=destination)
        else:
            settings = ArenaSettings.given(seed=output.seed, **options)
            workers = running.enter_context(Workers(jobs, cluster, apart=output.app))
            with progress_bar("Finding the truth"), no_keyboard(), redirect_stdout(sys.stderr):
                contest = Contest(targets, sampler or [], settings, reference, data)
            job = ArenaJob(contest, workers, destination)
        attend(job, output, page)
    if job.result:
        output.show(job.result, partial(arena_report, brief=output.app, saved=job.saved))
    raise_any_trouble(job)
