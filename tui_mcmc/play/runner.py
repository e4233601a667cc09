"""A walk that is paced by its work, and its column on the screen."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from rich.text import Text

from tui_mcmc.core.figures import count
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.views.card import Card
from tui_mcmc.views.glyphs import meter
from tui_mcmc.views.layout import Panel, Stack
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.histogram import footprints_plot
from tui_mcmc.views.walk.map import map_card, map_dials, shared_gutter
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.walk import METROPOLIS, Settings, Walk

BATCH = 64  # Metropolis's steps at a time
SHOWN_SPEED = 300  # the map goes by a player's speed, and at this one it draws no trail


class Worth(NamedTuple):
    alike: float  # to the exact answer, in the first dial
    ess: float  # the least of any dial


class Runner:
    """Work is counted in scores, with warm-up included."""

    def __init__(self, scenario: Scenario, settings: Settings) -> None:
        self.walk = Walk(scenario, settings.suited_to(scenario), metered=True)
        self.player = Player(self.walk, SHOWN_SPEED, revealed=True)

    @property
    def title(self) -> str:
        settings = self.walk.settings
        length = f" × {settings.leapfrog_steps}" * (settings.method == "hmc")
        return settings.title + (f", step {settings.size:g}{length}" if settings.size else "")

    def work_towards(self, scores: float) -> None:
        """Take a few steps. It stops after the same one, however the way there is cut up."""
        walk = self.walk
        steady = walk.settings.method == METROPOLIS
        walk.take(min(max(int((scores - walk.work) / walk.settings.walkers), 1), BATCH) if steady else 1)
        self.player.halt()

    def standing(self, fresh: bool = True) -> Worth:
        walk, name = self.walk, self.player.shown.name
        judged = walk.diagnostics(fresh)
        alike = (
            exact(walk.scenario).likeness(name, walk.footprints.quantities[name]) if walk.footprints else 0
        )
        return Worth(alike, judged.worst_ess if judged and not judged.stuck.any() else 0.0)

    def to_dict(self) -> dict[str, Any]:
        walk = self.walk
        counts = {
            "scores": round(walk.work),
            "steps": walk.steps,
            "divergences": walk.diverged,
            "warming": walk.warming,
        }
        return {
            "sampler": walk.settings.method,
            "walkers": walk.settings.walkers,
            **counts,
            **self.standing()._asdict(),
        }

    def column(self, name: str, role: str, height: int, readout: Callable[[int, int], Card]) -> Stack:
        """The map, whose panel has that `name`, over the histogram and a `readout` of two lines."""
        bars = [Panel(f"{name} histogram", self._histogram, 4, every=0.3, joined=True)] * (height >= 14)
        below = Panel(f"{name} readout", readout, cells=4)
        return Stack([Panel(name, partial(self._map, role), 9), *bars, below])

    def _map(self, role: str, width: int, height: int) -> Card:
        card = map_card(self.player, width, height, keyed=height >= 12)
        urgent = self.walk.warming or self.walk.diverged
        names = map_dials(self.walk.scenario)
        return Card(Text(self.title, role), card.body, card.note if urgent else Text(names, "caption"))

    def _histogram(self, width: int, height: int) -> Card:
        canvas = draw(footprints_plot(self.player), width, height, shared_gutter(self.player))
        title = Text.assemble(("Footprints", "footprint"), (f" {self.player.shown.name}", "caption"))
        return Card(title, canvas, Text("line: exact", "exact"))

    def readout(self, role: str, best: float, fresh: bool, width: int, height: int) -> Card:
        """`best` is the ESS that fills its bar."""
        (alike, ess), room = self.standing(fresh), max(width - 12, 1)
        lines = [
            Text.assemble((f"{alike:>4.0%}", "strong"), " alike  ", meter(alike, room, role)),
            Text.assemble("ESS ", (f"{ess:<8,.0f}", "strong"), meter(ess / max(best, 1), room, role)),
        ]
        if self.walk.warming:
            lines = [Text("Warming up: nothing counts yet", "faint")]
        title = count(round(self.walk.work), "score")
        return Card(title, Text("\n", no_wrap=True).join(lines), count(self.walk.steps, "step"))
