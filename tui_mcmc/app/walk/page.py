"""The walk's screen: what each key does to the walk, and the story that can drive it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from textwrap import wrap
from threading import Thread
from typing import Any, ClassVar

import numpy as np
from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.binding import BindingType
from textual.widget import Widget

from tui_mcmc.app.page import Page
from tui_mcmc.app.walk.controls import STORY_KEYS, WALK_KEYS
from tui_mcmc.app.walk.panels import Panels
from tui_mcmc.core.figures import count
from tui_mcmc.core.out import unused, write_table
from tui_mcmc.core.series import Series
from tui_mcmc.scenarios.catalogue import SCENARIOS
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.views.card import Card
from tui_mcmc.views.walk.help import explanation
from tui_mcmc.views.walk.map import guess_at
from tui_mcmc.views.walk.readouts import STEP_SIZES, size_at
from tui_mcmc.views.walk.words import notes_card, story_card
from tui_mcmc.walk.own import Own
from tui_mcmc.walk.player import SPEEDS, Player
from tui_mcmc.walk.story import BEATS, Beat, Story
from tui_mcmc.walk.walk import METROPOLIS, Settings, Walk

KINDS = list(SCENARIOS.values())
CROWDS = (1, 4, 32)
LEAST_DATA, MOST_DATA = 1 / 4, 64
# For R-hat, ESS and the traces. They are loaded once the first frame is out, before anything waits for them.
SOON_NEEDED = ("scipy.special", "scipy.fft", "plotext")


class WalkPage(Page):
    """Without `own`, the data is made up."""

    BINDINGS: ClassVar[list[BindingType]] = [*STORY_KEYS, *WALK_KEYS]

    def __init__(
        self,
        settings: Settings,
        kind: type[Scenario] = ChangePoint,
        own: Own | None = None,
        beat: int | None = None,
    ) -> None:
        super().__init__()
        self._own, self._given = own, settings
        self.story: Story | None = None
        self.beat: Beat | None = None  # None during the story too, once the user has taken over
        self.beat_index = -1  # the last beat told
        self.panels = Panels(lambda: self.player, self._words)
        self.player = Player(Walk(own.latest if own else kind.invent(settings.seed), settings))
        self.tab = KINDS.index(type(self.walk.scenario))
        if beat is not None:
            self.action_story(beat)

    @property
    def walk(self) -> Walk:
        return self.player.walk

    @property
    def _viewed(self) -> Own | None:
        """The user's data, if that is what is on view."""
        return self._own if self._own and self._own.latest is self.walk.scenario else None

    def body(self) -> Iterable[Widget]:
        return self.panels.widgets()

    def tabs(self) -> Sequence[str]:
        return [kind.title for kind in KINDS]

    def status(self) -> Sequence[Text | str]:
        return [self.walk.settings.title, f"seed {self.walk.settings.seed}"]

    def explain(self) -> RenderableType:
        return explanation()

    def answer(self) -> tuple[Scenario, int]:
        own, walk = self._own, self.walk
        return (own.latest, own.seed) if own else (walk.scenario, walk.settings.seed)

    def working(self) -> bool:
        return self.player.moving and np.isfinite(self.player.stop_at)

    def _words(self, width: int, height: int) -> Card:
        if self.story:
            return story_card(self.beat, self.beat_index, BEATS)
        return notes_card(self.walk.scenario.notes)

    def _arrange(self) -> None:
        (width, height), notes = self.app.size, " ".join(self.walk.scenario.notes)
        if self.story:
            lines = 2 if width >= 80 else min(160 // max(width - 8, 1) + 1, height // 2 - 1)
        else:
            lines = len(wrap(notes, max(width - 4, 1))[: height // 8])
        self.panels.arrange(self.player, width, height, lines and lines + 2, self.beat)

    def on_mount(self) -> None:
        self._arrange()
        self.set_timer(0.3, Thread(target=lambda: [*map(import_module, SOON_NEEDED)], daemon=True).start)

    def on_resize(self) -> None:
        self.paint()

    def paint(self, afresh: bool = False) -> None:
        self._arrange()
        super().paint(afresh)

    def advance(self, seconds: float, until: float) -> bool:
        moving, behind = self.player.moving, self.player.advance(seconds, until)
        if moving and not self.player.moving:
            self.paint()
        return behind

    def animate_frame(self) -> None:
        self.panels.animate(self.player)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("turn_beat", "skip"):
            return bool(self.story)
        if action == "resume":
            return not self.story and self.beat_index >= 0
        if action in ("play", "pause"):
            return self.player.moving == (action == "pause")
        if action == "next_change":
            return bool(self._viewed and self._viewed.has_more_changes)
        return (
            self.walk.scenario.has_priors if action == "prior" else super().check_action(action, parameters)
        )

    # The story

    def action_story(self, index: int = 0) -> None:
        self.story = Story(self._given, ChangePoint.invent(self._given.seed))
        self._tell(self.story, index)

    def _tell(self, story: Story, index: int) -> None:
        self.beat, self.beat_index = story.beat(index), index
        self.player = self.beat.player
        self.tab = KINDS.index(type(self.walk.scenario))

    def action_turn_beat(self, by: int) -> None:
        if self.story and self.beat_index + by < BEATS:
            self._tell(self.story, max(self.beat_index + (by if self.beat or by > 0 else 0), 0))
        else:
            self.action_skip()

    def action_resume(self) -> None:
        self.action_story(self.beat_index)

    def action_skip(self) -> None:
        self._take_over()
        self.story, self.player.playing = None, True

    def _take_over(self) -> None:
        """The user's keys move the walk from here on, so the beat's words may no longer hold."""
        if self.beat:
            self.beat, self.player = None, self.player.released()

    # The walk

    def _start(self, scenario: Scenario | None = None, **changes: Any) -> None:
        self._take_over()
        scenario, settings = scenario or self.walk.scenario, replace(self.walk.settings, **changes)
        self.player = self.player.on(Walk(scenario, settings.suited_to(scenario)))
        self.tab = KINDS.index(type(scenario))

    def action_tab(self, index: int) -> None:
        if index < len(KINDS):
            self.action_skip()
            own = self._own and self._own.seen_as(KINDS[index])
            self._start(own or KINDS[index].invent(self.walk.settings.seed))

    def action_play(self) -> None:
        if self.player.playing and not self.player.moving:  # the beat is over: walk on
            self._take_over()
        self.player.toggle()

    action_pause = action_play

    def action_one_step(self) -> None:
        self._take_over()
        self.player.step()

    def action_speed(self, by: int) -> None:
        self.player.speed = self.player.pace = _next(SPEEDS, self.player.speed, by)

    def action_step_size(self, by: int) -> None:
        self._resize(_next(STEP_SIZES, self.walk.settings.step_size, by))

    def _resize(self, size: float) -> None:
        if self.walk.settings.method != METROPOLIS:
            self.say("This sampler tunes its own steps. Press m until Metropolis to set them yourself.")
        elif size != self.walk.settings.step_size:
            self._take_over()
            self.walk.resize(size)
            self.player.halt()

    def action_reveal(self) -> None:
        self.player.revealed = not self.player.revealed

    def action_trace(self) -> None:
        self.player.tracing = not self.player.tracing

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

        return self.save(write)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        for name in ("map", "walk"):
            pane = self.panels.panes[name]
            x, y = event.screen_x - pane.region.x - 2, event.screen_y - pane.region.y - 1
            width, height = pane.inside
            if not (event.button and pane.display and 0 <= x < width and 0 <= y < height):
                continue
            if name == "walk" and y == 0:
                self._resize(size_at(x, width))
            elif name == "map":
                self._take_over()
                self.walk.drop(guess_at(self.walk.scenario, x, y, width, height))
                self.player.halt()
            self.paint()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self.on_mouse_down(event)  # type: ignore[arg-type]


def _next(values: Sequence[float], value: float, by: int) -> float:
    """The neighbour of `value` among `values`, up or down."""
    return next((other for other in values[::by] if by * (other - value) > 0), value)


def demo(seed: int) -> WalkPage:
    return WalkPage(Settings(seed))


def open_chart(series: Series, seed: int) -> WalkPage:
    return WalkPage(Settings(seed), own=Own(series, seed))
