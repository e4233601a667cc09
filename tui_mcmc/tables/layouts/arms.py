"""An A/B test's arms, from an export or a summary. Every visitor is in an arm, or counted as left out."""

import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tui_mcmc.core.figures import count
from tui_mcmc.tables.cells.labels import CONTROL, MANY_ARMS, NO_ARM, arm_names, visitor_ids
from tui_mcmc.tables.cells.outcomes import settle_blank_amounts, settle_blanks
from tui_mcmc.tables.layouts.days import split_moves
from tui_mcmc.tables.layouts.tallies import CROWD, ArmColumns, Tallies, tallies
from tui_mcmc.tables.limits import MOST_ARMS
from tui_mcmc.tables.source import read_table
from tui_mcmc.tables.table import Table, listed, quoted

MOST_UNDATED = 0.05  # with more blanks, a column may date something that only some visitors did
STRAY = 0.05  # of the second largest arm: a label with fewer visitors, and under a crowd, is a slip
_TOTALS, _VISITORS = 0, 1  # along the first axis of what is counted
_PERIODS = pl.selectors.starts_with("period:")  # one for each column that may hold the days
_REASONS = {
    "both_arms": "seen in both arms",
    "no_arm": "with no arm",
    "no_outcome": "with no outcome",
    "unmatched": "who came when only one arm ran",
}
_WITH_MORE_ARMS = {
    "both_arms": "seen in more than one arm",
    "unmatched": "who came when some arm did not run",
}


@dataclass(frozen=True)
class Arm:
    name: str
    total: float  # its conversions, or the sum of its amounts
    visitors: int


class Spending(NamedTuple):
    """For each arm, an array with a value a visitor."""

    amounts: list[np.ndarray]
    days: list[np.ndarray] | None  # counted from 0, if the split moves


@dataclass(frozen=True, eq=False)
class Arms:
    arms: tuple[Arm, ...]  # the control first
    columns: ArmColumns
    left_out: dict[str, int]  # visitors, by the reason
    notes: tuple[str, ...]
    daily: np.ndarray | None = None  # (totals and visitors, arms, days), if the split moves
    spending: Spending | None = None  # where the outcome is an amount
    sd: np.ndarray | None = None  # or each arm's standard deviation, from a summary of amounts


def read_arms(
    source: Any, asked: ArmColumns | None = None, control: str | None = None, yes: str | None = None
) -> Arms:
    table = read_table(source)
    found = tallies(table, asked or ArmColumns(), yes)
    group = str(found.columns.group)
    rows = arm_names(table.columns[group]).with_columns(won=found.won, seen=found.seen)
    rows = rows.with_columns(day.periods.alias(f"period:{name}") for name, day in found.days.items())
    names, respelt = _names(rows)
    rows, strays = _without_strays(rows, names)
    people, merged = _once_each(table, rows, found)
    people, blanks = _with_fates(table, people, found)

    kept = people.filter(pl.col("fate").is_null(), pl.col("seen") > 0)
    keys = sorted(kept["arm"].unique(), key=_in_natural_order)
    if not 2 <= len(keys) <= MOST_ARMS:
        raise table.error(
            f"{quoted(group)} has {count(len(keys), 'group')} with outcomes "
            f"({listed([names[key] for key in keys]) or 'none'}), and a test needs from 2 to {MOST_ARMS}. "
            "Give --group another column."
        )
    first, why = _control(table, {key: names[key] for key in keys}, control)
    keys.sort(key=lambda key: key != first)
    left_out = dict.fromkeys(_REASONS, 0) | dict(
        people.group_by("fate").agg(pl.sum("seen")).drop_nulls().rows()
    )

    time, moved = _moving_column(table, kept, keys, found), []
    if time and people.height < rows.height and not found.days[time].ordered:
        raise table.error(
            f"the split between the arms moves with {quoted(time)}, whose order is unclear, "
            "so a visitor's first day cannot be told. Write dates like 2026-08-03."
        )
    period = pl.col(f"period:{time}") if time else pl.lit(0)
    counts = _counted(kept, keys, period)
    if time:
        counts = _matched(table, counts, time, found.amount)
        left_out["unmatched"] = int(kept["seen"].sum() - counts[_VISITORS].sum())
        moved = [_how_it_moved(counts, time, found.days[time].unit)]
    totals = zip(keys, counts.sum(2).T.tolist(), strict=True)
    arms = tuple(Arm(names[key], total, int(visitors)) for key, (total, visitors) in totals)
    _refuse_a_total(table, arms, found)
    reasons = _REASONS if len(arms) == 2 else _REASONS | _WITH_MORE_ARMS
    notes = (
        f"A is {quoted(arms[0].name)}, {why}; B is {quoted(arms[1].name)}."
        if len(arms) == 2
        else f"Lifts are over {quoted(arms[0].name)}, {why}.",
        *moved,
        *(f"Left out {count(n, 'visitor')} {reasons[reason]}." for reason, n in left_out.items() if n),
        *strays,
        *blanks,
        f"The arms are in {quoted(group)}; {found.told}.",
        *merged,
        *respelt,
        *table.notes,
    )
    read = Arms(arms, replace(found.columns, time=time), left_out, notes, counts if time else None)
    if found.sd is not None:
        sd = dict(zip(rows["arm"], found.sd, strict=True))
        return replace(read, sd=np.array([sd[key] for key in keys]))
    return replace(read, spending=_spending(kept, keys, period, bool(time))) if found.amount else read


def _spending(people: pl.DataFrame, keys: list[str], period: pl.Expr, by_day: bool) -> Spending:
    """In an order of their own, so that the order of the rows cannot touch a sum's last digit."""
    people = people.select("arm", "won", period=period)
    people = people.filter(pl.col("arm").n_unique().over("period") == len(keys))
    people = people.with_columns(day=pl.col("period").rank("dense").fill_null(0).cast(pl.Int64))
    arms = (
        people.with_columns(pl.col("day") - pl.min("day"))
        .sort("day", "won")
        .partition_by("arm", as_dict=True)
    )
    amounts, days = ([arms[key,][name].to_numpy() for key in keys] for name in ("won", "day"))
    return Spending(amounts, days if by_day else None)


def _without_strays(rows: pl.DataFrame, names: dict[str, str]) -> tuple[pl.DataFrame, list[str]]:
    """Beside two real arms, a label that a handful of visitors have is no third one."""
    sizes = rows.drop_nulls("arm").group_by("arm").agg(pl.sum("seen")).sort("seen", "arm")
    if sizes.height <= 2:
        return rows, []
    few = pl.col("seen") < min(CROWD, STRAY * sizes["seen"][-2])
    if not (strays := sizes.filter(few | pl.col("arm").is_in(NO_ARM))["arm"].to_list()):
        return rows, []
    note = f"Took {listed([names[arm] for arm in strays])} as no arm, for its name or its few visitors."
    return rows.with_columns(arm=pl.when(~pl.col("arm").is_in(strays)).then("arm")), [note]


def _refuse_a_total(table: Table, arms: tuple[Arm, ...], found: Tallies) -> None:
    largest = max(arms, key=lambda arm: arm.visitors)
    whole = np.sum([(arm.total, arm.visitors) for arm in arms], 0) / 2
    if found.summary and len(arms) > 2 and np.allclose(whole, (largest.total, largest.visitors), 1e-9):
        raise table.error(f"{quoted(largest.name)} is the sum of the other arms. Take its row out.")


def _names(rows: pl.DataFrame) -> tuple[dict[str, str], list[str]]:
    """Each arm's commonest spelling, and a note on any others."""
    spelt = rows.group_by("arm", "name").len().drop_nulls().sort("len", "name", descending=[True, False])
    spellings = dict(spelt.group_by("arm").agg("name").sort("arm").rows())
    notes = [f"Took {listed(names)} as one arm." for names in spellings.values() if len(names) > 1]
    return {arm: names[0] for arm, names in spellings.items()}, notes


def _once_each(table: Table, rows: pl.DataFrame, found: Tallies) -> tuple[pl.DataFrame, list[str]]:
    """A row a visitor, with the number of `arms` that they saw. Their rows are not separate trials."""
    marked = pl.col("arm").is_in(MANY_ARMS).fill_null(False)
    rows = rows.with_columns(arms=pl.col("arm").is_not_null().cast(pl.Int64) + marked)
    if (column := found.columns.id) is None:
        return rows, []
    who, arms = pl.col("who"), pl.col("arm").drop_nulls().n_unique()
    ids = visitor_ids(table, column)
    if not ids.has_nulls() and ids.str.to_lowercase().n_unique() == len(ids):
        return rows, []
    rows = rows.with_columns(who=ids)
    # A word with a crowd of rows, in both arms, is a stand-in such as "guest".
    stand_in = who.str.contains(r"^(\D*|0|-1)$") & (pl.len().over("who") >= CROWD) & (arms.over("who") > 1)
    rows = rows.with_columns(row=pl.when(who.is_null() | stand_in).then(pl.int_range(pl.len())))
    won, how = (
        _merged_outcome(rows) if found.amount else (pl.max("won"), "as converted if any of their rows is")
    )
    people = rows.group_by("who", "row").agg(
        pl.max("arm", "seen"), won, _PERIODS.min(), arms=arms + marked.any()
    )
    if (both := (people["arms"] > 1).sum()) > 2 * (people["arms"] == 1).sum():
        raise table.error(
            f"{both:,} of the {people.height:,} ids in {quoted(column)} are in more than one arm. "
            "If each arm numbers its own visitors, take that column out; if not, the split did not hold."
        )
    notes = []
    if people.height < rows.height:
        notes.append(
            f"{rows.height:,} rows hold {count(people.height, 'visitor')}, by {quoted(column)}. "
            f"Each counts once, {how}."
        )
    if nameless := rows["row"].count():
        notes.append(f"{quoted(column)} names nobody in {count(nameless, 'row')}: each counts as a visitor.")
    if people["who"].str.to_lowercase().n_unique() < people["who"].n_unique():
        notes.append("Some ids differ only in letter case. They count as different visitors.")
    return people, notes


def _merged_outcome(rows: pl.DataFrame) -> tuple[pl.Expr, str]:
    """A visitor's amounts are added up, unless a join has copied each visitor's total to all their rows."""
    won = pl.col("won")
    each = rows.group_by("who", "row").agg(won.max(), kinds=won.n_unique(), rows=pl.len())
    repeated = each.filter(pl.col("rows") > 1, won != 0)
    if (repeated["kinds"] == 1).all() and repeated["won"].n_unique() > 1:
        return won.max(), "with the amount that all their rows repeat"
    return pl.when(won.count() > 0).then(won.sum()), "with the sum of their rows"


def _with_fates(table: Table, people: pl.DataFrame, found: Tallies) -> tuple[pl.DataFrame, list[str]]:
    """With each row's total, and as its `fate` the reason to leave it out, if there is one."""
    arms, notes = pl.col("arms").cast(pl.Int64), list[str]()
    strays = people.filter(arms != 1)
    strays = strays.with_columns(fate=pl.when(arms > 1).then(pl.lit("both_arms")).otherwise(pl.lit("no_arm")))
    people = people.filter(arms == 1)
    if not found.summary:
        settle = settle_blank_amounts if found.amount else settle_blanks
        said, notes = settle(table, str(found.columns.value), people["won"], people["arm"])
        people = people.with_columns(won=said * people["seen"])
    people = people.with_columns(fate=pl.when(pl.col("won").is_null()).then(pl.lit("no_outcome")))
    return pl.concat([people, strays]), notes


def _counted(people: pl.DataFrame, keys: list[str], period: pl.Expr) -> np.ndarray:
    """(totals and visitors, arms, periods). Visitors with no date make a period of their own."""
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
        if not _dates_conversions(people, name, found.amount)
        and split_moves(_counted(people, keys, pl.col(f"period:{name}"))[_VISITORS])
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


def _dates_conversions(people: pl.DataFrame, name: str, amount: bool) -> bool:
    dated = people.filter(pl.col(f"period:{name}").is_not_null())
    if amount:
        return bool((dated["won"] != 0).all() and (people["won"] == 0).any())
    return bool((dated["won"] == dated["seen"]).all())


def _matched(table: Table, counts: np.ndarray, time: str, amount: bool) -> np.ndarray:
    """The periods in which every arm ran."""
    shared = (counts[_VISITORS] > 0).all(0)
    if not shared.any():
        totals = " ".join(f"{won}/{seen}" for won, seen in counts.sum(2).T)
        mend = "take that column out" if amount else f"give their counts: {totals}"
        raise table.error(
            f"by {quoted(time)}, the arms never ran at the same time, so a difference may be the calendar's. "
            f"To compare them all the same, {mend}."
        )
    return counts[:, :, shared]


def _how_it_moved(counts: np.ndarray, time: str, unit: str) -> str:
    means, shares = counts[_TOTALS] / counts[_VISITORS], counts[_VISITORS] / counts[_VISITORS].sum(0)
    told = f"The split moves with {quoted(time)}, so the arms are compared within each {unit}."
    if len(means) > 2:
        return told
    return (
        f"{told} B's share runs from {shares[1].min():.0%} to {shares[1].max():.0%}, "
        f"and B leads in {(means[1] > means[0]).sum():,} of {count(means.shape[1], unit)}."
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
    first = min(names, key=_in_natural_order)
    return first, "taken as the control because it sorts first (--control changes that)"


def _in_natural_order(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits.group().zfill(20), name), name
