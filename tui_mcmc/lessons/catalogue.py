"""The lessons by name, in order. A new one is a module of that name with a `LESSON`, and a line here."""

from importlib import import_module
from typing import TYPE_CHECKING

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable

if TYPE_CHECKING:
    from tui_mcmc.lessons.lesson import Lesson

STORY = "walk"
LESSONS = {
    "walk": "What MCMC does: a walker, its gambles and its footprints",
    "islands": "Why it works: seven islands, a coin and a dice",
    "dimensions": "Why it is needed: grids and darts fail with many dials",
    "trust": "When to trust a walk: warm-up, ESS and R-hat",
    "hmc": "From nudges to a rolling ball: Gibbs, HMC and NUTS",
    "funnel": "When HMC fails: divergences, and the non-centred cure",
    "hills": "Hills that trap a walker, and the heat that frees it",
    "bayes": "Where the score comes from: prior × fit = answer",
}


def lesson_named(name: str, beat: int = 1) -> "Lesson":
    """It must have a `beat` of that number, counting from 1."""
    if name not in LESSONS:
        raise InputError(f'There is no lesson "{printable(name)}". Choose from {", ".join(LESSONS)}.')
    lesson: Lesson = import_module(f"tui_mcmc.lessons.{name}").LESSON
    if beat > len(lesson.beats):
        raise InputError(f"--beat {beat}: the lesson {name} has {len(lesson.beats)} beats. Give one of them.")
    return lesson
