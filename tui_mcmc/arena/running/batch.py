"""A worker's task: some runs of one sampler on one problem, side by side on the walker axis."""

import io
import sys
import zlib
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tui_mcmc.arena.problems.problem import Problem, ProblemSpec
from tui_mcmc.arena.running.budget import Plan, warm_up
from tui_mcmc.arena.running.samplers import SamplerSpec
from tui_mcmc.arena.running.walk import MeteredWalk
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.arena.statistics.deadlines import clock_errors
from tui_mcmc.arena.statistics.multivariate import multivariate_ess
from tui_mcmc.arena.statistics.record import Record
from tui_mcmc.sampling.diagnostics import ess_mean
from tui_mcmc.sampling.grounds import Truth
from tui_mcmc.sampling.target import Array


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
    """The dice depend on the seed, the names and the batch's number, and never on where or when it runs."""
    aside = _Silence() if batch.quiet else sys.stderr
    with redirect_stdout(aside), redirect_stderr(aside), np.errstate(all="ignore"):
        problem = batch.spec.problem()
        names = (zlib.crc32(name.encode(errors="replace")) for name in (problem.name, batch.sampler.name))
        key = [batch.settings.seed, *names]
        new_walk = partial(MeteredWalk, problem, batch.sampler, batch.settings)
        walk = new_walk(len(batch.runs), np.random.default_rng([*key, 1, batch.number]))
        spare = partial(new_walk, 1, np.random.default_rng([*key, 2]))
        try:
            return _sample(batch, problem, walk, warm_up(walk, spare, batch.settings))
        except (Exception, SystemExit) as error:
            return [_costs(batch, walk, place, failure=walk.blame(error)) for place in range(len(batch.runs))]


def _sample(batch: Batch, problem: Problem, walk: MeteredWalk, plan: Plan) -> list[Record]:
    lengths = plan.draws
    draws, bills = np.empty((lengths.max(), *walk.start.shape)), []
    diverged = np.zeros(len(walk.start), int)
    finished: dict[int, Record] = {}
    ends = set(lengths.tolist())
    for step in range(len(draws)):
        draws[step] = walk.advance(1)
        diverged += walk.diverged
        if problem.cost:
            bills.append(walk.chain_evals())
        for place in np.flatnonzero(lengths == step + 1).tolist() if step + 1 in ends else ():
            divergences = int(diverged.reshape(len(lengths), -1)[place].sum())
            finished[place] = replace(_costs(batch, walk, place), draws=step + 1, divergences=divergences)

    records = []
    for place, own in enumerate(np.split(draws, len(lengths), axis=1)):
        record = _scored(finished[place], problem.constrain(own[: lengths[place]]), batch.truth, walk.team)
        if problem.cost:
            positive = (own[: record.draws, :, 0] > 0).reshape(record.draws, -1, walk.team).mean(axis=2)
            running = np.array([bill[place] for bill in bills[: record.draws]])
            record = replace(record, clock=clock_errors(positive, running, plan.pilot_evals[place]))
        records.append(record)
    return records


def _costs(batch: Batch, walk: MeteredWalk, place: int, failure: str | None = None) -> Record:
    scores, gradients = walk.chain_counts()[:, place]
    seconds = float(walk.run_seconds()[place])
    evals = walk.chain_evals()[place]
    return Record(
        batch.runs[place], batch.number, seconds, scores, gradients, evals, walk.warmup, failure=failure
    )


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


class _Silence(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)
