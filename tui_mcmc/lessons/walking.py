"""The usual scene: a walk on the map."""

from collections.abc import Callable, Sequence
from math import inf, isfinite
from typing import Any

from tui_mcmc.lessons.scene import Scene
from tui_mcmc.views.layout import Layout
from tui_mcmc.views.walk.layout import Showing, walk_layout
from tui_mcmc.walk.player import SPEEDS, Player, neighbour

Figures = Callable[[Player], dict[str, Any]]


class WalkScene(Scene):
    """The walk's own keys work on it. Without `showing`, it has every panel that there is room for."""

    def __init__(
        self, player: Player, showing: Showing | None = None, figures: Figures | None = None
    ) -> None:
        self.player, self.showing, self._figures = player, showing, figures

    def layout(self, width: int, height: int) -> Layout:
        return walk_layout(self.player, width, height, self.showing)

    def figures(self) -> dict[str, Any]:
        return self._figures(self.player) if self._figures else {}

    def status(self) -> Sequence[str]:
        settings = self.player.walk.settings
        return [settings.title, f"seed {settings.seed}"]

    @property
    def moving(self) -> bool:
        return self.player.moving

    @property
    def ends(self) -> bool:
        return isfinite(self.player.stop_at)

    def advance(self, seconds: float, until: float = inf) -> bool:
        return self.player.advance(seconds, until)

    def toggle(self) -> None:
        self.player.toggle()

    def change_speed(self, by: int) -> None:
        self.player.speed = self.player.pace = neighbour(SPEEDS, self.player.speed, by)

    def released(self) -> "WalkScene":
        """The same walk, with nothing left of a beat's directions but its panels."""
        return WalkScene(self.player.released(), self.showing)
