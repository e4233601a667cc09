"""R-hat: four walkers on two hills, and whether they tell the same story.

It is Gelman and Rubin's (1992), in its simplest form. A fit's also cuts each walk in two and uses ranks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import hypot
from typing import Any

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import count
from tui_mcmc.draws.diagnostics import RHAT_LIMIT, rhat_text
from tui_mcmc.lessons.film import nudged
from tui_mcmc.lessons.looks import SHADES
from tui_mcmc.lessons.pacing import eased, quickening, through
from tui_mcmc.lessons.scene import Key, Scene
from tui_mcmc.sampling.targets import grounds
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel, Stack
from tui_mcmc.views.palette import WALKERS
from tui_mcmc.views.plot.canvas import Canvas
from tui_mcmc.views.plot.marks import Hill, Line, Mark, Plot, Words
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.walk.player import neighbour

HILLS = grounds.hills(1, gap=12, share=0.5).target
EAST = Axis(-10, 10)
STARTS = np.array([[-7.0], [5.0], [-5.0], [7.0]])
SHORT, LONG = 1.0, 10.0  # nudges
SIZES = (0.05, 0.2, 1.0, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0)
MARGIN = 10  # columns, for the names of the two bars


@dataclass(eq=False)
class Trapped(Scene):
    """The walkers on the hills, over their traces. A lone walker's other hill stays dark."""

    seed: int
    walkers: int = 4
    size: float = SHORT
    steps: int = 300
    lasts: float = 11
    frames: int = 12

    def __post_init__(self) -> None:
        self.reel = nudged(HILLS, STARTS[: self.walkers], self.seed, self.size, self.steps)

    @property
    def chains(self) -> Array:
        """(steps, walkers)."""
        return self.reel.upto(1 + quickening(self.seconds / self.lasts, self.steps - 1, 100))[..., 0]

    def layout(self, width: int, height: int) -> Layout:
        return Stack([Panel("hills", self._hills_card, 2), Panel("trace", self._trace_card, 3)])

    @property
    def _view(self) -> Axis:
        """The camera pulls back from the first hill when there are more walkers."""
        return Axis(EAST.low, -2 + (self.walkers > 1) * eased(through(self.seconds, 0, 2)) * (EAST.high + 2))

    def _hills_card(self, width: int, height: int) -> Card:
        chains, lone = self.chains, self.walkers == 1

        def known(places: Array) -> Array:
            seen = (places[:, 0] >= chains.min() - 0.2) & (places[:, 0] <= chains.max() + 0.2)
            return np.where(seen | (not lone), np.exp(HILLS.score(places)), np.nan)

        marks: list[Mark] = [Hill(known, SHADES, "exact")]
        tops = known(chains[-1, :, None])
        marks += [
            Words(x, y, "●", role, 1)
            for x, y, role in zip(chains[-1], tops, WALKERS, strict=False)
            if x < self._view.high
        ]
        canvas = draw(Plot(self._view, Axis(0, 1.3, kind="bare"), marks), width, height, 0)
        return Card(Text.assemble("The ground", (" as far as it has been walked" * lone, "caption")), canvas)

    def _trace_card(self, width: int, height: int) -> Card:
        chains = self.chains
        lines = [
            Line(np.arange(len(c)), c, role, "among") for c, role in zip(chains.T, WALKERS, strict=False)
        ]
        title = Text.assemble("Trace", (" east, step by step", "caption"))
        return Card(title, draw(Plot(Axis(0, self.steps), self._view, lines), width, height))


@dataclass(eq=False)
class Judged(Trapped):
    """A lane for each walker, over two bars. The bar that is `building` slides down out of the lanes."""

    building: str = ""

    @property
    def chains(self) -> Array:
        if not self.building:
            return super().chains
        walked = self._through(0, 0.4) if self.building == "within" else 1
        return self.reel.upto(1 + walked * (self.steps - 1))[..., 0]

    def figures(self) -> dict[str, Any]:
        chains = self.chains
        within, between = np.sqrt(chains.var(0, ddof=1).mean()), chains.mean(0).std(ddof=1)
        rhat = hypot(1, between / within) if within else np.inf
        return {"within": within, "between": between, "rhat": rhat, "said": rhat_text(rhat)}

    def _through(self, start: float, end: float) -> float:
        return through(self.seconds / self.lasts, start, end)

    def layout(self, width: int, height: int) -> Layout:
        return Panel("R-hat", self._card)

    def _card(self, width: int, height: int) -> Card:
        canvas, chains = Canvas(width, height, Axis(EAST.low, EAST.high, kind="bare")), self.chains
        lane = max((height - 3) // self.walkers, 1)
        shares = [EAST.histogram(chain, width) for chain in chains.T]
        for walker, (share, role) in enumerate(zip(shares, WALKERS, strict=True)):
            tallest = (lane - 1) / height / (np.max(shares) or 1)
            canvas.bars(share * tallest, role, floor=height - lane * (walker + 1) + 1)
        rows = range(lane - 1, lane * self.walkers, lane)
        self._within(canvas, rows)
        if self.building != "within":
            self._between(canvas, rows)
        title = Text.assemble("Four walkers", (" where each has been", "caption"))
        return Card(title, canvas, f"{count(len(chains) - 1, 'nudge')} of size {self.size:g}")

    def _slide(self, canvas: Canvas, name: str, row: int, middle: float, spread: float, role: str) -> None:
        """A bar of ± `spread`, on its way from a `row` of the lanes to its place beside its `name`."""
        down = eased(self._through(0.55, 0.85)) if self.building == name else 1
        home, figure = canvas.rows - (3 if name == "within" else 2), self.figures()[name]
        spread += down * (figure - spread)
        length = round(2 * spread * canvas.columns / (EAST.high - EAST.low))
        column = round((1 - down) * canvas.column(middle - spread) + down * MARGIN)
        canvas.write(column, round(row + down * (home - row)), "■" * length or "▏", role)
        if down == 1:
            canvas.write(0, home, name, role)
            canvas.write(MARGIN + max(length, 1) + 1, home, f"{figure:.2f}", role)

    def _within(self, canvas: Canvas, rows: range) -> None:
        for row, chain, role in zip(rows, self.chains.T, WALKERS, strict=True):
            middle, spread = chain.mean(), chain.std(ddof=1)
            first, last = canvas.column(middle - spread), canvas.column(middle + spread)
            canvas.write(first, row, "─" * (last - first + 1), role)
            canvas.write(canvas.column(middle), row, "▲", "strong")
            if self.building != "within" or self._through(0.45, 1):
                self._slide(canvas, "within", row, middle, spread, "taken")

    def _between(self, canvas: Canvas, rows: range) -> None:
        figures, building = self.figures(), self.building == "between"
        grown = eased(self._through(0.05, 0.4)) if building else 1
        self._slide(canvas, "between", rows[1], self.chains.mean(), grown * figures["between"], "refused")
        if not building or self._through(0.9, 1):
            sound = figures["rhat"] < RHAT_LIMIT
            said = f"{figures['said']}  " + ("✓ they agree" if sound else "✗ they disagree")
            sum_up = "R-hat".ljust(MARGIN) + "sqrt(1 + (between ÷ within)^2) = "
            canvas.write(0, canvas.rows - 1, sum_up, "text")
            canvas.write(len(sum_up), canvas.rows - 1, said, "strong" if sound else "caution")


class Trying(Judged):
    """Free play."""

    def _again(self, by: int = 0) -> None:
        self.size, self.seed = neighbour(SIZES, self.size, by) if by else self.size, self.seed + (not by)
        self.replay()
        self.__post_init__()

    def keys(self) -> Sequence[Key]:
        return [
            Key("right", "step size", "Longer nudges", partial(self._again, 1), "←→"),
            Key("left", "", "Shorter nudges", partial(self._again, -1), "←"),
            Key("r", "again", "Walk again, with fresh dice", self._again),
        ]
