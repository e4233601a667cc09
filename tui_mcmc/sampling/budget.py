"""The time that a run may take. The clock may end a run, but never steers it."""

from dataclasses import dataclass, field

from tui_mcmc.core import clock


class OutOfTime(BaseException):
    """Not an Exception, so that it passes through a model's own handlers."""


@dataclass(frozen=True)
class Budget:
    """It runs from the moment it is made."""

    seconds: float
    began: float = field(default_factory=lambda: clock.now())

    @property
    def spent(self) -> bool:
        return clock.now() - self.began > self.seconds

    def check(self) -> None:
        if self.spent:
            raise OutOfTime

    @property
    def note(self) -> str:
        return f"The {self.seconds:g}-second budget ran out."
