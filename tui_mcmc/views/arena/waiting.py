"""The wait for the slowest of many chains."""

import numpy as np
from rich.text import Text

from tui_mcmc.arena.statistics.waiting import CROWDS, FEW, Wait
from tui_mcmc.arena.words import brief
from tui_mcmc.axis import Axis
from tui_mcmc.views.arena.boxes import box_plot
from tui_mcmc.views.arena.scene import Cells, Scene, grid, one_cell_each, titled
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot import Plot


def waiting_card(scene: Scene, width: int, height: int) -> Card:
    title = titled("The slowest of so many chains", "× one chain's wait")
    costly = [one for one in scene.problem.samplers if one.waits and one.waits[0].mean]
    if not costly:
        return Card(title, Text("No evals have been counted yet.", "muted"))
    waits = [np.array([(wait.mean, wait.sd) for wait in one.waits]).T / one.waits[0].mean for one in costly]
    top = max(max((mean + sd).max() for mean, sd in waits), 1.1)
    low = min(min((mean - sd).min() for mean, sd in waits), 1 - (top - 1) / 10)
    crowds = np.log10(CROWDS)
    plot = Plot(width, height, Axis(-0.1, 3.6, kind="log"), Axis.around([low, top], margin=0.06))
    for one, (mean, sd) in zip(costly, waits, strict=True):
        if one is scene.chosen or (scene.chosen not in costly and one is costly[0]):
            x = plot.centres()[0]
            under, over = (np.interp(x, crowds, edge, np.nan, np.nan) for edge in (mean - sd, mean + sd))
            plot.band(under, over, "selected")
        plot.line(crowds, mean, scene.hue(one))
    taken: set[int] = set()
    for one, (mean, _) in zip(costly, waits, strict=True):
        for x, y, wait in zip(crowds, mean, one.waits, strict=True):
            plot.mark(x, y, "○" if wait.thin else "●", scene.hue(one))
        rows = sorted(set(range(plot.rows)) - taken, key=lambda row: abs(row - plot.row(mean[-1])))
        if rows:
            taken.add(rows[0])
            plot.write(plot.column(crowds[-1]) + 2, rows[0], one_cell_each(one.title), scene.hue(one))
    return Card(title, plot, "shaded: ± sd")


def chains_card(scene: Scene, width: int, height: int) -> Card:
    costs = [one.chain_evals for one in scene.problem.samplers]
    return Card(
        titled("Evals of each chain", "a dot a chain"),
        box_plot(scene, costs, [""] * len(costs), width, height),
    )


def waiting_table(scene: Scene, width: int) -> Card:
    rows: Cells = []
    for one in scene.problem.samplers:
        alone = one.waits[0].mean if one.waits else 0
        cells = [_cell(wait, alone) for wait in one.waits] if alone else [Text("–")] * len(CROWDS)
        rows.append([scene.label(one), brief(alone) if one.waits else "–", *cells])
    body = grid([" ", "evals", *(f"{crowd:,}" for crowd in CROWDS)], rows, width, spare=(1, 6, 4, 2))
    return Card(titled("Expected wait ± sd", "× one chain's"), body, f"○ rests on the {FEW} slowest seen")


def _cell(wait: Wait, alone: float) -> Text:
    sd = f"±{wait.sd / alone:.2f}".replace("±0.", "±.")
    return Text.assemble(("○" * wait.thin, "caution"), f"{wait.mean / alone:.2f}", (sd, "muted"))
