"""From nudges to a rolling ball: Metropolis, Gibbs, HMC and NUTS on ground that tells them apart."""

from dataclasses import replace
from functools import cache, lru_cache
from math import inf
from typing import Any

import numpy as np

from tui_mcmc.core.figures import figure
from tui_mcmc.lessons.casting import first_roll, walk_from
from tui_mcmc.lessons.lesson import Beat, Lesson
from tui_mcmc.lessons.walking import WalkScene, worth
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.shapes import SHAPES, Shapes, shape_named
from tui_mcmc.views.walk.layout import Showing
from tui_mcmc.walk.camera import Shot
from tui_mcmc.walk.player import Player
from tui_mcmc.walk.rolling import Roll
from tui_mcmc.walk.walk import Settings, Walk

FOOT = (-2.0, -2.0)  # of the ridge
NUDGE = 0.45  # Metropolis takes about 40% of these on the ridge
# The ridge's sd across is 0.17, and leapfrog steps are stable up to twice that.
SOUND, UNSOUND, LENGTH = 0.15, 0.36, 15
WORK = 3_000  # scores, or gradients
STAIRS = 10  # steps
SLOWLY = 0.15  # trajectories a second
BALL = Showing(("map",), ("energy", "decision"))
WORTH = Showing(("map",), ("walk", "trace"))


def _watched(walk: Walk, speed: float, steps: int, **more: Any) -> Player:
    return Player(walk, speed, stop_at=steps, revealed=True, **{"shot": Shot.WHOLE, **more})


def _rolling(given: Settings, size: float, length: int = LENGTH, method: str = "hmc") -> Settings:
    return Settings(given.seed, method=method, leapfrog_size=size, leapfrog_steps=length)


@cache
def _bowl() -> Shapes:
    """The round hill as the ball feels it, since its height is least where the score is best."""
    bowl = replace(SHAPES["round"].ground(), title="Bowl")
    return Shapes(SHAPES["round"]._replace(ground=lambda: bowl))


def _worth(player: Player) -> dict[str, Any]:
    return {"steps": player.walk.steps, "worth": worth(player)}


def _nudging(given: Settings) -> Walk:
    return walk_from(shape_named("ridge"), Settings(given.seed, step_size=NUDGE), FOOT)


def _crawl(given: Settings) -> WalkScene:
    return WalkScene(_watched(_nudging(given), 3, WORK, quickens=(12, 600)), WORTH, _worth)


@lru_cache(maxsize=1)
def _crawled(given: Settings) -> str:
    walk = _nudging(given)
    walk.take(WORK)
    return worth(Player(walk, playing=False))


def _staircase(given: Settings) -> WalkScene:
    """Of a few walks, the one that climbs furthest, since a tangle does not read as stairs."""

    def walk(attempt: int) -> Walk:
        return walk_from(shape_named("ridge"), Settings(given.seed, method="gibbs", attempt=attempt), FOOT)

    def climb(attempt: int) -> float:
        (tried := walk(attempt)).take(STAIRS)
        return float(tried.position.sum())

    return WalkScene(
        _watched(walk(max(range(10), key=climb)), 1, STAIRS, shot=Shot.STEP), Showing(("map",)), lasts=1
    )


def _ball(given: Settings) -> WalkScene:
    def crosses(roll: Roll) -> bool:
        return roll.path[-1].min() > 1.5 and abs(roll.path).max() < 3 and roll.distance > 0

    # It starts up one side, so that the slope can be seen to steer it.
    walk = first_roll(shape_named("ridge"), _rolling(given, 0.08, 48), (-2.5, -1.8), crosses)
    return WalkScene(_watched(walk, SLOWLY, 1), Showing(("map",)), lasts=1)


def _energy(given: Settings) -> WalkScene:
    def swoops(roll: Roll) -> bool:
        return 3 * roll.kinetic.min() < roll.kinetic.max() and roll.kinetic.min() > 0.2 and roll.distance > 0

    def quote(player: Player) -> dict[str, Any]:
        return {"drift": figure(max(abs(roll.gained)), 0.01)}

    walk = first_roll(_bowl(), _rolling(given, 0.1, 30), (-2.6, 0.5), swoops)
    roll = Roll(walk.peek(), walk.scenario.target)
    return WalkScene(_watched(walk, SLOWLY, 1), BALL, quote)


def _equal_work(given: Settings) -> WalkScene:
    player = _watched(walk_from(shape_named("ridge"), _rolling(given, SOUND), FOOT), 1, WORK // LENGTH)
    player.quickens, crawled = (4, 30), _crawled(given)
    return WalkScene(player, WORTH, lambda player: _worth(player) | {"crawled": crawled})


def _blow_up(given: Settings) -> WalkScene:
    def grows(roll: Roll) -> bool:
        return roll.diverged and len(roll.order) > 10

    walk = first_roll(shape_named("ridge"), _rolling(given, UNSOUND, 20), (-1, -1), grows)
    return WalkScene(_watched(walk, SLOWLY, 1), BALL)


def _orbits(roll: Roll) -> bool:
    """On a wide ellipse, so that the way back is apart from the way out."""
    distances = np.linalg.norm(roll.path, axis=1)
    return distances.min() > 1.2 and distances.max() < 2.8


def _u_turn(given: Settings) -> WalkScene:
    walk = first_roll(_bowl(), _rolling(given, 0.1, 60), (-2.4, 0), _orbits)
    return WalkScene(
        _watched(walk, SLOWLY, 1), Showing(("map",), ("energy", "decision"), ("energy", "decision"))
    )


def _doubling(given: Settings) -> WalkScene:
    def both_ways(roll: Roll) -> bool:
        return _orbits(roll) and 4 < roll.origin < len(roll.path) - 5 and roll.distance > 2

    def quote(player: Player) -> dict[str, Any]:
        return {"steps": int(player.roll.ball(player.laid).reached.sum()) if player.roll else 1}

    walk = first_roll(_bowl(), _rolling(given, 0.13, method="nuts"), (0, 2.0), both_ways)
    return WalkScene(_watched(walk, SLOWLY / 1.5, 1), Showing(("map",)), quote)


def _any_ground(given: Settings) -> WalkScene:
    def quote(player: Player) -> dict[str, Any]:
        east = player.walk.footprints.quantities.get("east", np.empty(0))
        return {"likeness": exact(player.walk.scenario).likeness("east", east)}

    walk = walk_from(shape_named("banana"), replace(_rolling(given, 0.12, method="nuts"), walkers=8), (0, -1))
    return WalkScene(
        _watched(walk, 0.7, 200, quickens=(4, 20), split=inf), Showing(("map", "histogram")), quote
    )


def _play(given: Settings) -> WalkScene:
    walk = walk_from(shape_named("banana"), _rolling(given, 0.1, 20), (-1.8, 2.2))
    return WalkScene(Player(walk, 0.5, revealed=True, shot=Shot.WHOLE), Showing(("map",), ("energy", "walk")))


LESSON = Lesson(
    (
        Beat(
            "A narrow ridge",
            "When two dials go together, the high ground is a ridge. Long nudges fall off it, so "
            "Metropolis crawls: [strong]{steps:,}[/] scores are worth [strong]{worth}[/].",
            _crawl,
            "map",
        ),
        Beat(
            "Gibbs's staircase",
            "Gibbs redraws one dial at a time, and is never refused. But it cannot go aslant, "
            "so on a ridge it shuffles along a [trail]staircase[/].",
            _staircase,
            "map",
        ),
        Beat(
            "Roll a ball",
            "Turn the ground over, so that good guesses lie deep. Give a [walker]ball[/] random "
            "[strong]momentum[/], and the slope steers it. That is Hamiltonian Monte Carlo, or HMC.",
            _ball,
            "map",
        ),
        Beat(
            "Height plus speed",
            "In a bowl, the ball trades [exact]height[/] for [trail]speed[/]. Their sum, its energy, drifts "
            "by just [strong]{drift}[/]. The gamble is on that alone, so a far proposal is [taken]taken[/].",
            _energy,
            "energy",
        ),
        Beat(
            "Equal work",
            f"A roll feels the slope at {LENGTH} leapfrog steps. [strong]{{steps:,}}[/] rolls are worth "
            f"[strong]{{worth}}[/]. For the work of {WORK // LENGTH} rolls, Metropolis got "
            "[strong]{crawled}[/].",
            _equal_work,
            "trace",
        ),
        Beat(
            "Steps too big",
            "Longer leapfrog steps would save work. But if they are too big for the valley, each overshoots "
            "more, and the energy blows up: a [refused]divergence ✗[/].",
            _blow_up,
            "map",
        ),
        Beat(
            "Paths too long",
            "Roll for too long, and the ball makes a [caution]U-turn[/] and comes back to where it began. "
            "All that work has bought almost no move. So when should it stop?",
            _u_turn,
            "map",
        ),
        Beat(
            "No U-turns",
            "The No-U-Turn Sampler, NUTS, [proposal]doubles[/] the path [taken]again[/] and "
            "[proposal]again[/], either way, until its ends start to close in. Then it picks one of its "
            "[strong]{steps}[/] points.",
            _doubling,
            "map",
        ),
        Beat(
            "Any smooth ground",
            "NUTS finds a length for every roll, even round a bend: its footprints match the "
            "[exact]exact curve[/] [strong]{likeness:.0%}[/]. It is what Stan and PyMC run.",
            _any_ground,
            "map",
        ),
    ),
    "Cause a U-turn: [key]}[/] lengthens the path. Cause a blow-up: [key]+[/] enlarges its steps. "
    "Then [key]m[/] hands the length to NUTS, and [key]d[/] changes the ground.",
    _play,
)
