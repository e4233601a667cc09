"""A lesson under way: which beat it has reached, and what is said."""

from dataclasses import dataclass

from tui_mcmc.lessons.catalogue import lesson_named
from tui_mcmc.lessons.lesson import Beat, Lesson
from tui_mcmc.lessons.scene import Scene
from tui_mcmc.views.card import Card
from tui_mcmc.views.walk.words import DRIVING, beat_card, try_card


@dataclass
class Telling:
    """`index` is the beat, or one past the last in the free play that ends the lesson."""

    name: str
    index: int = 0
    driving: bool = False  # the user has taken over, so the beat's words may no longer hold

    @property
    def lesson(self) -> Lesson:
        return lesson_named(self.name)

    @property
    def over(self) -> bool:
        return self.index == len(self.lesson.beats)

    @property
    def beat(self) -> Beat | None:
        """The beat being told."""
        return None if self.driving or self.over else self.lesson.beats[self.index]

    def card(self, scene: Scene) -> Card:
        if self.over:
            return try_card(self.lesson.to_try)
        title, words = (self.beat.title, self.beat.said(scene)) if self.beat else ("Your turn", DRIVING)
        return beat_card(title, words, self.index, len(self.lesson.beats))
