"""The four questions, from data to the checked answer. Each option is the command's.

With no data, each makes some up. The `*_data` functions stop short of the answer, for the app to walk on.
"""

import re
from collections.abc import Sequence
from dataclasses import asdict
from numbers import Real
from pathlib import Path
from typing import Any, Literal

import numpy as np

from tui_mcmc.changes.model.priors import FEWEST_POINTS
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.core.out import Destination, Out
from tui_mcmc.core.seed import DEFAULT_SEED
from tui_mcmc.core.series import Series
from tui_mcmc.scenarios.ab import ABTest, letter
from tui_mcmc.scenarios.ab.amounts import Amounts
from tui_mcmc.scenarios.ab.rates import Rates
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.checked import ChartAnswer, Checked, check, check_chart
from tui_mcmc.scenarios.coin import Coin
from tui_mcmc.scenarios.counts import Count
from tui_mcmc.scenarios.trend import FEWEST, Trend
from tui_mcmc.tables.named import is_path, read_as


def changepoint(
    data: Any = None,
    *,
    time: str | None = None,
    value: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    seed: int = DEFAULT_SEED,
    out: Out = None,
) -> ChartAnswer:
    """When did the level and the spread shift? `data` is a path, a frame, or the values in order."""
    destination = Destination(out, [data])
    series = changepoint_data(read_as(data, sheet, encoding), time, value)
    answer = check_chart(series or ChangePoint.invent(seed).series, seed, made_up=series is None)
    return answer.save(*destination.paths)


def trend(
    data: Any = None,
    *,
    reaches: float | None = None,
    time: str | None = None,
    value: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    seed: int = DEFAULT_SEED,
    out: Out = None,
) -> Checked:
    """How steep is it, and when will it reach a value? `data` is a path, a frame, or the values in order."""
    destination = Destination(out, [data])
    scenario = trend_data(read_as(data, sheet, encoding), time, value, reaches, seed)
    return check(scenario or Trend.invent(seed), seed).save(*destination.paths)


def ab(
    *data: Any,
    group: str | None = None,
    value: str | None = None,
    visitors: str | None = None,
    id: str | None = None,
    time: str | None = None,
    control: str | None = None,
    yes: str | None = None,
    worse: Literal["up", "down"] = "down",
    sheet: str | None = None,
    encoding: str | None = None,
    seed: int = DEFAULT_SEED,
    out: Out = None,
) -> Checked:
    """Which arm is best? `data` is a path or a frame; or each arm's count, as "120/2400" or (120, 2400)."""
    given = (
        data[0] if len(data) == 1 and isinstance(data[0], list | tuple) and not _is_count(data[0]) else data
    )
    destination = Destination(out, given)
    test = ab_data(read_as(given, sheet, encoding), group, value, visitors, id, time, control, yes, worse)
    return check(test or ABTest.invent(seed), seed).save(*destination.paths)


def coin(
    data: Any = None,
    tosses: int | None = None,
    *,
    fair: float | str = 0.5,
    value: str | None = None,
    yes: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    seed: int = DEFAULT_SEED,
    out: Out = None,
) -> Checked:
    """Is it loaded? Give "61/100", or 61 and 100; or the tosses, as a path, a frame or a list."""
    destination, data = Destination(out, [data]), data if tosses is None else (data, tosses)
    tossed = coin_data(read_as(data, sheet, encoding), fair, value, yes, seed)
    return check(tossed or Coin.invent(seed), seed).save(*destination.paths)


def changepoint_data(data: Any, time: str | None = None, value: str | None = None) -> Series | None:
    return _series(data, time, value, FEWEST_POINTS)


def trend_data(
    data: Any, time: str | None = None, value: str | None = None, reaches: float | None = None, seed: int = 0
) -> Trend | None:
    series = _series(data, time, value, FEWEST)
    if series is None and reaches is not None:
        return Trend.invent(seed, reaches=reaches)
    return Trend(series, reaches=reaches) if series else None


def ab_data(
    data: Sequence[Any],
    group: str | None = None,
    value: str | None = None,
    visitors: str | None = None,
    who: str | None = None,
    time: str | None = None,
    control: str | None = None,
    yes: str | None = None,
    worse: str = "down",
) -> ABTest | None:
    if worse not in ("up", "down"):
        raise InputError(f'--worse "{printable(str(worse))}" is no direction. Give up or down.')
    better = 1 if worse == "down" else -1
    if len(data) == 1 and _is_count(data[0]):
        raise InputError("An A/B test has two arms or more. Give each, as in 120/2400 150/2380, or one file.")
    if len(data) != 1:
        _refuse_columns(group, value, visitors, who, time, control, yes)
        counts = [_count(each, f"Arm {letter(arm)}", "conversions/visitors") for arm, each in enumerate(data)]
        if not counts and better < 0:
            raise InputError("--worse is about your own outcome. Give the counts, or a file.")
        return ABTest(Rates(counts), better=better) if counts else None
    from tui_mcmc.tables.layouts.arms import read_arms
    from tui_mcmc.tables.layouts.tallies import ArmColumns

    read = read_arms(data[0], ArmColumns(group, value, visitors, who, time), _text(control), _text(yes))
    means: Amounts | Rates
    if read.spending:
        means = Amounts.of(*read.spending)
    elif read.sd is not None:
        totals, sizes = np.array([(arm.total, arm.visitors) for arm in read.arms]).T
        means = Amounts.summarised(sizes, totals / sizes, read.sd)
    else:
        counts = [Count.of(int(arm.total), arm.visitors, f'Arm "{arm.name}"') for arm in read.arms]
        means = Rates(counts, read.daily)
    test = ABTest(means, [arm.name for arm in read.arms], read.notes, better=better)
    test.reading = {"columns": asdict(read.columns), "left_out": read.left_out}
    return test


def coin_data(
    data: Any, fair: float | str = 0.5, value: str | None = None, yes: str | None = None, seed: int = 0
) -> Coin | None:
    chance = _chance(str(fair))
    if data is None or _is_count(data):
        _refuse_columns(value, yes)
    if data is None:
        return None if chance == 0.5 else Coin.invent(seed, fair=chance)
    if _is_count(data):
        return Coin(_count(data, "The coin", "heads/tosses"), chance)
    from tui_mcmc.tables.layouts.tosses import read_tosses

    read = read_tosses(_table(data, "toss"), value, _text(yes))
    tossed = Coin(Count.of(int(read.heads.sum()), len(read.heads), "The coin"), chance, read.heads.cumsum())
    tossed.notes, tossed.reading = read.notes, {"columns": {"value": read.column}}
    return tossed


def _table(data: Any, column: str) -> Any:
    """Bare values make a table of one column."""
    if not isinstance(data, list | tuple | np.ndarray):
        return data
    if np.ndim(np.asarray(data, object)) != 1:
        raise InputError("The values have more than one dimension. Give one series, or a frame.")
    return {column: data}


def _series(data: Any, time: str | None, value: str | None, fewest: int) -> Series | None:
    if data is None:
        _refuse_columns(time, value)
        return None
    from tui_mcmc.tables.layouts.charts import read_series

    series = read_series(_table(data, "value"), time, value)
    place = "the table" if not is_path(data) else "standard input" if data == "-" else data
    sizes = abs(series.values[np.isfinite(series.values)])
    if len(sizes) < fewest:
        raise InputError(f"{place}: it has only {count(len(sizes), 'value')}. Give at least {fewest}.")
    if sizes.any() and not 1e-100 < sizes.max() < 1e100:
        raise InputError(f"{place}: values of {sizes.max():.0e} are beyond 1e±100. Give them in other units.")
    return series


def _refuse_columns(*names: str | None) -> None:
    if named := [name for name in names if name is not None]:
        raise InputError(f'There is no table to find "{named[0]}" in. Give a FILE, or - for standard input.')


def _text(label: Any) -> str | None:
    """Labels are text, though Python's callers may give 0 or True."""
    return None if label is None else str(label)


def _is_count(data: Any) -> bool:
    """Or a mistyped one, and no file's name."""
    if isinstance(data, str):
        return bool(re.fullmatch(r"-?\d[-\d/,. ]*", data)) and not Path(data).exists()
    return isinstance(data, tuple) and len(data) == 2 and all(isinstance(n, Real) for n in data)


def _count(given: Any, name: str, form: str) -> Count:
    text = "/".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    return Count.parse(text, name, form)


def _chance(text: str) -> float:
    part, slash, whole = text.partition("/")
    try:
        return float(part) / (float(whole) if slash else 1)
    except (ValueError, ArithmeticError):
        raise InputError(
            f'--fair "{printable(text)}" is not a chance. Give one such as 0.5 or 1/6.'
        ) from None
