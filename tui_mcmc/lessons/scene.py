"""What a beat puts on the stage: something that moves with time, and the panels that show it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from math import inf, isfinite
from typing import Any, NamedTuple

from tui_mcmc.views.layout import Layout

SLOWEST, FASTEST = 1 / 8, 8  # times the usual speed


class Key(NamedTuple):
    """`key` is Textual's name for it, such as "u" or "left". The label goes in the key bar."""

    key: str
    label: str
    help: str
    press: Callable[[], object]
    display: str | None = None


class Scene(ABC):
    """At its simplest, a picture that depends on `seconds`, which run from 0 to `lasts`.

    A scene that takes steps extends `advance`. It should take those that are due by `seconds`, so that it
    plays the same however time is cut into frames.
    """

    lasts = inf
    seconds = 0.0
    playing = True
    speed = 1.0
    lit = ""  # a panel to pick out, when no beat does
    frames = 20  # a second, at most

    @abstractmethod
    def layout(self, width: int, height: int) -> Layout:
        """The panels, for a stage of this size. It is 80×18 on a terminal of 80×24."""

    def figures(self) -> dict[str, Any]:
        """What the beat's words may quote, as things stand."""
        return {}

    def keys(self) -> Sequence[Key]:
        """The scene's own keys. They come before the screen's."""
        return ()

    def status(self) -> Sequence[str]:
        """For the top right."""
        return ()

    @property
    def moving(self) -> bool:
        """Whether time passes. It is drawn only while it does, and after a key."""
        return self.playing and self.seconds < self.lasts

    @property
    def ends(self) -> bool:
        """Whether it will stop by itself."""
        return isfinite(self.lasts)

    def advance(self, seconds: float, until: float = inf) -> bool:
        """Let time pass, stopping work at the monotonic time `until`. Says whether work is left over."""
        if self.moving:
            self.seconds = min(self.seconds + seconds * self.speed, self.lasts)
        return False

    def toggle(self) -> None:
        if self.seconds < self.lasts:
            self.playing = not self.playing
        elif not self.waiting:
            self.replay()

    def replay(self) -> None:
        """From the start, keeping whatever the learner has set."""
        self.seconds, self.playing = 0, True

    def change_speed(self, by: int) -> None:
        self.speed = min(max(self.speed * 2**by, SLOWEST), FASTEST)

    @property
    def waiting(self) -> bool:
        """Whether it waits for the learner. Next then calls `go_on`, so a clicker or a tour can play it."""
        return False

    def go_on(self) -> None:  # noqa: B027
        """Do what the learner is being asked to."""

    def follow(self, before: "Scene") -> None:  # noqa: B027
        """Told what was on the stage just now, so as to ease from it."""

    def cut(self) -> None:  # noqa: B027
        """Frames are scarce: jump to the end of any easing."""

    def played(self) -> "Scene":
        """At its end, as if it had been watched."""
        while self.waiting or (self.moving and self.ends):
            self.go_on() if self.waiting else self.advance(0.25)
        return self
