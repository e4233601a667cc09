"""Plan every heat, and gather the runs as they finish."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from tui_mcmc.arena.budget import ROOM
from tui_mcmc.arena.courses import TOLL, Course, Venue
from tui_mcmc.arena.entrants import Entrant, entrants
from tui_mcmc.arena.heat import Heat, run_heat
from tui_mcmc.arena.record import Record
from tui_mcmc.arena.reference import reference_for
from tui_mcmc.arena.result import Bout, Comparison
from tui_mcmc.arena.settings import Settings
from tui_mcmc.arena.standing import Standing
from tui_mcmc.errors import InputError
from tui_mcmc.figures import printable
from tui_mcmc.workers import Workers

TARGETS = ("normal", "banana", "hills", TOLL)
SAMPLERS = ("nuts", "hmc", "adaptive", "metropolis")
_FEWEST_HEATS = 5  # so that results arrive steadily, and seconds have a standard error
_WIDEST_HEAT = 20_000  # walkers × dials; wider arrays fall out of the cache
_LARGEST_RUN = 8 * ROOM  # values: 2 GB


class Contest:
    """`result` is always the runs finished so far, and may be read from any thread."""

    def __init__(
        self,
        targets: Sequence[Any],
        samplers: Sequence[Any],
        settings: Settings,
        reference: str | None = None,
        data: str | None = None,
    ) -> None:
        entered = entrants(samplers or SAMPLERS)
        venues = [
            Venue(target, settings.dials, settings.seed, data) for target in targets or _usual(settings)
        ]
        courses = [venue.course() for venue in venues]
        _check(courses, reference, data)
        self._heats: list[tuple[int, int, Heat]] = []
        bouts, remarks = [], []
        for place, (venue, course) in enumerate(zip(venues, courses, strict=True)):
            dials, able = len(course.target.names), _able(entered, course)
            batches = [_batch(entrant, dials, settings) for entrant in able]
            truth, basis, error = reference_for(course, reference, settings.seed)
            standings = []
            for seat, (entrant, batch) in enumerate(zip(able, batches, strict=True)):
                standings.append(Standing(entrant.name, entrant.title, batch, error, truth.kurtosis))
                for number, runs in enumerate(_shared_out(settings.runs, batch)):
                    self._heats.append((place, seat, Heat(venue, truth, entrant, settings, number, runs)))
            bouts.append(Bout(course.name, course.title, course.target.names, basis, error, tuple(standings)))
            if left_out := [entrant.title for entrant in entered if entrant not in able]:
                remarks.append(f"{course.name} has no gradient, so {' and '.join(left_out)} sat it out.")
            if settings.dials not in (None, dials):
                remarks.append(f"{course.name} keeps its own number of dials, {dials}.")
        if settings.seconds and all(course.name != TOLL for course in courses):
            remarks.append(
                "Draw counts were fixed from warm-up, not by the clock. The target `toll` shows why."
            )
        # Samplers take turns, so that a machine that slows down slows them all. The baseline, often the
        # slowest, goes last in each turn, so that something is soon on the screen.
        self._heats.sort(key=lambda heat: (heat[0], heat[2].runs.start, -heat[1]))
        self.result = Comparison(settings, tuple(bouts), tuple(remarks))

    def run(self, workers: Workers, quiet: bool = False) -> Iterator[Comparison]:
        heats = (replace(heat, quiet=quiet) for *_, heat in self._heats)
        for index, records in workers.stream(run_heat, heats):
            self._add(*self._heats[index][:2], records)
            yield self.result

    def _add(self, place: int, seat: int, records: list[Record]) -> None:
        bouts = list(self.result.bouts)
        standings = list(bouts[place].standings)
        in_order = sorted([*standings[seat].records, *records], key=lambda record: record.run)
        standings[seat] = replace(standings[seat], records=tuple(in_order))
        bouts[place] = replace(bouts[place], standings=tuple(standings))
        self.result = replace(self.result, bouts=tuple(bouts))


def _usual(settings: Settings) -> Sequence[str]:
    if settings.seconds:
        return (TOLL,)
    return [name for name in TARGETS if name != "banana" or settings.dials != 1]


def _check(courses: list[Course], reference: str | None, data: str | None) -> None:
    models = sum(course.truth is None for course in courses)
    if reference is not None and models != 1:
        raise InputError(
            f"--reference is the truth for one model file, and there are {models}. Name just one."
        )
    if data is not None and not models:
        raise InputError("--data is for a model file, and there is none. Name one, or leave --data out.")


def _able(entered: list[Entrant], course: Course) -> list[Entrant]:
    able = [one for one in entered if course.target.score_and_gradient or not one.gradients]
    if not able:
        raise InputError(
            f"{printable(course.name)}: it has no gradient, and every sampler named needs one. "
            "Add metropolis, adaptive or ensemble."
        )
    return able


def _batch(entrant: Entrant, dials: int, settings: Settings) -> int:
    """How many runs share one array. It never depends on the workers, so neither do the draws."""
    team = entrant.method().chain(dials) if entrant.built_in else 1
    width = settings.chains * dials
    size = width * team * (settings.draws or 1000)
    if size > _LARGEST_RUN:
        raise InputError(
            f"{printable(entrant.name)}: one run would hold {8 * size / 2**30:,.1f} GB of draws, and the "
            "limit is 2 GB. Give fewer --draws, --chains or --dials."
        )
    if not entrant.built_in or settings.seconds:
        return 1
    wanted = settings.batch or min(math.ceil(settings.runs / _FEWEST_HEATS), _WIDEST_HEAT // width)
    return max(1, min(wanted, settings.runs, ROOM // size))


def _shared_out(runs: int, batch: int) -> list[range]:
    heats = math.ceil(runs / batch)
    return [range(*ends) for ends in pairwise(1 + runs * heat // heats for heat in range(heats + 1))]
