"""The story and the four questions."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tui_mcmc.cli.options import Time, Value
from tui_mcmc.cli.output import NOT_CONVERGED, Output
from tui_mcmc.errors import InputError
from tui_mcmc.figures import count

if TYPE_CHECKING:
    from tui_mcmc.scenarios.scenario import Scenario
    from tui_mcmc.series import Series

File = Annotated[
    str | None,
    typer.Argument(metavar="[FILE]", help="A table, - for standard input, or an example: nile, coal."),
]


def _option(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel="The walk", **settings)


@dataclass(frozen=True)
class Start:
    no_story: Annotated[bool, _option("--no-story", help="Start walking at once.")] = False
    beat: Annotated[int | None, _option(min=1, max=12, metavar="N", help="Open the story at a beat.")] = None
    step_size: Annotated[float, _option(min=0.01, max=100, metavar="S", help="1 suits any data.")] = 1.0
    walkers: Annotated[int, _option(min=1, max=256, metavar="N", help="How many walk at once.")] = 1


def changepoint(
    start: Start, output: Output, file: File = None, time: Time = None, value: Value = None
) -> None:
    """When did the level and the spread shift, and from what to what?"""
    from tui_mcmc.scenarios.changepoint import FEWEST

    series = _read(file, time, value, FEWEST)
    if not series:
        _ask("changepoint", [], start, output)
    elif output.app:
        from tui_mcmc.walk.opening import open_changes

        _ask("changepoint", open_changes(series, output.seed), start, output)
    else:
        _tell_chart(series, output.seed, output)


def trend(start: Start, output: Output, file: File = None, time: Time = None, value: Value = None) -> None:
    """How steep is it really?"""
    from tui_mcmc.scenarios.trend import FEWEST, Trend

    series = _read(file, time, value, FEWEST)
    scenario = series and Trend(series)
    _ask("trend", [lambda: scenario] if scenario else [], start, output)


def _read(file: str | None, time: str | None, value: str | None, fewest: int) -> "Series | None":
    if file is None:
        _refuse_columns(time, value)
        return None
    import numpy as np

    from tui_mcmc.files.charts import read_series

    series = read_series(file, time, value)
    if (values := int(np.isfinite(series.values).sum())) < fewest:
        place = "standard input" if file == "-" else file
        raise InputError(f"{place}: it has only {count(values, 'value')}. Give at least {fewest}.")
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
    group: Annotated[str | None, typer.Option(metavar="COL", help="The column that names the arm.")] = None,
    value: Value = None,
    control: Annotated[str | None, typer.Option(metavar="NAME", help="Which arm is A.")] = None,
) -> None:
    """Is B better than A, and by how much?"""
    from tui_mcmc.scenarios.ab import ABTest
    from tui_mcmc.scenarios.counts import Count

    if not data or len(data) == 2:
        _refuse_columns(group, value, control)
    if not data:
        return _ask("ab", [], start, output)
    if len(data) == 2:
        a, b = (
            Count.parse(text, f"Arm {arm}", "conversions/visitors")
            for arm, text in zip("AB", data, strict=True)
        )
        scenario = ABTest(a, b)
    elif len(data) > 2 or (data[0].replace("/", "").isdigit() and not Path(data[0]).exists()):
        raise InputError("An A/B test has two arms. Give both, as in 120/2400 150/2380, or one file.")
    else:
        from tui_mcmc.files.arms import read_arms

        arms = read_arms(data[0], group, value, control)
        a, b = (Count(arm.conversions, arm.visitors) for arm in (arms.a, arms.b))
        scenario = ABTest(a, b, arms.notes)
    return _ask("ab", [lambda: scenario], start, output)


def coin(
    start: Start,
    output: Output,
    tosses: Annotated[str | None, typer.Argument(metavar="[HEADS/TOSSES]", help="Such as 61/100.")] = None,
    fair: Annotated[float, typer.Option(metavar="P", help="The chance of heads that counts as fair.")] = 0.5,
) -> None:
    """Is it loaded?"""
    from tui_mcmc.scenarios.coin import Coin
    from tui_mcmc.scenarios.counts import Count

    if tosses is None and fair == 0.5:
        return _ask("coin", [], start, output)
    scenario = Coin(
        Count.parse(tosses, "The coin", "heads/tosses") if tosses else Coin.invent(output.seed).count, fair
    )
    return _ask("coin", [lambda: scenario], start, output)


def _ask(name: str, own: list[Any], start: Start, output: Output) -> None:
    """Open the app if there is to be one, then print the checked answer."""
    from tui_mcmc.scenarios.catalogue import SCENARIOS

    if output.app:
        from tui_mcmc.app.walk.page import WalkPage
        from tui_mcmc.walk.walk import Settings

        settings = Settings(output.seed, start.walkers, start.step_size)
        beat = start.beat or (name == "changepoint" and not own and not start.no_story)
        page = lambda: WalkPage(settings, SCENARIOS[name], own, beat - 1 if beat else None)  # noqa: E731
        scenario, seed = output.run(page)
        tell(scenario, seed, output)
    else:
        tell(own[0]() if own else SCENARIOS[name].invent(output.seed), output.seed, output)


def tell(scenario: "Scenario", seed: int, output: Output) -> None:
    from tui_mcmc.scenarios.changepoint import ChangePoint
    from tui_mcmc.scenarios.checked import check
    from tui_mcmc.scenarios.scenario import Checkable
    from tui_mcmc.views.walk.report import checked_report

    if isinstance(scenario, ChangePoint):
        _tell_chart(scenario.series, seed, output)
    elif isinstance(scenario, Checkable):
        checked = check(scenario, seed)
        output.show(checked, checked_report)
        if not checked.converged:
            raise typer.Exit(NOT_CONVERGED)


def _tell_chart(series: "Series", seed: int, output: Output) -> None:
    from tui_mcmc.triage.charts import checked
    from tui_mcmc.views.chart import ChartAnswer, chart_report

    chart = checked(series, seed)
    if chart.result.verdict == "skipped":
        raise InputError(f"{series.name}: {chart.result.notes[-1]}")
    output.show(ChartAnswer(series, chart, seed), chart_report)
    if chart.result.converged is False:
        raise typer.Exit(NOT_CONVERGED)
