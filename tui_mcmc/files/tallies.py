"""What each row of an A/B export counts for: one visitor, or so many conversions out of so many."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from tui_mcmc.errors import InputError
from tui_mcmc.files.numbers import numeric_columns, read_numbers
from tui_mcmc.files.table import Table, listed, quoted

_VISITORS = re.compile(r"visit|user|session|impression|trial|recipient|^(n|total|sent|views)$", re.IGNORECASE)
_CONVERSIONS = re.compile(r"conver|success|click|order|purchase|sign.?up|opened|opens|bought", re.IGNORECASE)
_FAILURES = re.compile(r"failure|\bno[nt].?conver", re.IGNORECASE)
_RATE = re.compile(r"rate|%|percent|\bper\b", re.IGNORECASE)
_AMOUNT = re.compile(r"revenue|amount|spen[dt]|sales", re.IGNORECASE)
_ID = re.compile(
    r"(user|visitor|customer|client|account|member|device|u)[ _-]?id|user|visitor", re.IGNORECASE
)
_HOW_MANY = re.compile(r"count|freq|frequency", re.IGNORECASE)
_CROWD = 30  # fewer than this are one visitor's sessions, and fewer ids than this are kinds of visitor


class Tallies(NamedTuple):
    group: str  # the column that names each row's arm
    conversions: np.ndarray
    visitors: np.ndarray
    who: str | None  # the column that names each row's visitor
    told: str  # a sentence on what was counted


def tallies(table: Table, group: str | None, value: str | None) -> Tallies:
    group = None if group is None else table.find(group, "--group")
    value = None if value is None else table.find(value, "--value")
    if group is not None and group == value:
        raise table.error(f"{quoted(group)} is both --group and --value. Give each its own column.")
    free = [name for name, cells in table.columns.items() if not cells.dtype.is_nested() and name != group]
    who = next((n for n in free if _ID.fullmatch(n) and table.columns[n].n_unique() >= _CROWD), None)
    numeric = numeric_columns(table, [name for name in free if name != who])
    numbers = dict(zip(numeric, read_numbers(table, numeric).values, strict=True))
    if table.height == 2 or (who is None and _holds_crowds(numbers)):
        return _by_crowd(table, numbers, group, value)
    return _by_visitor(table, numbers, group, value or _outcome(table, numbers), who)


def labels(table: Table, column: str) -> pl.DataFrame:
    """Each row's label as written, and as a key that ignores letter case. "None" can be a group's name."""
    name = table.columns[column].cast(pl.String).str.normalize("NFKC").str.strip_chars()
    name = name.set(
        name.is_in(["", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL"]).fill_null(False), None
    )
    return pl.DataFrame({"name": name, "key": name.str.to_lowercase()})


def _by_visitor(
    table: Table, numbers: dict[str, np.ndarray], group: str | None, value: str, who: str | None
) -> Tallies:
    """In a small table, a row may say how many visitors were like it."""
    read = read_numbers(table, [value])
    outcomes = read.values[0]
    wrong = np.union1d(read.unread.get(0, []), np.flatnonzero(~_is_outcome(outcomes))).astype(int)
    if wrong.size:
        complaint = "is not an outcome. Write yes or no, true or false, 1 or 0, with a row a visitor."
        raise InputError(table.fault(value, wrong[0], complaint))
    told, alike = f"The outcome is {quoted(value)}", np.ones(table.height)
    weights = [n for n in numbers if _HOW_MANY.fullmatch(n) or (table.height == 4 and _VISITORS.search(n))]
    weights = [name for name in weights if name != value and not _ID.fullmatch(name)]
    if weights and who is None and table.height <= 100:
        alike, told = _counts(table, weights[0]), f"{told}, for as many visitors as {quoted(weights[0])} says"
    return Tallies(group or _group(table, [value, *weights]), outcomes * alike, alike, who, f"{told}.")


def _by_crowd(table: Table, numbers: dict[str, np.ndarray], group: str | None, value: str | None) -> Tallies:
    """A row an arm, or an arm and a day. Only names can tell a count of visitors from one of failures."""
    counts = [name for name in numbers if not _RATE.search(name)]
    lost = [*filter(_FAILURES.search, counts)]
    named = [name for name in counts if _CONVERSIONS.search(name) and name not in lost]
    won = value or (_only(table, named, "--value", "the conversions") if named else None)
    seen = [name for name in counts if _VISITORS.search(name) and name not in (won, *lost)]
    if won is None or len(seen or lost) != 1:
        raise table.error(
            "it is a summary, but without one column of visitors and one of conversions. "
            "Name the columns so, or give the counts themselves, as in 120/2400 150/2380."
        )
    [other], conversions = seen or lost, _counts(table, won)
    visitors = _counts(table, other) + (0 if seen else conversions)
    for row in np.flatnonzero(conversions > visitors):
        raise InputError(table.fault(won, int(row), f"is not a count out of {quoted(other)}: it is larger."))
    words = [name for name in table.columns if name not in numbers]
    if table.height == 2:  # where every column would do for two groups
        group = group or next(iter(words or table.columns))
    group = group or _group(table, [won, other])
    if group in (won, other):
        raise table.error("no column names the arms. Add one, or give the counts, as in 120/2400 150/2380.")
    if table.height > 2 and _cumulative(labels(table, group)["key"], conversions, visitors):
        raise table.error(
            f"{quoted(won)} and {quoted(other)} only ever move one way, so they may be running totals. "
            "Give each arm's whole count, as in 120/2400 150/2380."
        )
    told = f"Counted {quoted(won)} {'out of' if seen else 'against'} {quoted(other)}."
    return Tallies(group, conversions, visitors, None, told)


def _holds_crowds(numbers: dict[str, np.ndarray]) -> bool:
    counts = {name: values for name, values in numbers.items() if not _RATE.search(name)}
    crowds = (np.mean(v >= _CROWD) > 0.5 for n, v in counts.items() if _VISITORS.search(n))
    return any(crowds) and not any(map(_holds_outcomes, counts.values()))


def _cumulative(arms: pl.Series, conversions: np.ndarray, visitors: np.ndarray) -> bool:
    """Whether both counts run one way in every arm, oldest first or newest first."""
    own = [(arms == arm).fill_null(False).to_numpy() for arm in arms.drop_nulls().unique()]
    won, seen = np.hstack([np.empty((2, 0)), *(np.diff([conversions[rows], visitors[rows]]) for rows in own)])
    return seen.size > 0 and any((way * won >= 0).all() and (way * seen > 0).all() for way in (1, -1))


def _counts(table: Table, name: str) -> np.ndarray:
    counts = read_numbers(table, [name]).values[0]
    for row in np.flatnonzero((counts < 0) | (counts >= 1e9) | (counts != counts.round())):
        raise InputError(table.fault(name, int(row), "is not a count. Give whole numbers, under a billion."))
    return counts


def _is_outcome(values: np.ndarray) -> np.ndarray:
    return (values == 0) | (values == 1) | np.isnan(values)


def _holds_outcomes(values: np.ndarray) -> bool:
    return bool(_is_outcome(values).all() and np.isfinite(values).any())


def _outcome(table: Table, numbers: dict[str, np.ndarray]) -> str:
    """The one column of yes and no, unless another has a better claim to be what was tested."""
    found = _only(
        table, [n for n in numbers if _holds_outcomes(numbers[n])], "--value", "the outcome (yes or no)"
    )
    rivals = [name for name in numbers if _CONVERSIONS.search(name) or _AMOUNT.search(name)]
    if rivals and found not in rivals:
        raise table.error(
            f"only {quoted(found)} holds yes or no, but {quoted(rivals[0])} looks like the outcome. "
            f"Add a column that says who converted, or give --value {quoted(found)}."
        )
    return found


def _group(table: Table, taken: list[str]) -> str:
    free = [
        name for name, cells in table.columns.items() if not cells.dtype.is_nested() and name not in taken
    ]
    kinds = {name: labels(table, name)["key"].drop_nulls().n_unique() for name in free}
    # Failing a column of two groups, one of a few: the message will then list them.
    pairs = [n for n in kinds if kinds[n] == 2] or [n for n in kinds if 2 < kinds[n] <= 5]
    return _only(table, pairs, "--group", "the two groups")


def _only(table: Table, candidates: list[str], option: str, role: str) -> str:
    if len(candidates) != 1:
        cause = f"several columns could hold {role}" if candidates else f"no column clearly holds {role}"
        raise table.error(f"{cause}. Give {option} one of {listed(candidates or list(table.columns))}.")
    return candidates[0]
