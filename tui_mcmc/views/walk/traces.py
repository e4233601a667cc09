"""The trace and the autocorrelation of the map's first dial."""

import numpy as np
from rich.text import Text

from tui_mcmc.axis import Axis
from tui_mcmc.sampling.diagnostics import autocorrelation
from tui_mcmc.views.card import Card
from tui_mcmc.views.palette import HUES
from tui_mcmc.views.traces import Traces
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.walk import RECENT, Walk

LAGS = 50


def _recent(walk: Walk) -> np.ndarray:
    """(steps, walkers)."""
    return walk.scenario.guesses(np.array([walk.position, *(step.position for step in walk.recent)]))[
        1:, :, 0
    ]


def trace_card(player: Player, width: int, height: int) -> Card:
    walk, dial = player.walk, player.walk.scenario.axes[0]
    shown = min(2 * width, RECENT)
    values = _recent(walk)[-shown:]
    numbers, last = np.arange(walk.steps - len(values), walk.steps), max(walk.steps, shown)
    roles = ["walker"] if values.shape[1] == 1 else HUES[:4]
    lines = [(numbers, chain, role) for chain, role in zip(values.T, roles, strict=False)]
    plot = Traces(lines, Axis(last - shown, last), dial, width, height)
    return Card(Text.assemble("Trace", (f" {dial.name}, step by step", "caption")), plot)


def memory_card(player: Player, width: int, height: int) -> Card:
    title = Text.assemble("Autocorrelation", (" how long it remembers", "caption"))
    values = _recent(player.walk)
    lines = []
    if len(values) > 2:
        alike = autocorrelation(values[..., None], LAGS)[:, 0]
        lines = [([0, LAGS], [0, 0], "faint"), (np.arange(len(alike)), alike, "footprint")]
    return Card(title, Traces(lines, Axis(0, LAGS), Axis(-0.3, 1), width, height), "steps apart")
