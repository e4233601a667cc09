"""Anyone's draws, judged as our own are."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tui_mcmc.core.figures import count, two_digits
from tui_mcmc.draws import findings
from tui_mcmc.draws.aligning import Aligned, chain_name, labelled_chains
from tui_mcmc.draws.assessment import Assessment, Progress, Stage
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS, beyond_judging, diagnose
from tui_mcmc.draws.formats.source import Chain, Source

ESS = 400  # what Vehtari and others (2021) ask for before R-hat is believed
_MARGIN = 1.1  # times the draws that would only just do, so that rounding never gives fewer
_NEARLY = 1.1  # an R-hat that a longer run can be expected to cure
_NOT_CONVERGED = "Not converged: do not rely on these figures."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Reading(Assessment):
    """Draws that were read from files."""

    WALKER = "chain"

    chains: tuple[Chain, ...]
    used: tuple[Chain, ...]
    finished: bool | None  # None if the files do not say
    pace: float = 0.0  # draws a second, of each chain, while it has been watched
    idle: float = 0.0  # seconds since anything was written

    @property
    def walker_names(self) -> list[str]:
        return [f"chain {chain.label}" for chain in self.used or self.chains]

    @property
    def account(self) -> str:
        warmup = f" after {self.progress.warmup:,} of warm-up" if self.progress.warmup else ""
        size = f"{count(self.sample.walkers, 'chain')} × {count(len(self.sample), 'draw')}"
        return f"{self.method} · {size}{warmup}"

    @property
    def too_divergent(self) -> bool:
        return self.divergences > findings.MOST_DIVERGENT * sum(len(chain.values) for chain in self.chains)

    @property
    def draws_needed(self) -> float:
        """Of each chain, to two figures, for every dial to pass if things go on as they are."""
        if not len(self.sample):
            return math.inf
        return two_digits(_MARGIN * len(self.sample) * self.shortfall.max(initial=0))

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.title,
            "dials": self.dials_to_dict(),
            "method": self.method,
            "converged": self.converged,
            "verdict": " ".join(self.verdict),
            "chains": self.sample.walkers,
            "draws": len(self.sample),
            "warmup": self.progress.warmup,
            "divergences": self.divergences,
            "finished": self.finished,
            "notes": list(self.notes if self.converged else (*self.verdict, *self.notes)),
        }


def unjudged(sources: Sequence[Source], aligned: Aligned, goal: float) -> Reading:
    """Quick, for a screen to show while the diagnostics are worked out."""
    sample, chains, first = aligned.sample, aligned.chains, sources[0]
    warmup = max(chain.warmup for chain in chains) + aligned.burn_in
    stage: Stage = "Walking" if len(sample) else "Warming up"
    endings = {source.finished for source in sources}
    return Reading(
        title=first.title,
        sample=sample,
        dials=len(sample.names),
        diagnostics=diagnose(sample.values[:0]),
        exempt=np.zeros(len(sample.names), bool),
        goal=goal,
        method=first.program,
        progress=Progress(stage, _share_done(chains), warmup + len(sample), warmup),
        divergences=sum(chain.divergences(aligned.burn_in) for chain in chains),
        chains=chains,
        used=aligned.used,
        finished=False if False in endings else None if None in endings else True,
    )


def caught_up(reading: Reading, sources: Sequence[Source]) -> Reading:
    """With its chains as they now stand, which costs far less than judging them again."""
    chains = labelled_chains(sources)
    return replace(reading, chains=chains, progress=reading.progress._replace(share=_share_done(chains)))


def _share_done(chains: Sequence[Chain]) -> float:
    """A chain that has not begun is taken to be as long as the others."""
    longest = max((chain.warmup + chain.planned for chain in chains if chain.planned), default=0)
    if not longest:
        return 0
    done = sum(chain.warmed + len(chain.values) for chain in chains)
    return min(done / sum(chain.warmup + chain.planned if chain.planned else longest for chain in chains), 1)


def judged(reading: Reading) -> Reading:
    """With its diagnostics, and notes on what is wrong so far.

    A file does not say which names are dials, so any that is constant is excused, unless all are.
    """
    sample = reading.sample
    exempt = beyond_judging(sample.values, 0)
    exempt &= not exempt.all()
    reading = replace(
        reading, diagnostics=diagnose(sample.values, sample.ensemble).without(exempt), exempt=exempt
    )
    return replace(reading, notes=tuple(_faults(reading)))


def concluded(reading: Reading, sources: Sequence[Source], burn_in: int) -> Reading:
    """A judged reading, with its verdict."""
    sample, faults = reading.sample, reading.notes
    notes = [*_remarks(reading, burn_in), *dict.fromkeys(note for each in sources for note in each.notes)]
    if len(sample) < FEWEST_DRAWS:
        few = f"With {count(len(sample), 'draw')} a chain, there are too few to judge."
        return replace(reading, verdict=(_NOT_CONVERGED, few), notes=tuple(notes))
    names = [chain_name(chain) for chain in reading.used]
    writers = [] if reading.too_divergent else sources[:1]  # of divergences, one would say what we say
    flaws = [
        *findings.twins(sample, names),
        *_left_out(reading),
        *_unmoved(reading),
        *(f"The fit that wrote it said: {source.doubt}" for source in writers if source.doubt),
    ]
    notes += findings.sampler_strains(sample, names)
    if reading.passes.all() and not flaws and not reading.too_divergent:
        who = f"the {sample.walkers} chains" if sample.walkers > 1 else "the chain's two halves"
        return replace(reading, converged=True, verdict=(reading.agreement(who),), notes=(*faults, *notes))
    verdict = [_NOT_CONVERGED, *flaws, *faults, *_against_divergence(reading), *reading.worst()]
    only_short = not (flaws or reading.too_divergent or _odd_chains(reading))
    if only_short and reading.diagnostics.rhat[~reading.exempt].max() < _NEARLY:
        verdict.append(f"About {reading.draws_needed:,.0f} draws a chain should be enough.")
    return replace(reading, verdict=tuple(verdict), notes=tuple(notes))


def _left_out(reading: Reading) -> Iterator[str]:
    used = set(reading.used)
    if short := [chain for chain in reading.chains if chain not in used]:
        others = f", with {count(len(short) - 1, 'other')}" if short[1:] else ""
        yield f"With only {count(len(short[0].values), 'draw')}, {chain_name(short[0])} is left out{others}."


def _unmoved(reading: Reading) -> Iterator[str]:
    """Dials that all stay at one start look like constants, while simulated quantities go on changing.

    A score of 0 is Stan's for a program that only simulates.
    """
    scores = reading.sample.stats.get("lp")
    if scores is not None and reading.exempt.any() and scores.any() and (scores == scores[0]).all():
        yield "The score never changes, so the chains have not moved from their start."


def _odd_chains(reading: Reading) -> list[str]:
    if reading.passes.all():
        return []
    rhats = np.where(reading.diagnostics.stuck, np.inf, np.nan_to_num(reading.diagnostics.rhat))
    worst, names = int(rhats.argmax()), [chain_name(chain) for chain in reading.used]
    return list(findings.odd_chains(reading.sample, worst, rhats[worst], names))


def _faults(reading: Reading) -> Iterator[str]:
    sample = reading.sample
    yield from _odd_chains(reading)
    if reading.divergences:
        steps = sum(len(chain.values) for chain in reading.chains)
        told = findings.how_many_diverged(reading.divergences, steps, reading.too_divergent)
        yield " ".join([told, *findings.where_divergences_gather(sample)])


def _against_divergence(reading: Reading) -> Iterator[str]:
    if reading.too_divergent:
        if any(_is_neck(reading, each) for each in findings.gatherings(reading.sample)):
            yield "If that is a spread, write its effects as typical + spread * z, with z standard normal."
        else:
            yield "Take shorter steps (adapt_delta or target_accept), or look for an edge in the model there."


def _is_neck(reading: Reading, gathering: findings.Gathering) -> bool:
    """The low end of a positive dial."""
    values = reading.values[..., gathering.place]
    return bool(values.min() > 0 and gathering.high < np.median(values))


def _remarks(reading: Reading, burn_in: int) -> Iterator[str]:
    sample, lengths = reading.sample, [len(chain.values) for chain in reading.used]
    if reading.finished is False and reading.idle:
        yield "The run has not finished, and nothing more is being written: it seems to have been killed."
    elif reading.finished is False:
        yield "The run has not finished. --follow waits for its end."
    if burn_in:
        yield f"Left out as burn-in: the first {count(burn_in, 'draw')} of each chain. See --warmup."
    if len(set(lengths)) > 1:
        yield f"The chains have {min(lengths):,} to {max(lengths):,} draws, and all were cut to the shortest."
    if sample.walkers == 1:
        yield "There is only one chain, which cannot show a hill that it never found. Run four."
    yield from reading.not_finite()
