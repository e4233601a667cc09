"""An A/B test's counts, from an export with a row a visitor or a row an arm."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from tui_mcmc.errors import InputError
from tui_mcmc.figures import count
from tui_mcmc.files.numbers import numeric_columns, read_numbers
from tui_mcmc.files.source import read_table
from tui_mcmc.files.table import Table, listed, quoted

_CONTROL = re.compile(
    r"(.*[\W_])?(control|ctrl|baseline|base|original|old|current|default|placebo|before)([\W_].*)?"
    r"|none|holdout",
    re.IGNORECASE,
)
_VISITORS = re.compile(r"visit|user|session|impression|trial|recipient|^(n|total|sent|views)$", re.IGNORECASE)
_CONVERSIONS = re.compile(r"conver|success|click|order|purchase|sign.?up", re.IGNORECASE)
_RATE = re.compile(r"rate|%|percent|\bper\b", re.IGNORECASE)


@dataclass(frozen=True)
class Arm:
    name: str
    conversions: int
    visitors: int


@dataclass(frozen=True)
class Arms:
    a: Arm  # the control
    b: Arm
    notes: tuple[str, ...]


def read_arms(
    source: Any, group: str | None = None, value: str | None = None, control: str | None = None
) -> Arms:
    table = read_table(source)
    group, tallies = (_by_arm if table.height == 2 else _by_visitor)(table, group, value)
    rows = _groups(table, group).hstack(pl.DataFrame(tallies, nan_to_null=True)).drop_nulls()
    counts = rows.group_by("key").agg(pl.first("name"), pl.col(*tallies).sum().cast(pl.Int64))
    arms = {key: Arm(*arm) for key, *arm in counts.sort("key").rows()}
    names = [arm.name for arm in arms.values()]
    if len(arms) != 2:
        raise table.error(
            f"{quoted(group)} has {count(len(arms), 'group')} with outcomes ({listed(names) or 'none'}), "
            "and a test needs two. Keep the rows of two groups, or give --group another column."
        )
    first, why = _control(table, arms, control)
    a, b = arms.pop(first), arms.popitem()[1]
    notes = [*table.notes, f"A is {quoted(a.name)}, {why}; B is {quoted(b.name)}."]
    if rows.height < table.height:
        notes.append(f"Left out {count(table.height - rows.height, 'row')} with no group or no outcome.")
    return Arms(a, b, tuple(notes))


def _by_visitor(table: Table, group: str | None, value: str | None) -> tuple[str, dict[str, np.ndarray]]:
    """The column of groups, and each row's conversions and visitors."""
    group, value = _pick(table, group, value)
    numbers = read_numbers(table, [value])
    outcomes = numbers.values[0]
    wrong = np.union1d(numbers.unread.get(0, []), np.flatnonzero(~_is_outcome(outcomes))).astype(int)
    if wrong.size:
        complaint = "is not an outcome. Write yes or no, true or false, 1 or 0, with a row a visitor."
        raise InputError(table.fault(value, wrong[0], complaint))
    return group, {"conversions": outcomes, "visitors": np.ones(table.height)}


def _by_arm(table: Table, group: str | None, value: str | None) -> tuple[str, dict[str, np.ndarray]]:
    """The same from a summary. Only its names can tell a count of visitors from a count of failures."""
    numeric = [name for name in numeric_columns(table, list(table.columns)) if not _RATE.search(name)]
    won = [table.find(value, "--value")] if value else [*filter(_CONVERSIONS.search, numeric)]
    seen = [name for name in numeric if _VISITORS.search(name) and name not in won]
    if len(won) != 1 or len(seen) != 1:
        raise table.error(
            "it has two rows, but not one column of visitors and one of conversions. "
            "Name the columns so, or give the counts themselves, as in 120/2400 150/2380."
        )
    conversions, visitors = counts = read_numbers(table, [*won, *seen]).values
    for row in np.flatnonzero(
        ((counts < 0) | (counts != counts.round())).any(axis=0) | (conversions > visitors)
    ):
        raise InputError(
            table.fault(won[0], int(row), f"is not a count out of a whole number of {quoted(seen[0])}.")
        )
    group = table.find(group, "--group") if group else next(iter(table.columns))
    if group in (*won, *seen):
        raise table.error("its first column does not name the arms. Give --group the column that does.")
    return group, {"conversions": conversions, "visitors": visitors}


def _is_outcome(values: np.ndarray) -> np.ndarray:
    return (values == 0) | (values == 1) | np.isnan(values)


def _groups(table: Table, column: str) -> pl.DataFrame:
    """Each row's group as written, and as a key that ignores letter case. "None" can be a group's name."""
    name = table.columns[column].cast(pl.String).str.normalize("NFKC").str.strip_chars()
    name = name.set(
        name.is_in(["", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL"]).fill_null(False), None
    )
    return pl.DataFrame({"name": name, "key": name.str.to_lowercase()})


def _pick(table: Table, group: str | None, value: str | None) -> tuple[str, str]:
    group = None if group is None else table.find(group, "--group")
    value = None if value is None else table.find(value, "--value")
    if group is not None and group == value:
        raise table.error(f"{quoted(group)} is both --group and --value. Give each its own column.")
    if group is None or value is None:
        free = [name for name, cells in table.columns.items() if not cells.dtype.is_nested()]
        free = [name for name in free if name not in (group, value)]
        numeric = numeric_columns(table, free)
        outcomes = [
            name
            for name, values in zip(numeric, read_numbers(table, numeric).values, strict=True)
            if _is_outcome(values).all() and np.isfinite(values).any()
        ]
        value = value or _only(table, outcomes, "--value", "the outcome (yes or no)")
        kinds = {name: _groups(table, name)["key"].drop_nulls().n_unique() for name in free if name != value}
        # Failing a column of two groups, one of a few: the message will then list them.
        pairs = [n for n in kinds if kinds[n] == 2] or [n for n in kinds if 2 < kinds[n] <= 5]
        group = group or _only(table, pairs, "--group", "the two groups")
    return group, value


def _only(table: Table, candidates: list[str], option: str, role: str) -> str:
    if len(candidates) != 1:
        cause = f"several columns could hold {role}" if candidates else f"no column clearly holds {role}"
        raise table.error(f"{cause}. Give {option} one of {listed(candidates or list(table.columns))}.")
    return candidates[0]


def _control(table: Table, arms: dict[str, Arm], control: str | None) -> tuple[str, str]:
    """The control's key and the reason for it. The order of the rows never decides."""
    if control is not None:
        if control.strip().lower() not in arms:
            names = listed([arm.name for arm in arms.values()])
            raise table.error(f"there is no group {quoted(control)}. Give --control one of {names}.")
        return control.strip().lower(), "as --control asks"
    named = [key for key in arms if _CONTROL.fullmatch(key)]
    if len(named) == 1:
        return named[0], "taken as the control for its name (--control changes that)"
    first = min(arms, key=lambda key: re.sub(r"\d+", lambda digits: digits.group().zfill(20), key))
    return first, "taken as the control because it sorts first (--control changes that)"
