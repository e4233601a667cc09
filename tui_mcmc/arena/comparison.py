"""A contest's result, whole or so far."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from tui_mcmc.arena import words
from tui_mcmc.arena.settings import ArenaSettings
from tui_mcmc.arena.statistics.metrics import METRICS
from tui_mcmc.arena.statistics.pairs import Pair, pair
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.core.figures import count, figure, printable
from tui_mcmc.core.out import strict
from tui_mcmc.core.result import Result

FORMAT, VERSION = "mcmc-tui arena", 1


@dataclass(frozen=True, eq=False, repr=False)
class ProblemResult:
    """Every sampler's runs on one target. The first sampler is the baseline."""

    name: str
    title: str
    dials: tuple[str, ...]
    basis: str  # where the truth comes from
    reference_error: float
    samplers: tuple[SamplerRuns, ...]

    @cached_property
    def pairs(self) -> list[dict[str, Pair]]:
        """For each contender, a pair for each metric."""
        baseline, *contenders = self.samplers
        return [{name: pair(one, baseline, metric) for name, metric in METRICS.items()} for one in contenders]

    @property
    def heading(self) -> str:
        return f"{printable(self.title)}, {count(len(self.dials), 'dial')}"

    @property
    def truth(self) -> str:
        error = f", itself in error by {figure(self.reference_error, self.reference_error)} sd"
        return f"truth: {self.basis}" + error * bool(self.reference_error)

    def with_baseline(self, name: str) -> "ProblemResult":
        return replace(self, samplers=tuple(sorted(self.samplers, key=lambda one: one.name != name)))

    def sentences(self) -> list[str]:
        verdicts = [" ".join(words.verdict(pairs)) for pairs in self.pairs] or [words.alone(self.samplers[0])]
        return [*verdicts, *(caution for one in self.samplers for caution in words.cautions(one))]

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "dials": len(self.dials),
            "dial_names": list(self.dials),
            "truth": {
                "basis": self.basis,
                "error": self.reference_error,
                "kurtosis": self.samplers[0].kurtosis,
            },
            "sentences": self.sentences(),
            "samplers": [one.to_dict() for one in self.samplers],
            "pairs": [one.to_dict() for pairs in self.pairs for one in pairs.values()],
        }


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    DOCUMENT = "arena"

    settings: ArenaSettings
    problems: tuple[ProblemResult, ...]
    remarks: tuple[str, ...] = ()  # notes that are known before the first run

    @property
    def names(self) -> tuple[str, ...]:
        """Every sampler, in the order entered."""
        fullest = sorted(self.problems, key=lambda problem: -len(problem.samplers))
        return tuple(dict.fromkeys(one.name for problem in fullest for one in problem.samplers))

    @property
    def done(self) -> int:
        return sum(len(one.records) for problem in self.problems for one in problem.samplers)

    @property
    def planned(self) -> int:
        return self.settings.runs * sum(len(problem.samplers) for problem in self.problems)

    @property
    def notes(self) -> list[str]:
        notes = list(self.remarks)
        if self.done < self.planned:
            notes.append(f"It was stopped after {self.done:,} of {self.planned:,} runs.")
        if any(len({one.batch_size for one in problem.samplers}) > 1 for problem in self.problems):
            notes.append(
                "Seconds are not compared between runs that shared an array and runs made one at a time. "
                "--batch 1 runs them all alike."
            )
        for problem in self.problems:
            missed = (note for one in problem.samplers for note in words.budget_notes(one, self.settings))
            notes += [f"On {problem.name}, {note}" for note in missed]
        return notes

    def to_dict(self) -> dict[str, Any]:
        """The JSON, which is also the saved format."""
        document = {
            "format": FORMAT,
            "version": VERSION,
            "seed": self.settings.seed,
            "settings": asdict(self.settings),
            "complete": self.done == self.planned,
            "remarks": list(self.remarks),
            "notes": self.notes,
            "targets": [problem.to_dict() for problem in self.problems],
        }
        return strict(document)

    def to_columns(self) -> dict[str, list[Any]]:
        """A row for each run, as columns: ready for a data frame."""
        rows = [
            {"target": problem.name, "dials": len(problem.dials), "sampler": one.name, **record.figures()}
            for problem in self.problems
            for one in problem.samplers
            for record in one.records
        ]
        return {name: [row[name] for row in rows] for name in (rows[0] if rows else ["target", "sampler"])}

    table = to_columns  # as the manual calls it

    def __str__(self) -> str:
        blocks = [
            "\n  ".join([problem.heading, *map(printable, problem.sentences())]) for problem in self.problems
        ]
        return "\n".join([*blocks, *map(printable, self.notes), str(self.settings)])

    __repr__ = __str__
