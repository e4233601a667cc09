"""A worker's task: some runs of one sampler on one course, side by side on the walker axis."""

import io
import sys
import zlib
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tui_mcmc.arena.budget import Plan, warm_up
from tui_mcmc.arena.clock import clock_errors
from tui_mcmc.arena.courses import Course, Venue
from tui_mcmc.arena.entrants import Entrant
from tui_mcmc.arena.multivariate import multivariate_ess
from tui_mcmc.arena.pack import Pack
from tui_mcmc.arena.record import Record
from tui_mcmc.arena.settings import Settings
from tui_mcmc.sampling.diagnostics import ess_mean
from tui_mcmc.sampling.grounds import Truth
from tui_mcmc.sampling.target import Array


@dataclass(frozen=True, eq=False)
class Heat:
    venue: Venue
    truth: Truth
    entrant: Entrant
    settings: Settings
    number: int
    runs: range
    quiet: bool = False  # a screen is up, so whatever a plug-in prints must be dropped


def run_heat(heat: Heat) -> list[Record]:
    """The dice depend on the seed, the names and the heat's number, and never on where or when it runs."""
    aside = _Silence() if heat.quiet else sys.stderr
    with redirect_stdout(aside), redirect_stderr(aside), np.errstate(all="ignore"):
        course = heat.venue.course()
        names = (zlib.crc32(name.encode(errors="replace")) for name in (course.name, heat.entrant.name))
        key = [heat.settings.seed, *names]
        new_pack = partial(Pack, course, heat.entrant, heat.settings)
        pack = new_pack(len(heat.runs), np.random.default_rng([*key, 1, heat.number]))
        spare = partial(new_pack, 1, np.random.default_rng([*key, 2]))
        try:
            return _race(heat, course, pack, warm_up(pack, spare, heat.settings))
        except (Exception, SystemExit) as error:
            return [_costs(heat, pack, place, failure=pack.blame(error)) for place in range(len(heat.runs))]


def _race(heat: Heat, course: Course, pack: Pack, plan: Plan) -> list[Record]:
    lengths = plan.draws
    draws, bills = np.empty((lengths.max(), *pack.start.shape)), []
    diverged = np.zeros(len(pack.start), int)
    finished: dict[int, Record] = {}
    ends = set(lengths.tolist())
    for step in range(len(draws)):
        draws[step] = pack.advance(1)
        diverged += pack.diverged
        if course.toll:
            bills.append(pack.chain_evals())
        for place in np.flatnonzero(lengths == step + 1).tolist() if step + 1 in ends else ():
            divergences = int(diverged.reshape(len(lengths), -1)[place].sum())
            finished[place] = replace(_costs(heat, pack, place), draws=step + 1, divergences=divergences)

    records = []
    for place, own in enumerate(np.split(draws, len(lengths), axis=1)):
        record = _scored(finished[place], course.constrain(own[: lengths[place]]), heat.truth, pack.team)
        if course.toll:
            positive = (own[: record.draws, :, 0] > 0).reshape(record.draws, -1, pack.team).mean(axis=2)
            running = np.array([bill[place] for bill in bills[: record.draws]])
            record = replace(record, clock=clock_errors(positive, running, plan.pilot_evals[place]))
        records.append(record)
    return records


def _costs(heat: Heat, pack: Pack, place: int, failure: str | None = None) -> Record:
    scores, gradients = pack.chain_counts()[:, place]
    seconds = float(pack.run_seconds()[place])
    evals = pack.chain_evals()[place]
    return Record(
        heat.runs[place], heat.number, seconds, scores, gradients, evals, pack.warmup, failure=failure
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
