"""What is being looked at, and the pieces that every card of the arena uses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from tui_mcmc.arena.comparison import ProblemResult
from tui_mcmc.arena.statistics.metrics import Spread
from tui_mcmc.arena.statistics.pairs import Pair
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.arena.words import brief, chance
from tui_mcmc.core.figures import figure, printable
from tui_mcmc.views.glyphs import meter
from tui_mcmc.views.palette import HUES
from tui_mcmc.views.plot.marks import Lanes, Named

Cells = list[list[Text | str]]

_VERDICTS = {
    "better": ("✓ better", "taken"),
    "worse": ("✗ worse", "refused"),
    "too close to call": ("≈ too close to call", "caution"),
}


@dataclass(frozen=True)
class ArenaScene:
    """`names` is every sampler in the order entered, so that each keeps its colour."""

    problem: ProblemResult
    names: tuple[str, ...]
    place: int = 0  # of the chosen sampler among the problem's
    pointer: bool = False  # whether to point at it

    @property
    def pairs(self) -> dict[str, Pair] | None:
        """The chosen sampler against the baseline; or, if it is the baseline, the first contender."""
        return self.problem.pairs[max(self.place - 1, 0)] if self.problem.pairs else None

    @property
    def chosen(self) -> SamplerRuns:
        return self.problem.samplers[self.place]

    def hue(self, sampler: SamplerRuns) -> str:
        return HUES[self.names.index(sampler.name) % len(HUES)]

    def named(self, sampler: SamplerRuns) -> Named:
        return Named(printable(sampler.title), self.hue(sampler))

    @property
    def lanes(self) -> Lanes:
        return Lanes([*map(self.named, self.problem.samplers)], self.place if self.pointer else None)

    def label(self, sampler: SamplerRuns) -> Text:
        return Text(*self.named(sampler))


def titled(title: str, caption: str) -> Text:
    return Text.assemble(title, (f" · {caption}", "caption"))


def give_or_take(spread: Spread) -> Text:
    if not math.isfinite(spread.se) or spread.se <= 1e-9 * abs(spread.mean):
        return Text(brief(spread.mean))
    precision = max(3 * spread.se, abs(spread.mean) / 100)
    return Text.assemble(figure(spread.mean, precision), (f" ± {figure(spread.se, precision)}", "muted"))


def win_cells(pair: Pair | None) -> list[Text | str]:
    """The share of pairings won, as a figure and a bar, and the verdict."""
    if pair is None or pair.reason:
        return ["", "", Text(pair.reason or "" if pair else "baseline", "faint")]
    words, role = _VERDICTS[pair.verdict]
    return [chance(pair), meter(pair.p_better, 16, role), Text(words, role)]


def grid(headings: Sequence[str], rows: Cells, width: int, spare: Sequence[int] = ()) -> Text:
    """A table. A heading that ends in a space is set left. The `spare` columns go when room is short."""
    lines = [[Text(heading.strip(), "muted") for heading in headings]]
    lines += [[Text.assemble(cell) for cell in row] for row in rows]
    widths = {place: max(line[place].cell_len for line in lines) for place in range(len(headings))}
    widths[0] = min(widths[0], max(width // 3, 10))
    for place in spare:
        if sum(widths.values()) + 2 * (len(widths) - 1) > width:
            del widths[place]
    gap = " " * min(max((width - sum(widths.values())) // max(len(widths) - 1, 1), 1), 7)
    for line in lines:
        for place, room in widths.items():
            line[place].truncate(room, overflow="ellipsis")
            line[place].align("left" if headings[place].endswith(" ") else "right", room)
    joined = (Text(gap).join(line[place] for place in widths) for line in lines)
    return Text("\n", no_wrap=True, overflow="ellipsis").join(joined)
