"""The hills at any temperature: from the side, and as maps side by side."""

from collections.abc import Sequence
from functools import lru_cache
from math import log

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import count, two_digits
from tui_mcmc.lessons.hills.ladder import EAST, EASTERN, GAP, HILLS, NORTH, OWNER, eastern
from tui_mcmc.lessons.looks import SHADES, WALKER
from tui_mcmc.lessons.pacing import eased, through
from tui_mcmc.sampling.step import Step
from tui_mcmc.views.card import Card
from tui_mcmc.views.palette import HEAT
from tui_mcmc.views.plot.canvas import Canvas
from tui_mcmc.views.plot.marks import Dots, Hill, Line, Mark, Plot, Rule, Symbols, Terrain, Words
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.motion import DEPTHS

WIDE, TALL = 12.5, 5.5  # half of a map
SUMMIT = log(EASTERN / (1 - EASTERN)) / 2
SHOWN = 600  # footprints on a map, at most


def named(temperature: float) -> tuple[str, str]:
    """With its role."""
    return ("cold", "footprint") if temperature == 1 else (f"{round(temperature, 1):,g}× as hot", "caution")


def height_at(east: Array, temperature: float) -> Array:
    """Along the line through both summits, as a share of the higher."""
    return np.exp((HILLS.score(np.c_[east, 0 * east]) - SUMMIT) / temperature)


def side_view(temperature: float, marks: Sequence[Mark], width: int, height: int, risen: float = 1) -> Canvas:
    hill = Hill(lambda places: risen * height_at(places[:, 0], temperature), SHADES, "exact")
    return draw(
        Plot(Axis(-WIDE, WIDE, kind="bare"), Axis(0, 1 + 1.8 / height, kind="bare"), [hill, *marks]),
        width,
        height,
        0,
    )


def hills_card(risen: float, width: int, height: int) -> Card:
    shares = ((-GAP / 2, 1 - EASTERN), (GAP / 2, EASTERN)) if risen == 1 else ()
    marks = [Words(x, share / EASTERN, f"{share:.0%} of the answer", "strong", 1) for x, share in shares]
    return Card(
        Text.assemble("The ground", (" from the side", "caption")), side_view(1, marks, width, height, risen)
    )


def valley_card(steps: Sequence[Step], share: float, width: int, height: int) -> Card:
    """The last step is under way, with this `share` of it gone. Each that was refused has left a cross."""
    step, refused = steps[-1], np.array([past.proposal[0, 0] for past in steps[:-1] if not past.moved[0]])
    ends = np.r_[step.here[0], step.proposal[0]]
    at = ends[:1] + step.moved[0] * eased(through(share, 0.5, 1)) * (ends[1] - ends[0])
    marks: list[Mark] = [
        Symbols(refused, height_at(refused, 1) + 0.01, "cross", "refused"),
        Line(ends, height_at(ends, 1), "proposal"),
        Words(ends[1], height_at(ends, 1)[1], "○", "proposal", 1),
        Words(at[0], height_at(at, 1)[0], WALKER, "walker", 1),
    ]
    title = Text.assemble("The ground", (" from the side", "caption"))
    return Card(title, side_view(1, marks, width, height), Text("× refused", "refused"))


def melting_card(temperature: float, width: int, height: int) -> Card:
    valley = float(height_at(np.zeros(1), temperature)[0])
    said = Words(0, valley, f"1/{two_digits(1 / valley):,.0f} ", "strong", 2)
    title = Text.assemble("The ground", (" with the valley as a share of the summit", "caption"))
    return Card(title, side_view(temperature, [said], width, height), Text(*named(temperature)))


def ladder_card(temperatures: Sequence[float], copies: Array, followed: int, width: int, height: int) -> Card:
    """A side view for each rung, hottest on top."""
    lanes = []
    for temperature, copy in zip(temperatures, copies, strict=True):
        looks = (WALKER, "walker") if copy[OWNER] == followed else ("○", "text")
        walker = Words(copy[EAST], height_at(copy[[EAST]], temperature)[0], *looks, 1)
        name = Words(0, 0.9, *named(temperature))
        lanes.append(side_view(temperature, [name, walker], width, max(height // len(temperatures), 1)))
    for lane in lanes[-2::-1]:
        lanes[-1].extend(lane)
    return Card(Text.assemble("A ladder", (" of ever hotter ground", "caption")), lanes[-1])


@lru_cache(maxsize=4)
def _maps(temperatures: tuple[float, ...]) -> tuple[Mark, ...]:
    def score(places: Array) -> Array:
        rung = np.rint(places[:, 0] / (2 * WIDE)).astype(int).clip(0, len(temperatures) - 1)
        return (HILLS.score(places - np.c_[2 * WIDE * rung, 0 * rung]) - SUMMIT) / np.take(temperatures, rung)

    edges = (Rule(WIDE * (2 * rung - 1), "muted", solid=True) for rung in range(1, len(temperatures)))
    return Terrain(score, -DEPTHS / 2), *edges


def placed(copies: Array, rung: int) -> tuple[Array, Array]:
    """Where copies go on their rung's map. Those that are beyond it are held at its edge."""
    x, y = copies[..., EAST].clip(0.8 - WIDE, WIDE - 0.8), copies[..., NORTH].clip(0.1 - TALL, TALL - 0.1)
    return x + 2 * WIDE * rung, y


def footprints(walked: Array, most: int) -> Dots:
    """Every so many of the `most` steps that there will be, so that a dot once drawn stays."""
    copies = walked[:: max(most * walked.shape[1] // SHOWN, 1)].reshape(-1, 3)
    return Dots(copies[:, EAST], copies[:, NORTH], HEAT[1:])


def maps_card(temperatures: tuple[float, ...], marks: Sequence[Mark], width: int, height: int) -> Card:
    across = Axis(-WIDE, WIDE * (2 * len(temperatures) - 1), kind="bare")
    canvas = draw(Plot(across, Axis(-TALL, TALL, kind="bare"), marks, _maps(temperatures)), width, height, 0)
    first, *others = (
        Text.assemble((name.capitalize(), role), (" map", "caption"))
        for name, role in map(named, temperatures)
    )
    return Card("Map" if temperatures == (1,) else first, canvas, others[-1] if others else "")


def shares_card(temperatures: Sequence[float], walked: Array, width: int, height: int) -> Card:
    canvas, room = Canvas(width, height, Axis(0, 1, kind="bare")), max(width - 24, 1)
    names = [("footprints", "footprint")] if temperatures == (1,) else map(named, temperatures)
    rows = [(("the truth", "exact"), EASTERN), *zip(names, eastern(walked), strict=True)]
    for row, ((name, role), share) in enumerate(rows):
        west = round((1 - share) * room)
        canvas.write(0, row, f"{name:<13}{1 - share:4.0%} {'─' * west}", role)
        canvas.write(18 + west, row, f"{'■' * (room - west)} {share:4.0%}", role)
    return Card(
        Text.assemble("Shares", (" ─ west  ■ east", "caption")), canvas, count(len(walked) - 1, "step")
    )
