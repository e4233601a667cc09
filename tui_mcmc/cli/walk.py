"""The story and the four questions."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tui_mcmc.cli.options import Encoding, MadeUp, Sheet, Time, Value, option, out_option
from tui_mcmc.cli.output import NOT_CONVERGED, Output
from tui_mcmc.cli.pipe import sources
from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.named import read_as

if TYPE_CHECKING:
    from tui_mcmc.core.series import Series
    from tui_mcmc.scenarios.scenario import Scenario

File = Annotated[
    str | None,
    typer.Argument(metavar="[FILE]", help="A table, - for standard input, or an example: nile, coal."),
]
Out = Annotated[list[str] | None, out_option("the answer, as .json, .csv or .parquet")]

_option = partial(typer.Option, rich_help_panel="The walk")


@dataclass(frozen=True)
class Start:
    no_story: Annotated[bool, _option("--no-story", help="Start walking at once.")] = False
    beat: Annotated[int | None, _option(min=1, max=12, metavar="N", help="Open the story at a beat.")] = None
    step_size: Annotated[float, _option(min=0.01, max=100, metavar="S", help="1 suits any data.")] = 1.0
    walkers: Annotated[int, _option(min=1, max=256, metavar="N", help="How many walk at once.")] = 1
    made_up: MadeUp = False


def changepoint(
    start: Start,
    output: Output,
    file: File = None,
    time: Time = None,
    value: Value = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    out: Out = None,
) -> None:
    """When did the level and the spread shift, and from what to what?"""
    [data] = files = read_as(sources(file, start.made_up), sheet, encoding) or [None]
    series = None
    if output.app and (data, time, value) == (None, None, None):
        gc.disable()  # until the first frame is out, which is then about 25 ms sooner
    else:
        from tui_mcmc.api.questions import changepoint_data

        series = changepoint_data(data, time, value)
    from tui_mcmc.scenarios.changepoint import ChangePoint

    _ask(ChangePoint, series, start, output, _destination(out, files))


def trend(
    start: Start,
    output: Output,
    file: File = None,
    time: Time = None,
    value: Value = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    reaches: Annotated[float | None, option("VALUE", "Say when the series will first reach this.")] = None,
    out: Out = None,
) -> None:
    """Is it rising or falling, and how fast?"""
    from tui_mcmc.api.questions import trend_data
    from tui_mcmc.scenarios.trend import Trend

    [data] = files = read_as(sources(file, start.made_up), sheet, encoding) or [None]
    _ask(Trend, trend_data(data, time, value, reaches, output.seed), start, output, _destination(out, files))


def ab(
    start: Start,
    output: Output,
    data: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[A B... | FILE]", help="Conversions/visitors (120/2400 150/2380), or a table."
        ),
    ] = None,
    group: Annotated[str | None, option("COL", "The column that names the arm.")] = None,
    value: Value = None,
    visitors: Annotated[str | None, option("COL", "The column that counts a summary's visitors.")] = None,
    who: Annotated[
        str | None, typer.Option("--id", metavar="COL", help="The column of visitors' ids.")
    ] = None,
    time: Time = None,
    control: Annotated[str | None, option("NAME", "Which arm is the control.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    yes: Annotated[str | None, option("WORD", "The outcome that is a conversion.")] = None,
    worse: Annotated[
        Literal["up", "down"], typer.Option(help="up, if less of the outcome is better.")
    ] = "down",
    out: Out = None,
) -> None:
    """Is B better than A, and by how much? With more arms, which is best?"""
    from tui_mcmc.api.questions import ab_data
    from tui_mcmc.scenarios.ab import ABTest

    data = read_as(sources(data, start.made_up), sheet, encoding)
    test = ab_data(data, group, value, visitors, who, time, control, yes, worse)
    _ask(ABTest, test, start, output, _destination(out, data))


def coin(
    start: Start,
    output: Output,
    tosses: Annotated[
        str | None,
        typer.Argument(metavar="[HEADS/TOSSES | FILE]", help="Such as 61/100, or a table of tosses."),
    ] = None,
    fair: Annotated[str, typer.Option(metavar="P", help="The chance that is fair: 0.5, or 1/6.")] = "0.5",
    value: Value = None,
    yes: Annotated[str | None, option("WORD", "The outcome that is heads.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    out: Out = None,
) -> None:
    """Is the coin loaded? Any count of yes and no will do."""
    from tui_mcmc.api.questions import coin_data
    from tui_mcmc.scenarios.coin import Coin

    [data] = files = read_as(sources(tosses, start.made_up), sheet, encoding) or [None]
    _ask(Coin, coin_data(data, fair, value, yes, output.seed), start, output, _destination(out, files))


def _destination(out: list[str] | None, inputs: list[Any]) -> list[Path]:
    from tui_mcmc.core.out import Destination

    return Destination(out or (), inputs).paths


def _ask(
    kind: "type[Scenario]", data: "Scenario | Series | None", start: Start, output: Output, out: list[Path]
) -> None:
    """Open the app if there is to be one, then print the checked answer."""
    from tui_mcmc.scenarios.changepoint import ChangePoint

    if start.beat and data:
        raise InputError("--beat opens the story, which is told on made-up data. Leave out one or the other.")
    if not output.app:
        return tell(data or kind.invent(output.seed), output.seed, output, out)
    if out:  # now, since the app may be left open, or lose its line
        from tui_mcmc.scenarios.checked import answer_to

        answer_to(data or kind.invent(output.seed), output.seed).save(*out)
    from tui_mcmc.app.walk.page import WalkPage
    from tui_mcmc.walk.own import Own
    from tui_mcmc.walk.walk import Settings

    settings, own = (
        Settings(output.seed, start.walkers, start.step_size),
        Own(data, output.seed) if data else None,
    )
    beat = start.beat or int(kind is ChangePoint and not data and not start.no_story)
    asked = output.run(lambda: WalkPage(settings, kind, own, beat - 1 if beat else None))
    return tell(asked[0], asked[1], output) if asked else None


def tell(scenario: "Scenario | Series", seed: int, output: Output, out: Sequence[Path] = ()) -> None:
    from tui_mcmc.scenarios.checked import Checked, answer_to, has_answer

    if not has_answer(scenario):
        return
    answer = answer_to(scenario, seed)
    try:
        answer.save(*out)
    finally:
        if isinstance(answer, Checked):
            from tui_mcmc.views.walk.report import checked_report

            output.show(answer, checked_report)
        else:
            from tui_mcmc.views.chart import chart_report

            output.show(answer, chart_report)
    if not answer.converged:
        raise typer.Exit(NOT_CONVERGED)
