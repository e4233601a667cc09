"""The trace and the autocorrelation of the map's first dial."""

import numpy as np
from rich.text import Text

from tui_mcmc.core.axis import Axis
from tui_mcmc.draws.diagnostics import autocorrelation
from tui_mcmc.views.card import Card
from tui_mcmc.views.palette import WALKERS
from tui_mcmc.views.plot.marks import Band, Line, Mark, Plot, Words
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.walk import RECENT, Walk

LAGS = 50
SCALED = 20  # footprints, from which they set the scale of a trace


def _recent(walk: Walk) -> np.ndarray:
    """(steps, walkers)."""
    return walk.scenario.guesses(np.array([walk.position, *(step.position for step in walk.recent)]))[
        1:, :, 0
    ]


def trace_plot(walk: Walk, steps: int = RECENT) -> Plot:
    """Scaled to the footprints, so the warm-up, which is shaded, may run off it."""
    values, dial = _recent(walk)[-steps:], walk.scenario.axes[0]
    numbers, last = np.arange(walk.steps - len(values), walk.steps) + 1, max(walk.steps, steps)
    scale = walk.footprints.quantities[dial.name] if len(walk.footprints) >= SCALED else values
    if scale.size and np.ptp(scale):
        dial = Axis.around(scale, dial.name, kind=dial.kind, timeline=dial.timeline)
    marks: list[Mark] = []
    names = []
    if len(values) and walk.counted_from >= numbers[0]:
        warm = np.array([numbers[0] - 1, walk.counted_from])
        marks.append(Band(warm, np.full(2, dial.low), np.full(2, dial.high), "selected"))
        names.append(Words(warm.mean(), dial.low, "warm-up", "muted"))
    roles = ["walker"] if values.shape[1] == 1 else WALKERS
    marks += [Line(numbers, chain, role, "among") for chain, role in zip(values.T, roles, strict=False)]
    return Plot(Axis(last - steps, last, "step"), dial, [*marks, *names])


def trace_card(player: Player, width: int, height: int) -> Card:
    plot, dial = trace_plot(player.walk, min(3 * width, RECENT)), player.walk.scenario.axes[0]
    title = Text.assemble("Trace", (f" {dial.name}, step by step", "caption"))
    return Card(title, draw(plot, width, height))


def memory_plot(walk: Walk) -> Plot:
    plot, values = Plot(Axis(0, LAGS, "steps apart"), Axis(-0.3, 1, "autocorrelation")), _recent(walk)
    if len(values) <= 2:
        return plot
    alike = autocorrelation(values[..., None], LAGS)[:, 0]
    return plot.plus(Line([0, LAGS], [0, 0], "faint"), Line(np.arange(len(alike)), alike, "footprint"))


def memory_card(player: Player, width: int, height: int) -> Card:
    title = Text.assemble("Autocorrelation", (" its memory", "caption"))
    plot = memory_plot(player.walk)
    return Card(title, draw(plot, width, height), plot.x.name)
