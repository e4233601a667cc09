"""The list of samplers, the race, the typed formula and the challenges.

The last two are loaded when they are asked for, to keep the first frame quick.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tui_mcmc.app.page import Report
from tui_mcmc.app.prompts import Menu
from tui_mcmc.app.walk.driving import DrivingPage
from tui_mcmc.lessons.scene import Scene
from tui_mcmc.lessons.walking import WalkScene
from tui_mcmc.play.race import SIDES, Race
from tui_mcmc.sampling.catalogue import SAMPLERS
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.views.bars import Hint
from tui_mcmc.views.layout import Layout
from tui_mcmc.views.walk.layout import Showing, walk_layout
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.walk import Walk, methods_for

if TYPE_CHECKING:
    from tui_mcmc.app.walk.editor import Editor
    from tui_mcmc.play.outcome import Outcome

BESIDE_TABS = ("race", "unrace", "formula", "challenges")
TYPING_SPEED = 300  # steps a second, at which footprints cover a new ground between keys


class FreePlayPage(DrivingPage):
    _editor: "Editor | None" = None
    _typed: str | None = None  # the last formula that could be walked
    _earlier: "tuple[Outcome, ...]" = ()  # of challenges that have left the stage

    @property
    def _challenged(self) -> bool:
        return hasattr(self.scene, "outcome")

    @property
    def _typing(self) -> "Editor | None":
        return self._editor if self._editor is self.prompt else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        free = not self.telling or self.telling.over
        match action:
            case "race" | "unrace":
                on_a_map = free and self.scene is self.walking and not self._challenged
                return on_a_map and self._racing == (action == "unrace")
            case "formula" | "challenges":
                return free
            case "give_up":
                return self._challenged
            case "tab" | "new_data":
                return not self._challenged
        return super().check_action(action, parameters)

    def beside_tabs(self) -> list[Hint]:
        return [hint for hint in self.hints() if hint.action in (*BESIDE_TABS, "back")]

    def _way_back(self) -> Callable[[], None]:
        """To undo whatever a list or the editor has put on the stage."""
        scene, walking, player, aside = self.scene, self.walking, self.player, self._set_aside
        telling, driving = self.telling, bool(self.telling and self.telling.driving)

        def go_back() -> None:
            self.walking, walking.player, self._set_aside, self.telling = walking, player, aside, telling
            if telling:
                telling.driving = driving
            self._put_on(scene)

        return go_back

    def action_method(self) -> None:
        """It moves on at once, as well as opening the list, since tours press m to reach a sampler."""
        names, settings = methods_for(self.walk.scenario), self.walk.settings
        sides = self.scene.sides if isinstance(self.scene, Race) else [settings]
        side = f" for the {SIDES[self.scene.chosen]}" if isinstance(self.scene, Race) and sides[1:] else ""
        self.prompt = menu = Menu(
            f"Sampler{side}",
            [(SAMPLERS[name].title, SAMPLERS[name].about) for name in names],
            key="m",
            preview=lambda index: self._start(method=names[index], walkers=sides[0].walkers),
            cancel=self._way_back(),
        )
        menu.scripted = False
        menu.move_to(names.index(settings.method) + 1)

    def action_race(self) -> None:
        self.telling, self.zoomed = None, ""
        self._put_on(Race.against(self.walk.scenario, self.walk.settings))

    def action_unrace(self) -> None:
        """Go on alone with the chosen side's sampler."""
        self._put_on(WalkScene(Player(Walk(self.walk.scenario, self.walk.settings), revealed=True)))

    action_give_up = action_unrace

    # The formula

    def action_formula(self) -> None:
        from tui_mcmc.app.walk.editor import Editor

        typed = getattr(self.walk.scenario, "text", self._typed)
        self.prompt = self._editor = Editor(typed, self._walk_on, self._way_back())
        self.telling, self.zoomed = None, ""
        self._editor.catch_up()

    def _walk_on(self, ground: Scenario) -> None:
        self._typed = getattr(ground, "text", None)
        self._start(ground, leapfrog_size=None)
        if not self._racing:
            self.player.revealed, self.player.playing, self.player.speed = True, True, TYPING_SPEED

    def hear_paste(self, text: str) -> None:
        if self._typing:
            self._typing.insert(text)

    def _layout(self, width: int, height: int) -> Layout:
        if self._typing and self._typing.massless:
            return self._typing.massless
        if self._typing and not self._racing:
            return walk_layout(self.player, width, height, Showing(("map",)))
        return super()._layout(width, height)

    def animate_frame(self) -> None:
        if self._typing and self._typing.catch_up():
            self.paint()
        super().animate_frame()

    # The challenges

    def action_challenges(self) -> None:
        from tui_mcmc.play.challenges import CHALLENGES

        listed, passed = list(CHALLENGES.values()), {o.challenge for o in self._outcomes() if o.passed}

        def begin(index: int) -> None:
            self.telling, self.zoomed = None, ""
            self._put_on(listed[index].begin(self._given.seed))

        entries = [(each.name, each.task + " ✓" * (each.name in passed)) for each in listed]
        cursor = next((index for index, each in enumerate(listed) if each.name not in passed), 0)
        self.prompt = Menu("Challenges", entries, cursor, begin, "C")

    def _put_on(self, scene: Scene) -> None:
        self._earlier = tuple(self._outcomes())
        super()._put_on(scene)

    def _outcomes(self) -> "list[Outcome]":
        """The best at each challenge."""
        now = getattr(self.scene, "outcome", lambda: None)()
        tries = sorted(filter(None, [*self._earlier, now]), key=lambda outcome: outcome.reached)
        return list({outcome.challenge: outcome for outcome in tries}.values())

    def reports(self) -> list[Report]:
        return [*super().reports(), *(outcome.report for outcome in self._outcomes())]
