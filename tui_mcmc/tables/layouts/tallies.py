"""What each row of an A/B export counts for: one visitor's outcome, or a summary of many."""

import re
from dataclasses import astuple, dataclass, replace

import numpy as np
import polars as pl

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.cells.labels import CONTROL, arm_names
from tui_mcmc.tables.cells.numbers import numbers_in, numeric_columns, read_numbers
from tui_mcmc.tables.cells.outcomes import (
    HOW_MANY,
    MONEY,
    TAKINGS,
    amounts,
    holds_amounts,
    holds_outcomes,
    legible,
    names_an_outcome,
    only,
    outcomes,
)
from tui_mcmc.tables.layouts.days import Days, day_columns
from tui_mcmc.tables.table import Table, listed, quoted

_ARM = re.compile(
    r"((a/?b|test|exp|experiment)[\W_]?)*(arm|variant|variation|group|bucket|treatment|condition)"
    r"([\W_]?(name|id))?",
    re.IGNORECASE,
)
_VISITORS = re.compile(r"visit|user|session|impression|trial|recipient|^(n|total|sent|views)$", re.IGNORECASE)
_CONVERSIONS = re.compile(r"conver|success|click|order|purchase|sign.?up|opened|opens|bought", re.IGNORECASE)
_FAILURES = re.compile(r"failure|\bno[nt].?conver", re.IGNORECASE)
_LOSS = re.compile(r"bounce|churn|unsubscr|cancel|abandon|error", re.IGNORECASE)
_RATE = re.compile(r"rate|%|percent|\bper\b", re.IGNORECASE)
_RESULT = re.compile(
    rf"{_CONVERSIONS.pattern}|ret[ae]i?n|revenue|amount|sales|outcome|result|status|event", re.I
)
_ID = re.compile(
    r"(user|visitor|customer|member|client|person|participant|subject|anonymous|distinct|user.pseudo|u)"
    r"[ _-]?(id|key|uuid|hash)",
    re.IGNORECASE,
)
_PERHAPS_ID = re.compile(r"user|visitor|customer|id|uuid|e-?mail|cookie", re.IGNORECASE)
_MEAN = re.compile(r"mean|average|\bavg|_avg", re.IGNORECASE)
_SD = re.compile(r"(^|[\W_])(sd|std)($|[\W_])|st(andar)?d.?dev|stdev", re.IGNORECASE)
_SQUARES = re.compile(r"sum.?(of.?)?sq", re.IGNORECASE)
_HEADCOUNTS = ("count", "visitors", "users")
_COUNTS = "as in 120/2400 150/2380"
CROWD = 30  # fewer rows than this are one visitor's sessions, and fewer labels are kinds of visitor


@dataclass(frozen=True)
class ArmColumns:
    """The part that each column plays. Each has the name of the option that chooses it."""

    group: str | None = None
    value: str | None = None
    visitors: str | None = None
    id: str | None = None
    time: str | None = None


@dataclass(frozen=True, eq=False)
class Tallies:
    columns: ArmColumns
    seen: pl.Series  # each row's visitors
    won: pl.Series  # its conversions; or, unless it is a summary, 1, 0 or null for all its visitors
    summary: bool
    days: dict[str, Days]
    told: str  # what was counted
    amount: bool = False  # whether `won` is a visitor's amount, or in a summary their total
    sd: pl.Series | None = None  # of the amounts in each row of a summary


def tallies(table: Table, asked: ArmColumns, yes: str | None) -> Tallies:
    given = {part: table.find(name, f"--{part}") for part, name in vars(asked).items() if name is not None}
    if twice := [name for name in given.values() if [*given.values()].count(name) > 1]:
        options = " and ".join(f"--{part}" for part in given if given[part] == twice[0])
        raise table.error(f"{quoted(twice[0])} is both {options}. Give each its own column.")
    columns = ArmColumns(**given)
    if columns.id and columns.visitors:
        raise table.error("a row is one visitor with --id, and many with --visitors. Leave out one of them.")
    columns = replace(columns, id=columns.id or (None if columns.visitors else _id(table, columns)))
    days = day_columns(table, columns.time, [*astuple(columns)]) if table.height > 2 else {}
    free = [name for name in legible(table) if name not in (*astuple(columns), *days)]
    answers = [name for name in free if holds_outcomes(table, name, yes)]
    numbers = numeric_columns(table, free)
    group = columns.group or _group(table, free, answers, numbers, [*days.keys() - {columns.time}])
    columns = replace(columns, group=group)
    free, answers, numbers = ([name for name in names if name != group] for names in (free, answers, numbers))
    days.pop(group, None)

    arms = arm_names(table.columns[group])["arm"]
    keys, times = [arms, *(day.periods for day in days.values())], [day.times for day in days.values()]
    totals = columns.visitors or any(_VISITORS.search(name) or _FAILURES.search(name) for name in numbers)
    worded = holds_outcomes(table, columns.value, yes) if columns.value else bool(answers)
    summed = totals and not columns.id
    summed = summed and (not (columns.value or answers) or _each_once(keys if worded else [arms, *times]))
    if table.height == 2 or summed:
        return _by_spread(table, columns, numbers) or _by_crowd(table, columns, numbers, days)

    value = columns.value or (
        _outcome(table, answers, free, yes) if answers else _amount(table, numbers, free, yes)
    )
    if yes is None and holds_amounts(table, value):
        return _by_amount(table, replace(columns, value=value), numbers, days)
    if names_an_outcome(table, value, yes) and group in table.columns[group].cast(pl.String):
        raise table.error('its first line may be a visitor. Add a header, such as "variant,outcome".')
    said = outcomes(table, value, yes)
    others = [name for name in numbers if name != value]
    alike = columns.visitors or (None if columns.id else _alike(table, [*keys, said], others))
    seen = _counts(table, alike) if alike else pl.ones(table.height, pl.Int64, eager=True)
    told = f"the outcome is {quoted(value)}"
    told += f", for as many visitors as {quoted(alike)} says" if alike else ""
    if not columns.value and (takings := [*filter(MONEY.search, others)]):
        told += f" (for the amounts in {quoted(takings[0])}, give it to --value)"
    return Tallies(replace(columns, value=value, visitors=alike), seen, said, False, days, told)


def _id(table: Table, taken: ArmColumns) -> str | None:
    """Of an account's id and a person's, the person's: it has more values."""
    for pattern, fewest in ((_ID, 2), (_PERHAPS_ID, CROWD)):
        names = [name for name in table.columns if pattern.fullmatch(name) and name not in astuple(taken)]
        kinds = {name: table.columns[name].n_unique() for name in sorted(names)}
        # A bare "id" that never repeats may only number the rows.
        kinds = {name: n for name, n in kinds.items() if name.lower() != "id" or n < table.height}
        if max(kinds.values(), default=0) >= fewest:
            return max(kinds, key=kinds.__getitem__)
    return None


def _group(table: Table, free: list[str], answers: list[str], numbers: list[str], days: list[str]) -> str:
    """Among the columns with a few labels, the first kind of evidence that any has must point to one."""
    distinct = {name: table.columns[name].unique().head(10 * CROWD) for name in free + days}
    labels = {name: arm_names(cells)["arm"].drop_nulls().unique() for name, cells in distinct.items()}
    few = [name for name in free if 2 <= len(labels[name]) < CROWD]
    counted = [name for name in numbers if _VISITORS.search(name) or _CONVERSIONS.search(name)]
    words = [name for name in few if name not in (*answers, *numbers)]
    candidates = (
        [name for name in few if _ARM.fullmatch(name)]
        or [name for name in words + days if any(map(CONTROL.fullmatch, labels[name])) or "a" in labels[name]]
        or (words[:1] if table.height == 2 else words)
        or [name for name in few if name not in counted and name not in answers]
        or [name for name in few if name not in counted]
    )
    if not candidates and table.height == 2:
        raise table.error(f"no column names the arms. Add one, or give the counts, {_COUNTS}.")
    return only(table, candidates, "--group", "the arms")


def _amount(table: Table, numbers: list[str], free: list[str], yes: str | None) -> str:
    """With no column of yes and no: the one named like takings, or the only other column that there is."""
    found = [*filter(TAKINGS.search, numbers)] or (numbers if len(free) == 1 else [])
    if yes is not None or not found or any(map(_PERHAPS_ID.fullmatch, found)):
        raise table.error(
            f"no column holds yes or no, or is named like an amount. Give --value one of "
            f"{listed(free or [*table.columns])}; if it holds words, give --yes the one that is a conversion."
        )
    return only(table, found, "--value", "the amounts")


def _by_amount(table: Table, columns: ArmColumns, numbers: list[str], days: dict[str, Days]) -> Tallies:
    value = str(columns.value)
    crowds = [name for name in numbers if name.lower() in _HEADCOUNTS and name != value and not columns.id]
    if columns.visitors or crowds:
        raise _no_spread(table, value)
    told = f"the outcome is the amount in {quoted(value)}"
    return Tallies(
        columns,
        pl.ones(table.height, pl.Int64, eager=True),
        amounts(table, value),
        False,
        days,
        told,
        amount=True,
    )


def _no_spread(table: Table, value: str) -> InputError:
    return table.error(
        f"{quoted(value)} sums up many visitors in a row, which hides how much they differ. "
        "Give a row a visitor; or a row an arm, with columns for visitors, mean and sd."
    )


def _by_spread(table: Table, columns: ArmColumns, numbers: list[str]) -> Tallies | None:
    """A row an arm, with the mean and standard deviation of an amount, or its sum and sum of squares."""
    spreads = [name for name in numbers if _SD.search(name) or _SQUARES.search(name)]
    if not spreads or (columns.value and not re.search(f"{_MEAN.pattern}|sum|total", columns.value, re.I)):
        return None
    if len(spreads) > 1 or not _each_once([arm_names(table.columns[str(columns.group)])["arm"]]):
        raise table.error("a summary of amounts needs one row an arm, and one outcome. Take out the others.")
    [spread], rest = spreads, [name for name in numbers if name not in spreads]
    summed = bool(_SQUARES.search(spread))
    centres = [name for name in rest if re.search("sum|total" if summed else _MEAN.pattern, name, re.I)]
    value = columns.value or only(table, centres, "--value", "the sums" if summed else "the means")
    totals = [name for name in rest if name != value and _VISITORS.search(name)]
    totals = totals or [*filter(HOW_MANY.fullmatch, rest)]
    visitors = columns.visitors or only(table, totals, "--visitors", "the visitors")
    seen, centre, sd = _counts(table, visitors), numbers_in(table, value), numbers_in(table, spread)
    with np.errstate(all="ignore"):
        n = seen.to_numpy()
        total, sd = (centre, np.sqrt((sd - centre**2 / n) / (n - 1))) if summed else (centre * n, sd)
    for row in np.flatnonzero(~(np.isfinite(total + sd) & (sd >= 0))):
        raise InputError(table.fault(spread, int(row), f"cannot be the spread of {quoted(value)}. Mend it."))
    told = f"the outcome is an amount, from {listed([visitors, value, spread])}"
    columns = replace(columns, value=value, visitors=visitors, id=None)
    return Tallies(columns, seen, pl.Series(total), True, {}, told, amount=True, sd=pl.Series(sd))


def _outcome(table: Table, answers: list[str], free: list[str], yes: str | None) -> str:
    """The one column of yes and no. Unless its name says so, no other may look like a result."""
    varied = [name for name in free if table.columns[name].n_unique() > 1 or _RESULT.search(name)]
    found = only(table, [name for name in answers if name in varied], "--value", "the outcome (yes or no)")
    if yes is None and (_FAILURES.search(found) or _LOSS.search(found)):
        raise table.error(f"yes in {quoted(found)} may be a loss. Give --yes the word that is a conversion.")
    if _RESULT.search(found):
        return found
    for name in varied:
        if name != found and (_RESULT.search(name) or _mostly_one_value(table.columns[name])):
            raise table.error(
                f"only {quoted(found)} holds yes or no, but {quoted(name)} could be the outcome too. "
                f"Give --value one of {listed([found, name])}."
            )
    return found


def _mostly_one_value(cells: pl.Series) -> bool:
    """As is any column of two words, or of amounts that few visitors spent."""
    return bool(2 * cells.unique_counts().to_numpy().max() >= len(cells))


def _alike(table: Table, keys: list[pl.Series], numbers: list[str]) -> str | None:
    """The column that counts the visitors like each row. It is proved by rows that never repeat."""
    if not numbers:
        return None
    named = [name for name in numbers if HOW_MANY.fullmatch(name) or _VISITORS.search(name)]
    named = [name for name in named if not _RATE.search(name)]
    if _each_once(keys):
        return only(table, named, "--visitors", "the visitors, though no two rows are alike")
    traits = [table.columns[name] for name in legible(table) if name not in (named or numbers)]
    traits = [cells for cells in traits if cells.n_unique() <= table.height / 2]
    if (named and named[0].lower() in _HEADCOUNTS) or _each_once([*keys, *traits]):
        raise table.error(
            "a row could be one visitor, or many. If many, give --visitors one of "
            f"{listed(named or numbers)}; if one, add a column user_id."
        )
    return None


def _by_crowd(table: Table, columns: ArmColumns, numbers: list[str], days: dict[str, Days]) -> Tallies:
    """A row an arm, or an arm and a day. Only names can tell a count of visitors from one of failures."""
    counts = [name for name in numbers if not _RATE.search(name)]
    lost = [*filter(_FAILURES.search, counts)]
    named = [name for name in counts if _CONVERSIONS.search(name) and name not in lost]
    value = columns.value or (only(table, named, "--value", "the conversions") if named else None)
    takings = [*filter(MONEY.search, [value] if value else counts)]
    if takings:
        raise _no_spread(table, takings[0])
    totals = [name for name in counts if _VISITORS.search(name) and name not in (value, *lost)]
    totals = [columns.visitors] if columns.visitors else totals
    if value is None or len(totals or lost) != 1:
        raise table.error(
            "it is a summary, but without one column of visitors and one of conversions. "
            f"Choose them with --visitors and --value, or give the counts themselves, {_COUNTS}."
        )
    [other], won = totals or lost, _counts(table, value)
    seen = _counts(table, other) + (0 if totals else won)
    for row in (won > seen).arg_true():
        raise InputError(table.fault(value, row, f"is not a count out of {quoted(other)}: it is larger."))
    _check_days(table, arm_names(table.columns[str(columns.group)])["arm"], days, won, seen)
    told = f"counted {quoted(value)} {'out of' if totals else 'against'} {quoted(other)}"
    columns = replace(columns, value=value, visitors=other if totals else None, id=None)
    return Tallies(columns, seen, won, True, days, told)


def _check_days(
    table: Table, arms: pl.Series, days: dict[str, Days], won: pl.Series, seen: pl.Series
) -> None:
    """Rows may be added up only if each is another day's, and holds that day's counts alone."""
    mend, times = f"Give each arm's whole count, {_COUNTS}.", [day.times for day in days.values()]
    if any(time.has_nulls() for time in times) or not _each_once([arms, *times]):
        raise table.error(f"it is a summary, but not with one row for each arm and day. {mend}")
    rows = pl.DataFrame({"arm": arms, "won": won, "seen": seen}).sort("arm", *map(pl.lit, times))
    steps = rows.select(pl.col("won", "seen").diff().over("arm")).drop_nulls()
    ways = (1,) if all(day.ordered for day in days.values()) else (1, -1)
    if any((way * steps.to_numpy() >= 0).all() for way in ways) and steps["seen"].sum():
        raise table.error(f"its counts only ever grow, so they may be running totals. {mend}")


def _each_once(keys: list[pl.Series]) -> bool:
    return not pl.DataFrame({str(place): key for place, key in enumerate(keys)}).is_duplicated().any()


def _counts(table: Table, name: str) -> pl.Series:
    counts = read_numbers(table, [name]).values[0]
    for row in np.flatnonzero((counts < 0) | (counts >= 1e9) | (counts != counts.round())):
        raise InputError(table.fault(name, int(row), "is not a count. Give whole numbers, under a billion."))
    return pl.Series(counts).cast(pl.Int64)
