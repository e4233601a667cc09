"""A fit in the background. The screen reads what it last published, and never waits for the model."""

import sys
from collections.abc import Callable
from threading import Event, Thread
from time import monotonic, sleep

from tui_mcmc.models.fitting import Fitting
from tui_mcmc.models.result import Fit

# A model in pure Python keeps the interpreter for this long each time the screen lets go of it.
_SWITCH_SECONDS = 1e-4


class Job:
    def __init__(self, fitting: Fitting) -> None:
        self.fitting = fitting
        self.fit: Fit | None = None
        self.error: BaseException | None = None
        self.over, self._begun = Event(), Event()
        self._resting_until = 0.0
        fitting.between_steps = self._rest
        self._in_background(self._walk)

    def give_way(self, seconds: float) -> None:
        """Let the screen have the interpreter to itself. On a busy machine, sharing it triples a repaint."""
        self._resting_until = monotonic() + seconds

    def _rest(self) -> None:
        while monotonic() < self._resting_until:
            sleep(0.005)

    def wait_for_checks(self, seconds: float = 0.3) -> None:
        """Most mistakes are found at once, and are better told without opening the app."""
        self._begun.wait(seconds)
        self.raise_error()

    def raise_error(self) -> None:
        if self.error:
            raise self.error

    def stop(self) -> None:
        """Keep the draws so far, even if the model is in the middle of a long call."""
        if not (self.fitting.stopped or self.over.is_set()):
            self.fitting.stop()
            self._in_background(self._publish)

    def _in_background(self, work: Callable[[], None]) -> None:
        def run() -> None:
            try:
                work()
            except BaseException as error:  # the screen's thread raises it again
                self.error = error
                self.over.set()
            self._begun.set()

        Thread(target=run, daemon=True).start()

    def _walk(self) -> None:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            for fit in self.fitting:
                self._begun.set()
                if not (fit.verdict or self.fitting.stopped):
                    self.fit = fit
            if not self.fitting.stopped:
                self._publish()
        finally:
            sys.setswitchinterval(usual)

    def _publish(self) -> None:
        if fit := self.fitting.result():
            _ = fit.estimates  # worked out here, so that the screen need not
            self.fit = fit
        self.over.set()
