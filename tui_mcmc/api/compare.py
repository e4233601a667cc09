"""The arena from end to end: targets and samplers in, a comparison out."""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from tui_mcmc.api.threads import one_thread
from tui_mcmc.api.waiting import see_through
from tui_mcmc.arena.comparison import Comparison
from tui_mcmc.arena.problems.reference import reference_files
from tui_mcmc.arena.running.contest import Contest
from tui_mcmc.arena.saved import reopen
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.core.job import Job, Throttle
from tui_mcmc.core.out import Destination, Out
from tui_mcmc.core.workers import Workers
from tui_mcmc.tables.named import read_as


def compare(
    targets: Any = (),
    samplers: Any = (),
    *,
    reference: str | Path | Sequence[str | Path] | None = None,
    data: str | Path | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    out: Out = None,
    jobs: int = 1,
    cluster: str | None = None,
    **options: float | None,
) -> Comparison:
    """Compare samplers, as `mcmc-tui arena` does. Ctrl-C returns the runs that had finished.

    A target is a name, a path, a `@model` function or a `Ground`. A sampler is a name or a generator.
    The options are the command's: dials, runs, chains, draws, evals, seconds, warmup, batch,
    gradient_cost and seed.
    """
    targets, samplers = listed(targets), listed(samplers)
    data = None if data is None else os.fspath(data)
    *references, data = read_as([*reference_files(listed(reference)), data], sheet, encoding)
    destination = Destination(out, [*targets, *references, data])
    if saved := saved_among(targets, samplers, references, data, *options.values()):
        return ArenaJob(saved, out=destination).run().outcome()
    contest = Contest(targets, samplers, ArenaSettings.given(**options), references, data)
    with one_thread(), Workers(jobs, cluster) as workers:
        return see_through(ArenaJob(contest, workers, destination), interruptible=True)


class ArenaJob(Job[Comparison]):
    """A contest to run, or a saved one to show again. With no workers given, it has one of its own."""

    UNIT, USUAL_FILES = "run", ("arena.json", "arena.csv")

    def __init__(
        self, source: Contest | Comparison, workers: Workers | None = None, out: Destination | None = None
    ) -> None:
        super().__init__(out)
        self._source, self._workers = source, workers
        self._latest = self._so_far()

    def _steps(self) -> Iterator[Comparison]:
        if isinstance(self._source, Comparison):
            return
        shown, throttle = self._so_far(), Throttle()
        with nullcontext(self._workers) if self._workers else Workers(apart=True) as workers:
            for result in self._source.run(workers, quiet=self.in_background):
                if self.in_background and (throttle.due or self._is_whole(result)):
                    with throttle.turn():
                        for problem in result.problems:
                            problem.sentences()  # its figures are cached here, so the screen need not wait
                    shown = result
                yield shown

    def _so_far(self) -> Comparison:
        return self._source if isinstance(self._source, Comparison) else self._source.result

    def _size(self, result: Comparison) -> int:
        return result.done

    def _is_whole(self, result: Comparison) -> bool:
        return result.done == result.planned

    def progress(self) -> tuple[str, float]:
        result = self._so_far()
        return "Running", result.done / result.planned


def listed(given: Any) -> list[Any]:
    """One thing or several, with paths as text."""
    things = [] if given is None else given if isinstance(given, list | tuple) else [given]
    return [os.fspath(thing) if isinstance(thing, os.PathLike) else thing for thing in things]


def saved_among(targets: Sequence[Any], *options: Any) -> Comparison | None:
    """The saved comparison that `targets` names, if it names one."""
    saved = [target for target in targets if isinstance(target, str) and target.lower().endswith(".json")]
    if saved and (len(targets) > 1 or any(option not in (None, []) for option in options)):
        raise InputError(
            f"{printable(saved[0])}: a saved arena is reopened as it is. Give no other target or setting."
        )
    return reopen(saved[0]) if saved else None
