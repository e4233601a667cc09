"""The tour."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tui_mcmc.cli.learn import learn
from tui_mcmc.cli.output import Output
from tui_mcmc.cli.walk import Start, changepoint
from tui_mcmc.lessons.catalogue import STORY, lesson_named


def tour(
    output: Output,
    script: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your own keys, pauses and captions to play.")
    ] = None,
    lesson: Annotated[str | None, typer.Option(metavar="NAME", help="A lesson to play.")] = None,
) -> None:
    """The story or a lesson playing itself, for recordings."""
    from tui_mcmc.app.tour import lesson_cues, parse, play
    from tui_mcmc.app.walk.page import WalkPage
    from tui_mcmc.tables.formats.text import read_text
    from tui_mcmc.walk.walk import Settings

    name = STORY if lesson is None else lesson
    cues = lesson_cues(lesson_named(name))
    if script or not lesson:
        script = script or str(Path(__file__).parents[1] / "examples" / "tour.txt")
        cues = parse(read_text(script), script)
    if output.app:
        output.run(lambda: WalkPage(Settings(output.seed), beat=0, lesson=name), script=partial(play, cues))
    elif lesson:
        learn(output, lesson)
    else:
        changepoint(Start(made_up=True), output)
