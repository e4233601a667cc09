"""Where the walker has been, a quantity at a time."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import percent
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot.marks import Caption, Histogram, Plot, Pointer, Rule
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.map import shared_gutter
from tui_mcmc.views.walk.motion import colours
from tui_mcmc.walk.player import Player

PRIOR_POINTS = 1001
BRACKETED = 40  # footprints, from which one lies beyond each end of the central 95%


def histogram_plot(
    values: Array,
    axis: Axis,
    split: float | None = None,
    curve: Array | None = None,
    prior: tuple[Array, Array] | None = None,
    above: float | None = None,
) -> Plot:
    """Bars bright inside the central 95%, or on one side of `split`. `curve` is the exact answer's points."""
    low, high = np.quantile(values, [0.025, 0.975]) if len(values) else (np.nan, np.nan)
    bars = Histogram(values, "footprint", "heat0", (low, high), (low, high), curve, prior)
    if split is None or not axis.low < split < axis.high:
        return Plot(axis, marks=[bars])
    if not len(values):
        return Plot(axis, marks=[Rule(split, "muted"), bars])
    above = float(np.mean(values > split)) if above is None else above
    left = f"← {percent(1 - above)}" + (f" by {axis.say(split - 0.5)}" if axis.timeline else "")
    right = above > 0.5 and not axis.timeline  # the likelier side is lit; in time, the earlier
    return Plot(axis).plus(
        Rule(split, "muted"),
        replace(bars, lit=(split, np.inf) if right else (-np.inf, split)),
        Caption(left, "muted" if right else "footprint", "top left"),
        Caption(f"{percent(above)} →", "footprint" if right else "muted", "top right"),
    )


def _footprints(player: Player) -> Array:
    return player.walk.footprints.quantities.get(player.shown.name, np.empty(0))


@lru_cache(maxsize=4)
def _prior(scenario: Scenario, name: str) -> tuple[Array, Array] | None:
    x = exact(scenario).axes[name].at((np.arange(PRIOR_POINTS) + 0.5) / PRIOR_POINTS)
    parts = scenario.parts(x[:, None])
    return (x, np.exp(parts[1] - parts[1].max())) if parts and np.ptp(parts[1]) else None


def footprints_plot(player: Player) -> Plot:
    """The quantity on show, with the prior if it has a shape, and the exact answer once revealed."""
    scenario, name = player.walk.scenario, player.shown.name
    known, prior = exact(scenario), _prior(scenario, name)
    curve = known.quantities[name] if player.revealed else None
    values, falling, mapped = _footprints(player), player.falling, name == scenario.axes[0].name
    landed = values if falling is None else values[:-1]
    plot = histogram_plot(
        landed, player.camera.axes[0] if mapped else known.axes[name], player.shown.split, curve, prior
    )
    # The first half of a footprint's fall is on the map.
    drop = (float(values[-1]), 2 * falling - 1) if falling and falling >= 0.5 else None
    looks: dict[str, Any] = {
        "bricks": curve is None,
        "falling": drop,
        "owners": colours(player.walk.settings.walkers),
    }
    if len(landed) < BRACKETED:
        looks |= {"lit": None, "bracket": (np.nan, np.nan)}
    plot = replace(plot, marks=[replace(m, **looks) if isinstance(m, Histogram) else m for m in plot.marks])
    if player.revealed and scenario.truth and name in scenario.truth:
        return plot.plus(Pointer(scenario.truth[name], "exact"))
    return plot


def histogram_card(player: Player, width: int, height: int) -> Card:
    scenario, name, values = player.walk.scenario, player.shown.name, _footprints(player)
    note = Text()
    if player.revealed:
        said = f"exact: {exact(scenario).likeness(name, values):.0%} alike" if len(values) else "exact"
        note = Text(said, "exact")
    title = "Where the walker has been" if width > 60 else "Footprints"
    canvas = draw(footprints_plot(player), width, height, shared_gutter(player))
    return Card(Text.assemble(title, (f" {name}", "caption")), canvas, note)
