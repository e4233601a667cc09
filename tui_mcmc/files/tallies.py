"""What each row of an A/B export counts for: one visitor, or so many conversions out of so many."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from tui_mcmc.errors import InputError
from tui_mcmc.files.numbers import numeric_columns, read_numbers
from tui_mcmc.files.roles import TIME
from tui_mcmc.files.table import Table, listed, quoted
from tui_mcmc.files.times import holds_dates, read_times

_VISITORS = re.compile(r"visit|user|session|impression|trial|recipient|^(n|total|sent|views)$", re.IGNORECASE)
_CONVERSIONS = re.compile(r"conver|success|click|order|purchase|sign.?up|opened|opens|bought", re.IGNORECASE)
_FAILURES = re.compile(r"failure|\bno[nt].?conver", re.IGNORECASE)
_RATE = re.compile(r"rate|%|percent|\bper\b", re.IGNORECASE)
_AMOUNT = re.compile(r"revenue|amount|sales", re.IGNORECASE)
_TRAIT = re.compile(
    r"(is[ _]?)?(mobile|desktop|new|returning|(fe)?male|gender|sex)([ _]?user)?", re.IGNORECASE
)
_ID = re.compile(r"(user|visitor|customer|member|u)[ _-]?id|user|visitor", re.IGNORECASE)
_HOW_MANY = re.compile(r"count|freq|frequency", re.IGNORECASE)
CROWD = 30  # fewer than this are one visitor's sessions, and fewer ids than this are kinds of visitor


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
    ids = {name: cells.n_unique() for name, cells in table.columns.items() if _ID.fullmatch(name)}
    who = max((name for name in ids if ids[name] >= CROWD), key=ids.__getitem__, default=None)
    numeric = numeric_columns(table, [name for name in _legible(table) if name not in (group, who)])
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
    if weights and table.height <= 100 and (table.height <= 4 or _crowded(numbers[weights[0]])):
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
    if table.height == 2:  # where every column would do for two groups
        first = next(iter(table.columns))
        words = (name for name in table.columns if name not in numbers)
        group = group or (next(words, first) if first in (won, other) else first)
    group = group or _group(table, [won, other])
    if group in (won, other):
        raise table.error("no column names the arms. Add one, or give the counts, as in 120/2400 150/2380.")
    if table.height > 2:
        _check_days(table, labels(table, group)["key"], np.array([conversions, visitors]))
    told = f"Counted {quoted(won)} {'out of' if seen else 'against'} {quoted(other)}."
    return Tallies(group, conversions, visitors, None, told)


def _holds_crowds(numbers: dict[str, np.ndarray]) -> bool:
    crowds = (_crowded(values) for name, values in numbers.items() if _VISITORS.search(name))
    return any(crowds) and not any(map(_holds_outcomes, numbers.values()))


def _crowded(counts: np.ndarray) -> bool:
    return bool(np.mean(counts >= CROWD) >= 0.5)


def _check_days(table: Table, arms: pl.Series, counts: np.ndarray) -> None:
    """Rows may be added up only if each is another day's, and holds that day's counts alone."""
    mend = "Give each arm's whole count, as in 120/2400 150/2380."
    days = [name for name, cells in table.columns.items() if TIME.fullmatch(name) or holds_dates(cells[:40])]
    times = read_times(table, days[0])[0] if days else np.zeros(table.height)
    rows = pl.DataFrame({"arm": arms, "day": times, "won": counts[0], "seen": counts[1]}, nan_to_null=True)
    if rows["day"].has_nulls() or rows.select("arm", "day").is_duplicated().any():
        raise table.error(f"it is a summary, but not with one row for each arm and day. {mend}")
    steps = rows.sort("day").select(pl.col("won", "seen").diff().over("arm")).drop_nulls()
    if (steps.to_numpy() >= 0).all() and steps["seen"].sum() > 0:
        raise table.error(f"its counts only ever grow, so they may be running totals. {mend}")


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
    """The one column of yes and no, unless it describes the visitor and another says what they did."""
    found = _only(
        table, [n for n in numbers if _holds_outcomes(numbers[n])], "--value", "the outcome (yes or no)"
    )
    rivals = [name for name in numbers if _CONVERSIONS.search(name) or _AMOUNT.search(name)]
    if rivals and _TRAIT.fullmatch(found):
        raise table.error(
            f"only {quoted(found)} holds yes or no, but {quoted(rivals[0])} looks like the outcome. "
            f"Add a column that says who converted, or give --value {quoted(found)}."
        )
    return found


def _group(table: Table, taken: list[str]) -> str:
    free = [name for name in _legible(table) if name not in taken]
    kinds = {name: labels(table, name)["key"].drop_nulls().n_unique() for name in free}
    # Failing a column of two groups, one of a few: the message will then list them.
    pairs = [n for n in kinds if kinds[n] == 2] or [n for n in kinds if 2 < kinds[n] <= 5]
    return _only(table, pairs, "--group", "the two groups")


def _legible(table: Table) -> list[str]:
    return [
        name
        for name, cells in table.columns.items()
        if not (cells.dtype.is_nested() or cells.dtype == pl.Binary)
    ]


def _only(table: Table, candidates: list[str], option: str, role: str) -> str:
    if len(candidates) != 1:
        cause = f"several columns could hold {role}" if candidates else f"no column clearly holds {role}"
        raise table.error(f"{cause}. Give {option} one of {listed(candidates or list(table.columns))}.")
    return candidates[0]
