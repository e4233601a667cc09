"""What can be done with a file. Each use reads it apart from the screen, and then hands over."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tui_mcmc.core.job import Job
from tui_mcmc.walk.own import Own

NUMBERED_CHAIN = re.compile(r"(.*?[-_.]?)\d+(\.csv|\.txt)")


@dataclass(frozen=True)
class Use:
    """`begin(seed)` gives the data of a question, or a job. With none, it needs a table to be chosen."""

    name: str
    sentence: str
    begin: Callable[[int], Own | Job[Any]] | None


def read_question(name: str, path: Path) -> Any:
    from tui_mcmc.api import questions

    match name:
        case "Change point":
            return questions.changepoint_data(str(path))
        case "Trend":
            return questions.trend_data(str(path))
        case "A/B test":
            return questions.ab_data([str(path)])
    return questions.coin_data(str(path))


def questions(path: Path) -> list[Use]:
    def ask(name: str, sentence: str) -> Use:
        return Use(name, sentence, lambda seed: Own(read_question(name, path), seed))

    return [
        ask("Change point", "When did it shift?"),
        ask("Trend", "How steep is it really?"),
        ask("A/B test", "Which arm is best?"),
        ask("Coin", "Is it loaded?"),
    ]


def scan(path: Path) -> Use:
    def begin(seed: int) -> Job[Any]:
        from tui_mcmc.api.scan import ScanJob, Scanning

        return ScanJob(Scanning.prepare([str(path)], seed=seed))

    return Use("Scan", "Find every chart's changes", begin)


def draws(path: Path, numbered: bool = False) -> Use:
    """A sampler that writes a file for each chain has them `numbered`, and they are judged together."""
    files = [path]
    if numbered and (named := NUMBERED_CHAIN.fullmatch(path.name)):
        alike = re.compile(rf"{re.escape(named[1])}\d+{re.escape(named[2])}")
        files = sorted(other for other in path.parent.iterdir() if alike.fullmatch(other.name))

    def begin(seed: int) -> Job[Any]:
        from tui_mcmc.api.draws import ReadingJob
        from tui_mcmc.draws.following import Following

        return ReadingJob(Following([*map(str, files)], None))

    which = f"the draws in these {len(files)} files" if len(files) > 1 else "it as a sampler's draws"
    return Use("Draws", f"Judge {which}", begin)


def model(path: Path, data: Path | None = None) -> list[Use]:
    to = f"{path.name} on this table" if data else "this model"
    table = str(data) if data else None
    return [
        Use("Fit", f"Fit {to}", partial(_fit, str(path), table)),
        Use("Arena", f"Compare samplers on {'it' if data else to}", partial(_contest, str(path), table)),
    ]


def _fit(path: str, data: str | None, seed: int) -> Job[Any]:
    from tui_mcmc.api.fit import fit_job
    from tui_mcmc.models.fitting.stages import FitSettings

    settings = FitSettings(seed=seed)
    return fit_job([path], data, settings, out=(), prior=False, loo=False, predict=None, live=True)


def _contest(path: str, data: str | None, seed: int) -> Job[Any]:
    from tui_mcmc.api.compare import ArenaJob
    from tui_mcmc.arena.running.contest import Contest
    from tui_mcmc.arena.settings import ArenaSettings

    return ArenaJob(Contest([path], (), ArenaSettings(seed=seed), (), data))


def saved_arena(path: Path) -> Use:
    def begin(seed: int) -> Job[Any]:
        from tui_mcmc.api.compare import ArenaJob
        from tui_mcmc.arena.saved import reopen

        return ArenaJob(reopen(str(path)))

    return Use("Arena", "Reopen this comparison", begin)
