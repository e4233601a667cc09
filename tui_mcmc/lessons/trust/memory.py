"""Autocorrelation and ESS: two walkers on one hill, one of them with sticky steps."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import count, figure
from tui_mcmc.draws.diagnostics import autocorrelation, ess_mean
from tui_mcmc.lessons.film import Film, Reel, nudged
from tui_mcmc.lessons.pacing import quickening
from tui_mcmc.sampling.targets import grounds
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel, Row, Stack
from tui_mcmc.views.plot.marks import Dots, Line, Mark, Plot, Symbols, Words
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.walk.walk import Settings


class Gait(NamedTuple):
    name: str
    size: float
    role: str


GAITS = (Gait("Sticky steps", 0.3, "hue2"), Gait("Lively steps", 2.4, "hue0"))
STEPS, OPENING, LAGS = 500, 150, 80
COPIES = 40  # walkers of each gait, so that the autocorrelation is smooth. The first of each is shown
HILL = Axis(-3.2, 3.2)


def walks(given: Settings) -> Reel:
    """The gaits take turns among the walkers, which start from true draws."""
    hill, sizes = grounds.normal(1), np.tile([[gait.size] for gait in GAITS], (COPIES, 1))
    start = hill.draw(len(sizes), np.random.default_rng([given.seed, 1]))
    return nudged(hill.target, start, given.seed, sizes, STEPS)


def _trace_card(gait: Gait, chain: Array, span: int, worth: int, width: int, height: int) -> Card:
    """With a bead for each guess that it is `worth`."""
    marks: list[Mark] = [Line(np.arange(len(chain)), chain, "warmup" if worth else gait.role)]
    if worth:
        spaced = ((np.arange(worth) + 0.5) * len(chain) / worth).astype(int)
        marks.append(Symbols(spaced, chain[spaced], "ball", gait.role))
    else:
        marks.append(Symbols(len(chain) - 1, chain[-1], "ball", "strong", held=True))
    title = Text.assemble((gait.name, gait.role), (" the trace", "caption"))
    return Card(
        title, draw(Plot(Axis(0, span), HILL, marks), width, height), count(len(chain) - 1, "footprint")
    )


def _worth_card(gait: Gait, worth: int, width: int, height: int) -> Card:
    beads = "\n".join("●" * min(worth - first, width) for first in range(0, worth, width))
    return Card(Text.assemble("ESS ", (f"{worth}", gait.role)), Text(beads, gait.role))


def _pairs_card(walked: Array, lag: int, width: int, height: int) -> Card:
    sticky, now = walked[:, ::2, 0], np.arange(0, STEPS - LAGS, 50)
    pairs = Dots(sticky[now].ravel(), sticky[now + lag].ravel(), GAITS[0].role)
    title = Text.assemble("Now", (" and ", "caption"), f"{count(lag, 'step')} later")
    return Card(title, draw(Plot(HILL, HILL, [pairs]), width, height))


def _alike_card(alike: list[Array], lag: int, width: int, height: int) -> Card:
    marks: list[Mark] = [Line([0, LAGS], [0, 0], "frame")]
    for gait, curve, up in zip(GAITS, alike, (0.95, 0.88), strict=True):
        marks += [
            Line(np.arange(lag + 1), curve[: lag + 1], gait.role),
            Words(LAGS, up, gait.name.lower(), gait.role),
        ]
    marks.append(Symbols(lag, alike[0][lag], "ball", "strong", held=True))
    title = Text.assemble("Autocorrelation", (" by steps apart", "caption"))
    return Card(title, draw(Plot(Axis(0, LAGS), Axis(-0.15, 1.02), marks), width, height))


def sticking(given: Settings) -> Film:
    reel = walks(given)

    def show(share: float) -> Layout:
        chains = reel.upto(share * OPENING)[:, :2, 0].T
        pairs = zip(GAITS, chains, strict=True)
        return Stack(
            [Panel(gait.name, partial(_trace_card, gait, chain, OPENING, 0)) for gait, chain in pairs]
        )

    return Film(11, show)


def remembering(given: Settings) -> Film:
    walked = walks(given).upto(STEPS)
    # End to end, since a short walk measured from its own mean seems to forget too soon.
    alike = [autocorrelation(walked[:, turn::2].T.reshape(-1, 1, 1), LAGS)[:, 0] for turn in range(2)]

    def lag(share: float) -> int:
        return 1 + round(quickening(share, LAGS - 1, 6))

    def show(share: float) -> Layout:
        pairs, curves = partial(_pairs_card, walked, lag(share)), partial(_alike_card, alike, lag(share))
        return Row([Panel("pairs", pairs, 4), Panel("autocorrelation", curves, 5)])

    def quote(share: float) -> dict[str, Any]:
        return {
            "apart": count(lag(share), "step"),
            "sticky": figure(alike[0][lag(share)], 0.1),
            "lively": figure(alike[1][lag(share)], 0.1),
        }

    return Film(12, show, quote, 8)


def discounting(given: Settings) -> Film:
    walked = walks(given).upto(STEPS)
    # Each is the mean over its copies, since one sticky walk is too short to judge itself well.
    rates = [ess_mean(walked[1:, turn::2])[0] / COPIES / STEPS for turn in range(2)]

    def worths(share: float) -> list[int]:
        return [max(round(rate * int(share * STEPS)), 1) for rate in rates]

    def show(share: float) -> Layout:
        rows = []
        for gait, chain, worth in zip(
            GAITS, walked[: int(share * STEPS) + 1, :, 0].T, worths(share), strict=False
        ):
            trace = Panel(gait.name, partial(_trace_card, gait, chain, STEPS, worth))
            rows.append(Row([trace, Panel(f"{gait.name}' ESS", partial(_worth_card, gait, worth), cells=22)]))
        return Stack(rows)

    def quote(share: float) -> dict[str, Any]:
        return dict(zip(("steps", "sticky", "lively"), (int(share * STEPS), *worths(share)), strict=True))

    return Film(10, show, quote, 10)
