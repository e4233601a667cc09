"""The map: the ground, the footprints, the trail and the walkers."""

from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from rich.text import Text

from tui_mcmc.axis import Axis
from tui_mcmc.sampling.step import Step
from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.scenario import Quantities, Scenario
from tui_mcmc.views.card import Card
from tui_mcmc.views.palette import GROUND, HEAT
from tui_mcmc.views.plot import Plot
from tui_mcmc.views.walk.data import shared_gutter
from tui_mcmc.walk.player import Phase, Player

DEPTHS = np.array([18, 12, 8, 5, 3, 1.6, 0.6])  # below the summit, where the ground gets a shade brighter
HILL = 20  # the depth of log score that a one-dial map shows
WARMUP_MARKS = 128  # at most, or many walkers' first climb would hide the ground
TRAIL = 6  # steps


def brightness(scenario: Scenario, scores: Array) -> Any:
    """A level of `GROUND`. It depends on the score alone, so brighter is always uphill."""
    return np.searchsorted(exact(scenario).summit - DEPTHS, np.nan_to_num(scores, nan=-np.inf))


@lru_cache(maxsize=4)
def backdrop(scenario: Scenario, width: int, height: int, revealed: bool) -> Plot:
    summit = exact(scenario).summit
    hill = len(scenario.axes) == 1
    y = Axis(summit - HILL, summit + 1.5, "log score") if hill else scenario.axes[1]
    plot = Plot(width, height, scenario.axes[0], y, shared_gutter(scenario))
    if revealed and hill:
        across, heights = plot.centres(1, 2)
        scores = scenario.score(across[:, None])
        plot.ground(np.maximum(brightness(scenario, scores), 2) * (heights[:, None] <= scores))
        fine = plot.centres(2)[0]
        plot.line(fine, scenario.score(fine[:, None]), "exact")
    elif revealed:
        guesses = np.stack(np.meshgrid(*plot.centres(2, 2)), -1).reshape(-1, 2)
        scores = scenario.score(guesses).reshape(2 * plot.rows, plot.columns, 2).max(2)
        plot.ground(brightness(scenario, scores))
    if scenario.diagonal:
        plot.write(1, 0, "B is better", "faint")
        plot.write(plot.columns - 12, plot.rows - 1, "A is better", "faint")
    return plot


def guess_at(scenario: Scenario, column: int, row: int, width: int, height: int) -> Array:
    """The guess at a cell of the panel."""
    plot = backdrop(scenario, width, height, False)
    x, y = plot.centres()
    return np.array([x[max(column - plot.gutter, 0)], y[row]])[: len(scenario.axes)]


def _places(scenario: Scenario, positions: Array, scores: Array | None = None) -> tuple[Any, Any]:
    """Where positions fall on the map. On one dial, the height is the score."""
    guesses = scenario.guesses(positions)
    if len(scenario.axes) > 1:
        return guesses[..., 0], guesses[..., 1]
    flat = guesses.reshape(-1, 1)
    return guesses[..., 0], scenario.score(flat).reshape(guesses.shape[:-1]) if scores is None else scores


def _prints(plot: Plot, footprints: Quantities) -> tuple[Any, Any]:
    return footprints[plot.x.name], footprints[plot.y.name]


def map_card(player: Player, width: int, height: int) -> Card:
    walk, scenario = player.walk, player.walk.scenario
    plot = backdrop(scenario, width, height, player.revealed).copy()
    title = Text.assemble("Map", (" " + (scenario.about or f"{plot.x.name} × {plot.y.name}"), "caption"))
    if player.hidden:
        return Card(title, plot)
    if walk.warmup:
        plot.marks(*_prints(plot, walk.warmup.some(WARMUP_MARKS)), "∘", "warmup")
    if walk.footprints:
        plot.dots(*_prints(plot, walk.footprints.quantities), HEAT)
    if scenario.diagonal:
        ends = np.array([plot.x.low, plot.x.high])
        plot.line(ends, ends, "muted")
    if len(walk.recent) and player.speed <= 30:
        last = list(islice(reversed(walk.recent), TRAIL))
        stops = np.array([last[0].position[0], *(step.here[0] for step in last)])
        x, y = _places(scenario, stops)
        plot.line(x[3:], y[3:], "trail.old")
        plot.line(x[:4], y[:4], "trail")
    if ghost := player.ghost:
        _draw_proposal(plot, scenario, ghost, player.phase)
    _draw_walkers(plot, scenario, walk.position, walk.score)
    note = Text("warming up", "warmup") if walk.warming else Text()
    if player.revealed and not walk.warming:
        note = Text.assemble("low ", *zip("░▒▓█", (f"{g}.upper" for g in GROUND[-4:]), strict=True), " high")
    return Card(title, plot, note)


def _draw_proposal(plot: Plot, scenario: Scenario, step: Step, phase: Phase) -> None:
    if step.shape is not None and len(scenario.axes) > 1:
        turn = np.linspace(0, 2 * np.pi, 48)
        ellipse = step.here[0] + np.column_stack([np.cos(turn), np.sin(turn)]) @ step.shape[0].T
        plot.line(*_places(scenario, ellipse), "proposal")
    if step.path is not None:
        plot.line(*_places(scenario, step.path[0]), "proposal")
    if phase == Phase.SETTLED and step.moved[0]:
        return
    x, y = _places(scenario, step.proposal[0], step.proposal_score[0])
    glyph, role = ("×", "refused") if phase == Phase.SETTLED else ("○", "proposal")
    felt = GROUND[brightness(scenario, step.proposal_score[0])] if phase >= Phase.SCORED else None
    plot.mark(x, y, glyph, role, felt)


def _draw_walkers(plot: Plot, scenario: Scenario, positions: Array, scores: Array) -> None:
    """The ground under the first walker is lit by its own score, as the ground under its proposal is."""
    x, y = _places(scenario, positions, scores)
    x, y = (np.clip(v, axis.at(0.001), axis.at(0.999)) for v, axis in ((x, plot.x), (y, plot.y)))
    plot.marks(x[1:], y[1:], "•", "walker")
    plot.mark(x[0], y[0], "●", "walker", GROUND[brightness(scenario, scores[0])])
