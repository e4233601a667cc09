"""One step on the map, as it plays out: a nudge, a staircase or a rolling ball."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.scenarios.scenario import Scenario
from tui_mcmc.views.palette import GROUND, WALKERS
from tui_mcmc.views.plot.marks import Arrow, Beyond, Line, Mark, Symbols, Words, shade
from tui_mcmc.walk.camera import REACH
from tui_mcmc.walk.player import IN_DETAIL, Phase, Player
from tui_mcmc.walk.rolling import Roll

DEPTHS = np.array([18, 12, 8, 5, 3, 1.6, 0.6])  # below the summit, where the ground gets a shade brighter
TRAIL, STAIRS = 6, 16  # steps
RING_OPENS = 0.4  # the share of a proposal's time that its ring takes to open
ARROW = 0.14  # the length of an arrow for the usual speed, as a share of the map
_TURN = np.linspace(0, 2 * np.pi, 48)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def brightness(scenario: Scenario, scores: Array) -> Any:
    """A level of `GROUND`. It depends on the score alone, so brighter is always uphill."""
    return shade(exact(scenario).summit - DEPTHS, scores)


@np.errstate(all="ignore")
def places(scenario: Scenario, positions: Array) -> tuple[Any, Any]:
    """Where positions fall on the map. On one dial, the height is the score."""
    guesses = scenario.guesses(positions)
    if len(scenario.axes) > 1:
        return guesses[..., 0], guesses[..., 1]
    scores = scenario.score(guesses.reshape(-1, 1)).reshape(guesses.shape[:-1])
    return guesses[..., 0], np.fmax(scores, exact(scenario).summit - 1e3)


def colours(walkers: int) -> list[str]:
    """A role for each of a few walkers. One walker, or a crowd, has none of its own."""
    return WALKERS[:walkers] if 1 < walkers <= len(WALKERS) else []


def trails(player: Player) -> Iterator[Mark]:
    """The way that each came, over the last few steps."""
    walk, scenario = player.walk, player.walk.scenario
    stairs = walk.settings.travels and not walk.settings.rolls
    gliding = player.phase == Phase.SETTLED and player.through < 1
    last = list(islice(reversed(walk.recent), int(gliding and not stairs), STAIRS if stairs else TRAIL))
    if not last or walk.settings.rolls:
        return
    for walker, role in enumerate(colours(walk.settings.walkers) or ["trail"]):
        ways = [step.path[walker, -2::-1] if stairs else step.here[walker] for step in last]  # type: ignore[index]
        x, y = places(scenario, np.vstack([last[0].position[walker], *ways]))
        if role == "trail":
            yield Line(x[len(x) // 2 :], y[len(x) // 2 :], "trail.old")
        yield Line(x[: len(x) // 2 + 1], y[: len(x) // 2 + 1], role)


def step_marks(player: Player) -> Iterator[Mark]:
    """The step on show, and the walkers."""
    step, scenario, standing = player.card, player.walk.scenario, player.walk.position
    if step and player.phase == Phase.SETTLED:
        eased = player.through**2 * (3 - 2 * player.through)
        standing = step.here + eased * (step.position - step.here)
    if step and (roll := player.roll):
        yield from _path(player, roll)
        standing = standing.copy()
        if player.phase == Phase.SETTLED:
            standing[0] = step.position[0]
        elif not (roll.diverged or roll.doubling.any()) or player.phase == Phase.PROPOSED:
            standing[0] = roll.ball(player.laid).position
        if player.phase > Phase.PROPOSED and not roll.diverged:
            yield from _verdict(player, step, step.proposal[0])
    elif step:
        yield from _nudge(player, step)
    yield from _walkers(scenario, standing)


def _nudge(player: Player, step: Step) -> Iterator[Mark]:
    scenario, here, there = player.walk.scenario, step.here[0], step.proposal[0]
    settled, reach = player.phase == Phase.SETTLED, player.walk.reach(step)
    ringed = not settled if player.speed <= IN_DETAIL else step.shape is not None  # a learned shape stays
    if reach is not None and len(here) > 1 and ringed:
        ring = here + REACH * min(player.laid / RING_OPENS, 1) * _CIRCLE @ reach.T
        yield Line(*places(scenario, ring), "proposal" if player.phase == Phase.PROPOSED else "faint")
    if step.path is not None:
        yield Line(*places(scenario, step.path[0]), "faint")
    out = max(player.laid - RING_OPENS, 0) / (1 - RING_OPENS)
    if not out:
        return
    refused = settled and not step.moved[0]
    (x, y), tip = places(scenario, there), here + out * (there - here)
    far = not all(0 < axis.share(value) < 1 for axis, value in zip(player.camera.axes, (x, y), strict=True))
    if not settled or player.through < 1:
        end = here + (1 - player.through) ** 2 * (there - here) if refused else tip  # it snaps back
        role = "refused" if refused else "taken" if settled else "proposal"
        yield Line(*places(scenario, np.array([here, end])), role)
    elif refused and (far or player.slow):
        yield Line(*places(scenario, np.array([here, there])), "refused" if far else "faint")
    yield from _verdict(player, step, tip)


def _verdict(player: Player, step: Step, at: Array) -> Iterator[Mark]:
    """The proposal: a ring until it is decided, and then a cross if it was refused."""
    scenario, settled = player.walk.scenario, player.phase == Phase.SETTLED
    if settled and step.moved[0] and player.through == 1:
        return
    refused, place = settled and not step.moved[0], places(scenario, at)
    felt = GROUND[brightness(scenario, step.proposal_score[0])] if player.phase >= Phase.SCORED else None
    role = "refused" if refused else "proposal"
    yield Symbols(*place, "cross" if refused else "ring", role, felt)
    yield Beyond(places(scenario, step.here[0]), place, role)


def _path(player: Player, roll: Roll) -> Iterator[Mark]:
    """NUTS's doublings take turns in two colours. What is lost to a U-turn or a divergence has its own."""
    scenario, ball, rolls = player.walk.scenario, roll.ball(player.laid), player.walk.settings.rolls
    path = np.where(ball.reached[:, None], roll.path, np.nan)
    path[ball.point] = ball.position
    x, y = places(scenario, path)
    if not rolls and player.phase == Phase.SETTLED:
        return
    yield Line(x, y, "refused" if roll.diverged and player.laid == 1 else "proposal")
    if not (rolls and player.slow):
        return
    for doubling in range(2, int(roll.doubling[ball.point]) + 1, 2):
        half = np.convolve(roll.doubling == doubling, [1, 1], "same") > 0
        yield Line(np.where(half, x, np.nan), y, "taken")
    if (turn := roll.u_turn) and turn < ball.point:
        yield Line(x[turn:], y[turn:], "caution")
        yield Words(x[turn], y[turn], "U-turn", "caution", 1)
    yield Symbols(x[roll.origin], y[roll.origin], "ring", "trail")
    if roll.diverged:
        yield Beyond((x[roll.origin], y[roll.origin]), (x[ball.point], y[ball.point]), "refused")
    if player.phase == Phase.PROPOSED:
        yield from _momentum(player, ball.position, ball.velocity, roll.kinetic[ball.point])
    elif roll.doubling.any() and not roll.diverged:
        for end, inner in ((0, 1), (-1, -2)):
            yield from _momentum(player, roll.path[end], roll.path[end] - roll.path[inner], roll.kinetic[end])


@np.errstate(all="ignore")
def _momentum(player: Player, position: Array, velocity: Array, kinetic: float) -> Iterator[Mark]:
    """An arrow the way that the ball is going, whose length is in proportion to its speed."""
    scenario, spans = player.walk.scenario, [axis.high - axis.low for axis in player.camera.axes]
    start, ahead = (np.array(places(scenario, at)) for at in (position, position + velocity))
    way = (ahead - start) / np.linalg.norm((ahead - start) / spans)
    yield Arrow(start, start + ARROW * min(np.sqrt(kinetic), 2.5) * way, "strong")


def _walkers(scenario: Scenario, positions: Array) -> Iterator[Mark]:
    """The ground under the first walker is lit by its own score, as the ground under its proposal is."""
    x, y = places(scenario, positions)
    roles = colours(len(x))
    if not roles:
        yield Symbols(x[1:], y[1:], "bead", "walker", held=True)
    for walker, role in list(enumerate(roles))[1:]:
        yield Symbols(x[walker], y[walker], "ball", role, held=True)
    with np.errstate(all="ignore"):
        felt = GROUND[brightness(scenario, scenario.target.score(positions[:1])[0])]
    yield Symbols(x[0], y[0], "ball", "walker", felt, held=True)
