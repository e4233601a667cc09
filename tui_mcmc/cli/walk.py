"""The story and the four questions."""

import re
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tui_mcmc.cli.options import Encoding, MadeUp, Sheet, Time, Value, option
from tui_mcmc.cli.output import NOT_CONVERGED, Output
from tui_mcmc.cli.pipe import sources
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.tables.named import read_as

if TYPE_CHECKING:
    from tui_mcmc.core.series import Series
    from tui_mcmc.scenarios.scenario import Scenario

File = Annotated[
    str | None,
    typer.Argument(metavar="[FILE]", help="A table, - for standard input, or an example: nile, coal."),
]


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
) -> None:
    """When did the level and the spread shift, and from what to what?"""
    from tui_mcmc.changes.model.segments import FEWEST_POINTS

    files = read_as(sources(file, start.made_up), sheet, encoding)
    _ask("changepoint", _read(files, time, value, FEWEST_POINTS), start, output)


def trend(
    start: Start,
    output: Output,
    file: File = None,
    time: Time = None,
    value: Value = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """How steep is it really?"""
    from tui_mcmc.scenarios.trend import FEWEST, Trend

    series = _read(read_as(sources(file, start.made_up), sheet, encoding), time, value, FEWEST)
    _ask("trend", Trend(series) if series else None, start, output)


def _read(files: list[str], time: str | None, value: str | None, fewest: int) -> "Series | None":
    if not files:
        _refuse_columns(time, value)
        return None
    import numpy as np

    from tui_mcmc.tables.layouts.charts import read_series

    [file] = files
    series = read_series(file, time, value)
    place, sizes = "standard input" if file == "-" else file, abs(series.values[np.isfinite(series.values)])
    if len(sizes) < fewest:
        raise InputError(f"{place}: it has only {count(len(sizes), 'value')}. Give at least {fewest}.")
    if sizes.any() and not 1e-100 < sizes.max() < 1e100:
        raise InputError(f"{place}: values of {sizes.max():.0e} are beyond 1e±100. Give them in other units.")
    return series


def _refuse_columns(*names: str | None) -> None:
    if named := [name for name in names if name is not None]:
        raise InputError(f'There is no table to find "{named[0]}" in. Give a FILE, or - for standard input.')


def ab(
    start: Start,
    output: Output,
    data: Annotated[
        list[str] | None,
        typer.Argument(metavar="[A B | FILE]", help="Conversions/visitors (120/2400 150/2380), or a table."),
    ] = None,
    group: Annotated[str | None, option("COL", "The column that names the arm.")] = None,
    value: Value = None,
    visitors: Annotated[str | None, option("COL", "The column that counts a summary's visitors.")] = None,
    who: Annotated[
        str | None, typer.Option("--id", metavar="COL", help="The column of visitors' ids.")
    ] = None,
    time: Time = None,
    control: Annotated[str | None, option("NAME", "Which arm is A.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    yes: Annotated[str | None, option("WORD", "The outcome that is a conversion.")] = None,
) -> None:
    """Is B better than A, and by how much?"""
    from tui_mcmc.scenarios.ab import ABTest
    from tui_mcmc.scenarios.counts import Count

    data = read_as(sources(data, start.made_up), sheet, encoding)
    if len(data) > 2 or (len(data) == 1 and _is_count(data[0])):
        raise InputError("An A/B test has two arms. Give both, as in 120/2400 150/2380, or one file.")
    if len(data) != 1:
        _refuse_columns(group, value, visitors, who, time, control, yes)
        if not data:
            return _ask("ab", None, start, output)
        a, b = (Count.parse(data[i], f"Arm {arm}", "conversions/visitors") for i, arm in enumerate("AB"))
        return _ask("ab", ABTest(a, b), start, output)
    from tui_mcmc.tables.layouts.arms import read_arms
    from tui_mcmc.tables.layouts.tallies import Columns

    read = read_arms(data[0], Columns(group, value, visitors, who, time), control, yes)
    a, b = (Count.of(arm.conversions, arm.visitors, f'Arm "{arm.name}"') for arm in read.arms)
    test = ABTest(a, b, read.notes, daily=read.daily)
    test.reading = {"columns": asdict(read.columns), "left_out": read.left_out}
    return _ask("ab", test, start, output)


def _is_count(text: str) -> bool:
    """Or a mistyped one, and no file's name."""
    return bool(re.fullmatch(r"-?\d[-\d/,. ]*", text)) and not Path(text).exists()


def _chance(text: str) -> float:
    part, slash, whole = text.partition("/")
    try:
        return float(part) / (float(whole) if slash else 1)
    except (ValueError, ArithmeticError):
        raise InputError(
            f'--fair "{printable(text)}" is not a chance. Give one such as 0.5 or 1/6.'
        ) from None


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
) -> None:
    """Is it loaded?"""
    from tui_mcmc.scenarios.coin import Coin
    from tui_mcmc.scenarios.counts import Count

    chance = _chance(fair)
    data = read_as(sources(tosses, start.made_up), sheet, encoding)
    if not data or _is_count(data[0]):
        _refuse_columns(value, yes)
    if not data:
        return _ask("coin", None if chance == 0.5 else Coin.invent(output.seed, fair=chance), start, output)
    if _is_count(data[0]):
        return _ask("coin", Coin(Count.parse(data[0], "The coin", "heads/tosses"), chance), start, output)
    from tui_mcmc.tables.cells.outcomes import read_tosses

    read = read_tosses(data[0], value, yes)
    tossed = Coin(Count.of(int(read.heads.sum()), len(read.heads), "The coin"), chance, read.heads.cumsum())
    tossed.notes, tossed.reading = read.notes, {"columns": {"value": read.column}}
    return _ask("coin", tossed, start, output)


def _ask(name: str, data: "Scenario | Series | None", start: Start, output: Output) -> None:
    """Open the app if there is to be one, then print the checked answer."""
    from tui_mcmc.scenarios.catalogue import SCENARIOS

    if start.beat and data:
        raise InputError("--beat opens the story, which is told on made-up data. Leave out one or the other.")
    if not output.app:
        return tell(data or SCENARIOS[name].invent(output.seed), output.seed, output)
    from tui_mcmc.app.walk.page import WalkPage
    from tui_mcmc.walk.own import Own
    from tui_mcmc.walk.walk import Settings

    settings, own = (
        Settings(output.seed, start.walkers, start.step_size),
        Own(data, output.seed) if data else None,
    )
    beat = start.beat or int(name == "changepoint" and not data and not start.no_story)
    scenario, seed = output.run(lambda: WalkPage(settings, SCENARIOS[name], own, beat - 1 if beat else None))
    return tell(scenario, seed, output)


def tell(scenario: "Scenario | Series", seed: int, output: Output) -> None:
    from tui_mcmc.core.series import Series
    from tui_mcmc.scenarios.changepoint import ChangePoint
    from tui_mcmc.scenarios.checked import check
    from tui_mcmc.scenarios.scenario import Checkable
    from tui_mcmc.views.walk.report import checked_report

    if isinstance(scenario, Series):
        _tell_chart(scenario, seed, output)
    elif isinstance(scenario, ChangePoint):
        _tell_chart(scenario.series, seed, output, scenario.made_up)
    elif isinstance(scenario, Checkable):
        checked = check(scenario, seed)
        output.show(checked, checked_report)
        if not checked.converged:
            raise typer.Exit(NOT_CONVERGED)


def _tell_chart(series: "Series", seed: int, output: Output, made_up: bool = False) -> None:
    from tui_mcmc.changes.detect import checked
    from tui_mcmc.views.chart import ChartAnswer, chart_report

    chart = checked(series, seed)
    if chart.result.verdict == "skipped":
        raise InputError(f"{series.name}: {chart.result.notes[-1]}")
    output.show(ChartAnswer(series, chart, seed, made_up), chart_report)
    if chart.result.converged is False:
        raise typer.Exit(NOT_CONVERGED)
