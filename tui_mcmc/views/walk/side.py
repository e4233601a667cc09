"""One step from the side: the hill under a nudge, or the energy of a rolling ball."""

import numpy as np
from rich.console import Group
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import count, figure, odds
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.views.bars import spread
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot.marks import Band, Hill, Line, Mark, Plot, Post, Words
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.motion import DEPTHS
from tui_mcmc.walk.player import Phase, Player
from tui_mcmc.walk.rolling import ASTRAY

BEYOND, ASIDE = 0.5, 0.3  # of the way to the proposal: the ground on either side, and where heights are said


@np.errstate(all="ignore")
def hill_card(player: Player, width: int, height: int) -> Card:
    """Heights are scores and not their logs, so that the ratio of the two posts is the ratio on the card."""
    step, scenario = player.card, player.walk.scenario
    title = Text.assemble("Hill", (" from the side", "caption"))
    if not step:
        return Card(title, Text("No step yet.", "faint"))
    here, way = step.here[0], step.proposal[0] - step.here[0]
    top = float(np.fmax(step.here_score[0], step.proposal_score[0]))
    near, far = np.nan_to_num(np.exp([step.here_score[0] - top, step.proposal_score[0] - top]))
    side = -1 if way[0] < 0 else 1  # so that left and right are as on the map

    def heights(along: Array) -> Array:
        return np.exp(scenario.target.score(here + side * along * way) - top)

    shades = np.exp(exact(scenario).summit - DEPTHS - top)
    ground: list[Mark] = [Hill(heights, shades, "exact"), Post(0, near, "trail")]
    words: list[Mark] = [Words(-side * ASIDE, near, " 1 ", "walker", 1)]
    at, role = 0.0, "refused" if player.phase == Phase.SETTLED and not step.moved[0] else "proposal"
    if player.phase >= Phase.SCORED:
        risen = far * (min(2 * player.through, 1) if player.phase == Phase.SCORED else 1)
        gain = step.proposal_score[0] - step.here_score[0]
        ground.append(Post(side, risen, role))
        words.append(Words(side * (1 + ASIDE), risen, f" {odds(gain) if np.isfinite(gain) else 0} ", role, 1))
        words.append(Words(side, risen, "×" if role == "refused" else "○", role, 1))
    elif player.laid > 0.9:
        words.append(Words(side, 0, " ? ", "proposal"))
    if player.phase >= Phase.ROLLED and far < near and not np.any(step.correction):
        # The roll is a height: the walker moves if the ground at the proposal is above it.
        dice = float(step.dice[0])
        ground.append(Line([0, side * (1 + BEYOND)], [dice * near] * 2, "strong", "among"))
        ground.append(Words(side / 2, dice * near, f" dice {min(dice, 0.99):.2f} ", "strong"))
    if player.phase == Phase.SETTLED and step.moved[0]:
        at = side * player.through**2 * (3 - 2 * player.through)
    marks = [*ground, *words, Words(at, near + abs(at) * (far - near), "●", "walker", 1)]
    across = Axis(min(side, 0) - BEYOND, max(side, 0) + BEYOND, kind="bare")
    up = Axis(0, max(height, 3) / (max(height, 3) - 1.01), kind="bare")  # a row is left to stand in
    return Card(title, draw(Plot(across, up, marks), width, height, 0), "height is score")


def energy_card(player: Player, width: int, height: int) -> Card:
    """The ball rolls on the ground turned over, so its height is the summit's log score less its own."""
    title, roll = "Energy", player.roll
    if not roll:
        return Card(title, Text("The ball has yet to roll.", "faint"))
    ball = roll.ball(player.laid)
    heights = np.nan_to_num(exact(player.walk.scenario).summit - roll.score, nan=1e300).clip(0, 1e300)
    speeds = np.nan_to_num(roll.kinetic, nan=1e300).clip(0, 1e300)
    totals = heights + speeds
    most, now = (3 if roll.diverged else 1.3) * totals[roll.origin] + 0.1, ball.point
    lost = totals[now] - totals[roll.origin] > ASTRAY
    low, high = (round(width * min(value / most, 1)) for value in (heights[now], totals[now]))
    bar = Text.assemble(("█" * low, "exact"), ("▓" * (high - low), "trail"), ("─" * (width - high), "frame"))
    if lost:
        bar.stylize("refused")
    said = [figure(value, max(value / 10, 1)) for value in (heights[now], speeds[now], totals[now])]
    parts = Text.assemble((f"height {said[0]}", "exact"), " + ", (f"speed {said[1]}", "trail"))
    total = Text(f"= {said[2]}", "refused" if lost else "strong")
    lines = [bar, Text.assemble(("diverging ", "refused"), total) if lost else spread(parts, total, width)]
    note = count(int(ball.reached.sum()) - 1, "leapfrog step")
    if height < 6:
        return Card(title, Group(*lines), note)
    along = np.arange(len(totals)) - roll.origin
    shown = ball.reached | (along == now - roll.origin)
    x, under, over = along[shown], heights[shown].clip(0, 2 * most), totals[shown].clip(0, 2 * most)
    marks: list[Mark] = [
        Band(x, under, over, "band"),
        Band(x, 0 * under, under, "ground6"),
        Line(x, under, "exact"),
        Line(x, over, "refused" if lost else "strong", "among"),
        Words(along[now], min(heights[now], most), "●", "walker"),
    ]
    if len(x) > len(roll.order) / 2 and not lost:
        marks.insert(-1, Words(x[under.argmax()], 0, "height", "strong"))
        if speeds[shown].max() > most / 3:
            marks.insert(-1, Words(x[under.argmin()], (under + over)[under.argmin()] / 2, "speed", "trail"))
    across = Axis(along[roll.order].min() - 0.01, along[roll.order].max() + 0.01)
    return Card(title, Group(*lines, draw(Plot(across, Axis(0, most), marks), width, height - 3)), note)
