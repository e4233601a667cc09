"""The coin's scenes: toss by toss, a prior to shape, and the walker that does the same by walking."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from rich.text import Text

from tui_mcmc.core.arrays import Array, Mask
from tui_mcmc.core.figures import count
from tui_mcmc.lessons.bayes.belief import FEW, MANY, Belief, tossed
from tui_mcmc.lessons.bayes.picture import (
    ANSWER,
    CHANCE,
    HEIGHT,
    fit_card,
    ramp_card,
    sum_layout,
    tosses_panel,
)
from tui_mcmc.lessons.film import nudged
from tui_mcmc.lessons.looks import SHADES, WALKER
from tui_mcmc.lessons.pacing import eased, quickening
from tui_mcmc.lessons.scene import Key, Scene
from tui_mcmc.sampling.target import Target
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel, Stack
from tui_mcmc.views.plot.marks import Hill, Histogram, Plot, Words
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.walk.player import neighbour

WORTHS = (0, 2, 5, 10, 20, 40, 60)  # tosses. The firmest pulls the answer from MANY by about 2%, at most
CENTRES = tuple(tenths / 10 for tenths in range(1, 10))
USUAL, SHAPE = (0.5, 10.0), (0.3, 40.0)  # priors' centres and worths: to begin with, and for a clicker


@dataclass(eq=False)
class Tossing(Scene):
    """From the `first` toss to the `last`, each multiplies the fit."""

    seed: int
    first: int
    last: int
    each: float  # seconds

    def __post_init__(self) -> None:
        self.tosses, self.lasts = tossed(self.seed, self.last), self.each * (self.last - self.first)

    def _now(self) -> tuple[int, float]:
        """The toss on view, and the share of it that has passed."""
        due = self.first + (self.last - self.first) * self.seconds / self.lasts
        number = min(int(due), self.last - 1)
        return number, due - number

    def layout(self, width: int, height: int) -> Layout:
        number, share = self._now()
        toss, before = bool(self.tosses[number]), Belief.of(self.tosses[:number])
        ramp = Panel("toss", partial(ramp_card, toss, share), 1)
        fit = Panel("fit", partial(fit_card, before, toss, share), 2.3, joined=True)
        return Stack([tosses_panel(self.tosses[: number + 1]), ramp, fit])

    def figures(self) -> dict[str, Any]:
        return {"side": "[walker]heads[/]" if self.tosses[self._now()[0]] else "[hue3]tails[/]"}


@dataclass(eq=False)
class Updating(Scene):
    """Prior × fit = answer, while the tosses go from `first` to `last`. It keeps the learner's prior."""

    seed: int
    first: int
    last: int
    lasts: float = 14
    centre: float = SHAPE[0]
    worth: float = SHAPE[1]
    frames: int = 12

    @property
    def prior(self) -> Belief:
        return Belief.about(self.centre, self.worth)

    @property
    def tosses(self) -> Mask:
        return tossed(
            self.seed, self.first + int(quickening(self.seconds / self.lasts, self.last - self.first, 20))
        )

    def follow(self, before: Scene) -> None:
        if isinstance(before, Updating):
            self.centre, self.worth = before.centre, before.worth

    def layout(self, width: int, height: int) -> Layout:
        return sum_layout(self.prior, self.tosses, revealed=self.last > FEW)

    def figures(self) -> dict[str, Any]:
        fit = Belief.of(self.tosses)
        return {"tosses": sum(fit), "fit": fit.peak, "answer": self.prior.times(fit).peak}


class Shaping(Updating):
    """The learner's prior. Until a key has been pressed, Next shapes one, which glides into place."""

    shaped = False
    _was: Belief | None = None

    @property
    def prior(self) -> Belief:
        share = 1 if self._was is None else eased(self.seconds / self.lasts)
        return Belief().times(self._was or Belief(), 1 - share).times(super().prior, share)

    @property
    def tosses(self) -> Mask:
        return tossed(self.seed, self.first)

    def follow(self, before: Scene) -> None:
        """It starts afresh."""

    def _shape(self, centre: float, worth: float, lasts: float = 0.3) -> None:
        self._was, self.centre, self.worth = self.prior, centre, worth
        self.shaped, self.seconds, self.lasts, self.playing = True, 0, lasts, True

    @property
    def waiting(self) -> bool:
        return not self.shaped

    def go_on(self) -> None:
        self._shape(*SHAPE, lasts=4)

    def _lean(self, by: int) -> None:
        self._shape(neighbour(CENTRES, self.centre, by), self.worth or WORTHS[1])

    def _firm(self, by: int) -> None:
        self._shape(self.centre, neighbour(WORTHS, self.worth, by))

    def keys(self) -> Sequence[Key]:
        return [
            Key("h", "heads", "Lean the prior towards heads", partial(self._lean, 1)),
            Key("t", "tails", "Lean the prior towards tails", partial(self._lean, -1)),
            Key("plus", "firmness", "A firmer prior", partial(self._firm, 1), "+-"),
            Key("minus", "", "A looser prior", partial(self._firm, -1), "-"),
        ]


class Experimenting(Shaping):
    """Free play."""

    shaped = True

    def _toss(self, times: int) -> None:
        self.first = min(self.first + times, MANY)

    def _again(self) -> None:
        self.seed, self.first = self.seed + 1, 0

    def keys(self) -> Sequence[Key]:
        return [
            Key("right", "toss", "Toss the coin", partial(self._toss, 1), "→"),
            Key("x", "toss 25", "Toss it 25 times", partial(self._toss, 25)),
            *super().keys(),
            Key("r", "", "Start again, with fresh tosses", self._again),
        ]


class Walking(Scene):
    """Metropolis, with prior × fit as its score."""

    STEPS, lasts, frames = 8_000, 14.0, 12

    def __init__(self, seed: int) -> None:
        self.answer = Belief.about(*USUAL).times(Belief.of(tossed(seed, FEW)))
        target = Target(("bias",), lambda guesses: self.answer.score(guesses[:, 0]))
        self.reel = nudged(target, [[self.answer.peak]], seed + 1, 0.25, self.STEPS)

    @property
    def footprints(self) -> Array:
        return self.reel.upto(quickening(self.seconds / self.lasts, self.STEPS, 10))[:, 0, 0]

    def layout(self, width: int, height: int) -> Layout:
        return Stack([Panel("score", self._hill_card), Panel("footprints", self._pile_card, joined=True)])

    def _hill_card(self, width: int, height: int) -> Card:
        here = self.footprints[-1]
        hill = Hill(lambda guesses: self.answer.height(guesses[:, 0]), SHADES, ANSWER)
        walker = Words(here, float(self.answer.height(here)), WALKER, "walker", 1)
        plot = Plot(CHANCE, HEIGHT, [hill, walker])
        return Card(Text.assemble("Score", (" prior × fit", "caption")), draw(plot, width, height, 0))

    def _pile_card(self, width: int, height: int) -> Card:
        plot = Plot(CHANCE, marks=[Histogram(self.footprints, "footprint", bricks=True)])
        title = Text.assemble("Footprints", (" by chance of heads", "caption"))
        return Card(title, draw(plot, width, height), count(len(self.footprints) - 1, "step"))
