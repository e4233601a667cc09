"""Anyone's draws, from files to a verdict."""

from collections.abc import Iterator
from typing import Any

from tui_mcmc.api.waiting import see_through
from tui_mcmc.core.job import Job
from tui_mcmc.core.out import Destination, Out
from tui_mcmc.draws.following import Following
from tui_mcmc.draws.reading import ESS, Reading
from tui_mcmc.tables.named import read_as


def read_draws(
    *files: Any,
    follow: bool = False,
    ess: float = ESS,
    warmup: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    out: Out = None,
) -> Reading:
    """Judge another sampler's draws, as `mcmc-tui draws` does. Always look at `.converged`.

    `files` are paths, a list of paths, or a frame with a row for each draw. `follow` waits for the end.
    """
    named = [each for given in files for each in (given if isinstance(given, list | tuple) else [given])]
    following = Following(read_as(named, sheet, encoding), follow, ess, warmup)
    destination = Destination(out, following.files, Reading.DATA)
    return see_through(ReadingJob(following, destination), interruptible=follow)


class ReadingJob(Job[Reading]):
    UNIT, USUAL_FILES, PATIENCE = "draw", ("draws.csv",), 0.3

    def __init__(self, following: Following, out: Destination | None = None) -> None:
        super().__init__(out)
        self.following = following

    def _steps(self) -> Iterator[Reading | None]:
        self.following.live = self.in_background
        return iter(self.following)

    def _so_far(self) -> Reading | None:
        if (reading := self.following.result()) and self.in_background:
            _ = reading.estimates  # worked out here, so that the screen need not
        return reading

    def _size(self, result: Reading) -> int:
        return result.sample.size

    def _is_whole(self, result: Reading) -> bool:
        return self.following.whole

    def progress(self) -> tuple[str, float]:
        reading = self.look()
        return (reading.progress.stage, reading.progress.share) if reading else ("Reading", 0)

    def stop(self) -> None:
        self.following.stop()
        super().stop()
