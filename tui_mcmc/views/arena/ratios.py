"""A contender's runs over the baseline's: every pairing."""

import math

import numpy as np
from rich.text import Text

from tui_mcmc.arena.statistics.metrics import METRICS
from tui_mcmc.arena.statistics.pairs import Pair
from tui_mcmc.arena.words import times
from tui_mcmc.core.figures import figure
from tui_mcmc.views.arena.boxes import log_axis
from tui_mcmc.views.arena.scene import ArenaScene, Cells, grid, titled, win_cells
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot.marks import Balance, Plot, Rule
from tui_mcmc.views.plot.terminal import draw

_NO_RIVAL = "There is no contender: name a second sampler."


def ratio_plot(pair: Pair, scene: ArenaScene) -> Plot | None:
    """Swapping the two samplers mirrors the picture. It is None where there are no ratios."""
    ratios = pair.log_ratios() / math.log(10)
    if not len(ratios):
        return None
    low, high = min(ratios.min(), -0.3 * ratios.max(), -0.05), max(ratios.max(), -0.3 * ratios.min(), 0.05)
    left, right = (
        (pair.baseline, pair.contender) if pair.metric.higher_is_better else (pair.contender, pair.baseline)
    )
    bars = Balance(ratios, pair.mean_log_ratio / math.log(10), scene.named(left), scene.named(right))
    axis = log_axis([np.array([low, high])], f"{pair.metric.title}, as a ratio")
    return Plot(axis, marks=[Rule(0, "faint"), bars])


def ratio_card(name: str, scene: ArenaScene, width: int, height: int) -> Card:
    if scene.pairs is None:
        return Card("Ratios", Text(_NO_RIVAL, "muted"))
    pair = scene.pairs[name]
    title = Text.assemble(
        titled(pair.metric.title, ""),
        scene.label(pair.contender),
        (" ÷ ", "caption"),
        scene.label(pair.baseline),
    )
    if not (plot := ratio_plot(pair, scene)):
        return Card(title, Text(f"No ratios: {pair.reason or 'no run has a figure'}.", "muted"))
    note = f"▼ mean log ratio {figure(pair.mean_log_ratio, 0.1, signed=True)}"
    return Card(title, draw(plot, width, height), note)


def ratio_table(scene: ArenaScene, width: int) -> Card:
    if scene.pairs is None:
        return Card("Against the baseline", Text(_NO_RIVAL, "muted"))
    rows: Cells = []
    for name, pair in scene.pairs.items():
        ratio = pair.mean_log_ratio
        between = f"{times(ratio)} {'more' if ratio > 0 else 'less'}" if math.isfinite(ratio) else ""
        between = "the same" if abs(ratio) < 0.005 else between
        within = times(pair.within) if math.isfinite(pair.within) else ""
        log = figure(ratio, 0.1, signed=True) if math.isfinite(ratio) else ""
        rows.append([METRICS[name].title, log, between, within, *win_cells(pair)])
    title = Text.assemble(scene.label(pair.contender), (" against ", "caption"), scene.label(pair.baseline))
    body = grid(
        [" ", "log ratio", "between", "within", "wins (95%)", " ", " "], rows, width, spare=(5, 1, 6, 3)
    )
    return Card(title, body, "within: how much one sampler's runs vary")
