"""The scenes on the hills: a run at speed, swaps one at a time, and free play."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import count
from tui_mcmc.lessons.film import Reel
from tui_mcmc.lessons.hills.ladder import EAST, HOT, OWNER, eastern, tempered
from tui_mcmc.lessons.hills.picture import TALL, WIDE, footprints, ladder_card, maps_card, placed, shares_card
from tui_mcmc.lessons.looks import WALKER
from tui_mcmc.lessons.pacing import eased, quickening, through
from tui_mcmc.lessons.scene import Key, Scene
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel, Stack
from tui_mcmc.views.plot.marks import Line, Mark, Symbols, Words
from tui_mcmc.walk.player import neighbour

PAIR, RUNGS = (1.0, HOT), (1.0, 2.7, 7.4, 20.0)
TEMPERATURES = (1.5, 2, 3, 5, 10, 20, 50, 200, 1000)
DRAWN = 24  # walkers, at most, or they would hide the ground
NUDGED, OFFERED = 0.25, 0.55  # shares of a round


@dataclass(eq=False)
class Roaming(Scene):
    """Ever faster, with a map for each temperature."""

    seed: int
    temperatures: tuple[float, ...] = (1.0,)
    walkers: int = 1
    rounds: int = 1_000
    lasts: float = 11
    frames: int = 10
    swaps: bool = True

    def __post_init__(self) -> None:
        self.reel = tempered(self.seed, self.temperatures, self.walkers, self.rounds, self.swaps)

    @property
    def walked(self) -> Array:
        """At the end of each round."""
        return self.reel.upto(2 * quickening(self.seconds / self.lasts, self.rounds, 150))[::2]

    def layout(self, width: int, height: int) -> Layout:
        shares = partial(shares_card, self.temperatures, self.walked)
        return Stack([Panel("maps", self._card), Panel("shares", shares, cells=3 + len(self.temperatures))])

    def _card(self, width: int, height: int) -> Card:
        walked, rungs = self.walked[:, :, :DRAWN], range(len(self.temperatures))
        marks: list[Mark] = [footprints(walked[:, 0], self.rounds)]
        marks += [Symbols(*placed(walked[-1, rung], rung), "ball", "walker") for rung in rungs]
        return maps_card(self.temperatures, marks, width, height)

    def figures(self) -> dict[str, Any]:
        east = self.walked[:, 0, 0, EAST] > 0  # the first walker
        return {
            "steps": len(east) - 1,
            "east": eastern(self.walked[:, :1])[0],
            "crossings": count(int((east[1:] != east[:-1]).sum()), "crossing"),
        }


class Swapping(Scene):
    """The few rounds that lead up to the cold walker's first change of hill, by way of a refused swap."""

    ROUNDS, lasts = 4, 14.0

    def __init__(self, seed: int) -> None:
        reel, end = tempered(seed, PAIR, 1, 5_000), 2 * self.ROUNDS
        while not self._suits(steps := reel.upto(end)[-1 - 2 * self.ROUNDS :, :, 0]):
            end += 2
        self.steps = steps

    @staticmethod
    def _suits(steps: Array) -> bool:
        cold = steps[:, 0]
        return bool((cold[:-1, EAST] < 0).all() and cold[-1, EAST] > 0 and np.ptp(cold[:-1, OWNER]) == 0)

    def layout(self, width: int, height: int) -> Layout:
        return Panel("maps", self._card)

    def _card(self, width: int, height: int) -> Card:
        due = self.ROUNDS * self.seconds / self.lasts
        number = min(int(due), self.ROUNDS - 1)
        before, nudged, after = self.steps[2 * number : 2 * number + 3]
        share, swapped = due - number, after[0, OWNER] != nudged[0, OWNER]
        copies = before + eased(through(share, 0, NUDGED)) * (nudged - before)
        marks: list[Mark] = []
        flown = swapped * eased(through(share, OFFERED, 0.9))
        for rung, copy in enumerate(copies):
            (here, y), (there, _) = placed(copy, rung), placed(copy, 1 - rung)
            role, trail = (("walker", "trail"), ("proposal", "proposal"))[int(copy[OWNER])]
            if share > NUDGED:
                reached = here + through(share, NUDGED, OFFERED - 0.1) * (there - here)
                marks = [Line([here, reached], [y, y], trail), *marks, Symbols(there, y, "ring", role)]
            marks.append(Words(float(here + flown * (there - here)), float(y), WALKER, role))
        if share > NUDGED:
            verdict = (" ✓ swap ", "taken") if swapped else (" ✗ too low: no swap ", "refused")
            marks.append(Words(WIDE, -TALL, *(verdict if share > OFFERED else (" swap? ", "strong"))))
        return maps_card(PAIR, marks, width, height)


class Laddered(Scene):
    """The first quick journey from the cold west, by way of the hottest rung, to the cold east."""

    LONGEST, lasts, frames = 24, 13.0, 5  # steps

    def __init__(self, seed: int) -> None:
        self.steps = self._journey(tempered(seed, RUNGS, 1, 5_000))

    def _journey(self, reel: Reel) -> Array:
        for end in range(2, reel.length, 2):
            steps = reel.upto(end)[-self.LONGEST :, :, 0]
            if steps[-1, 0, EAST] < 0 or steps[-2, 0, OWNER] == steps[-1, 0, OWNER]:
                continue
            rungs = (steps[..., OWNER] == steps[-1, 0, OWNER]).argmax(1)
            start = max(np.flatnonzero(rungs[:-1] == 0), default=-1)
            if steps[start, 0, EAST] < 0 and rungs[start:].max() == len(RUNGS) - 1:
                return steps[start:]
        return steps

    def layout(self, width: int, height: int) -> Layout:
        copies = self.steps[min(int(len(self.steps) * self.seconds / self.lasts), len(self.steps) - 1)]
        return Panel("ladder", partial(ladder_card, RUNGS, copies, int(self.steps[-1, 0, OWNER])))


class Heating(Roaming):
    """Free play. Any change starts the count again."""

    def _again(self, by: int, swaps: bool) -> None:
        hot = self.temperatures[1]
        self.temperatures, self.swaps = (1.0, neighbour(TEMPERATURES, hot, by) if by else hot), swaps
        self.replay()
        self.__post_init__()

    def keys(self) -> Sequence[Key]:
        label = "stop swaps" if self.swaps else "allow swaps"
        return [
            Key("right", "heat", "A hotter map", partial(self._again, 1, self.swaps), "←→"),
            Key("left", "", "A cooler map", partial(self._again, -1, self.swaps), "←"),
            Key("x", label, "Whether the maps may swap walkers", partial(self._again, 0, not self.swaps)),
        ]
