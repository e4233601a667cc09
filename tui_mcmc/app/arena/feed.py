"""A contest in the background. The screen reads what it last published."""

from contextlib import nullcontext
from threading import Thread
from time import monotonic
from typing import Self

from tui_mcmc.arena.comparison import Comparison
from tui_mcmc.arena.running.contest import Contest
from tui_mcmc.workers import Workers


class Feed:
    def __init__(self, result: Comparison) -> None:
        self.result, self.running = result, False
        self.error: Exception | None = None
        self._contest: Contest | None = None
        self._next = 0.0

    def start(self, contest: Contest, workers: Workers | None = None) -> Self:
        self.running, self._contest = True, contest
        Thread(target=self._run, args=(contest, workers), daemon=True).start()
        return self

    def stop(self) -> None:
        """Keep every run that has finished, published or not."""
        if self.running and self._contest:
            self.result = self._contest.result
        self.running = False

    def _publish(self, result: Comparison) -> None:
        """The figures are worked out and cached here, so that the screen need not; but not too often."""
        began = monotonic()
        for problem in result.problems:
            problem.sentences()
        if self.running:
            self.result, self._next = result, began + min(4 * (monotonic() - began), 1)

    def _run(self, contest: Contest, given: Workers | None) -> None:
        try:
            with nullcontext(given) if given else Workers(apart=True) as workers:
                for result in contest.run(workers, quiet=True):
                    if not self.running:
                        return
                    if monotonic() > self._next or result.done == result.planned:
                        self._publish(result)
        except Exception as error:  # the screen decides what to do with it
            self.error = error if self.running else None
        finally:
            self.stop()
