"""Where the score comes from: a coin, toss by toss, and prior × fit = answer."""

from functools import partial

from tui_mcmc.lessons.bayes.belief import FEW, MANY, Belief, tossed
from tui_mcmc.lessons.bayes.picture import prior_card, rivals_card, sum_layout, tosses_panel
from tui_mcmc.lessons.bayes.scenes import USUAL, Experimenting, Shaping, Tossing, Updating, Walking
from tui_mcmc.lessons.film import Film
from tui_mcmc.lessons.lesson import Beat, Lesson
from tui_mcmc.lessons.pacing import eased, quickening
from tui_mcmc.views.layout import Layout, Panel, Stack
from tui_mcmc.walk.walk import Settings

RIVALS = (
    ("expected tails", Belief.about(0.2, 40), "hue3"),
    ("expected fair", Belief.about(0.5, 60), "hue4"),
    ("expected heads", Belief.about(0.88, 40), "hue1"),
)


def _believing(given: Settings) -> Film:
    def show(share: float) -> Layout:
        return Panel("prior", partial(prior_card, Belief.about(USUAL[0], USUAL[1] * eased(share) ** 2)))

    return Film(6, show, frames=12)


def _multiplying(given: Settings) -> Film:
    return Film(11, partial(sum_layout, Belief.about(*USUAL), tossed(given.seed, FEW)), frames=12)


def _agreeing(given: Settings) -> Film:
    def show(share: float) -> Layout:
        tosses = tossed(given.seed, int(quickening(share, MANY, 10)))
        return Stack(
            [tosses_panel(tosses), Panel("answers", partial(rivals_card, RIVALS, Belief.of(tosses)))]
        )

    return Film(14, show, frames=12)


LESSON = Lesson(
    (
        Beat(
            "One toss",
            "Is this coin fair? Each guess is a chance of heads, from 0 to 100%. Toss it: {side}. A guess's "
            "[footprint]fit[/] is the chance that it gave to what happened.",
            lambda given: Tossing(given.seed, 0, 1, 7),
            "fit",
        ),
        Beat(
            "Toss by toss",
            "Each toss multiplies the [footprint]fit[/] by a ramp. [walker]Heads[/] wear down the low "
            "guesses, and [hue3]tails[/] the high ones. The fit is also called the likelihood.",
            lambda given: Tossing(given.seed, 1, FEW, 2.2),
            "fit",
        ),
        Beat(
            "What you knew before",
            "But you have met coins before, and most are close to fair. What you believe before any toss is "
            "your [prior]prior[/]. It is a hill too.",
            _believing,
            "prior",
        ),
        Beat(
            "Prior × fit = answer",
            "Multiply the two, guess by guess. A guess must be [prior]believable[/] and must "
            "[footprint]fit[/]. That is Bayes' rule, and the [exact]answer[/] is called the posterior.",
            _multiplying,
            "answer",
        ),
        Beat(
            "Shape your own prior",
            "Lean it to heads ([key]h[/]) or tails ([key]t[/]), and make it firmer ([key]+[/]) or looser "
            "([key]-[/]). Ten tosses cannot outweigh a firm one. [key]enter[/] shapes one for you.",
            lambda given: Shaping(given.seed, FEW, FEW, 0.1, *USUAL),
            "prior",
        ),
        Beat(
            "The data swamps it",
            "Keep that [prior]prior[/], and keep tossing. After [strong]{tosses:,}[/] tosses the "
            "[footprint]fit[/] peaks at [footprint]{fit:.0%}[/], and the [exact]answer[/] at "
            "[exact]{answer:.0%}[/]. The sharper hill wins.",
            lambda given: Updating(given.seed, FEW, MANY),
            "answer",
        ),
        Beat(
            "Three people, one coin",
            "They begin far apart, and see the same tosses. Any prior that leaves the truth a chance gives "
            "way in the end, and they come to agree.",
            _agreeing,
            "answers",
        ),
        Beat(
            "The walker's score",
            "With one dial we could multiply at every guess. With many we cannot. So prior × fit becomes the "
            "[walker]walker[/]'s [exact]score[/], and its [footprint]footprints[/] are the answer.",
            lambda given: Walking(given.seed),
        ),
    ),
    "Make a stubborn prior that is wrong ([key]t[/], [key]+[/]). How many tosses ([key]→[/], or [key]x[/] "
    "for 25) bring the answer within 5% of the truth? And with a loose one?",
    lambda given: Experimenting(given.seed, 0, MANY, 0.1, *USUAL),
)
