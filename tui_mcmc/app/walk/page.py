"""The walk's screen: a scene on the stage, the lesson that may direct it, and what each key does."""

import gc
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from textwrap import wrap
from threading import Thread
from time import monotonic
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.widget import Widget

from tui_mcmc.app.page import Page, Report
from tui_mcmc.app.prompts import Menu
from tui_mcmc.app.walk.controls import SCENE_KEYS, STORY_KEYS, WALK_ACTIONS, WALK_KEYS, ZOOM_KEYS
from tui_mcmc.app.walk.stage import Stage
from tui_mcmc.core.figures import count
from tui_mcmc.core.out import unused, write_table
from tui_mcmc.core.result import Result
from tui_mcmc.core.series import Series
from tui_mcmc.lessons.catalogue import LESSONS, STORY
from tui_mcmc.lessons.lesson import Beat
from tui_mcmc.lessons.scene import Scene
from tui_mcmc.lessons.telling import Telling
from tui_mcmc.lessons.walking import WalkScene
from tui_mcmc.scenarios.catalogue import SCENARIOS
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.scenarios.shapes import Shapes
from tui_mcmc.views.card import Card, Frame
from tui_mcmc.views.layout import Panel, Place, arrange, panels_of
from tui_mcmc.views.walk.help import explanation
from tui_mcmc.views.walk.map import guess_at
from tui_mcmc.views.walk.readouts import STEP_SIZES, size_at
from tui_mcmc.views.walk.words import notes_card
from tui_mcmc.walk.camera import Shot
from tui_mcmc.walk.own import Own
from tui_mcmc.walk.player import Player, neighbour
from tui_mcmc.walk.walk import METROPOLIS, Settings, Walk

KINDS = list(SCENARIOS.values())
CROWDS = (1, 4, 32)
LENGTHS = (1, 2, 3, 5, 8, 12, 20, 30, 45, 70, 100)  # leapfrog steps
LEAPFROG_SIZE = 0.2  # where a size set by hand starts from
LEAST_DATA, MOST_DATA = 1 / 4, 64
# For R-hat and ESS. They are loaded once the first frame is out, before anything waits for them.
SOON_NEEDED = ("scipy.special", "scipy.fft")
LESSON_KEPT = "This is free play. Press L to go back to the lesson."
SCARCE = 0.15  # seconds between frames, beyond which easing looks worse than a cut


class WalkPage(Page):
    """Both Learn and Play: one is on the stage, and the other waits as it was left.

    Without `own`, the data is made up. With a `beat`, it opens the `lesson` there.
    """

    BINDINGS: ClassVar[list[BindingType]] = [*STORY_KEYS, *SCENE_KEYS, *WALK_KEYS, *ZOOM_KEYS]

    def __init__(
        self,
        settings: Settings,
        kind: type[Scenario] = ChangePoint,
        own: Own | None = None,
        beat: int | None = None,
        lesson: str = STORY,
    ) -> None:
        super().__init__()
        self._own, self._asked, self._given = own, own, settings
        self.stage = Stage()
        self.telling: Telling | None = None
        self._told: Telling | None = None  # the last, which b goes back to
        self._left_in: dict[str, Scene] = {}  # by place
        self.over_scan = False
        self.zoomed = ""  # the panel that fills the screen
        self._panels: dict[str, Panel] = {}  # the scene's, whether or not one of them is zoomed
        self._offered_at = self._drawn_at = monotonic()
        self.walking = self._fresh_walk(kind)
        self.scene: Scene = self.walking
        self._put_on(self.walking)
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
            self._put_on(self._left_in.pop(place, None) or self._fresh_walk())

    def _leave(self) -> None:
        self._left_in["learn" if self.telling else "play"], self.zoomed = self.scene, ""

    def _fresh_walk(self, kind: type[Scenario] = ChangePoint) -> WalkScene:
        scenario = self._own.latest if self._own else kind.invent(self._given.seed)
        return WalkScene(Player(Walk(scenario, self._given.suited_to(scenario))))

    def take_on(self, own: Own) -> None:
        """Play with a file that was opened in the app."""
        self.arrive("play")
        self._own, self.opened = own, True
        self._put_on(self._fresh_walk())

    @property
    def player(self) -> Player:
        """Of the walk on the stage, or the last that was."""
        return self.walking.player

    @property
    def walk(self) -> Walk:
        return self.player.walk

    @property
    def beat(self) -> Beat | None:
        return self.telling.beat if self.telling else None

    @property
    def _viewed(self) -> Own | None:
        """The user's data, if that is what is on view."""
        return self._own if self._own and self._own.latest is self.walk.scenario else None

    def body(self) -> Iterable[Widget]:
        yield self.stage

    def tabs(self) -> Sequence[str]:
        return [] if self.telling else [kind.title for kind in KINDS]

    def status(self) -> Sequence[Text | str]:
        return self.scene.status()

    def explain(self) -> RenderableType:
        return explanation()

    def answer(self) -> tuple[Scenario, int] | None:
        """Made-up data is of no interest to someone who has opened their own."""
        if own := self._asked:
            return own.latest, own.seed
        if any(page.opened for page in self.shell.pages):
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
        return not self.telling and self.scene is self.walking and not isinstance(self.walk.scenario, Shapes)

    def to_hand_over(self) -> Result:
        from tui_mcmc.scenarios.checked import answer_to

        return answer_to(
            self.walk.scenario, self._own.seed if self._own and self._viewed else self.walk.settings.seed
        )

    def working(self) -> bool:
        return self.scene.moving and self.scene.ends

    # The stage

    def _put_on(self, scene: Scene) -> None:
        scene.follow(self.scene)
        self.scene, self.tab = scene, -1
        if isinstance(scene, WalkScene):
            self.walking = scene
            self.tab = next((i for i, kind in enumerate(KINDS) if isinstance(self.walk.scenario, kind)), -1)

    @property
    def _notes(self) -> Sequence[str]:
        return self.walk.scenario.notes if self.scene is self.walking else ()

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

    def _arrange(self) -> None:
        words = self._rows_of_words()
        width, height = self.room.width, max(self.room.height - words, 1)
        layout = self.scene.layout(width, height)
        self._panels = {panel.name: panel for panel in panels_of(layout)}
        places = arrange(
            self._panels.get(self.zoomed, layout), width, height, self.beat.lit if self.beat else ""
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

    def action_zoom(self) -> None:
        chosen = self.beat.lit if self.beat and self.beat.lit else "map"
        chosen = chosen if chosen in self._panels else next(iter(self._panels))
        self.zoomed = "" if self.zoomed in self._panels else chosen

    def action_zoom_next(self) -> None:
        names = list(self._panels)
        self.zoomed = names[(names.index(self.zoomed) + 1) % len(names) if self.zoomed in names else 0]

    def action_play(self) -> None:
        over = self.player.playing and not (self.player.moving or self.walking.in_prelude)
        if self.scene is self.walking and over:  # walk on
            self._take_over()
        if self.telling and self.scene is not self.walking and self.scene.seconds >= self.scene.lasts:
            self._tell(self.telling)  # there is no more of it, so play it again
        else:
            self.scene.toggle()

    action_pause = action_play

    def action_speed(self, by: int) -> None:
        self.scene.change_speed(by)

    # Which keys apply

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in WALK_ACTIONS and self.scene is not self.walking:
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
        rest = [binding for binding in shared if binding.key.split(",")[0] not in taken]
        first = int(bool(self.telling))
        return [*rest[:first], *own, *rest[first:]]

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

    def _drive(self) -> None:
        """Go on with the same walk, with every panel."""
        self._put_on(self.walking.released())
        self.walking.showing, self.player.playing = None, True

    def _take_over(self) -> None:
        """The user's keys move the walk from here on, so the beat's words may no longer hold."""
        if self.telling and self.beat:
            self.telling.driving = True
            self._put_on(self.walking.released())
            if "walk" not in self._panels:
                self.walking.showing = None

    # The walk

    def _start(self, scenario: Scenario | None = None, **changes: Any) -> None:
        self._take_over()
        scenario, settings = scenario or self.walk.scenario, replace(self.walk.settings, **changes)
        settings, same = settings.suited_to(scenario), scenario is self.walk.scenario
        # An ensemble moves by the gaps between its walkers, so they cannot all start in one place.
        start = self.walk.start if same and settings.method != "ensemble" else None
        player = self.player.on(Walk(scenario, settings, start))
        if same and self.scene is self.walking:
            self.walking.player = player
        else:
            self._put_on(WalkScene(player))

    def action_tab(self, index: int) -> None:
        if index < len(KINDS):
            if self.telling:
                self._drive()
                self.say(LESSON_KEPT)
            self.telling, self.player.playing = None, True
            own = self._own and self._own.seen_as(KINDS[index])
            self._start(own or KINDS[index].invent(self.walk.settings.seed), leapfrog_size=None)

    def action_turn_tab(self, by: int) -> None:
        self.action_tab((self.tab + by) % len(KINDS))

    def action_one_step(self) -> None:
        self._take_over()
        self.player.step()

    def action_step_size(self, by: int) -> None:
        self._resize(neighbour(STEP_SIZES, self.walk.settings.size or LEAPFROG_SIZE, by))

    def _resize(self, size: float) -> None:
        settings = self.walk.settings
        if settings.rolls or settings.method == METROPOLIS:
            self._adjust(**{"leapfrog_size" if settings.rolls else "step_size": size})
        else:
            self.say("This sampler tunes its own steps. Press m until Metropolis to set them yourself.")

    def action_length(self, by: int) -> None:
        settings = self.walk.settings
        length = int(neighbour(LENGTHS, settings.leapfrog_steps, by))
        self._adjust(leapfrog_steps=length, leapfrog_size=settings.size or LEAPFROG_SIZE)

    def _adjust(self, **changes: Any) -> None:
        if replace(self.walk.settings, **changes) != self.walk.settings:
            self._take_over()
            self.walk.adjust(**changes)
            self.player.halt()

    def action_overview(self) -> None:
        self.player.shot = None if self.player.shot == Shot.WHOLE else Shot.WHOLE

    def action_reveal(self) -> None:
        self.player.revealed = not self.player.revealed

    def action_trace(self) -> None:
        self.player.tracing, self.walking.showing = not self.player.tracing, None

    def action_histogram(self) -> None:
        self._take_over()
        self.player.histogram = (self.player.histogram + 1) % len(self.walk.scenario.shown)
        self.player.tracing = False

    def action_reset(self) -> None:
        self._start()

    def action_new_data(self) -> None:
        scenario, seed = self.walk.scenario, self.walk.settings.seed + 1
        if self._viewed:
            self.say(f"This data is made up. Press {self.tab + 1} to go back to your own.")
        self._start(scenario.invent(seed, scenario.size), seed=seed)
        self.player.revealed = False

    def action_amount(self, factor: float) -> None:
        scenario = self.walk.scenario
        if not scenario.truth:
            self.say("Only made-up data can grow and shrink." + " Press d for some." * bool(scenario.picture))
        elif LEAST_DATA <= scenario.size * factor <= MOST_DATA:
            self._start(scenario.resized(self.walk.settings.seed, scenario.size * factor))
        else:
            self.say(f"That is the {'most' if factor > 1 else 'least'} data there is.")

    def action_prior(self) -> None:
        scenario = self.walk.scenario.with_next_prior()
        self._start(self._viewed.keep(scenario) if self._viewed else scenario)

    def action_next_change(self) -> None:
        if self._own:
            self._start(self._own.next_change())

    def action_walkers(self) -> None:
        walkers = next((crowd for crowd in CROWDS if crowd > self.walk.settings.walkers), CROWDS[0])
        self._start(walkers=walkers)

    def action_method(self) -> None:
        self._start(method=self.walk.settings.next_method(self.walk.scenario))

    def action_save(self) -> None:
        if not (kept := len(self.walk.footprints)):
            return self.say("There are no footprints to save yet.")
        table = self.walk.footprints.table()

        def write() -> str:
            write_table(path := unused("footprints.csv"), table)
            return f"{count(kept, 'footprint')} to {path}"

        return self.ask(
            f"Save {count(kept, 'footprint')} to {unused('footprints.csv')}?", lambda: self.save(write)
        )

    def on_mouse_down(self, event: events.MouseDown) -> None:
        for name in ("map", "walk"):
            if self.scene is not self.walking or not (pane := self.stage.panes.get(name)):
                continue
            x, y = event.screen_x - pane.region.x - 2, event.screen_y - pane.region.y - 1
            width, height = pane.inside
            if not (event.button and 0 <= x < width and 0 <= y < height):
                continue
            if name == "walk" and y == 0:
                self._resize(size_at(x, width))
            elif name == "map":
                self._take_over()
                self.walk.drop(guess_at(self.player, x, y, width, height))
                self.player.halt()
            self.paint()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self.on_mouse_down(event)  # type: ignore[arg-type]


def _prepare(for_good: bool) -> None:
    """Modules last for good. Left among what Python sweeps for garbage, they stall a frame by 50 ms."""
    for module in SOON_NEEDED:
        import_module(module)
    if for_good:
        gc.freeze()


def demo(seed: int) -> WalkPage:
    return WalkPage(Settings(seed))


def open_chart(series: Series, seed: int) -> WalkPage:
    page = WalkPage(Settings(seed), own=Own(series, seed))
    page.over_scan = True
    return page
