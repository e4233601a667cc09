"""The map: the ground, the footprints, the trail and the walkers, as the camera sees them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import count
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.views.card import Card
from tui_mcmc.views.palette import GROUND, HEAT
from tui_mcmc.views.plot.canvas import gutter_for
from tui_mcmc.views.plot.marks import (
    Caption,
    Dots,
    Flock,
    Hill,
    KeyEntry,
    Line,
    Mark,
    Plot,
    Symbols,
    Terrain,
    Words,
)
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.motion import DEPTHS, colours, places, step_marks, trails
from tui_mcmc.walk.camera import whole_map
from tui_mcmc.walk.player import Player

WARMUP_MARKS = 128  # at most, or many walkers' first climb would hide the ground
FEW = 40  # footprints, up to which each is a bead
KEYED = 5  # rows, from which the map can spare one to name its marks
TRAILED = 30  # steps a second, over which a trail is a scribble


def shared_gutter(player: Player) -> int:
    """One width of labels for all three plots, so that their columns line up."""
    scenario = player.walk.scenario
    axes = [whole_map(scenario)[1], player.camera.axes[1], scenario.picture and scenario.picture.y]
    return max([5, *(gutter_for(axis, height) for axis in axes if axis for height in (3, 9, 99))])


@lru_cache(maxsize=4)
def _backdrop(scenario: Scenario, shades: int) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    if shades:
        land = scenario.score, exact(scenario).summit - DEPTHS[:shades]
        marks.append(Hill(*land, "exact") if len(scenario.axes) == 1 else Terrain(*land))
    if scenario.diagonal:
        marks += [
            Caption(scenario.diagonal[0], "faint", "top left"),
            Caption(scenario.diagonal[1], "faint", "bottom right"),
        ]
    return tuple(marks)


def guess_at(player: Player, column: int, row: int, width: int, height: int, keyed: bool = False) -> Array:
    """The guess at a cell of the panel."""
    canvas = draw(
        Plot(*player.camera.axes), width, height - (key := keyed and height >= KEYED), shared_gutter(player)
    )
    x, y = canvas.centres()
    return np.array([x[max(column - canvas.gutter, 0)], y[max(row - key, 0)]])[
        : len(player.walk.scenario.axes)
    ]


def map_plot(player: Player, dropping: bool = False) -> Plot:
    """With `dropping`, a new footprint falls from the walker to the histogram below."""
    marks = [] if player.hidden else [*_trodden(player), *step_marks(player)]
    x, y = player.camera.axes
    if lost := player.walk.divergences:
        marks.insert(-1, Symbols(*places(player.walk.scenario, np.array(lost)), "fault", "refused"))
    marks += [Words(*label, "strong") for label in player.labels]
    if dropping and player.falling and player.falling < 0.5:
        across, up = places(player.walk.scenario, player.walk.position[0])
        marks.insert(-1, Words(across, up + 2 * player.falling * (y.low - up), "■", "heat3"))
    shades = round(player.revealed * player.dawn * len(DEPTHS))
    return Plot(x, y, marks, _backdrop(player.walk.scenario, shades))


def map_dials(scenario: Scenario) -> str:
    across, up = (axis.name for axis in whole_map(scenario))
    return f"{across} × {up}" if len(across) > 1 else f"{across} across, {up} up"  # x × y is hard to read


def map_card(player: Player, width: int, height: int, dropping: bool = False, keyed: bool = False) -> Card:
    walk, scenario = player.walk, player.walk.scenario
    about = f"{scenario.about} · " * bool(scenario.about) + map_dials(scenario)
    note = Text()
    if walk.diverged:
        note = Text(f"✗ {count(walk.diverged, 'divergence')}", "refused")
    elif walk.warming and not player.hidden:
        note = Text("warming up", "warmup")
    elif player.revealed and not player.hidden:
        note = Text.assemble("poor ", *zip("░▒▓█", (f"{g}.upper" for g in GROUND[-4:]), strict=True), " good")
    plot = replace(map_plot(player, dropping), key=_key(player) if keyed and height >= KEYED else ())
    canvas = draw(plot, width, height, shared_gutter(player))
    return Card(Text.assemble("Map", (f" {about}", "caption")), canvas, note)


def _key(player: Player) -> list[KeyEntry]:
    tried = (
        KeyEntry("ring", "proposal", "proposal") if player.slow else KeyEntry("cross", "refused", "refused")
    )
    return [
        KeyEntry("ball", "walker", "walker"),
        KeyEntry("bead", "footprints", "footprint"),
        KeyEntry("line", "its path", "proposal") if player.walk.settings.travels else tried,
        KeyEntry("small ring", "warm-up", "warmup"),
        *[KeyEntry("line", "trail", "trail")] * (player.speed <= TRAILED and not player.walk.settings.rolls),
    ]


def _trodden(player: Player) -> Iterator[Mark]:
    walk, scenario = player.walk, player.walk.scenario
    across, up = whole_map(scenario)
    if walk.warmup:
        early = walk.warmup.some(WARMUP_MARKS)
        yield Symbols(early[across.name], early[up.name], "small ring", "warmup")
    if walk.footprints:
        yield from _footprints(player, *walk.footprints.chains(across.name, up.name).transpose(2, 0, 1))
    if scenario.diagonal:
        ends = np.array([across.low, across.high])
        yield Line(ends, ends, "muted")
    if player.speed <= TRAILED:
        yield from trails(player)


def _footprints(player: Player, x: Array, y: Array) -> Iterator[Mark]:
    """Each is (steps, walkers). They are dimmed under a ball that is rolling."""
    if roles := colours(x.shape[1]):
        yield Flock(x, y, roles)
    elif player.slow and player.walk.settings.rolls:
        yield Dots(x.ravel(), y.ravel(), "heat0")
    elif x.size <= FEW:
        yield Symbols(x.ravel(), y.ravel(), "bead", "footprint")
    else:
        yield Dots(x.ravel(), y.ravel(), HEAT)
