"""`mcmc-tui arena`: is my sampler better than NUTS, and how sure is that?"""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tui_mcmc.cli.options import Cluster, Jobs
from tui_mcmc.cli.output import INTERRUPTED, Output, progress_bar

if TYPE_CHECKING:
    from tui_mcmc.app.arena.feed import Feed
    from tui_mcmc.arena.contest import Contest
    from tui_mcmc.arena.result import Comparison
    from tui_mcmc.workers import Workers

_TARGETS = (
    "normal, ill-conditioned, correlated, banana, funnel, student, hills, ring, toll; "
    "changepoint, trend, ab, coin; a model's .py file; or a saved .json."
)
_SAMPLERS = (
    "nuts, hmc, adaptive, ensemble, metropolis or FILE.py:FUNCTION. Repeatable: the first is the baseline."
)


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


@dataclass(frozen=True)
class Rules:
    dials: Annotated[int | None, _option("N", "For the targets that can have any number.")] = None
    runs: Annotated[int | None, _option("N", "Independent runs of each sampler: 40 unless told.")] = None
    chains: Annotated[int | None, _option("N", "Chains in a run: 4 unless told.")] = None
    draws: Annotated[int | None, _option("N", "Kept draws a chain: 500 unless told.")] = None
    evals: Annotated[int | None, _option("N", "Instead: about this many evals a run, warm-up included.")] = (
        None
    )
    seconds: Annotated[float | None, _option("S", "Instead: about this long a run, warm-up included.")] = None
    warmup: Annotated[int | None, _option("N", "Steps dropped first: 500, or a share of the budget.")] = None
    batch: Annotated[
        int | None, _option("N", "Runs that share an array. 1 times built-ins like plug-ins.")
    ] = None
    gradient_cost: Annotated[
        float | None, _option("X", "Evals that a gradient counts for: 2 unless told.")
    ] = None


def arena(
    output: Output,
    rules: Rules,
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[TARGET...|SAVED.json]", help=_TARGETS)
    ] = None,
    sampler: Annotated[list[str] | None, _option("NAME", _SAMPLERS)] = None,
    reference: Annotated[str | None, _option("FILE", "A model's truth: draws, or fit's JSON.")] = None,
    data: Annotated[str | None, _option("FILE", "A table for the model's `data` parameter.")] = None,
    out: Annotated[
        list[str] | None, _option("FILE", "Save every run: .json to reopen, .csv. Repeatable.")
    ] = None,
    jobs: Jobs = 1,
    cluster: Cluster = None,
) -> None:
    """Compare samplers over many independent runs, and say how sure the verdict is."""
    from tui_mcmc.api.compare import checked_outs, keep, saved_among
    from tui_mcmc.app.arena.feed import Feed
    from tui_mcmc.arena.contest import Contest
    from tui_mcmc.arena.settings import Settings
    from tui_mcmc.views.arena.report import arena_report
    from tui_mcmc.workers import Workers

    targets, options, interrupted = targets or [], asdict(rules), False
    paths = checked_outs(out or [], targets, reference, data)
    result = saved_among(targets, sampler, reference, data, *options.values())
    if result is None:
        settings = Settings.given(seed=output.seed, **options)
        with Workers(jobs, cluster, apart=output.app) as workers:
            with progress_bar() as progress:
                progress.add_task("Finding the truth", total=None)
                contest = Contest(targets, sampler or [], settings, reference, data)
            if output.app:
                result = _watch(output, Feed(contest.result).start(contest, workers), paths)
            else:
                interrupted, result = _finish(contest, workers), contest.result
    elif output.app:
        _watch(output, Feed(result), paths)
    saved = keep(result, paths)
    output.show(result, partial(arena_report, brief=output.app, saved=saved))
    if interrupted:
        raise typer.Exit(INTERRUPTED)


def _watch(output: Output, feed: "Feed", paths: list[Path]) -> "Comparison":
    from tui_mcmc.api.compare import keep
    from tui_mcmc.app.arena.page import ArenaPage

    result = output.run(lambda: ArenaPage(feed, paths), partial(keep, paths=paths))
    if feed.error:
        keep(result, paths)
        raise feed.error
    return result


def _finish(contest: "Contest", workers: "Workers") -> bool:
    """Says whether it was interrupted."""
    try:
        with progress_bar() as progress:
            task = progress.add_task("Running", total=contest.result.planned)
            for result in contest.run(workers):
                progress.update(task, completed=result.done)
    except KeyboardInterrupt:
        return True
    return False
