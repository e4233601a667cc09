"""What a lesson is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from tui_mcmc.lessons.scene import Scene
from tui_mcmc.walk.walk import Settings


@dataclass(frozen=True)
class Beat:
    """`words` is Rich markup in the palette's roles, with the scene's `{figures}`, in two lines of 76.

    `stage` makes the scene afresh from the seed, so that going back shows the very same thing.
    """

    title: str
    words: str
    stage: Callable[[Settings], Scene]
    lit: str = ""  # the panel that the words are about

    def said(self, scene: Scene) -> str:
        return self.words.format(**scene.figures())


@dataclass(frozen=True)
class Lesson:
    """It ends in free play, with something `to_try`: on the scene that `play` makes, or else on the last."""

    beats: tuple[Beat, ...]
    to_try: str
    play: Callable[[Settings], Scene] | None = None
