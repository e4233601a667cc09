"""The map: the ground, the footprints, the trail and the walkers."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.views.card import Card
from tui_mcmc.views.palette import GROUND, HEAT
from tui_mcmc.views.plot.marks import Caption, Dots, Hill, Line, Mark, Plot, Symbols, Terrain, shade
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.data import shared_gutter
from tui_mcmc.walk.player import Phase, Player

DEPTHS = np.array([18, 12, 8, 5, 3, 1.6, 0.6])  # below the summit, where the ground gets a shade brighter
HILL = 20  # the depth of log score that a one-dial map shows
WARMUP_MARKS = 128  # at most, or many walkers' first climb would hide the ground
TRAIL = 6  # steps


def brightness(scenario: Scenario, scores: Array) -> Any:
    """A level of `GROUND`. It depends on the score alone, so brighter is always uphill."""
    return shade(exact(scenario).summit - DEPTHS, scores)


@lru_cache(maxsize=4)
def _axes(scenario: Scenario) -> tuple[Axis, Axis]:
    summit = exact(scenario).summit
    x, y, *_ = *scenario.axes, Axis(summit - HILL, summit + 1.5, "log score")
    return x, y


@lru_cache(maxsize=4)
def _backdrop(scenario: Scenario, revealed: bool) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    if revealed:
        land = scenario.score, exact(scenario).summit - DEPTHS
        marks.append(Hill(*land, "exact") if len(scenario.axes) == 1 else Terrain(*land))
    if scenario.diagonal:
        marks += [
            Caption(scenario.diagonal[0], "faint", "top left"),
            Caption(scenario.diagonal[1], "faint", "bottom right"),
        ]
    return tuple(marks)


def guess_at(scenario: Scenario, column: int, row: int, width: int, height: int) -> Array:
    """The guess at a cell of the panel."""
    canvas = draw(Plot(*_axes(scenario)), width, height, shared_gutter(scenario))
    x, y = canvas.centres()
    return np.array([x[max(column - canvas.gutter, 0)], y[row]])[: len(scenario.axes)]


def _places(scenario: Scenario, positions: Array, scores: Array | None = None) -> tuple[Any, Any]:
    """Where positions fall on the map. On one dial, the height is the score."""
    guesses = scenario.guesses(positions)
    if len(scenario.axes) > 1:
        return guesses[..., 0], guesses[..., 1]
    flat = guesses.reshape(-1, 1)
    return guesses[..., 0], scenario.score(flat).reshape(guesses.shape[:-1]) if scores is None else scores


def map_plot(player: Player) -> Plot:
    scenario = player.walk.scenario
    marks = [] if player.hidden else list(_walked(player))
    return Plot(*_axes(scenario), marks, _backdrop(scenario, player.revealed))


def map_card(player: Player, width: int, height: int) -> Card:
    walk, scenario = player.walk, player.walk.scenario
    about = scenario.about or " × ".join(axis.name for axis in _axes(scenario))
    note = Text()
    if walk.warming and not player.hidden:
        note = Text("warming up", "warmup")
    elif player.revealed and not player.hidden:
        note = Text.assemble("low ", *zip("░▒▓█", (f"{g}.upper" for g in GROUND[-4:]), strict=True), " high")
    canvas = draw(map_plot(player), width, height, shared_gutter(scenario))
    return Card(Text.assemble("Map", (f" {about}", "caption")), canvas, note)


def _walked(player: Player) -> Iterator[Mark]:
    walk, scenario = player.walk, player.walk.scenario
    across, up = _axes(scenario)
    if walk.warmup:
        early = walk.warmup.some(WARMUP_MARKS)
        yield Symbols(early[across.name], early[up.name], "small ring", "warmup")
    if walk.footprints:
        footprints = walk.footprints.quantities
        yield Dots(footprints[across.name], footprints[up.name], HEAT)
    if scenario.diagonal:
        ends = np.array([across.low, across.high])
        yield Line(ends, ends, "muted")
    if len(walk.recent) and player.speed <= 30:
        last = list(islice(reversed(walk.recent), TRAIL))
        stops = np.array([last[0].position[0], *(step.here[0] for step in last)])
        x, y = _places(scenario, stops)
        yield Line(x[3:], y[3:], "trail.old")
        yield Line(x[:4], y[:4], "trail")
    if ghost := player.ghost:
        yield from _proposal(scenario, ghost, player.phase)
    yield from _walkers(scenario, walk.position, walk.score)


def _proposal(scenario: Scenario, step: Step, phase: Phase) -> Iterator[Mark]:
    if step.shape is not None and len(scenario.axes) > 1:
        turn = np.linspace(0, 2 * np.pi, 48)
        ellipse = step.here[0] + np.column_stack([np.cos(turn), np.sin(turn)]) @ step.shape[0].T
        yield Line(*_places(scenario, ellipse), "proposal")
    if step.path is not None:
        yield Line(*_places(scenario, step.path[0]), "proposal")
    if phase == Phase.SETTLED and step.moved[0]:
        return
    x, y = _places(scenario, step.proposal[0], step.proposal_score[0])
    felt = GROUND[brightness(scenario, step.proposal_score[0])] if phase >= Phase.SCORED else None
    if phase == Phase.SETTLED:
        yield Symbols(x, y, "cross", "refused", felt)
    else:
        yield Symbols(x, y, "ring", "proposal", felt)


def _walkers(scenario: Scenario, positions: Array, scores: Array) -> Iterator[Mark]:
    """The ground under the first walker is lit by its own score, as the ground under its proposal is."""
    x, y = _places(scenario, positions, scores)
    if len(x) > 1:
        yield Symbols(x[1:], y[1:], "bead", "walker", held=True)
    yield Symbols(x[0], y[0], "ball", "walker", GROUND[brightness(scenario, scores[0])], held=True)
