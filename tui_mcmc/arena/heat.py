"""A worker's task: some runs of one sampler on one course, side by side on the walker axis."""

import io
import sys
import zlib
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace

import numpy as np

from tui_mcmc.arena.clock import clock_errors
from tui_mcmc.arena.courses import Course, Venue
from tui_mcmc.arena.entrants import Entrant
from tui_mcmc.arena.multivariate import multivariate_ess
from tui_mcmc.arena.pack import Pack
from tui_mcmc.arena.record import Record
from tui_mcmc.arena.settings import Settings
from tui_mcmc.sampling.diagnostics import ess_mean
from tui_mcmc.sampling.driver import affordable
from tui_mcmc.sampling.grounds import Truth
from tui_mcmc.sampling.target import Array

ROOM = 2**25  # values in a heat's draws, unless one run needs more
_MOST_STEPS = 200_000  # under --evals or --seconds, for a sampler that costs next to nothing
_PROBE_STEPS = 40
_SHORTEST_PILOT = 8  # a shorter warm-up says too little about the cost of a step
_WARMUP_SHARE = 0.4  # of a budget in evals or seconds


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
        pack = Pack(
            course, heat.entrant, heat.settings, len(heat.runs), np.random.default_rng([*key, 1, heat.number])
        )
        try:
            return _race(heat, course, pack, np.random.default_rng([*key, 2]))
        except (Exception, SystemExit) as error:
            return [_costs(heat, pack, place, failure=pack.blame(error)) for place in range(len(heat.runs))]


def _race(heat: Heat, course: Course, pack: Pack, probe_rng: np.random.Generator) -> list[Record]:
    settings = heat.settings
    budget = settings.evals or settings.seconds or 0
    rate = np.zeros(len(heat.runs))
    warmup = settings.warmup
    if budget and (warmup is None or warmup < _SHORTEST_PILOT):
        rate += _probe(Pack(course, heat.entrant, settings, 1, probe_rng), budget)
        if warmup is None:
            warmup = int(np.clip(_WARMUP_SHARE * budget / rate[0], 10, _MOST_STEPS // 10))
    pack.begin(warmup or 0)
    pilot = pack.warmup // 4
    pack.advance(pack.warmup - pilot)
    spent, evals = pack.spent(), pack.chain_evals()
    pack.advance(pilot)
    pilot_evals = (pack.chain_evals() - evals) / max(pilot, 1)
    if pack.warmup >= _SHORTEST_PILOT:
        rate = (pack.spent() - spent) / pilot

    most = min(_MOST_STEPS, max(4 * ROOM // pack.start.size, 64))
    lengths = np.full(len(heat.runs), settings.draws or 0)
    if budget:
        lengths = np.minimum(affordable(budget - pack.spent(), rate), most)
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
            record = replace(record, clock=clock_errors(positive, running, pilot_evals[place]))
        records.append(record)
    return records


def _probe(pack: Pack, budget: float) -> float:
    """What a step costs in a short trial, which is thrown away once it has sized the warm-up."""
    pack.begin(_PROBE_STEPS)
    while pack.steps < _PROBE_STEPS and (pack.steps < 3 or pack.spent()[0] < budget / 2):
        pack.advance(1)
    return float(pack.spent()[0] / pack.steps)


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
    together, batches = multivariate_ess(draws, team, ess.min())
    return replace(
        record,
        errors=errors,
        square_errors=square_errors,
        dial_ess=ess,
        multivariate_ess=together,
        batches=batches,
    )


class _Silence(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)
