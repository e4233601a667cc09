"""The scenes on the islands: watching, being the walker, counting crossings, and building your own."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf, nan
from typing import Any

from rich.text import Text

from tui_mcmc.core.figures import count, figure
from tui_mcmc.lessons.islands.picture import FLIPPED, LANDED, PICKED, TRIED, Seascape
from tui_mcmc.lessons.islands.voyage import HEIGHTS, TALLEST, Hop, Variant, Voyage
from tui_mcmc.lessons.pacing import eased, quickening, through
from tui_mcmc.lessons.scene import Key, Scene
from tui_mcmc.views.card import Card
from tui_mcmc.views.layout import Layout, Panel

PEAK = HEIGHTS.index(TALLEST)
LOW = PEAK + 1
IN_DETAIL = 12  # steps, after which a quickening walk is too fast to show its dice
TURNS, TURN = 10, 2.6  # the learner's steps, and the seconds that each takes


@dataclass(eq=False)
class Islands(Scene):
    """So many `steps`, at an even pace."""

    voyage: Voyage
    steps: int
    lasts: float
    counts: bool = False  # whether visits pile up

    def __post_init__(self) -> None:
        self.hop: Hop = self.voyage.coming  # the one on view

    @property
    def due(self) -> float:
        return self.steps * self.seconds / self.lasts

    @property
    def share(self) -> float:
        """Of the step on view. The last one stays there."""
        return 1 if self.due >= self.steps else self.due % 1

    def advance(self, seconds: float, until: float = inf) -> bool:
        super().advance(seconds, until)
        number = int(min(self.due, self.steps - 1))
        if self.voyage.steps <= number:
            self.hop = self.voyage.go_to(number).coming
        self.voyage.go_to(number + (self.share >= LANDED))
        return False

    def replay(self) -> None:
        super().replay()
        self.voyage = self.voyage.again()
        self.hop = self.voyage.coming

    def layout(self, width: int, height: int) -> Layout:
        return Panel("islands", self._card)

    def _card(self, width: int, height: int) -> Card:
        rule = self.voyage.rule
        title = Text.assemble("Islands", (f" {rule.value}", "refused") if rule != Variant.METROPOLIS else "")
        return Card(title, self.picture(width, height).canvas, self._legend())

    def _legend(self) -> Text:
        counted = (
            (f"{count(self.voyage.steps, 'step')}  ", "muted"),
            ("■ visits  " * self.counts, "footprint"),
        )
        return Text.assemble(*counted, ("■ height", "exact"))

    def picture(self, width: int, height: int) -> Seascape:
        sea, hop = Seascape(self.voyage, width, height), self.hop
        sea.land((hop.here, hop.proposal) if self.share > FLIPPED / 3 else (hop.here,))
        if self.counts:
            sea.piles()
        sea.step(hop, self.share)
        return sea

    def figures(self) -> dict[str, Any]:
        voyage = self.voyage
        return {"steps": voyage.steps, "found": voyage.shares[PEAK], "truth": voyage.truth[PEAK]}


class Surfacing(Islands):
    """They come up out of the sea, and then all but the walker's neighbours go dark."""

    def picture(self, width: int, height: int) -> Seascape:
        sea, here, share = Seascape(self.voyage, width, height), self.hop.here, self.seconds / self.lasts
        sight = 1 + round(4 * (1 - through(share, 0.75, 1)))
        sea.land(tuple(range(here - sight, here + sight + 1)), through(share, -0.05, 0.35))
        if share > 0.4:
            sea.walker(here)
        return sea

    def advance(self, seconds: float, until: float = inf) -> bool:
        return Scene.advance(self, seconds, until)


class Steering(Islands):
    """Each step stops once the dice has picked, for the learner to say what follows."""

    answered, wrong = 0, False

    @property
    def due(self) -> float:
        return self.seconds / TURN if self.seconds < self.lasts else min(self.answered + TRIED, self.steps)

    @property
    def share(self) -> float:
        return TRIED if self.waiting and self.seconds >= self.lasts else super().share

    @property
    def waiting(self) -> bool:
        return self.answered < self.steps

    def replay(self) -> None:
        super().replay()
        self.answered, self.lasts = 0, TURN * TRIED

    def go_on(self) -> None:
        self.seconds, self.playing, self.wrong = self.lasts, True, False
        self.answered += 1
        self.lasts = TURN * min(self.answered + TRIED, self.steps)
        self.advance(0)

    def _answer(self, moves: bool) -> None:
        if self.waiting and self.seconds >= self.lasts:
            self.wrong = moves != self.hop.moved
            if not self.wrong:
                self.go_on()

    def keys(self) -> Sequence[Key]:
        return [
            Key("m", "move", "Cross to the neighbour", partial(self._answer, True)),
            Key("s", "stay", "Stay on this island", partial(self._answer, False)),
        ]

    def figures(self) -> dict[str, Any]:
        hop, share = self.hop, self.share
        there = self.voyage.height(hop.proposal)
        coin = f"Step {int(min(self.due, self.steps - 1)) + 1} of {self.steps}. The coin says "
        coin += f"[proposal]{'right' if hop.proposal > hop.here else 'left'}[/]"
        dice = f", and the dice picks floor [strong]{hop.floor}[/]." if share >= PICKED else "."
        fact = f"The neighbour is {there} high" if there else "There is only sea that way"
        if share > TRIED:
            then = f"{fact}: [taken]move[/]." if hop.moved else f"{fact}: [refused]stay[/]."
            then += " Either way, add a [footprint]visit[/] where you stand."
        elif self.wrong:
            then = f"[caution]Look again.[/] {fact}, so the plank {'lands' if hop.moved else 'misses'}."
        else:
            then = "Do you move ([key]m[/]) or stay ([key]s[/])? [key]enter[/] answers for you."
        return {"step": coin + dice, "then": then if share >= TRIED else ""}


class Hurrying(Islands):
    """A few steps that can be followed, and then ever faster."""

    @property
    def due(self) -> float:
        return quickening(self.seconds / self.lasts, self.steps)

    def picture(self, width: int, height: int) -> Seascape:
        sea = Seascape(self.voyage, width, height)
        sea.land()
        sea.piles()
        sea.step(self.hop, self.share) if self.due < IN_DETAIL else sea.walker(self.voyage.coming.here)
        return sea


@dataclass(eq=False)
class Strait(Hurrying):
    """Close up on the tallest island and its low neighbour, with every try at the crossing counted."""

    zooming: float = 0  # seconds

    def picture(self, width: int, height: int) -> Seascape:
        voyage, close = self.voyage, eased(through(self.seconds, 0, self.zooming)) if self.zooming else 1
        sea = Seascape(voyage, width, height, (PEAK + LOW) / 2, close)
        sea.land((PEAK, LOW))
        if close == 1:
            most = max(*voyage.tries(PEAK, LOW), *voyage.tries(LOW, PEAK), 12)
            sea.tallies(PEAK, LOW, most)
            sea.tallies(LOW, PEAK, most)
            for row, (words, role) in enumerate(self.sums()):
                sea.canvas.write(width // 2 + 5, 1 + row, words, role)
        sea.walker(voyage.coming.here)
        return sea

    def sums(self) -> list[tuple[str, str]]:
        there, back = self.voyage.crossings(PEAK, LOW), self.voyage.crossings(LOW, PEAK)
        return [(f"{there:>7,} crossed ─→", "taken"), (f"{back:>7,} crossed ←─", "taken")]

    def figures(self) -> dict[str, Any]:
        voyage = self.voyage
        return {
            "there": voyage.crossings(PEAK, LOW),
            "back": voyage.crossings(LOW, PEAK),
            "ratio": figure(voyage.visits[PEAK] / (voyage.visits[LOW] or nan), 1),
        }


class Weighing(Strait):
    def sums(self) -> list[tuple[str, str]]:
        tall, low = (self.voyage.visits[island] for island in (PEAK, LOW))
        return [
            *super().sums(),
            ("", ""),
            (f"{count(tall, 'visit'):>14} to the {HEIGHTS[PEAK]}", "footprint"),
            (f"{count(low, 'visit'):>14} to the {HEIGHTS[LOW]}", "footprint"),
            (f"{self.figures()['ratio']:>7} times as many", "strong"),
        ]


@dataclass(eq=False)
class Building(Hurrying):
    """Free play. Any change starts the count again."""

    chosen: int = PEAK
    heights: list[int] = field(default_factory=lambda: list(HEIGHTS))

    def _restart(self, rule: Variant | None = None) -> None:
        here = self.voyage.coming.here
        start = here if self.heights[here] else self.heights.index(max(self.heights))
        self.voyage = Voyage(self.voyage.seed, start, rule or self.voyage.rule, tuple(self.heights))
        self.replay()

    def _choose(self, by: int) -> None:
        self.chosen = (self.chosen + by) % len(self.heights)

    def _build(self, by: int) -> None:
        if 0 <= self.heights[self.chosen] + by <= TALLEST and sum(self.heights) + by:
            self.heights[self.chosen] += by
            self._restart()

    def _next_rule(self) -> None:
        rules = list(Variant)
        self._restart(rules[(rules.index(self.voyage.rule) + 1) % len(rules)])

    def keys(self) -> Sequence[Key]:
        return [
            Key("right", "island", "Choose the next island", partial(self._choose, 1), "←→"),
            Key("left", "", "Choose the island before", partial(self._choose, -1), "←"),
            Key("plus", "height", "Raise the chosen island", partial(self._build, 1), "+-"),
            Key("minus", "", "Lower the chosen island", partial(self._build, -1), "-"),
            Key("m", "rule", "Break the rule in another way, or mend it", self._next_rule),
            Key("r", "", "Start the count again", self._restart),
        ]

    def picture(self, width: int, height: int) -> Seascape:
        sea = super().picture(width, height)
        sea.point_at(self.chosen)
        return sea
