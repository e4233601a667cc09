"""A contest in the background. The screen reads what it last published."""

from contextlib import nullcontext
from threading import Thread
from typing import Self

from tui_mcmc.arena.contest import Contest
from tui_mcmc.arena.result import Comparison
from tui_mcmc.workers import Workers


class Feed:
    def __init__(self, result: Comparison) -> None:
        self.result, self.running = result, False
        self.error: Exception | None = None

    def start(self, contest: Contest, workers: Workers | None = None) -> Self:
        self.running = True
        Thread(target=self._run, args=(contest, workers), daemon=True).start()
        return self

    def stop(self) -> None:
        self.running = False

    def _run(self, contest: Contest, given: Workers | None) -> None:
        try:
            with nullcontext(given) if given else Workers(apart=True) as workers:
                for result in contest.run(workers, quiet=True):
                    for bout in result.bouts:
                        bout.sentences()  # worked out and cached here, so that the screen need not
                    if not self.running:
                        return
                    self.result = result
        except Exception as error:  # the screen decides what to do with it
            self.error = error if self.running else None
        finally:
            self.running = False
