"""What MCMC does. Each beat is a stretch of a real walk, fixed by the seed, and words that quote it."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from tui_mcmc.core.figures import figure, odds, percent
from tui_mcmc.lessons.lesson import Beat, Lesson
from tui_mcmc.lessons.opening import Dialling, Readings
from tui_mcmc.lessons.walking import WalkScene, worth
from tui_mcmc.sampling.step import Step
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.exact import exact
from tui_mcmc.views.walk.layout import Showing
from tui_mcmc.walk.camera import EASING, Shot
from tui_mcmc.walk.player import NUDGING, Phase, Player
from tui_mcmc.walk.walk import Settings, Walk

SLOWLY = 0.2  # steps a second
PILED, REVEALED, TRIAL, AGREED = 1_200, 10_000, 600, 6_000  # steps
SLOPE = np.array([0.7, 1.3])  # where the single steps start, in step sizes from the middle of the answer
CANDIDATES = 70  # steps of the right kind, of which the plainest is shown
LANDINGS = 20  # footprints that drop one at a time
PILES = Showing(("map", "histogram"))
TINY, HUGE = 0.05, 8.0

_readings = lru_cache(maxsize=2)(ChangePoint.invent)


def _walk(given: Settings) -> Walk:
    return Walk(_readings(given.seed), given)


def _stepping(given: Settings, number: int = 0) -> Walk:
    """A walk that opens with a step uphill, a gamble won and a gamble lost, and has taken `number` of them.

    Each is a real step from where the last one ended, chosen from several to show its point.
    """
    walk = _walk(replace(given, step_size=min(max(given.step_size, 0.3), 3)))
    walk.drop(walk.scenario.guesses(SLOPE * np.sign(walk.position[0])))
    kinds: list[Callable[[Step], bool]] = [_is_uphill, partial(_is_gamble, True), partial(_is_gamble, False)]
    for index, kind in enumerate(kinds):
        walk.choose_next(kind, partial(_plainness, walk), CANDIDATES)
        if index == number:
            break
        walk.take(1)
    return walk


def _is_uphill(step: Step) -> bool:
    return bool(step.proposal_score[0] > step.here_score[0])


def _is_gamble(won: bool, step: Step) -> bool:
    chance, dice = step.chance[0], step.dice[0]
    return bool(step.moved[0] == won and 0.01 < chance < 1 and abs(dice - chance) > 0.1 and dice > 0.1)


def _plainness(walk: Walk, step: Step) -> float:
    """Highest for a step that is long enough to see, between two heights that both show, on even ground."""
    way, scores = (step.proposal - step.here)[0], (step.here_score[0], step.proposal_score[0])
    length, gap = np.linalg.norm(way) / min(walk.settings.step_size, 1), abs(scores[0] - scores[1])
    along = step.here[0] + np.linspace(-0.4, 1.4, 30)[:, None] * way
    heights = np.exp(np.minimum(walk.scenario.target.score(along) - max(scores), 2))
    roughness = abs(np.diff(heights)).sum() + 2 * max(heights.max() - 1, 0)
    return -(
        roughness + 30 * max(1.1 - length, 0) + 2 * max(length - 2, 0) + 6 * max(abs(gap - 0.9) - 0.5, 0)
    )


@lru_cache(maxsize=2)
def _lively(given: Settings) -> tuple[Settings, int]:
    """Of a few walks, the one whose first footprints fall on most of the likely days, and its warm-up."""

    def tried(attempt: int) -> tuple[int, int, int]:
        walk = _walk(replace(given, attempt=attempt))
        while len(walk.footprints) < LANDINGS:
            walk.take(LANDINGS)
        first, last = np.quantile(exact(walk.scenario).quantities["change"], [0.02, 0.98]).round()
        days = walk.footprints.quantities["change"][:LANDINGS].round()
        likely = (first <= days) & (days <= last)
        return len(set(days[likely])) - int((~likely).sum()), attempt, walk.counted_from

    _, attempt, climb = max(map(tried, range(4)))
    return replace(given, attempt=attempt), climb


def _question(given: Settings) -> WalkScene:
    return Readings(Player(_walk(given), SLOWLY, stop_at=0, hidden=True), Showing(("data",)), lasts=6)


def _guess(given: Settings) -> WalkScene:
    def quote(player: Player) -> dict[str, Any]:
        return {"here": figure(player.walk.score[0], 0.1)}

    return Dialling(
        Player(_stepping(given), SLOWLY, stop_at=0, shot=Shot.WHOLE), Showing(("data",)), quote, 8
    )


def _proposal(given: Settings) -> WalkScene:
    """The camera shows the whole map, closes in on the walker, and then the first step begins."""

    def close_in(player: Player, share: float) -> None:
        player.shot = Shot.WHOLE if share < 0.6 else Shot.STEP

    walk = _stepping(given)
    when, level = walk.scenario.say(walk.scenario.guesses(walk.peek().proposal[0]))
    player = Player(walk, SLOWLY / 2, stop_at=NUDGING[Phase.SCORED] - 1e-6)
    showing = Showing(("data", "map"), spare=("data",))
    return WalkScene(player, showing, lambda _: {"guess": f"{when}, new level {level}"}, 2.5, close_in)


def _one_step(number: int, given: Settings) -> WalkScene:
    walk = _stepping(given, number)
    step = walk.peek()
    figures = {"ratio": odds(step.proposal_score[0] - step.here_score[0])}
    figures |= {"chance": f"{step.chance[0]:.2f}", "dice": f"{min(step.dice[0], 0.99):.2f}"}
    player = Player(walk, SLOWLY, rush_to=number, stop_at=number + 1, shot=Shot.STEP)
    return WalkScene(
        player, Showing(("data", "map"), ("hill", "decision"), ("data",)), lambda _: figures, EASING
    )


def _pile(given: Settings) -> WalkScene:
    settings, climb = _lively(given)
    player = Player(_walk(settings), 2, rush_to=climb, shot=Shot.ANSWER)
    player.quickens, player.stop_at = (climb + LANDINGS, 300), max(PILED, climb + 2 * LANDINGS)
    return WalkScene(player, PILES, _counted, EASING)


def _reveal(given: Settings) -> WalkScene:
    def rise(player: Player, share: float) -> None:
        player.dawn = share

    player = Player(
        _walk(_lively(given)[0]), 2_000, rush_to=PILED, stop_at=REVEALED, revealed=True, shot=Shot.ANSWER
    )
    return WalkScene(player, PILES, _counted, 2, rise)


def _trial(step_size: float, given: Settings) -> WalkScene:
    """It starts in the thick of the answer, so that nothing but the size of its steps is on trial."""
    scenario, settings = _readings(given.seed), replace(given, step_size=step_size)
    walk = Walk(scenario, settings, np.zeros(2))
    player = Player(walk, 10, stop_at=TRIAL, quickens=(30, 100), revealed=True, shot=Shot.ANSWER)
    return WalkScene(player, Showing(("map", "histogram"), ("walk", "trace")), _tried, EASING)


def _counting(given: Settings) -> WalkScene:
    walk = _walk(_lively(given)[0])
    first, last = np.quantile(exact(walk.scenario).quantities["change"], [0.01, 0.7])

    def sweep(player: Player, share: float) -> None:
        player.split = round(first - 2 + share * (last - first + 2)) + 0.5

    player = Player(walk, 2_000, rush_to=REVEALED, stop_at=REVEALED, shot=Shot.ANSWER)
    return WalkScene(player, Showing(("map", "histogram"), ("answer",), ("map",)), _counted, 3, sweep)


def _onward(given: Settings) -> WalkScene:
    from tui_mcmc.scenarios.trend import Trend  # late, to keep the first frame quick

    walk = Walk(Trend.invent(given.seed), replace(given, walkers=32))
    return WalkScene(
        Player(walk, 10, stop_at=AGREED, quickens=(20, 1_000)),
        Showing(("data", "map", "histogram"), ("walk", "answer"), ("histogram",)),
    )


def _tried(player: Player) -> dict[str, Any]:
    return {"taken": player.walk.taken, "tried": player.walk.tried, "worth": worth(player)}


def _counted(player: Player) -> dict[str, Any]:
    walk, known = player.walk, exact(player.walk.scenario)
    rows = walk.footprints.quantities.get("change", np.empty(0))
    figures: dict[str, Any] = {"footprints": len(rows)}
    figures |= {"likeness": known.likeness("change", rows)}
    if player.split is not None:
        early, day = int((rows < player.split).sum()), f"day {walk.scenario.axes[0].say(player.split - 0.5)}"
        figures |= {"day": day, "early": early, "chance": percent(early / max(len(rows), 1))}
    return figures


LESSON = Lesson(
    (
        Beat(
            "A question",
            "Somewhere in these [data]readings[/] the level shifted. On which day? Noise hides it, "
            "so no single day is the answer. We want to know how plausible each day is.",
            _question,
            "data",
        ),
        Beat(
            "A guess and its score",
            "A [walker]guess[/] sets two dials: the day of the change, and the new level. Its "
            "[taken]score[/] says how well it fits: [strong]{here}[/] on a log scale, where higher is "
            "better.",
            _guess,
            "dials",
        ),
        Beat(
            "A proposal",
            "On the map of guesses, the [walker]walker ●[/] knows only its own spot. A random nudge, "
            "mostly within the ring, gives a [proposal]proposal ○[/]: {guess}.",
            _proposal,
            "map",
        ),
        Beat(
            "Uphill",
            "The plan is to visit each guess in proportion to how plausible it is. The [proposal]proposal[/] "
            "is [strong]{ratio} times[/] as plausible. Uphill, the walker [taken]always moves[/].",
            partial(_one_step, 0),
            "hill",
        ),
        Beat(
            "A gamble won",
            "Downhill, to [strong]{chance}[/] of the height. That deserves {chance} times as many "
            "visits, so the walker gambles. It rolls [strong]{dice}[/], which is lower, and [taken]moves[/].",
            partial(_one_step, 1),
            "hill",
        ),
        Beat(
            "A gamble lost",
            "Downhill again, at [strong]{chance}[/], but it rolls [strong]{dice}[/] and [refused]stays[/]. "
            "Staying counts as another visit. That is all of Metropolis: propose, compare, gamble.",
            partial(_one_step, 2),
            "hill",
        ),
        Beat(
            "Footprints",
            "Each step drops a [footprint]footprint[/] ([strong]{footprints:,}[/] so far), and the pile is "
            "the answer. A chain of steps, led by dice: that is "
            "[strong]Markov chain Monte Carlo[/], or MCMC.",
            _pile,
            "histogram",
        ),
        Beat(
            "Reveal",
            "Here is the [exact]true ground[/], which the walker never saw. Its [footprint]footprints[/] "
            "match the [exact]exact curve[/] [strong]{likeness:.0%}[/]. [exact]▼[/] is the day that "
            "the noise was hiding.",
            _reveal,
            "map",
        ),
        Beat(
            "Steps too small",
            "With tiny steps it takes [strong]{taken:,} of {tried:,}[/] proposals, yet it only crawls. "
            "Its huddled footprints are worth only [strong]{worth}[/] made afresh.",
            partial(_trial, TINY),
            "map",
        ),
        Beat(
            "Steps too big",
            "With huge steps it leaps off the hill, so it takes just [strong]{taken:,} of {tried:,}[/] and "
            "sticks. That is worth [strong]{worth}[/]. Taking about a third works well.",
            partial(_trial, HUGE),
            "map",
        ),
        Beat(
            "Any answer is counting",
            "Had it changed by {day}? Just count: [strong]{early:,} of {footprints:,}[/] "
            "[footprint]footprints[/] say so, a chance of [strong]{chance}[/]. "
            "Every line of the answer is such a count.",
            _counting,
            "histogram",
        ),
        Beat(
            "The same walker",
            "Change the dials, and the same rule fits a trend: 32 walkers start apart and come to agree. "
            "[key]L[/] lists the other lessons, and [key]enter[/] hands you the keys.",
            _onward,
            "data",
        ),
    ),
    "Press [key]-[/] and [key]+[/] until a third are taken. [key]3[/] is an A/B test, and [key]4[/] a coin. "
    "Put it to work: [key]S[/] scans charts, [key]F[/] fits a model, [key]A[/] compares samplers.",
)
