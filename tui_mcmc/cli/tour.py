"""The tour."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tui_mcmc.cli.output import Output
from tui_mcmc.cli.walk import Start, changepoint


def tour(
    output: Output,
    script: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your own keys, pauses and captions to play.")
    ] = None,
) -> None:
    """The story playing itself, for recordings."""
    from tui_mcmc.app.tour import parse, play
    from tui_mcmc.app.walk.page import WalkPage
    from tui_mcmc.tables.formats.text import read_text
    from tui_mcmc.walk.walk import Settings

    script = script or str(Path(__file__).parents[1] / "examples" / "tour.txt")
    cues = parse(read_text(script), script)
    if output.app:
        output.run(lambda: WalkPage(Settings(output.seed), beat=0), script=partial(play, cues))
    else:
        changepoint(Start(made_up=True), output)
