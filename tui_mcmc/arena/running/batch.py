"""A worker's task: some runs of one sampler on one problem, side by side on the walker axis."""

import os
import sys
import zlib
from collections.abc import Iterable
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec.structs import replace

from tui_mcmc.arena.problems.problem import Problem, ProblemSpec
from tui_mcmc.arena.running.budget import DrawPlan, warm_up, whole_run
from tui_mcmc.arena.running.samplers import SamplerSpec
from tui_mcmc.arena.running.walk import MeteredWalk
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.arena.statistics.deadlines import clock_errors
from tui_mcmc.arena.statistics.multivariate import multivariate_ess
from tui_mcmc.arena.statistics.record import Record
from tui_mcmc.core.arrays import Array
from tui_mcmc.draws.diagnostics import ess_mean
from tui_mcmc.sampling.targets.grounds import Truth


@dataclass(frozen=True, eq=False)
class Batch:
    spec: ProblemSpec
    truth: Truth
    sampler: SamplerSpec
    settings: ArenaSettings
    number: int
    runs: range
    quiet: bool = False  # a screen is up, so whatever a plug-in prints must be dropped


def run_batch(batch: Batch) -> list[Record]:
    """The draws depend on the seed, the names and the batch's number, and never on where or when it runs."""
    sink = open(os.devnull, "w", errors="ignore") if batch.quiet else nullcontext(sys.stderr)  # noqa: SIM115
    with sink as aside, redirect_stdout(aside), redirect_stderr(aside), np.errstate(all="ignore"):
        problem = batch.spec.problem()
        names = (zlib.crc32(name.encode(errors="replace")) for name in (problem.name, batch.sampler.name))
        key = [batch.settings.seed, *names]
        new_walk = partial(MeteredWalk, problem, batch.sampler, batch.settings)
        walk = new_walk(len(batch.runs), np.random.default_rng([*key, 1, batch.number]))
        spare = partial(new_walk, 1, np.random.default_rng([*key, 2]))
        warmup = None
        try:
            if walk.runs_to_completion:
                rehearsal = partial(new_walk, 1, np.random.default_rng([*key, 3, batch.number]))
                warmup, length = whole_run(rehearsal, batch.settings)
                draws, divergences = walk.complete(warmup, length)
                record = replace(_costed(batch, walk, [0], warmup)[0], draws=length, divergences=divergences)
                return [_scored(record, problem.constrain(draws), batch.truth, walk.team)]
            plan = warm_up(walk, spare, batch.settings)
            warmup = walk.steps
            return _sample(batch, problem, walk, plan)
        except (Exception, SystemExit) as error:
            failure, warmup = walk.blame(error), walk.steps if warmup is None else warmup
            records = _costed(batch, walk, range(len(batch.runs)), warmup)
            return [replace(record, failure=failure) for record in records.values()]


def _sample(batch: Batch, problem: Problem, walk: MeteredWalk, plan: DrawPlan) -> list[Record]:
    """All step on until the longest run ends, but each is billed only as far as its own last draw."""
    lengths, warmup = plan.draws.tolist(), walk.steps
    draws = np.empty((max(lengths), *walk.start.shape))
    running_evals = np.empty((len(draws) if problem.cost else 0, *plan.pilot_evals.shape))
    diverged = np.zeros(len(walk.start), int)
    ending = {length: np.flatnonzero(plan.draws == length).tolist() for length in set(lengths)}
    ended: dict[int, Record] = {}
    for step in range(len(draws)):
        draws[step] = walk.advance(1)
        diverged += walk.diverged
        if problem.cost:
            running_evals[step] = walk.costs().evals
        if places := ending.get(step + 1):
            divergences = diverged.reshape(len(lengths), -1).sum(axis=1).tolist()
            for place, record in _costed(batch, walk, places, warmup).items():
                ended[place] = replace(record, draws=step + 1, divergences=divergences[place])

    records = []
    for place, walkers in enumerate(np.split(draws, len(lengths), axis=1)):
        own = walkers[: lengths[place]]
        record = _scored(ended[place], problem.constrain(own), batch.truth, walk.team)
        if problem.cost:
            positive = (own[..., 0] > 0).reshape(len(own), -1, walk.team).mean(axis=2)
            errors = clock_errors(positive, running_evals[: len(own), place], plan.pilot_evals[place])
            record = replace(record, clock=errors)
        records.append(record)
    return records


def _costed(batch: Batch, walk: MeteredWalk, places: Iterable[int], warmup: int) -> dict[int, Record]:
    """Each row is copied, or every record would keep the whole batch's costs alive."""
    seconds, *counts = walk.costs()
    records = {}
    for place in places:
        scores, gradients, evals = (count[place].copy() for count in counts)
        run = batch.runs[place]
        records[place] = Record(run, batch.number, float(seconds[place]), scores, gradients, evals, warmup)
    return records


def _scored(record: Record, draws: Array, truth: Truth, team: int) -> Record:
    parts = np.array_split(draws, draws.size // 2**18 + 1)  # a part at a time, to spare memory
    sums = np.sum(
        [[values.sum(axis=(0, 1)) for values in truth.standardised(part)] for part in parts], axis=0
    )
    errors, square_errors = sums / (len(draws) * draws.shape[1])
    if not np.isfinite(square_errors @ square_errors):
        return replace(record, failure="Its draws grew too large to be scored.")
    ess = ess_mean(draws, team)
    together, needed = multivariate_ess(draws, team, ess.min())
    return replace(
        record,
        errors=errors,
        square_errors=square_errors,
        dial_ess=ess,
        multivariate_ess=together,
        multivariate_needs=needed,
    )
