"""Random darts, Metropolis and HMC on a round hill, with equal work. The walkers start at the first dart.

One yardstick serves all three. Every dial's true mean is 0 and its sd 1, so the mean of n independent guesses
has a squared error of 1/n: an answer is worth one over its own squared error.
"""

from collections.abc import Sequence
from functools import partial
from math import ceil, pi, sqrt

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.lessons.dimensions.grid import REACH
from tui_mcmc.lessons.dimensions.shell import distances, from_summit, rim, seen
from tui_mcmc.lessons.film import Reel, nudged
from tui_mcmc.lessons.pacing import quickening
from tui_mcmc.lessons.scene import Key, Scene
from tui_mcmc.sampling.targets import grounds
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel, Row, Stack
from tui_mcmc.views.plot.canvas import Canvas
from tui_mcmc.views.plot.marks import Dots, Mark, Symbols
from tui_mcmc.walk.player import neighbour
from tui_mcmc.walk.rolling import by_hand

WORK = 5_000  # scores, or gradients
LEAPFROGS = 5  # to a quarter of an orbit, which ends as far as can be from where it began
NUDGE = 2.38  # over √dials: the best there is (Roberts, Gelman and Gilks, 1997)
JUDGED = 100  # means. With fewer dials, the race is run several times over, and the first run is shown
WARMUP = 0.25  # the share of a walker's footprints that is thrown away, though its work counts
SHOWN = 300  # footprints, at most
DIALS = (2, 3, 5, 10, 20, 30, 50, 100)
ROLES = {"Darts": "hue2", "Metropolis": "hue1", "HMC": "hue0"}


class DialRace(Scene):
    lasts, frames = 14.0, 10

    def __init__(self, seed: int, dials: int) -> None:
        self.seed = seed
        self.set_out(dials)

    def set_out(self, dials: int) -> None:
        self.dials = dials
        self.replay()
        ground, (rng, momenta) = grounds.normal(dials), np.random.default_rng(self.seed).spawn(2)
        self._darts = rng.uniform(-REACH, REACH, (WORK, ceil(JUDGED / dials), dials))
        start = self._darts[0]
        self._scores = ground.target.score(self._darts.reshape(-1, dials)).reshape(WORK, -1)
        rolls = by_hand(ground.target, start, momenta, pi / 2 / LEAPFROGS, LEAPFROGS)
        self._nudged = nudged(ground.target, start, self.seed, NUDGE / sqrt(dials), WORK)
        self._rolled = Reel(start, (step.position for step in rolls), WORK // LEAPFROGS)

    @property
    def work(self) -> int:
        return max(int(quickening(self.seconds / self.lasts, WORK, 200)), LEAPFROGS)

    def guesses(self, name: str) -> Array:
        """(guesses, runs, dials)."""
        if name == "Darts":
            return self._darts[: self.work]
        walked = self._rolled.upto(self.work / LEAPFROGS) if name == "HMC" else self._nudged.upto(self.work)
        return walked[1:]

    def worth(self, name: str) -> float:
        """Darts count by their scores, and footprints all alike, after a warm-up."""
        guesses = self.guesses(name)
        if name != "Darts":
            return float(1 / np.mean(guesses[int(WARMUP * len(guesses)) :].mean(0) ** 2))
        weights = np.exp(self._scores[: self.work] - self._scores[: self.work].max(0))
        return float(1 / np.mean(np.einsum("gr,grd->rd", weights / weights.sum(0), guesses) ** 2))

    def on_target(self, name: str) -> float:
        return float(np.mean(distances(self.guesses(name)[:, 0]) < rim(self.dials)))

    def layout(self, width: int, height: int) -> Layout:
        maps = Row(
            [Panel(name, partial(self._map_card, name), every=0.3 * (self.work > 300)) for name in ROLES]
        )
        return Stack([maps, Panel("worth", self._worth_card, cells=5)])

    def _map_card(self, name: str, width: int, height: int) -> Card:
        guesses = self.guesses(name)[:, 0]
        kept = guesses[:: WORK // SHOWN] if name == "Metropolis" else guesses[:SHOWN]
        x, y = seen(np.vstack([kept, guesses[-1]]))
        marks: list[Mark] = [Dots(x, y, ROLES[name]), Symbols(x[-1], y[-1], "ball", "strong")]
        reach = 1.75 * sqrt(self.dials) + 1.5
        return Card(Text(name, ROLES[name]), from_summit(self.dials, reach, marks, width, height))

    def _worth_card(self, width: int, height: int) -> Card:
        worths, canvas = (
            {name: self.worth(name) for name in ROLES},
            Canvas(width, height, Axis(0, 1, kind="bare")),
        )
        for row, (name, worth) in enumerate(worths.items()):
            bar = "■" * round((width - 32) * worth / max(*worths.values(), WORK / LEAPFROGS))
            canvas.write(0, row, f"{name:<11}{bar or '▏'} {_guesses(worth)}", ROLES[name])
            canvas.write(max(width - 14, 18), row, f"{self.on_target(name):4.0%} on target", "muted")
        title = Text.assemble(
            "Worth", (f" after {self.work:,} scores, with ", "caption"), (f"{self.dials} dials", "walker")
        )
        return Card(title, canvas, "in independent guesses")


def _guesses(worth: float) -> str:
    return f"{worth:,.0f}" if worth >= 9.5 else f"{worth:.1f}"


class OpenRace(DialRace):
    """Free play."""

    lasts = 8.0

    def _change(self, by: int) -> None:
        self.set_out(int(neighbour(DIALS, self.dials, by)))

    def _again(self) -> None:
        self.seed += 1
        self.set_out(self.dials)

    def keys(self) -> Sequence[Key]:
        return [
            Key("right", "dials", "More dials", partial(self._change, 1), "←→"),
            Key("left", "", "Fewer dials", partial(self._change, -1), "←"),
            Key("r", "again", "Race again, with fresh dice", self._again),
        ]
