"""A page that plays a scene: where its panels and its words go, and when they are drawn."""

import gc
from collections.abc import Iterable, Sequence
from importlib import import_module
from textwrap import wrap
from threading import Thread
from time import monotonic

from rich.text import Text
from textual.widget import Widget

from tui_mcmc.app.page import Page
from tui_mcmc.app.walk.stage import Stage
from tui_mcmc.lessons.lesson import Beat
from tui_mcmc.lessons.scene import Scene
from tui_mcmc.lessons.telling import Telling
from tui_mcmc.lessons.walking import WalkScene
from tui_mcmc.play.race import Race
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.views.card import Card, Frame
from tui_mcmc.views.layout import Layout, Panel, Place, arrange, panels_of
from tui_mcmc.views.walk.words import notes_card
from tui_mcmc.walk.own import Own
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.walk import Settings, Walk

# For the tabs, R-hat and ESS. They are loaded once the first frame is out, before anything waits for them.
SOON_NEEDED = ("tui_mcmc.scenarios.catalogue", "scipy.special", "scipy.fft")
SCARCE = 0.15  # seconds between frames, beyond which easing looks worse than a cut


class StagingPage(Page):
    def __init__(
        self, settings: Settings, kind: type[Scenario], own: Own | None, scene: Scene | None
    ) -> None:
        super().__init__()
        self._own, self._given = own, settings
        self.stage = Stage()
        self.telling: Telling | None = None
        self.zoomed = ""  # the panel that fills the screen
        self._panels: dict[str, Panel] = {}  # the scene's, whether or not one of them is zoomed
        self._status: Sequence[Text | str] = ()
        self._offered_at = self._drawn_at = monotonic()
        self.walking = scene if isinstance(scene, WalkScene) else self._fresh_walk(kind)
        self.scene: Scene = self.walking
        self._put_on(scene or self.walking)

    def _fresh_walk(self, kind: type[Scenario] = ChangePoint) -> WalkScene:
        scenario = self._own.latest if self._own else kind.invent(self._given.seed)
        return WalkScene(Player(Walk(scenario, self._given.suited_to(scenario))))

    @property
    def player(self) -> Player:
        """Of the walk on the stage, or the last that was."""
        return self.walking.player

    @property
    def walk(self) -> Walk:
        return self.player.walk

    @property
    def _racing(self) -> bool:
        return isinstance(self.scene, Race)

    @property
    def beat(self) -> Beat | None:
        return self.telling.beat if self.telling else None

    @property
    def kinds(self) -> list[type[Scenario]]:
        """Of scenario, a tab each. A lesson has no tabs, so its first frame need not wait for them."""
        from tui_mcmc.scenarios.catalogue import SCENARIOS

        return list(SCENARIOS.values())

    @property
    def tab(self) -> int:  # type: ignore[override]
        scenario = self.walk.scenario if self.scene is self.walking else None
        return next((index for index, kind in enumerate(self.kinds) if isinstance(scenario, kind)), -1)

    def body(self) -> Iterable[Widget]:
        yield self.stage

    def status(self) -> Sequence[Text | str]:
        return self.scene.status()

    def working(self) -> bool:
        return self.scene.moving and self.scene.ends

    def _put_on(self, scene: Scene) -> None:
        scene.follow(self.scene)
        self.scene = scene
        if isinstance(scene, WalkScene):
            self.walking = scene

    @property
    def _notes(self) -> Sequence[str]:
        return self.walk.scenario.notes if self.scene is self.walking and not self._racing else ()

    def _words(self, width: int, height: int) -> Card:
        if self.prompt and self.prompt.rows:
            return self.prompt.card(width, height)
        return self.telling.card(self.scene) if self.telling else notes_card(self._notes)

    def _rows_of_words(self) -> int:
        width, height = self.app.size
        if self.prompt and self.prompt.rows:
            return min(self.prompt.rows, self.room.height - 1)
        if self.telling:
            lines = 2 if width >= 80 else min(160 // max(width - 8, 1) + 1, height // 2 - 1)
        else:
            lines = len(wrap(" ".join(self._notes), max(width - 4, 1))[: height // 8])
        return lines + 2 if lines and height >= 10 else 0

    def _layout(self, width: int, height: int) -> Layout:
        return self.scene.layout(width, height)

    def _arrange(self) -> None:
        words = self._rows_of_words()
        width, height = self.room.width, max(self.room.height - words, 1)
        layout = self._layout(width, height)
        self._panels = {panel.name: panel for panel in panels_of(layout)}
        places = arrange(
            self._panels.get(self.zoomed, layout),
            width,
            height,
            self.beat.lit if self.beat else self.scene.lit,
        )
        if words:
            places.append(
                Place(
                    Panel("words", self._words),
                    0,
                    height,
                    width,
                    words,
                    Frame(bool(self.prompt and self.prompt.rows)),
                )
            )
        self.stage.show(places)

    def on_mount(self) -> None:
        self._arrange()
        self.set_timer(0.3, Thread(target=_prepare, args=[not self.app.is_headless], daemon=True).start)

    def on_resize(self) -> None:
        self.paint()

    def paint(self, afresh: bool = False) -> None:
        self._arrange()
        super().paint(afresh)

    def advance(self, seconds: float, until: float) -> bool:
        moving, behind = self.scene.moving, self.scene.advance(seconds, until)
        if moving and not self.scene.moving:
            self.paint()
        return behind

    def animate_frame(self) -> None:
        """Frames are offered only while the line has room for them, so a long gap means a slow line."""
        now = monotonic()
        gap, self._offered_at = now - self._offered_at, now
        if not self.scene.moving:
            return
        if gap > SCARCE:
            self.scene.cut()
        if not self.scene.moving:
            self.paint()
        elif now >= self._drawn_at + 1 / self.scene.frames:
            self._drawn_at = max(self._drawn_at + 1 / self.scene.frames, now - 1 / self.scene.frames)
            self.draw_frame()

    def draw_frame(self) -> None:
        self._arrange()
        self.stage.animate_frame()
        if (status := self.status()) != self._status:
            self._status = status
            self.top.repaint()

    def action_zoom(self) -> None:
        chosen = self.beat.lit if self.beat and self.beat.lit else "map"
        chosen = chosen if chosen in self._panels else next(iter(self._panels))
        self.zoomed = "" if self.zoomed in self._panels else chosen

    def action_zoom_next(self) -> None:
        names = list(self._panels)
        self.zoomed = names[(names.index(self.zoomed) + 1) % len(names) if self.zoomed in names else 0]

    def action_speed(self, by: int) -> None:
        self.scene.change_speed(by)


def _prepare(for_good: bool) -> None:
    """Modules last for good. Left among what Python sweeps for garbage, they stall a frame by 50 ms."""
    for module in SOON_NEEDED:
        import_module(module)
    if for_good:
        gc.freeze()
        gc.enable()  # the command holds it off while it launches
