"""Hills that trap a walker, and parallel tempering, which frees it."""

from functools import partial

from tui_mcmc.lessons.film import Film
from tui_mcmc.lessons.hills.ladder import EASTERN, HOT, along_the_valley
from tui_mcmc.lessons.hills.picture import hills_card, melting_card, valley_card
from tui_mcmc.lessons.hills.scenes import PAIR, Heating, Laddered, Roaming, Swapping
from tui_mcmc.lessons.lesson import Beat, Lesson
from tui_mcmc.lessons.pacing import eased, quickening, through
from tui_mcmc.views.layout import Layout, Panel
from tui_mcmc.walk.walk import Settings

CROWD = 100
TRUTH = f"[exact]{EASTERN:.0%}[/]"


def _rising(given: Settings) -> Film:
    return Film(4, lambda share: Panel("ground", partial(hills_card, eased(through(share, 0, 0.8)))))


def _valley(given: Settings) -> Film:
    steps = along_the_valley(given.seed, 200)

    def show(share: float) -> Layout:
        number, gone = divmod(quickening(share, len(steps) - 1, 15), 1)
        return Panel("ground", partial(valley_card, steps[: int(number) + 1], gone))

    return Film(12, show)


def _melting(given: Settings) -> Film:
    def temperature(share: float) -> float:
        return HOT ** through(share, 0.15, 1)

    return Film(
        9,
        lambda share: Panel("ground", partial(melting_card, temperature(share))),
        lambda share: {"temperature": temperature(share)},
        10,
    )


LESSON = Lesson(
    (
        Beat(
            "Two hills",
            "Sometimes two quite different guesses both fit the data. Then the answer has two "
            "[exact]hills[/], and a walker must visit each in its proper share.",
            _rising,
        ),
        Beat(
            "A deep valley",
            "To cross, the [walker]walker[/] would have to win many downhill gambles in a row. But "
            "[proposal]proposals[/] that lead down into the valley are [refused]refused[/], again and again.",
            _valley,
        ),
        Beat(
            "Trapped",
            "Seen from above, it treads the one hill that it knows. After [strong]{steps:,}[/] steps: "
            "[strong]{crossings}[/]. It has missed most of the answer, and cannot tell.",
            lambda given: Roaming(given.seed),
        ),
        Beat(
            "More walkers do not help",
            f"Start {CROWD}, half on each hill (some are drawn). The east gets [footprint]{{east:.0%}}[/] "
            f"of the footprints, "
            f"and should get {TRUTH}. That only tells us where we put them.",
            lambda given: Roaming(given.seed, walkers=CROWD, lasts=8),
        ),
        Beat(
            "Turn up the heat",
            "Divide every log score by a [caution]temperature[/] of [caution]{temperature:.1f}[/]. The hills "
            "melt and spread, and the valley between them fills in.",
            _melting,
        ),
        Beat(
            "A hot walker",
            "On the [caution]hot map[/] a walker strolls across: [strong]{crossings}[/]. But it is the wrong "
            f"ground. The hills are too wide, and the east gets [caution]{{east:.0%}}[/], not {TRUTH}.",
            lambda given: Roaming(given.seed, (HOT,), rounds=3_000, lasts=13),
        ),
        Beat(
            "Swap them",
            "Run both, and after each step offer a swap. It is the usual gamble, and is likely only when "
            "the [caution]hot[/] walker is on high ground: maybe on the other hill.",
            lambda given: Swapping(given.seed),
        ),
        Beat(
            "The shares come right",
            f"The same {CROWD} walkers, each with a [caution]hot[/] partner. Count only the "
            f"[footprint]cold[/] footprints: the east gets [footprint]{{east:.0%}}[/], and the "
            f"truth is {TRUTH}.",
            lambda given: Roaming(given.seed, PAIR, CROWD, lasts=17),
        ),
        Beat(
            "Parallel tempering",
            "Maps that differ a lot seldom swap, so real samplers use a ladder. [walker]This walker[/] "
            "climbs, crosses where it is [caution]hot[/], and is handed down to the [footprint]cold[/] rung.",
            lambda given: Laddered(given.seed),
        ),
    ),
    "[key]←→[/] changes the heat. How cool is too cool to cross? Can a map be too hot to swap with? "
    "[key]x[/] stops the swaps.",
    lambda given: Heating(given.seed, PAIR, CROWD, lasts=15),
)
