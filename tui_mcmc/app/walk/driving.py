"""What the walk's keys and the mouse do."""

from dataclasses import replace
from typing import Any

from textual import events

from tui_mcmc.app.walk.staging import StagingPage
from tui_mcmc.core.figures import count
from tui_mcmc.core.out import unused, write_table
from tui_mcmc.lessons.walking import WalkScene
from tui_mcmc.play.race import Race
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.views.walk.map import guess_at
from tui_mcmc.views.walk.readouts import STEP_SIZES, size_at
from tui_mcmc.walk.camera import Shot
from tui_mcmc.walk.own import Own
from tui_mcmc.walk.player import neighbour
from tui_mcmc.walk.walk import METROPOLIS, Walk

CROWDS = (1, 4, 32)
LENGTHS = (1, 2, 3, 5, 8, 12, 20, 30, 45, 70, 100)  # leapfrog steps
LEAPFROG_SIZE = 0.2  # where a size set by hand starts from
LEAST_DATA, MOST_DATA = 1 / 4, 64


class DrivingPage(StagingPage):
    _set_aside = ""  # the sampler that was chosen, while the ground does not suit it

    @property
    def _viewed(self) -> Own | None:
        """The user's data, if that is what is on view."""
        return self._own if self._own and self._own.latest is self.walk.scenario else None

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

    def _start(self, scenario: Scenario | None = None, **changes: Any) -> None:
        self._take_over()
        scenario = scenario or self.walk.scenario
        if isinstance(self.scene, Race):
            self._put_on(self.scene.again(scenario, **changes))
            return
        wanted = replace(
            self.walk.settings, **{"method": self._set_aside or self.walk.settings.method, **changes}
        )
        settings, same = wanted.suited_to(scenario), scenario is self.walk.scenario
        self._set_aside = wanted.method if settings.method != wanted.method else ""
        if self._set_aside and not same:
            self.say(f"This ground has no slope for {wanted.title} to roll on, so Metropolis stands in.")
        # An ensemble moves by the gaps between its walkers, so they cannot all start in one place.
        start = self.walk.start if same and settings.method != "ensemble" else None
        player = self.player.on(Walk(scenario, settings, start))
        if same and self.scene is self.walking:
            self.walking.player = player
        else:
            self._put_on(WalkScene(player))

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
        if self._racing:
            self._start(**changes)
        elif replace(self.walk.settings, **changes) != self.walk.settings:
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
        for name in () if self.prompt or self._racing else ("map", "walk"):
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
                self.walk.drop(guess_at(self.player, x, y, width, height, not self.walking.showing))
                self.player.halt()
            self.paint()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self.on_mouse_down(event)  # type: ignore[arg-type]
