"""The islands from the side. A floor is a whole number of rows, so that floors can be counted."""

import numpy as np

from tui_mcmc.core.axis import Axis
from tui_mcmc.lessons.islands.voyage import TALLEST, Hop, Variant, Voyage
from tui_mcmc.lessons.looks import WALKER
from tui_mcmc.lessons.pacing import eased, through
from tui_mcmc.views.palette import GROUND
from tui_mcmc.views.plot.canvas import SYMBOLS, Canvas

# Shares of a step, by which the coin has fallen, the dice has picked, the way is tried and the walker lands.
FLIPPED, PICKED, TRIED, LANDED = 0.2, 0.42, 0.6, 0.85
LIT, DIM = 5, 2  # levels of ground. Every other floor is one brighter
LABEL = 8  # columns that an island needs, to have its figures
SHORE, PILE = 0.4, 0.2  # half the width of an island and of its pile, where islands are 1 apart


class Seascape:
    """x counts islands and y counts floors, over a row of sea. `close` zooms in between two islands."""

    def __init__(self, voyage: Voyage, width: int, height: int, on: float = 0, close: float = 0) -> None:
        self.voyage, islands = voyage, len(voyage.heights)
        self.storey = max((height - 2) // TALLEST, 1)  # rows to a floor
        reach = width / max((width - 4) // islands, 1) / 2
        middle, reach = (1 - close) * (islands - 1) / 2 + close * on, (1 - close) * reach + close * 0.93
        up = Axis(-1 / self.storey, (height - 1) / self.storey, kind="bare")
        self.canvas = Canvas(width, height, Axis(middle - reach, middle + reach, kind="bare"), up, 0)
        self.across, self.up = self.canvas.centres()
        self.labelled = width >= LABEL * islands
        self.tops = np.array(voyage.heights, float)  # where the walker stands: on the roof, or on the pile
        self.canvas.write(0, height - 1, "~" * width, "frame")

    def _row(self, floor: float) -> int:
        """The upper middle row of a floor."""
        return self.canvas.rows - 1 - round(floor * self.storey) + (self.storey - 1) // 2

    def _above(self, height: float) -> int:
        return max(self.canvas.rows - 2 - round(height * self.storey), 0)

    def _say(self, x: float, row: int, text: str, role: str) -> None:
        self.canvas.write(self.canvas.column(x) - len(text) // 2, row, text, role)

    def _columns(self, island: int, half: float = SHORE) -> np.ndarray:
        return abs(self.across - island - 1e-6) < half

    def land(self, lit: tuple[int, ...] | None = None, risen: float = 1) -> None:
        """Islands that are not `lit` are in the dark."""
        for island, height in enumerate(self.voyage.heights):
            shown, bright = min(height, round(risen * TALLEST)), lit is None or island in lit
            inside = ((self.up > 0) & (self.up < shown))[:, None] & self._columns(island)
            self.canvas.shade(inside * ((LIT if bright else DIM) + self.up[:, None].astype(int) % 2), GROUND)
            if shown and self.labelled and (left := int(self._columns(island).argmax())):
                self.canvas.write(left, self._above(shown) + 1, f"{shown}", "strong" if bright else "muted")

    def piles(self) -> None:
        """A visit is a floor high, until the piles hold as much as the islands do. Then they keep to that."""
        voyage, canvas = self.voyage, self.canvas
        floors = np.array(voyage.visits) * min(sum(voyage.heights) / max(sum(voyage.visits), 1), 1)
        heights = sum(pile * self._columns(island, PILE) for island, pile in enumerate(floors))
        canvas.bars(heights * self.storey / canvas.rows, "footprint", floor=1)
        self.tops = np.maximum(self.tops, floors)
        if self.labelled and voyage.steps > sum(voyage.heights):
            for island, shares in enumerate(zip(voyage.shares, voyage.truth, strict=True)):
                found, truth = (f"{share:.0%}" for share in shares)
                column = canvas.column(island)
                canvas.write(column - 4, canvas.rows - 1, f"{found:>4}", "footprint")
                canvas.write(column, canvas.rows - 1, f" {truth:<3}", "exact")

    def walker(self, island: int) -> None:
        self._say(island, self._above(self.tops[island]), WALKER, "walker")

    def step(self, hop: Hop, share: float) -> None:
        """The coin, the dice and the crossing, when this `share` of the step has passed."""
        way, height = hop.proposal - hop.here, self.tops[hop.here]
        settled, hopped = share > TRIED, eased(through(share, TRIED, LANDED))
        outcome = ("taken" if hop.moved else "refused") if settled else "proposal"
        if share > FLIPPED and self.voyage.rule in {Variant.METROPOLIS, Variant.NO_STAYS}:
            self._plank(hop, share, outcome)
        top = self._above(height)
        if settled:
            column = self.canvas.column(hop.here) + (-8 if way > 0 and hop.here else 3)
            self.canvas.write(column, top, "✓ move" if hop.moved else "✗ stay", outcome)
        elif share > FLIPPED / 3 and not settled:
            self._say(hop.here + 0.36 * way, top, "──→" if way > 0 else "←──", "proposal")
        if hop.moved:
            # It clears the higher roof before it crosses, and drops only once it is over.
            there = self.tops[hop.proposal]
            climbed = through(hopped, 0, 0.5) if there > height else through(hopped, 0.5, 1)
            x, y = hop.here + way * hopped, height + (there - height) * climbed
        else:
            x, y = hop.here + 0.3 * way * np.sin(np.pi * hopped), height
        self._say(x, self._above(y), WALKER, "walker")

    def _plank(self, hop: Hop, share: float, role: str) -> None:
        """A diamond sinks from the roof to the floor picked, and a plank runs out from there."""
        height, way = self.voyage.heights[hop.here], hop.proposal - hop.here
        row = self._row(round(height - (height - hop.floor) * through(share, FLIPPED, PICKED)))
        start = self.canvas.column(hop.here + way * (SHORE - 0.1) - 0.01)
        length = round(through(share, PICKED, TRIED) * abs(self.canvas.column(hop.proposal) - start))
        self.canvas.write(start + 1 if way > 0 else start - length, row, "━" * length, role)
        self.canvas.write(start, row, SYMBOLS["diamond"], "strong")

    def tallies(self, here: int, proposal: int, most: int) -> None:
        """On each floor, a bar for the tries at this crossing, and whether they lead across."""
        columns, rightward = np.flatnonzero(self._columns(here)), proposal > here
        room = len(columns) - 12
        for floor, tries in enumerate(self.voyage.tries(here, proposal) if room > 0 else (), 1):
            across, row = floor <= self.voyage.heights[proposal], self._row(floor)
            bar = "■" * round(room * tries / max(most, 1))
            role = "taken" if across else "refused"
            if rightward:
                self.canvas.write(columns[-2] - len(bar), row, bar, role)
                self.canvas.write(columns[2], row, f"{tries:>6,}", "strong")
                self.canvas.write(columns[-1] + 1, row, " ─→" if across else " ✗", role)
            else:
                self.canvas.write(columns[2], row, bar, role)
                self.canvas.write(columns[-7], row, f"{tries:>6,}", "strong")
                self.canvas.write(columns[0] - 3, row, "←─ " if across else " ✗ ", role)

    def point_at(self, island: int) -> None:
        for side in (-0.3, 0.29):
            self._say(island + side, self._above(self.voyage.heights[island]), SYMBOLS["pointer"], "key")
