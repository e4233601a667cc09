"""The wait for the slowest of many chains."""

import numpy as np
from rich.text import Text

from tui_mcmc.arena.statistics.waiting import CROWDS, FEW, Wait
from tui_mcmc.arena.words import brief
from tui_mcmc.core.axis import Axis
from tui_mcmc.views.arena.boxes import box_plot
from tui_mcmc.views.arena.scene import ArenaScene, Cells, grid, titled
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot.marks import Band, Line, LineNames, Mark, Plot, Symbols
from tui_mcmc.views.plot.terminal import draw


def waiting_plot(scene: ArenaScene) -> Plot | None:
    """It is None until some evals have been counted."""
    costly = [one for one in scene.problem.samplers if one.waits and one.waits[0].mean]
    if not costly:
        return None
    waits = [np.array([(wait.mean, wait.sd) for wait in one.waits]).T / one.waits[0].mean for one in costly]
    top = max(max((mean + sd).max() for mean, sd in waits), 1.1)
    low = min(min((mean - sd).min() for mean, sd in waits), 1 - (top - 1) / 10)
    crowds = np.log10(CROWDS)
    marks: list[Mark] = []
    for one, (mean, sd) in zip(costly, waits, strict=True):
        if one is scene.chosen or (scene.chosen not in costly and one is costly[0]):
            marks.append(Band(crowds, mean - sd, mean + sd, "selected"))
        marks.append(Line(crowds, mean, scene.hue(one)))
    for one, (mean, _) in zip(costly, waits, strict=True):
        thin = np.array([wait.thin for wait in one.waits])
        marks.append(Symbols(crowds[~thin], mean[~thin], "ball", scene.hue(one)))
        marks.append(Symbols(crowds[thin], mean[thin], "ring", scene.hue(one)))
    names = [(mean[-1], *scene.named(one)) for one, (mean, _) in zip(costly, waits, strict=True)]
    x, y = Axis(-0.1, 3.6, "chains", "log"), Axis.around([low, top], "× one chain's wait", margin=0.06)
    return Plot(x, y, [*marks, LineNames(crowds[-1], names)])


def waiting_card(scene: ArenaScene, width: int, height: int) -> Card:
    title = titled("The slowest of so many chains", "× one chain's wait")
    if not (plot := waiting_plot(scene)):
        return Card(title, Text("No evals have been counted yet.", "muted"))
    return Card(title, draw(plot, width, height), "shaded: ± sd")


def chains_plot(scene: ArenaScene) -> Plot:
    costs = [one.chain_evals for one in scene.problem.samplers]
    return box_plot(scene, "Evals of each chain", costs, [""] * len(costs))


def chains_card(scene: ArenaScene, width: int, height: int) -> Card:
    return Card(titled("Evals of each chain", "a dot a chain"), draw(chains_plot(scene), width, height))


def waiting_table(scene: ArenaScene, width: int) -> Card:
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
