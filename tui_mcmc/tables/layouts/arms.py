"""An A/B test's counts, from an export or a summary. Every visitor is in an arm, or counted as left out."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from tui_mcmc.core.figures import count
from tui_mcmc.tables.cells.labels import CONTROL, arm_names, visitor_ids
from tui_mcmc.tables.cells.outcomes import settle_blanks
from tui_mcmc.tables.layouts.days import split_moves
from tui_mcmc.tables.layouts.tallies import CROWD, Columns, Tallies, tallies
from tui_mcmc.tables.source import read_table
from tui_mcmc.tables.table import Table, listed, quoted

MOST_UNDATED = 0.05  # with more blanks, a column may date something that only some visitors did
_PERIODS = pl.selectors.starts_with("period:")  # one for each column that may hold the days
_REASONS = {
    "both_arms": "seen in both arms",
    "no_arm": "with no arm",
    "no_outcome": "with no outcome",
    "unmatched": "who came when only one arm ran",
}


@dataclass(frozen=True)
class Arm:
    name: str
    conversions: int
    visitors: int


@dataclass(frozen=True, eq=False)
class Arms:
    arms: tuple[Arm, ...]  # the control first
    columns: Columns
    left_out: dict[str, int]  # visitors, by the reason
    notes: tuple[str, ...]
    daily: np.ndarray | None = None  # (conversions and visitors, arms, days), if the split moves


def read_arms(
    source: Any, asked: Columns | None = None, control: str | None = None, yes: str | None = None
) -> Arms:
    table = read_table(source)
    found = tallies(table, asked or Columns(), yes)
    group = str(found.columns.group)
    rows = arm_names(table.columns[group]).with_columns(won=found.won, seen=found.seen)
    rows = rows.with_columns(day.periods.alias(f"period:{name}") for name, day in found.days.items())
    names, respelt = _names(rows)
    people, merged = _once_each(table, rows, found.columns.id)
    people, blanks = _with_fates(table, people, found)

    kept = people.filter(pl.col("fate").is_null(), pl.col("seen") > 0)
    keys = kept["arm"].unique().sort().to_list()
    if len(keys) != 2:
        raise table.error(
            f"{quoted(group)} has {count(len(keys), 'group')} with outcomes "
            f"({listed([names[key] for key in keys]) or 'none'}), and a test needs two. "
            "Keep the rows of two groups, or give --group another column."
        )
    first, why = _control(table, {key: names[key] for key in keys}, control)
    keys.sort(key=lambda key: key != first)
    left_out = dict.fromkeys(_REASONS, 0) | dict(
        people.group_by("fate").agg(pl.sum("seen")).drop_nulls().rows()
    )

    time, counts, moved = _moving_column(table, kept, keys, found), _counted(kept, keys, pl.lit(0)), []
    if time and people.height < rows.height and not found.days[time].ordered:
        raise table.error(
            f"the split between the arms moves with {quoted(time)}, whose order is unclear, "
            "so a visitor's first day cannot be told. Write dates like 2026-08-03."
        )
    if time:
        counts = _matched(table, _counted(kept, keys, pl.col(f"period:{time}")), time)
        left_out["unmatched"] = int(kept["seen"].sum() - counts[1].sum())
        moved = [_how_it_moved(counts, time, found.days[time].unit)]
    arms = tuple(Arm(names[key], *each) for key, each in zip(keys, counts.sum(2).T.tolist(), strict=True))
    notes = (
        f"A is {quoted(arms[0].name)}, {why}; B is {quoted(arms[1].name)}.",
        *moved,
        *(f"Left out {count(n, 'visitor')} {_REASONS[reason]}." for reason, n in left_out.items() if n),
        *blanks,
        f"The arms are in {quoted(group)}; {found.told}.",
        *merged,
        *respelt,
        *table.notes,
    )
    return Arms(arms, replace(found.columns, time=time), left_out, notes, counts if time else None)


def _names(rows: pl.DataFrame) -> tuple[dict[str, str], list[str]]:
    """Each arm's commonest spelling, and a note on any others."""
    spelt = rows.group_by("arm", "name").len().drop_nulls().sort("len", "name", descending=[True, False])
    spellings = dict(spelt.group_by("arm").agg("name").sort("arm").rows())
    notes = [f"Took {listed(names)} as one arm." for names in spellings.values() if len(names) > 1]
    return {arm: names[0] for arm, names in spellings.items()}, notes


def _once_each(table: Table, rows: pl.DataFrame, column: str | None) -> tuple[pl.DataFrame, list[str]]:
    """A row a visitor, with the number of `arms` that they saw. Their rows are not separate trials."""
    rows = rows.with_columns(arms=pl.col("arm").is_not_null())
    if column is None:
        return rows, []
    who, arms = pl.col("who"), pl.col("arm").drop_nulls().n_unique()
    ids = visitor_ids(table, column)
    if not ids.has_nulls() and ids.str.to_lowercase().n_unique() == len(ids):
        return rows, []
    rows = rows.with_columns(who=ids)
    # A word with a crowd of rows, in both arms, is a stand-in such as "guest".
    stand_in = who.str.contains(r"^(\D*|0|-1)$") & (pl.len().over("who") >= CROWD) & (arms.over("who") > 1)
    rows = rows.with_columns(row=pl.when(who.is_null() | stand_in).then(pl.int_range(pl.len())))
    people = rows.group_by("who", "row").agg(pl.max("arm", "won", "seen"), _PERIODS.min(), arms=arms)
    if (both := (people["arms"] > 1).sum()) > 2 * (people["arms"] == 1).sum():
        raise table.error(
            f"{both:,} of the {people.height:,} ids in {quoted(column)} are in more than one arm. "
            "If each arm numbers its own visitors, take that column out; if not, the split did not hold."
        )
    notes = []
    if people.height < rows.height:
        notes.append(
            f"{rows.height:,} rows hold {count(people.height, 'visitor')}, by {quoted(column)}. "
            "Each counts once, as converted if any of their rows is."
        )
    if nameless := rows["row"].count():
        notes.append(f"{quoted(column)} names nobody in {count(nameless, 'row')}: each counts as a visitor.")
    if people["who"].str.to_lowercase().n_unique() < people["who"].n_unique():
        notes.append("Some ids differ only in letter case. They count as different visitors.")
    return people, notes


def _with_fates(table: Table, people: pl.DataFrame, found: Tallies) -> tuple[pl.DataFrame, list[str]]:
    """With each row's conversions, and as its `fate` the reason to leave it out, if there is one."""
    arms, notes = pl.col("arms").cast(pl.Int64), list[str]()
    strays = people.filter(arms != 1)
    strays = strays.with_columns(fate=pl.when(arms > 1).then(pl.lit("both_arms")).otherwise(pl.lit("no_arm")))
    people = people.filter(arms == 1)
    if not found.summary:
        said, notes = settle_blanks(table, str(found.columns.value), people["won"], people["arm"])
        people = people.with_columns(won=said * people["seen"])
    people = people.with_columns(fate=pl.when(pl.col("won").is_null()).then(pl.lit("no_outcome")))
    return pl.concat([people, strays]), notes


def _counted(people: pl.DataFrame, keys: list[str], period: pl.Expr) -> np.ndarray:
    """(conversions and visitors, arms, periods). Visitors with no date make a period of their own."""
    sums = (
        pl.col(n).filter(pl.col("arm") == key).sum().alias(n + key) for n in ("won", "seen") for key in keys
    )
    by_period = people.with_columns(period=period).group_by("period").agg(sums).sort("period")
    return by_period.drop("period").to_numpy().T.reshape(2, len(keys), -1)


def _moving_column(table: Table, people: pl.DataFrame, keys: list[str], found: Tallies) -> str | None:
    """The column of days over which the split moves. Of days and their weeks, it is the days."""
    moving = [
        name
        for name in found.days
        if not _dates_conversions(people, name)
        and split_moves(_counted(people, keys, pl.col(f"period:{name}"))[1])
    ]
    if not moving:
        return None
    periods = people.select(pl.col(f"period:{name}").alias(name) for name in moving)
    finest = max(sorted(moving), key=lambda name: periods[name].n_unique())
    if periods.n_unique() > periods[finest].n_unique():
        raise table.error(
            f"the split between the arms moves with each of {listed(moving)}. "
            "Give --time the one that says when a visitor joined the test."
        )
    undated = people["seen"].filter(periods[finest].is_null()).sum()
    if found.columns.time is None and undated > MOST_UNDATED * int(people["seen"].sum()):
        raise table.error(
            f"the split between the arms moves with {quoted(finest)}, which is blank for {undated:,}. "
            "If it says when a visitor joined the test, give it to --time; if not, take it out."
        )
    return finest


def _dates_conversions(people: pl.DataFrame, name: str) -> bool:
    dated = people.filter(pl.col(f"period:{name}").is_not_null())
    return bool((dated["won"] == dated["seen"]).all())


def _matched(table: Table, counts: np.ndarray, time: str) -> np.ndarray:
    """The periods in which every arm ran."""
    shared = (counts[1] > 0).all(0)
    if not shared.any():
        totals = " ".join(f"{won}/{seen}" for won, seen in counts.sum(2).T)
        raise table.error(
            f"by {quoted(time)}, the arms never ran at the same time, so a difference may be the calendar's. "
            f"To compare them all the same, give their counts: {totals}."
        )
    return counts[:, :, shared]


def _how_it_moved(counts: np.ndarray, time: str, unit: str) -> str:
    (rate_a, rate_b), shares = counts[0] / counts[1], counts[1, 1] / counts[1].sum(0)
    return (
        f"The split moves with {quoted(time)}, so the arms are compared within each {unit}. "
        f"B's share runs from {shares.min():.0%} to {shares.max():.0%}, "
        f"and B leads in {(rate_b > rate_a).sum():,} of {count(len(shares), unit)}."
    )


def _control(table: Table, names: dict[str, str], control: str | None) -> tuple[str, str]:
    """The control's key and the reason for it. The order of the rows never decides."""
    if control is not None:
        if (key := arm_names(pl.Series([control]))["arm"].item()) not in names:
            choices = listed([*names.values()])
            raise table.error(f"there is no group {quoted(control)}. Give --control one of {choices}.")
        return key, "as --control asks"
    named = [key for key in names if CONTROL.fullmatch(key)]
    if len(named) == 1:
        return named[0], "taken as the control for its name (--control changes that)"
    first = min(names, key=lambda key: re.sub(r"\d+", lambda digits: digits.group().zfill(20), key))
    return first, "taken as the control because it sorts first (--control changes that)"
