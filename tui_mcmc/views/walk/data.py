"""The data, with the guess and a fan of plausible guesses drawn on it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import figure, printable
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.scenario import DICE, Picture, Quantities, Scenario
from tui_mcmc.tables.limits import MOST_ARMS
from tui_mcmc.views.card import Card
from tui_mcmc.views.glyphs import meter
from tui_mcmc.views.plot.marks import (
    Band,
    Dots,
    KeyEntry,
    Lanes,
    Line,
    Mark,
    Named,
    Pin,
    Plot,
    Rule,
    Symbol,
    Whiskers,
)
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.map import shared_gutter
from tui_mcmc.walk.player import Phase, Player

FAN = 24
ENOUGH = 2000  # footprints, to place a 95% interval to within a column
_NOBODY: Mapping[str, Array] = MappingProxyType({})
_PINS: dict[str, Symbol] = {"walker": "ball", "proposal": "ring"}


@lru_cache(maxsize=4)
def _observed(picture: Picture) -> tuple[Mark, ...]:
    points = [Dots(*picture.points, "data", large=True)] if picture.points else []
    return (*_future(picture), *points, *([Line(*picture.line, "data")] if picture.line else []))


def _future(picture: Picture) -> list[Mark]:
    if not (future := picture.future):
        return []
    return [
        Band(future.x, future.low, future.high),
        Line([picture.x.low, picture.x.high], [future.value] * 2, "refused"),
        Line(future.x, np.array([future.low, future.high]), "heat0", lies="among"),
        Line(future.x, future.middle, "heat2", lies="among"),
        Rule(future.when, "refused"),
    ]


def data_plot(
    scenario: Scenario, footprints: Quantities, guesses: Mapping[str, Array] = _NOBODY, rows: int = MOST_ARMS
) -> Plot:
    """The data, with a fan of the `footprints` behind it, and on it the position in `guesses` of each role.

    Where the data is in lanes, at most `rows` of them are drawn.
    """
    picture = scenario.picture
    assert picture
    if picture.lanes:
        return _lanes_plot(scenario, picture, footprints, guesses, rows)
    marks = [mark for role, position in guesses.items() for mark in _guess(scenario, position, role)]
    if footprints and (sketch := scenario.sketch(_some(footprints, FAN))):
        marks.append(Line(sketch.x, sketch.y, "heat0", lies="behind"))
    return Plot(picture.x, picture.y, marks, _observed(picture), key=_key(picture, footprints, guesses))


def _some(footprints: Quantities, most: int) -> Quantities:
    return {name: column[:: -(-len(column) // most)] for name, column in footprints.items()}


def _key(picture: Picture, footprints: Quantities, guesses: Mapping[str, Array]) -> list[KeyEntry]:
    if not (words := picture.key):
        return []
    entries = [
        KeyEntry("line", words.line, "data"),
        KeyEntry("line", words.guess if guesses else "", "walker"),
        KeyEntry("line", picture.future.name if picture.future else "", "refused"),
        KeyEntry("line", "forecast, with 95% of values" if picture.future else "", "heat2"),
        KeyEntry("bead", words.points, "data"),
        KeyEntry("line", ("past guesses" if guesses else words.fan) if footprints else "", "heat0"),
    ]
    return [entry for entry in entries if entry.text]


def _lanes_plot(
    scenario: Scenario, picture: Picture, footprints: Quantities, guesses: Mapping[str, Array], rows: int
) -> Plot:
    lanes = [lane for lane in picture.lanes if lane.priority < rows]
    guessed = {role: _guessed(scenario, position) for role, position in guesses.items()}
    marks: list[Mark] = []
    for place, lane in enumerate(lanes):
        if footprints:
            low, high = np.quantile(footprints[lane.quantity], [0.025, 0.975])
            marks.append(Whiskers(place, low, high, "footprint"))
        marks.append(Pin(place, lane.seen, "diamond", "data"))
        marks += [Pin(place, at[lane.quantity][0], _PINS[role], role) for role, at in guessed.items()]
    key = [
        KeyEntry("diamond", "seen", "data"),
        *[KeyEntry("ball", "guess", "walker")] * bool(guesses),
        *[KeyEntry("whiskers", "95%" if guesses else "95% interval", "footprint")] * bool(footprints),
    ]
    return Plot(picture.x, Lanes([Named(printable(lane.name), "data") for lane in lanes]), marks, key=key)


def guess_plot(player: Player, rows: int = MOST_ARMS) -> Plot:
    """The data, with the walker's guess and its proposal."""
    walk, card = player.walk, player.card
    guesses = {}
    if not player.hidden:
        if player.phase < Phase.SETTLED and card and np.isfinite(card.proposal_score[0]):
            guesses["proposal"] = card.proposal[:1]
        guesses["walker"] = walk.position[:1]
    in_lanes = walk.scenario.picture and walk.scenario.picture.lanes
    plot = data_plot(walk.scenario, walk.footprints.some(ENOUGH if in_lanes else FAN), guesses, rows)
    return replace(plot, x=player.camera.axes[0]) if walk.scenario.aligned else plot


def data_card(player: Player, width: int, height: int) -> Card:
    scenario = player.walk.scenario
    if not scenario.picture:
        return Card("Data", "")
    note = Text() if player.hidden else score_meter(player, width)
    title = Text.assemble("Data", (f" {printable(scenario.picture.caption)}", "caption"))
    title.truncate(max(width - note.cell_len - 3, 4), overflow="ellipsis")
    return Card(
        title, draw(guess_plot(player, max(height - 1, 2)), width, height, shared_gutter(player)), note
    )


def _guessed(scenario: Scenario, position: Array) -> Quantities:
    """Dials that are not on the map are drawn afresh at each spot, and hold still while the walker does."""
    return scenario.quantities(position, [np.random.default_rng(position.view(np.uint64).ravel())] * DICE)


def _guess(scenario: Scenario, position: Array, role: str) -> Iterator[Mark]:
    sketch = scenario.sketch(_guessed(scenario, position))
    if not sketch:
        return
    if role == "walker" and sketch.spread is not None:
        known = np.isfinite(sketch.y[0])
        x, middle, half = (values[0, known] for values in (sketch.x, sketch.y, sketch.spread))
        yield Band(x, middle - half, middle + half)
    yield Line(sketch.x, sketch.y, role, lies="among")
    if scenario.aligned:
        yield Rule(scenario.guesses(position)[0, 0], role, solid=role == "walker")


def score_meter(player: Player, width: int) -> Text:
    """Full at the summit. Where the prior is on show, a meter each for fit and prior, which multiply."""
    scenario, score = player.walk.scenario, float(player.walk.score[0])
    parts = scenario.parts(scenario.guesses(player.walk.position[:1]))
    everywhere = scenario.parts(scenario.axes[0].at(np.linspace(0, 1, 101))[:, None])
    if not (parts and everywhere):
        bar = score_bar(scenario, score, max(width // 6 - 2, 3), "walker")
        return Text.assemble("log score " if width > 60 else "score ", bar, " ", (figure(score, 1.0), "text"))
    meters = []
    for name, role, part, best in zip(("fit", "prior"), ("walker", "prior"), parts, everywhere, strict=True):
        bar, value = _meter(part[0], best.max(), max(width // 10 - 2, 2), role), np.exp(part[0])
        digits = f"{value:.2g}" if value >= 0.01 else f"{value:.0e}".replace("e-0", "e-")
        meters.append(Text.assemble(f"{name} ", bar, (f" {digits:>5}" * (width > 60), "text")))
    return Text(" × ").join(meters)


def score_bar(scenario: Scenario, score: float, width: int, role: str) -> Text:
    return _meter(score, exact(scenario).summit, width, role)


def _meter(score: float, summit: float, width: int, role: str) -> Text:
    return meter(1 / (1 + max(summit - score, 0) / 4), width, role)
