"""Where the walker has been, a quantity at a time."""

import numpy as np
from rich.text import Text

from tui_mcmc.axis import Axis
from tui_mcmc.figures import percent
from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot import Plot
from tui_mcmc.views.walk.data import shared_gutter
from tui_mcmc.walk.player import Player

BRACKETED = 5  # rows, from which one can be spared for the 95% bracket


def histogram_plot(
    values: Array,
    axis: Axis,
    width: int,
    height: int,
    gutter: int | None = None,
    split: float | None = None,
    curve: Array | None = None,
) -> Plot:
    """Bars bright inside the central 95%, or on one side of `split`. `curve` is the exact answer's points."""
    bracket = int(height >= BRACKETED)
    plot = Plot(width, height, axis, gutter=gutter)
    centres = plot.centres()[0]
    bars = axis.histogram(values, plot.columns)
    line = np.zeros(1) if curve is None else axis.histogram(curve, plot.columns)
    scale = (height - bracket) / height / (1.03 * max(bars.max(), line.max()) or 1)
    split = split if split is not None and axis.low < split < axis.high else None
    if split is not None:
        plot.upright(split, "┊", "muted")
    above = float(np.mean(values > split)) if split is not None and len(values) else 0.0
    if len(values):
        low, high = np.quantile(values, [0.025, 0.975])
        inside = (np.arange(plot.columns) >= plot.column(low)) & (
            np.arange(plot.columns) <= plot.column(high)
        )
        bright = inside if split is None else (centres > split) == (above > 0.5)
        plot.bars(bars * scale, np.where(bright, "footprint", "heat0").tolist(), floor=bracket)
        if bracket:
            _bracket(plot, max(plot.column(low), 0), min(plot.column(high), plot.columns - 1))
    if curve is not None:
        heights = np.where(line * scale > 0.004, line * scale + bracket / height, np.nan)
        plot.line(centres, heights, "exact", merge=True)
    if split is not None and len(values):
        left, right = f"← {percent(1 - above)}", f"{percent(above)} →"
        if axis.timeline:
            left += f" by {axis.say(split - 0.5)}"
        plot.write(0, 0, left, "muted" if above > 0.5 else "footprint")
        plot.write(plot.columns - len(right), 0, right, "footprint" if above > 0.5 else "muted")
    return plot


def _bracket(plot: Plot, first: int, last: int) -> None:
    inner = last - first - 1
    if inner >= 5:
        plot.write(first, plot.rows - 1, f"╰{' 95% ':─^{inner}}╯", "muted")
    else:
        plot.write(first, plot.rows - 1, (f"╰{'─' * inner}╯" if inner >= 0 else "╵") + " 95%", "muted")


def histogram_card(player: Player, width: int, height: int) -> Card:
    scenario, (name, split, _) = player.walk.scenario, player.shown
    values = player.walk.footprints.quantities.get(name, np.empty(0))
    known = exact(scenario)
    curve = known.quantities[name] if player.revealed else None
    plot = histogram_plot(values, known.axes[name], width, height, shared_gutter(scenario), split, curve)
    if (parts := scenario.parts(plot.centres()[0][:, None])) and np.ptp(parts[1]):
        x, belief = plot.centres()[0], 0.9 * np.exp(parts[1] - parts[1].max())
        floor = (height >= BRACKETED) / height
        plot.line(x, np.where(belief > 0.02, floor + (1 - floor) * belief, np.nan), "prior", merge=True)
    note = Text()
    if player.revealed:
        note = Text(f"exact: {known.likeness(name, values):.0%} alike" if len(values) else "exact", "exact")
        if scenario.truth and name in scenario.truth:
            plot.write(plot.column(scenario.truth[name]), 0, "▼", "exact")
    title = "Where the walker has been" if width > 60 else "Footprints"
    return Card(Text.assemble(title, (f" {name}", "caption")), plot, note)
