"""A contender's runs over the baseline's: every pairing."""

import math

import numpy as np
from rich.text import Text

from tui_mcmc.arena.statistics.metrics import METRICS
from tui_mcmc.arena.words import times
from tui_mcmc.figures import figure
from tui_mcmc.views.arena.boxes import log_axis
from tui_mcmc.views.arena.scene import Cells, Scene, grid, one_cell_each, titled, win_cells
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot import Plot

_NO_RIVAL = "There is no contender: name a second sampler."


def ratio_card(name: str, scene: Scene, width: int, height: int) -> Card:
    """Swapping the two samplers mirrors the picture."""
    if scene.pairs is None:
        return Card("Ratios", Text(_NO_RIVAL, "muted"))
    pair = scene.pairs[name]
    title = Text.assemble(
        titled(pair.metric.title, ""),
        scene.label(pair.contender),
        (" ÷ ", "caption"),
        scene.label(pair.baseline),
    )
    ratios = pair.log_ratios() / math.log(10)
    if not len(ratios):
        return Card(title, Text(f"No ratios: {pair.reason or 'no run has a figure'}.", "muted"))
    low, high = min(ratios.min(), -0.3 * ratios.max(), -0.05), max(ratios.max(), -0.3 * ratios.min(), 0.05)
    plot = Plot(width, height, log_axis([np.array([low, high])]))
    span = 1 if len(ratios) > 32 * plot.columns else 2  # columns to a bin
    bins = (np.arange(plot.columns) - plot.column(0)) // span + plot.columns
    found = bins[(plot.x.share(ratios) * plot.columns).astype(int)]
    counts = np.bincount(found, minlength=2 * plot.columns)[bins]
    left, right = (
        (pair.baseline, pair.contender) if pair.metric.higher_is_better else (pair.contender, pair.baseline)
    )
    tallest = max(height - 2, 1) / height
    heights = np.maximum(tallest * counts / counts.max(), (counts > 0) / (8 * height))
    plot.upright(0, "┊", "faint")
    plot.bars(heights, [scene.hue(left if x < 0 else right) for x in plot.centres()[0]])
    if height > 2:
        room = max(plot.columns // 2 - 10, 1)
        ahead = f"{one_cell_each(right.title)[:room]} wins →"
        plot.write(0, 0, f"← {one_cell_each(left.title)[:room]} wins", scene.hue(left))
        plot.write(plot.columns - len(ahead), 0, ahead, scene.hue(right))
        plot.write(plot.column(pair.mean_log_ratio / math.log(10)), 1, "▼", "strong")
    return Card(title, plot, f"▼ mean log ratio {figure(pair.mean_log_ratio, 0.1, signed=True)}")


def ratio_table(scene: Scene, width: int) -> Card:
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
