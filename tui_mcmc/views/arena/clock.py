"""Runs against the clock: three ways that go wrong, and one that does not."""

from collections.abc import Mapping, Sequence

from rich.text import Text

from tui_mcmc.arena.statistics.deadlines import WAYS
from tui_mcmc.arena.statistics.metrics import Spread
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import figure
from tui_mcmc.views.arena.scene import ArenaScene, Cells, grid, titled
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot.marks import Lanes, Named, Plot, Rule, Stem
from tui_mcmc.views.plot.terminal import draw

STORY = (
    "On the toll road a step costs ten times as much where x is positive. Stop the chains at a deadline, "
    "and the chance of that, one half, comes out wrong, unless each chain's draw count was fixed from its "
    "warm-up."
)
_ABSENT = "This needs runs on the toll road, whose cost depends on position: mcmc-tui arena toll"


def clock_plot(clock: Mapping[int, Sequence[Spread]]) -> Plot:
    """`clock` has each deadline's biases, one for each of the ways."""
    stems = [
        Stem(lane, place, bias.mean, f"{deadline} steps", _role(bias))
        for place, (deadline, biases) in enumerate(clock.items())
        for lane, bias in enumerate(biases)
    ]
    ends = [stem.x for stem in stems]
    axis = Axis(min(*ends, -0.1) - 0.12, max(*ends, 0.1) + 0.12, "bias")
    return Plot(
        axis, Lanes([Named(way, "text") for way in WAYS], depth=len(clock)), [Rule(0, "exact"), *stems]
    )


def clock_card(scene: ArenaScene, width: int, height: int) -> Card:
    title = Text.assemble(titled("Bias from stopping on the clock", ""), scene.label(scene.chosen))
    if not (clock := scene.chosen.clock):
        return Card(title, Text(_ABSENT, "muted"))
    return Card(title, draw(clock_plot(clock), width, height), "┊ truth")


def clock_table(scene: ArenaScene, width: int) -> Card:
    title = Text.assemble(titled("Bias by deadline", ""), scene.label(scene.chosen))
    if not (clock := scene.chosen.clock):
        return Card(title, Text("No runs on the toll road yet.", "muted"))
    rows: Cells = [
        [way, *(_cell(biases[place]) for biases in clock.values())] for place, way in enumerate(WAYS)
    ]
    headings = [" ", *(f"{deadline} steps" for deadline in clock)]
    return Card(title, grid(headings, rows, width, spare=range(len(clock), 1, -1)), "✗ over 3 se")


def _role(bias: Spread) -> str:
    return "refused" if abs(bias.mean) > 3 * bias.se else "taken"


def _cell(bias: Spread) -> Text:
    mark = "✗" if _role(bias) == "refused" else "✓"
    mean, se = figure(round(bias.mean, 3), 0.01, signed=True), figure(round(bias.se, 3), 0.01)
    return Text.assemble(mean, (f" ± {se} ", "muted"), (mark, _role(bias)))
