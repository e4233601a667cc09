"""The usual scene: a walk on the map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, isfinite
from typing import Any

from tui_mcmc.core.figures import count
from tui_mcmc.lessons.scene import Scene
from tui_mcmc.views.layout import Layout
from tui_mcmc.views.walk.layout import Showing, walk_layout
from tui_mcmc.walk.player import Player

FEW_FRAMES = 12  # a second, for a picture in which nothing glides


@dataclass(eq=False)
class WalkScene(Scene):
    """The walk's own keys work on it. Without `showing`, it has every panel that there is room for.

    The walk waits for a prelude that `lasts` so long, while `direct` is told the share of it that has passed.
    """

    player: Player
    showing: Showing | None = None
    quote: Callable[[Player], dict[str, Any]] | None = None
    lasts: float = 0.0
    direct: Callable[[Player, float], None] | None = None

    def __post_init__(self) -> None:
        self._direct(0)

    def _direct(self, share: float) -> None:
        if self.direct:
            self.direct(self.player, share)

    def layout(self, width: int, height: int) -> Layout:
        return walk_layout(self.player, width, height, self.showing)

    def figures(self) -> dict[str, Any]:
        return self.quote(self.player) if self.quote else {}

    def status(self) -> Sequence[str]:
        settings = self.player.walk.settings
        return [settings.title, f"seed {settings.seed}"]

    @property
    def frames(self) -> int:  # type: ignore[override]
        """Motion needs more of them than a walker that jumps from place to place."""
        return (
            Scene.frames if self.player.slow or self.player.camera.easing or self.in_prelude else FEW_FRAMES
        )

    @property
    def in_prelude(self) -> bool:
        return self.seconds < self.lasts

    @property
    def moving(self) -> bool:
        return self.player.camera.easing or (self.playing if self.in_prelude else self.player.moving)

    @property
    def ends(self) -> bool:
        return isfinite(self.player.stop_at)

    def advance(self, seconds: float, until: float = inf) -> bool:
        player = self.player
        behind = player.advance(0 if self.in_prelude else seconds, until)
        if behind and player.walk.steps < player.rush_to:
            return True
        if self.in_prelude and self.playing:
            self.seconds = min(self.seconds + seconds, self.lasts)
            self._direct(self.seconds / self.lasts)
        player.aim()
        player.camera.advance(seconds)
        return behind

    def toggle(self) -> None:
        super().toggle() if self.in_prelude else self.player.toggle()
        if not (self.playing and self.player.playing):  # a pause is still at once
            self.cut()

    def change_speed(self, by: int) -> None:
        self.player.change_speed(by)

    def follow(self, before: Scene) -> None:
        if isinstance(before, WalkScene):
            self.player.camera.follow(before.player.camera)

    def cut(self) -> None:
        self.player.camera.cut()

    def released(self) -> "WalkScene":
        """The same walk, with nothing left of a beat's directions but its panels."""
        if self.in_prelude:
            self._direct(1)
        return WalkScene(self.player.released(), self.showing)


def worth(player: Player) -> str:
    """The footprints' ESS in words, as the Walk panel has it."""
    judged = player.walk.diagnostics(fresh=not player.moving)
    if not judged:
        return "a guess or two"
    return count(1 if judged.stuck.any() else round(judged.worst_ess), "guess", "guesses")
