"""Why MCMC is needed: with many dials, grids and darts fail, and walkers do not."""

from functools import partial

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.lessons.dimensions import grid, shell
from tui_mcmc.lessons.dimensions.race import WORK, DialRace, OpenRace
from tui_mcmc.lessons.film import Film
from tui_mcmc.lessons.lesson import Beat, Lesson
from tui_mcmc.lessons.pacing import through
from tui_mcmc.views.layout import Layout, Panel, Row, Stack
from tui_mcmc.walk.walk import Settings

MOST = 100  # dials
STAGES = (2, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 26, 30, 36, 43, 50, 60, 70, 85, MOST)
DRAWS, DARTS = 3_000, 300
DOTTED = 400  # of the draws, on the map
PAST_THE_UNIVERSE = 27  # dials


def _line(given: Settings) -> Film:
    return Film(6, lambda share: Panel("grid", partial(grid.line_card, int(10 * share))))


def _square(given: Settings) -> Film:
    return Film(8, lambda share: Panel("grid", partial(grid.square_card, int(100 * share))))


def _cube(given: Settings) -> Film:
    def show(share: float) -> Layout:
        return Panel("grid", partial(grid.cube_card, int(1000 * through(share, 0, 0.8)), 0.1 + 0.5 * share))

    return Film(9, show, frames=8)


def _cost(first: int, last: int, lasts: float, given: Settings) -> Film:
    def dials(share: float) -> int:
        return round(first + share * (last - first))

    def show(share: float) -> Layout:
        cost = partial(grid.cost_card, dials(share), max(dials(share), PAST_THE_UNIVERSE + 2))
        return Stack([Panel("number", partial(grid.number_card, dials(share)), cells=4), Panel("cost", cost)])

    return Film(lasts, show, lambda share: {"dials": dials(share), "wait": grid.wait(dials(share))}, 8)


def _first_dials(guesses: Array, share: float) -> Array:
    return guesses[:, : STAGES[int(share * (len(STAGES) - 1))]]


def _shell(given: Settings) -> Film:
    draws = partial(_first_dials, np.random.default_rng(given.seed).standard_normal((DRAWS, MOST)))

    def show(share: float) -> Layout:
        around = Panel("shell", partial(shell.shell_card, draws(share)[:DOTTED]))
        return Row([around, Panel("distance", partial(shell.distance_card, draws(share)))])

    def quote(share: float) -> dict[str, float]:
        return {"dials": draws(share).shape[1], "nearest": shell.distances(draws(share)).min()}

    return Film(14, show, quote, 6)


def _room(given: Settings) -> Film:
    def show(share: float) -> Layout:
        out = share * shell.OUTMOST
        circle, room = partial(shell.circle_card, 4, out), partial(shell.room_card, 4, out)
        return Row([Panel("shell", circle, 2), Panel("room", room, 3)])

    return Film(9, show, frames=10)


def _darts(given: Settings) -> Film:
    rng = np.random.default_rng(given.seed)
    darts = partial(_first_dials, rng.uniform(-grid.REACH, grid.REACH, (DARTS, MOST)))

    def thrown(share: float) -> Array:
        return darts(through(share, 0.2, 1))[: int(DARTS * through(share, -0.01, 0.2))]

    def quote(share: float) -> dict[str, int]:
        throws, dials = thrown(share).shape
        return {
            "dials": dials,
            "darts": throws,
            "hits": sum(shell.distances(thrown(share)) < shell.rim(dials)),
        }

    return Film(16, lambda share: Panel("darts", partial(shell.darts_card, thrown(share))), quote, 6)


LESSON = Lesson(
    (
        Beat(
            "Why not try everything?",
            "With one dial there is no need to walk. Try it at [walker]10 settings[/], "
            "[footprint]score[/] each, and you have the [exact]whole answer[/].",
            _line,
        ),
        Beat(
            "Two dials",
            "Each setting of one dial must be tried with each of the other. That is a grid of 10 × 10: "
            "[walker]100 scores[/]. Still easy.",
            _square,
        ),
        Beat(
            "Three dials",
            "A third dial stacks ten such grids: [walker]1,000 scores[/]. Only the [heat3]few[/] in "
            "the middle are good guesses, and every new dial multiplies the work by ten.",
            _cube,
        ),
        Beat(
            "Ten times, and ten times again",
            "Take a computer that does a billion scores a second.\nWith [walker]{dials} dials[/], the grid "
            "takes [strong]{wait}[/].",
            partial(_cost, 3, PAST_THE_UNIVERSE, 13),
        ),
        Beat(
            "A hundred dials",
            "A model with one dial for each school, shop or patient soon has a hundred.\nWith "
            "[walker]{dials} dials[/], the grid takes [strong]{wait}[/].",
            partial(_cost, PAST_THE_UNIVERSE, MOST, 7),
        ),
        Beat(
            "A thin shell",
            "Then just look near the summit? Here are [footprint]fair guesses[/] on a round hill. With "
            "[walker]{dials} dials[/], the nearest is [strong]{nearest:.1f}[/] away. They gather in a shell.",
            _shell,
        ),
        Beat(
            "No room at the top",
            "The summit has the best [footprint]score[/], but it is a single spot. Further out there is "
            "vastly more [prior]room[/]. The [exact]answer[/] lies where there is some of both.",
            _room,
        ),
        Beat(
            "Throw darts",
            "Then try random guesses? Most of a big box is far corners. With [walker]{dials} dials[/], "
            "[taken]{hits} of {darts}[/] darts land as near as the [exact]shell[/] that holds the answer.",
            _darts,
        ),
        Beat(
            "A race, with two dials",
            f"[hue2]Darts[/], our walker ([hue1]Metropolis[/]) and one that rolls with the slope "
            f"([hue0]HMC[/]) get {WORK:,} scores each. With two dials, the darts' answer is worth the most.",
            lambda given: DialRace(given.seed, 2),
        ),
        Beat(
            "A race, with a hundred",
            "[hue2]Darts[/] never find the shell. Walkers build on their last guess, so they find it and "
            "stay: [hue1]Metropolis[/] creeps, [hue0]HMC[/] strides. That is why we need MCMC.",
            lambda given: DialRace(given.seed, MOST),
        ),
    ),
    "[key]←→[/] changes the number of dials. At how many do darts fall behind Metropolis? And what do more "
    "dials do to HMC? [key]r[/] races again.",
    lambda given: OpenRace(given.seed, 5),
)
