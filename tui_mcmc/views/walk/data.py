"""The data, with the guess and a fan of plausible guesses drawn on it."""

from functools import lru_cache

import numpy as np
from rich.text import Text

from tui_mcmc.figures import figure, printable
from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.scenario import DICE, Picture, Quantities, Scenario, Sketch
from tui_mcmc.views.card import Card
from tui_mcmc.views.glyphs import meter
from tui_mcmc.views.plot import Plot, gutter_for
from tui_mcmc.walk.player import Phase, Player

FAN = 24


@lru_cache(maxsize=8)
def shared_gutter(scenario: Scenario) -> int:
    """One width of labels for all three plots, so that their columns line up."""
    axes = [*scenario.axes[1:], *([scenario.picture.y] if scenario.picture else [])]
    return max([5, *(gutter_for(axis, height) for axis in axes if axis for height in (3, 9, 99))])


@lru_cache(maxsize=4)
def points_plot(picture: Picture, width: int, height: int, gutter: int | None = None) -> Plot:
    plot = Plot(width, height, picture.x, picture.y, gutter)
    if picture.points and height >= 8 and len(picture.points[0]) <= 1.6 * width:
        plot.marks(*picture.points, "•", "data")
    elif picture.points:
        plot.dots(*picture.points, "data")
    if picture.line:
        plot.line(*picture.line, "data")
    return plot


def over_fan(plot: Plot, scenario: Scenario, fan: Quantities) -> Plot:
    """The plot with a fan of plausible guesses behind it."""
    under = plot.blank()
    if fan and (sketch := scenario.sketch(fan)):
        under.line(sketch.x, sketch.y, "heat0")
    under.cover(plot)
    return under


def label(plot: Plot, picture: Picture) -> Plot:
    for x, y, text in picture.labels:
        column = min(max(plot.column(x), 0), plot.columns - 1)
        start = column - len(text) - 1 if column > plot.columns / 2 else column
        plot.write(max(start, 0), plot.row(y), f"{text} ◆" if start < column else f"◆ {text}", "data")
    return plot


def data_card(player: Player, width: int, height: int) -> Card:
    walk, scenario = player.walk, player.walk.scenario
    if not scenario.picture:
        return Card("Data", "")
    plot = points_plot(scenario.picture, width, height, shared_gutter(scenario)).copy()
    note = Text()
    if not player.hidden:
        if player.phase < Phase.SETTLED and player.card and np.isfinite(player.card.proposal_score[0]):
            _draw_guess(plot, scenario, player.card.proposal[:1], "proposal")
        _draw_guess(plot, scenario, walk.position[:1], "walker")
        note = score_meter(player, width)
    title = Text.assemble("Data", (f" {printable(scenario.picture.caption)}", "caption"))
    title.truncate(max(width - note.cell_len - 3, 4), overflow="ellipsis")
    plot = over_fan(plot, scenario, walk.footprints.some(FAN))
    return Card(title, label(plot, scenario.picture), note)


def _draw_guess(plot: Plot, scenario: Scenario, position: Array, role: str) -> None:
    # The dials that are not on the map are drawn afresh at each spot, and hold still while the walker does.
    dice = [np.random.default_rng(position.view(np.uint64).ravel())] * DICE
    sketch = scenario.sketch(scenario.quantities(position, dice))
    if not sketch:
        return
    if role == "walker" and sketch.spread is not None:
        _band(plot, sketch, sketch.spread)
    plot.line(sketch.x, sketch.y, role, merge=True)
    if scenario.aligned:
        plot.upright(scenario.guesses(position)[0, 0], "┃" if role == "walker" else "┊", role)


def _band(plot: Plot, sketch: Sketch, spread: Array) -> None:
    known = np.isfinite(sketch.y[0])
    middle, half = (np.interp(plot.centres()[0], sketch.x[0, known], v[0, known]) for v in (sketch.y, spread))
    plot.band(middle - half, middle + half)


def score_meter(player: Player, width: int) -> Text:
    """Full at the summit. Where the prior is on show, a meter each for fit and prior, which multiply."""
    scenario, score = player.walk.scenario, float(player.walk.score[0])
    parts = scenario.parts(scenario.guesses(player.walk.position[:1]))
    everywhere = scenario.parts(scenario.axes[0].at(np.linspace(0, 1, 101))[:, None])
    if not (parts and everywhere):
        bar = _meter(score, exact(scenario).summit, max(width // 6 - 2, 3), "walker")
        return Text.assemble("log score " if width > 60 else "score ", bar, " ", (figure(score, 1.0), "text"))
    meters = []
    for name, role, part, best in zip(("fit", "prior"), ("walker", "prior"), parts, everywhere, strict=True):
        bar, value = _meter(part[0], best.max(), max(width // 10 - 2, 2), role), np.exp(part[0])
        digits = f"{value:.2g}" if value >= 0.01 else f"{value:.0e}".replace("e-0", "e-")
        meters.append(Text.assemble(f"{name} ", bar, (f" {digits:>5}" * (width > 60), "text")))
    return Text(" × ").join(meters)


def _meter(score: float, summit: float, width: int, role: str) -> Text:
    return meter(1 / (1 + max(summit - score, 0) / 4), width, role)
