"""The trace and the autocorrelation of the map's first dial."""

import numpy as np
from rich.text import Text

from tui_mcmc.core.axis import Axis
from tui_mcmc.draws.diagnostics import autocorrelation
from tui_mcmc.views.card import Card
from tui_mcmc.views.palette import HUES
from tui_mcmc.views.plot.marks import Line, Plot
from tui_mcmc.views.traces import Traces
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.walk import RECENT, Walk

LAGS = 50


def _recent(walk: Walk) -> np.ndarray:
    """(steps, walkers)."""
    return walk.scenario.guesses(np.array([walk.position, *(step.position for step in walk.recent)]))[
        1:, :, 0
    ]


def trace_plot(walk: Walk, steps: int = RECENT) -> Plot:
    values = _recent(walk)[-steps:]
    numbers, last = np.arange(walk.steps - len(values), walk.steps), max(walk.steps, steps)
    roles = ["walker"] if values.shape[1] == 1 else HUES[:4]
    lines = [Line(numbers, chain, role) for chain, role in zip(values.T, roles, strict=False)]
    return Plot(Axis(last - steps, last, "step"), walk.scenario.axes[0], lines)


def trace_card(player: Player, width: int, height: int) -> Card:
    plot, dial = trace_plot(player.walk, min(2 * width, RECENT)), player.walk.scenario.axes[0]
    title = Text.assemble("Trace", (f" {dial.name}, step by step", "caption"))
    return Card(title, Traces(plot, width, height))


def memory_plot(walk: Walk) -> Plot:
    plot, values = Plot(Axis(0, LAGS, "steps apart"), Axis(-0.3, 1, "autocorrelation")), _recent(walk)
    if len(values) <= 2:
        return plot
    alike = autocorrelation(values[..., None], LAGS)[:, 0]
    return plot.plus(Line([0, LAGS], [0, 0], "faint"), Line(np.arange(len(alike)), alike, "footprint"))


def memory_card(player: Player, width: int, height: int) -> Card:
    title = Text.assemble("Autocorrelation", (" how long it remembers", "caption"))
    plot = memory_plot(player.walk)
    return Card(title, Traces(plot, width, height), plot.x.name)
