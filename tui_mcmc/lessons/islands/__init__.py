"""Why MCMC works, on seven islands and in whole numbers.

The parable is after Kruschke's island-hopping politician and McElreath's King Markov.
"""

from collections.abc import Callable
from functools import partial
from itertools import count

from tui_mcmc.lessons.islands.picture import TRIED
from tui_mcmc.lessons.islands.scenes import (
    LOW,
    PEAK,
    TURN,
    TURNS,
    Building,
    Hurrying,
    Islands,
    Steering,
    Strait,
    Surfacing,
    Weighing,
)
from tui_mcmc.lessons.islands.voyage import Variant, Voyage
from tui_mcmc.lessons.lesson import Beat, Lesson
from tui_mcmc.walk.walk import Settings

START = 4  # on the slope of the lesser summit, where a climber will be stuck
LONG = 60_000  # steps, after which a pile is mostly within a fifth of a floor of its island
COAST = (1, 1, 2, 4, 6, 7, 6, 4, 3, 2, 2, 3, 4, 5, 4, 3, 2, 1)
SLOWLY = 3.5  # seconds a step


def _rising(given: Settings) -> Islands:
    return Surfacing(Voyage(str(given.seed), START), 1, 8)


def _first(given: Settings, start: int, suits: Callable[[Voyage], bool]) -> Voyage:
    """The first voyage from this seed that `suits`. Only the coin and the dice are chosen."""
    return next(filter(suits, (Voyage(f"{given.seed} {attempt}", start) for attempt in count()))).again()


def _cast(start: int, hops: list[tuple[int, bool]], given: Settings) -> Islands:
    """With these proposals and outcomes."""

    def suits(voyage: Voyage) -> bool:
        coming = (voyage.go_to(step).coming for step in range(len(hops)))
        return [(hop.proposal, hop.moved) for hop in coming] == hops

    return Islands(_first(given, start, suits), len(hops), SLOWLY * len(hops))


def _steering(given: Settings) -> Islands:
    """Ten steps can pile up anywhere, so these are ten that roam, and favour the tallest island."""

    def suits(voyage: Voyage) -> bool:
        visits = voyage.go_to(TURNS).visits
        return visits[PEAK] == 4 > sorted(visits)[-2] and visits.count(0) <= 3

    return Steering(_first(given, START, suits), TURNS, TURN * TRIED, counts=True)


def _long(rule: Variant, lasts: float, given: Settings) -> Islands:
    return Hurrying(Voyage(str(given.seed), START, rule), LONG, lasts, counts=True)


def _strait(given: Settings) -> Islands:
    return Strait(Voyage(str(given.seed), PEAK), 2_000, 13, zooming=2)


def _weighing(given: Settings) -> Islands:
    return Weighing(Voyage(str(given.seed), PEAK), LONG, 9)


def _coast(given: Settings) -> Islands:
    return Hurrying(Voyage(str(given.seed), START, heights=COAST), 3 * LONG, 16, counts=True)


def _play(given: Settings) -> Islands:
    return Building(Voyage(str(given.seed), START), LONG, 10, counts=True)


LESSON = Lesson(
    (
        Beat(
            "Seven islands",
            "A [walker]walker[/] must visit each island in proportion to its [exact]height[/]: 7 visits to "
            "the tallest for each 1 to the lowest. But it can see only next door.",
            _rising,
        ),
        Beat(
            "A coin and a dice",
            "A coin says [proposal]left or right[/]. A dice picks [strong]one floor ◆[/] of its own island. "
            "If the neighbour reaches that floor, it [taken]moves[/]. So uphill, it always moves.",
            partial(_cast, LOW, [(LOW + 1, True), (LOW + 2, True)]),
        ),
        Beat(
            "Downhill is a gamble",
            "From the 7 to the 2, only 2 floors in 7 lead across. On the others it [refused]stays[/]. "
            "The chance to [taken]move[/] is new height ÷ old height. That is the whole rule.",
            partial(_cast, PEAK, [(LOW, False), (LOW, False), (LOW, True)]),
        ),
        Beat("You are the walker", "{step}\n{then}", _steering),
        Beat(
            "Speed it up",
            "After [strong]{steps:,}[/] steps, the tallest island has [footprint]{found:.0%}[/] of the "
            "[footprint]visits[/] and [exact]{truth:.0%}[/] of the [exact]height[/]. Every pile grows to fit "
            "its island, from that one small rule.",
            partial(_long, Variant.METROPOLIS, 18),
        ),
        Beat(
            "Break it: only climb",
            "Why gamble at all? Refuse every step down, and the walker sticks on the first summit that it "
            "finds. The tallest island gets [footprint]{found:.0%}[/] of the visits.",
            partial(_long, Variant.CLIMB, 8),
        ),
        Beat(
            "Break it: always move",
            "Take every step that lands on an island, and height counts for nothing. The piles come out "
            "level: the tallest gets [footprint]{found:.0%}[/], and should get [exact]{truth:.0%}[/].",
            partial(_long, Variant.ALWAYS, 9),
        ),
        Beat(
            "Break it: skip the stays",
            "Keep the rule, but count a visit only after a move. Staying is how a tall island earns its "
            "share: now it gets [footprint]{found:.0%}[/], and should get [exact]{truth:.0%}[/].",
            partial(_long, Variant.NO_STAYS, 9),
        ),
        Beat(
            "As often each way",
            "Why does the true rule work? Count the tries at one crossing, floor by floor. What goes over "
            "must come back: [taken]{there:,}[/] one way, and [taken]{back:,}[/] the other.",
            _strait,
        ),
        Beat(
            "So the piles must fit",
            "Equal crossings make the [taken]shared floors[/] equally busy, and a fair dice makes "
            "[refused]the rest[/] just as busy. So visits go 7 to 2. This is [strong]detailed balance[/].",
            _weighing,
        ),
        Beat(
            "That is MCMC",
            "Let each island be a guess, and its [exact]height[/] how well it fits. Compare just two at a "
            "time, and the [footprint]visits[/] still draw the whole answer.",
            _coast,
        ),
    ),
    "Build your own islands: [key]←→[/] chooses one, and [key]+[/] and [key]-[/] change it. Do the piles "
    "always fit? What if you sink the middle one? [key]m[/] breaks the rule.",
    _play,
)
