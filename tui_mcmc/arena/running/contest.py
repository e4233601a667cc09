"""Plan every batch, and gather the runs as they finish."""

import math
import os
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from tui_mcmc.arena.comparison import Comparison, ProblemResult
from tui_mcmc.arena.problems.problem import UNEVEN_COST, Problem, ProblemSpec
from tui_mcmc.arena.problems.reference import reference_for
from tui_mcmc.arena.running.batch import Batch, run_batch
from tui_mcmc.arena.running.budget import BATCH_VALUES, BUDGETED_VALUES
from tui_mcmc.arena.running.samplers import SamplerSpec, sampler_specs
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.arena.statistics.record import Record
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.core.workers import Workers
from tui_mcmc.tables.named import TableFile

TARGETS = ("normal", "banana", "hills", UNEVEN_COST)
SAMPLERS = ("nuts", "hmc", "adaptive", "metropolis")
_FEWEST_BATCHES = 5  # so that results arrive steadily, and seconds have a standard error
_WIDEST_BATCH = 20_000  # walkers × dials; wider arrays fall out of the cache
_LARGEST_RUN = 8 * BATCH_VALUES  # values: 2 GB


class _Entry(NamedTuple):
    """A batch, and the places in the result of its problem and its sampler."""

    problem: int
    sampler: int
    batch: Batch


class Contest:
    """`result` is always the runs finished so far, and may be read from any thread."""

    def __init__(
        self,
        targets: Sequence[Any],
        samplers: Sequence[Any],
        settings: ArenaSettings,
        reference: Sequence[str] = (),
        data: str | None = None,
    ) -> None:
        # Loading a user's file may change the folder, so every path is fixed before the first is loaded.
        reference = list(map(_anchored, reference))
        data, *targets = map(_anchored, (data, *targets))
        entered = sampler_specs([_anchored(sampler) for sampler in samplers or SAMPLERS])
        specs = [
            ProblemSpec(target, settings.dials, settings.seed, data) for target in targets or _usual(settings)
        ]
        problems = [spec.problem() for spec in specs]
        _check(problems, reference, data)
        self._batches: list[_Entry] = []
        results, remarks = [], []
        for place, (spec, problem) in enumerate(zip(specs, problems, strict=True)):
            dials, able = len(problem.target.names), _able(entered, problem)
            own = [sampler.settings(settings, dials) for sampler in able]
            sizes = [_batch_size(sampler, dials, rules) for sampler, rules in zip(able, own, strict=True)]
            truth, basis, error = reference_for(problem, reference, settings.seed)
            columns = []
            for column, (sampler, batch_size) in enumerate(zip(able, sizes, strict=True)):
                columns.append(
                    SamplerRuns(
                        sampler.name, sampler.title, batch_size, error, truth.kurtosis, (), settings.allowance
                    )
                )
                for number, runs in enumerate(_shared_out(settings.runs, batch_size)):
                    self._batches.append(
                        _Entry(place, column, Batch(spec, truth, sampler, own[column], number, runs))
                    )
            results.append(
                ProblemResult(problem.name, problem.title, problem.names, basis, error, tuple(columns))
            )
            if left_out := [sampler.title for sampler in entered if sampler not in able]:
                remarks.append(f"{problem.name} has no gradient, so {' and '.join(left_out)} sat it out.")
            if settings.dials not in (None, dials):
                remarks.append(f"{problem.name} keeps its own number of dials, {dials}.")
        if settings.seconds and all(problem.name != UNEVEN_COST for problem in problems):
            remarks.append(
                "Draw counts were fixed from warm-up, not by the clock. The target `toll` shows why."
            )
        # Samplers take turns, so that a machine that slows down slows them all. The baseline, often the
        # slowest, goes last in each turn, so that something is soon on the screen.
        self._batches.sort(key=lambda entry: (entry.problem, entry.batch.runs.start, -entry.sampler))
        self.result = Comparison(settings, tuple(results), tuple(remarks))

    def run(self, workers: Workers, quiet: bool = False) -> Iterator[Comparison]:
        batches = (replace(entry.batch, quiet=quiet) for entry in self._batches)
        for index, records in workers.stream(run_batch, batches):
            entry = self._batches[index]
            self._add(entry.problem, entry.sampler, records)
            yield self.result

    def _add(self, place: int, column: int, records: list[Record]) -> None:
        results = list(self.result.problems)
        columns = list(results[place].samplers)
        earlier = columns[column].records
        at = bisect(earlier, records[0].run, key=lambda record: record.run)
        columns[column] = replace(columns[column], records=earlier[:at] + tuple(records) + earlier[at:])
        results[place] = replace(results[place], samplers=tuple(columns))
        self.result = replace(self.result, problems=tuple(results))


def _anchored(source: Any) -> Any:
    """A file, or a plug-in's FILE.py:FUNCTION, by its absolute path. Anything else is left as it is."""
    if isinstance(source, str) and "." in source and os.path.isfile(re.sub(r"(?<=\.py):.*", "", source)):
        return TableFile.of(source).at(os.path.join(os.getcwd(), source))
    return source


def _usual(settings: ArenaSettings) -> Sequence[str]:
    if settings.seconds:
        return (UNEVEN_COST,)
    return [name for name in TARGETS if name != "banana" or settings.dials != 1]


def _check(problems: list[Problem], reference: Sequence[str], data: str | None) -> None:
    models = sum(problem.truth is None for problem in problems)
    if reference and models != 1:
        raise InputError(
            f"--reference is the truth for one model file, and there are {models}. Name just one."
        )
    if data is not None and not models:
        raise InputError("--data is for a model file, and there is none. Name one, or leave --data out.")


def _able(entered: list[SamplerSpec], problem: Problem) -> list[SamplerSpec]:
    able = [one for one in entered if problem.target.score_and_gradient or not one.gradients]
    if not able:
        raise InputError(
            f"{printable(problem.name)}: it has no gradient, and every sampler named needs one. "
            "Add metropolis, adaptive or ensemble."
        )
    return able


def _batch_size(sampler: SamplerSpec, dials: int, settings: ArenaSettings) -> int:
    """How many runs share one array. It never depends on the workers, so neither do the draws."""
    method = sampler.method()
    team = method.chain(dials)
    width = settings.chains * dials
    size = width * team * (settings.draws or 1000)
    if size > _LARGEST_RUN:
        raise InputError(
            f"{printable(sampler.name)}: one run would hold {8 * size / 2**30:,.1f} GB of draws, and the "
            "limit is 2 GB. Give fewer --draws, --chains or --dials."
        )
    if method.one_team or settings.seconds:
        return 1
    wanted = settings.batch or min(math.ceil(settings.runs / _FEWEST_BATCHES), _WIDEST_BATCH // width)
    # A draw costs at least an eval, so a budget bounds the draws. Each run must have room for all of its own.
    fit = BUDGETED_VALUES // (settings.evals * dials) if settings.evals else BATCH_VALUES // size
    return max(1, min(wanted, settings.runs, fit))


def _shared_out(runs: int, batch_size: int) -> list[range]:
    batches = math.ceil(runs / batch_size)
    return [range(*ends) for ends in pairwise(1 + runs * batch // batches for batch in range(batches + 1))]
