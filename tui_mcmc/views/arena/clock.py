"""Runs against the clock: three ways that go wrong, and one that does not."""

from rich.text import Text

from tui_mcmc.arena.statistics.deadlines import WAYS
from tui_mcmc.arena.statistics.metrics import Spread
from tui_mcmc.axis import Axis
from tui_mcmc.figures import figure
from tui_mcmc.views.arena.scene import Cells, Scene, grid, titled
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot import Plot

STORY = (
    "On the toll road a step costs ten times as much where x is positive. Stop the chains at a deadline, "
    "and the chance of that, one half, comes out wrong, unless each chain's draw count was fixed from its "
    "warm-up."
)
_ABSENT = "This needs runs on the toll road, whose cost depends on position: mcmc-tui arena toll"


def clock_card(scene: Scene, width: int, height: int) -> Card:
    title = Text.assemble(titled("Bias from stopping on the clock", ""), scene.label(scene.chosen))
    if not (clock := scene.chosen.clock):
        return Card(title, Text(_ABSENT, "muted"))
    each = max(min(height // len(WAYS), len(clock) + 2), 1)
    deadlines = list(clock)[:each]
    biases = [bias.mean for row in clock.values() for bias in row]
    axis = Axis(min(*biases, -0.1) - 0.12, max(*biases, 0.1) + 0.12)
    plot = Plot(width, height, axis, gutter=min(max(map(len, WAYS)) + 2, width // 3))
    plot.upright(0, "┊", "exact")
    top = max(height - each * len(WAYS), 0) // 2 + (each - len(deadlines)) // 2
    for place, way in enumerate(WAYS):
        plot.write(-plot.gutter, top + place * each, way.rjust(plot.gutter - 2)[: plot.gutter - 2], "text")
        for row, deadline in enumerate(deadlines, top + place * each):
            bias = clock[deadline][place]
            zero, end, label = plot.column(0), plot.column(bias.mean), f"{deadline} steps"
            plot.write(min(zero, end), row, "━" * (abs(end - zero) + 1), _role(bias))
            plot.write(end, row, "●", _role(bias))
            plot.write(max(zero, end) + 2, row, label, "faint")
    return Card(title, plot, "┊ truth")


def clock_table(scene: Scene, width: int) -> Card:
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
