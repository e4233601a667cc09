"""The walk's screen: Learn and Play, the lesson under way, and which keys apply."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from rich.console import RenderableType
from textual import events
from textual.binding import Binding, BindingType

from tui_mcmc.app.page import Report
from tui_mcmc.app.prompts import Menu
from tui_mcmc.app.walk.controls import (
    FREE_PLAY_KEYS,
    SCENE_KEYS,
    SOLO,
    STORY_KEYS,
    WALK_ACTIONS,
    WALK_KEYS,
    ZOOM_KEYS,
)
from tui_mcmc.app.walk.free_play import FreePlayPage
from tui_mcmc.core.result import Result
from tui_mcmc.core.series import Series
from tui_mcmc.lessons.catalogue import LESSONS, STORY
from tui_mcmc.lessons.scene import Scene
from tui_mcmc.lessons.telling import Telling
from tui_mcmc.play.race import Race
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.scenarios.shapes import Shapes
from tui_mcmc.views.walk.help import explanation
from tui_mcmc.walk.own import Own
from tui_mcmc.walk.walk import METROPOLIS, Settings

LESSON_KEPT = "This is free play. Press L to go back to the lesson."


class WalkPage(FreePlayPage):
    """Both Learn and Play: one is on the stage, and the other waits as it was left.

    Without `own`, the data is made up. With a `beat`, it opens the `lesson` there.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        *STORY_KEYS,
        *SCENE_KEYS,
        *WALK_KEYS,
        *FREE_PLAY_KEYS,
        *ZOOM_KEYS,
    ]

    def __init__(
        self,
        settings: Settings,
        kind: type[Scenario] = ChangePoint,
        own: Own | None = None,
        beat: int | None = None,
        lesson: str = STORY,
        scene: Scene | None = None,
    ) -> None:
        super().__init__(settings, kind, own, scene)
        self._asked = own  # by the command
        self._told: Telling | None = None  # the last, which b goes back to
        self._left_in: dict[str, Scene] = {}  # by place
        self.over_scan = False
        if beat is not None:
            self._tell(Telling(lesson, beat))
            self._left_in.clear()

    @property
    def place_name(self) -> str:  # type: ignore[override]
        return "scan" if self.over_scan else "learn" if self.telling else "play"

    def arrive(self, place: str) -> None:
        if place == "learn" and not self.telling:
            if self._told and (left := self._left_in.pop(place, None)):
                self._leave()
                self.telling = self._told
                self._put_on(left)
            else:
                self.action_resume() if self._told else self.action_story()
        elif place == "play" and self.telling:
            self._leave()
            self.telling = None
            self._put_on(self._left_in.pop(place) if place in self._left_in else self._fresh_walk())

    def _leave(self) -> None:
        self._left_in["learn" if self.telling else "play"], self.zoomed = self.scene, ""

    def take_on(self, own: Own) -> None:
        """Play with a file that was opened in the app."""
        self.arrive("play")
        self._own, self.opened = own, True
        self._put_on(self._fresh_walk())

    def tabs(self) -> Sequence[str]:
        return [] if self.telling or self._challenged else [kind.title for kind in self.kinds]

    def explain(self) -> RenderableType:
        return explanation()

    def answer(self) -> tuple[Scenario, int] | None:
        """Made-up data is of no interest to someone who has opened their own."""
        if own := self._asked:
            return own.latest, own.seed
        if self._outcomes() or any(page.opened for page in self.shell.pages):
            return None
        return self.walk.scenario, self.walk.settings.seed

    def report(self) -> Report | None:
        from tui_mcmc.scenarios.checked import Checked, answer_to
        from tui_mcmc.views.chart import chart_report
        from tui_mcmc.views.walk.report import checked_report

        assert self._own
        told = answer_to(self._own.latest, self._own.seed)
        return partial(checked_report, told) if isinstance(told, Checked) else partial(chart_report, told)

    def has_answer(self) -> bool:
        return (
            not self.telling
            and self.scene is self.walking
            and not self._racing
            and not isinstance(self.walk.scenario, Shapes)
        )

    def to_hand_over(self) -> Result:
        from tui_mcmc.scenarios.checked import answer_to

        return answer_to(
            self.walk.scenario, self._own.seed if self._own and self._viewed else self.walk.settings.seed
        )

    def action_play(self) -> None:
        if isinstance(self.scene, Race) and self.scene.finished:
            self._start()
            return
        over = self.player.playing and not (self.player.moving or self.walking.in_prelude)
        if self.scene is self.walking and over:  # walk on
            self._take_over()
        self.scene.toggle()

    action_pause = action_play

    # Which keys apply

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in WALK_ACTIONS and (self.scene is not self.walking or (self._racing and action in SOLO)):
            return False
        match action:
            case "turn_tab":
                return True
            case "turn_beat" | "skip" | "lessons":
                return bool(self.telling)
            case "turn_page":  # arrows move the slider of step sizes wherever it is on view
                return bool(self.beat) and not (self.scene is self.walking and "walk" in self._panels)
            case "resume":
                return not self.telling and bool(self._told)
            case "play" | "pause":
                return self.scene.moving == (action == "pause")
            case "next_change":
                return bool(self._viewed and self._viewed.has_more_changes)
            case "length":
                return self.walk.settings.method == "hmc"
            case "prior":
                return self.walk.scenario.has_priors
        return super().check_action(action, parameters)

    def keys(self) -> list[Binding]:
        """The scene's own come just after Next."""
        own = [
            Binding(k.key, f"scene_key('{k.key}')", k.label, bool(k.label), k.display, tooltip=k.help)
            for k in self.scene.keys()  # noqa: SIM118
        ]
        taken = {binding.key for binding in own}
        shared = super().keys()
        if self.check_action("turn_page", ()):
            shared = [binding for binding in shared if not binding.action.startswith("step_size")]
        if self.telling and self.telling.over:  # the bar is needed for the keys to try
            shared = [replace(b, show=False) if b in STORY_KEYS else b for b in shared]
        if taken & {"left", "right"}:  # the scene has the arrows, which leaves + and -
            shared = [
                replace(b, key="plus", key_display="+-") if b.action == "step_size(1)" else b for b in shared
            ]
        shared = [binding for binding in shared if not self._in_vain(binding.action.partition("(")[0])]
        if isinstance(self.walk.scenario, Shapes):
            shape = {"description": "shape", "tooltip": "Another shape"}
            shared = [replace(b, **shape) if b.action == "new_data" else b for b in shared]  # type: ignore[arg-type]
        rest = [binding for binding in shared if binding.key.split(",")[0] not in taken]
        first = int(bool(self.telling))
        return [*rest[:first], *own, *rest[first:]]

    def _in_vain(self, action: str) -> bool:
        """Whether a key would only say why it cannot work here, and so is not offered."""
        scenario, settings = self.walk.scenario, self.walk.settings
        return {
            "amount": not scenario.truth,
            "histogram": len(scenario.shown) < 2,
            "step_size": not (settings.rolls or settings.method == METROPOLIS),
        }.get(action, False)

    def hear(self, event: events.Key) -> bool:
        if super().hear(event):
            return True
        if not any(key.key == event.key for key in self.scene.keys()):  # noqa: SIM118
            return False
        self.hush()
        self.action_scene_key(event.key)
        self.paint()
        return True

    def action_scene_key(self, name: str) -> None:
        for key in self.scene.keys():  # noqa: SIM118
            if key.key == name:
                key.press()

    # The lesson

    def _tell(self, telling: Telling) -> None:
        self._leave()
        self._left_in.pop("learn", None)
        self.telling = self._told = telling
        self.zoomed = ""
        if stage := telling.beat.stage if telling.beat else telling.lesson.play:
            self._put_on(stage(self._given))
        else:
            self._drive()

    def action_story(self) -> None:
        self._tell(Telling(self._told.name if self._told else STORY))

    def action_lessons(self) -> None:
        """The cursor is on this lesson, or on the next once this one is over."""
        names, told = list(LESSONS), self.telling or Telling(STORY)
        cursor = (names.index(told.name) + told.over) % len(names)
        self.prompt = Menu(
            "Lessons", list(LESSONS.items()), cursor, lambda n: self._tell(Telling(names[n])), "L"
        )

    def action_turn_beat(self, by: int) -> None:
        if not (telling := self.telling):
            return
        if by > 0 and self.scene.waiting and not telling.over:
            self.scene.go_on()
        elif by > 0 and telling.over:
            self.telling = None
        else:
            self._tell(
                Telling(telling.name, max(telling.index + (0 if telling.driving and by < 0 else by), 0))
            )

    action_turn_page = action_turn_beat

    def action_resume(self) -> None:
        if told := self._told:
            self._tell(Telling(told.name, told.index - told.over))

    def action_skip(self) -> None:
        if (telling := self.telling) and telling.lesson.play and not telling.over:
            self._tell(Telling(telling.name, len(telling.lesson.beats)))
            self._told = telling
            return
        if "play" in self._left_in and not (telling and telling.over):
            self.arrive("play")
        elif telling and not telling.over:
            self._drive()
        self.telling = None
        self.say(LESSON_KEPT)

    def action_tab(self, index: int) -> None:
        if index < len(self.kinds):
            if self.telling:
                self._drive()
                self.say(LESSON_KEPT)
            self.telling, self.player.playing = None, True
            own = self._own and self._own.seen_as(self.kinds[index])
            self._start(own or self.kinds[index].invent(self.walk.settings.seed), leapfrog_size=None)

    def action_turn_tab(self, by: int) -> None:
        self.action_tab((self.tab + by) % len(self.kinds))


def demo(seed: int) -> WalkPage:
    return WalkPage(Settings(seed))


def open_chart(series: Series, seed: int) -> WalkPage:
    page = WalkPage(Settings(seed), own=Own(series, seed))
    page.over_scan = True
    return page
