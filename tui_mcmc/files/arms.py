"""An A/B test's counts, from an export or a summary."""

import re
from dataclasses import dataclass
from typing import Any

import polars as pl

from tui_mcmc.figures import count
from tui_mcmc.files.source import read_table
from tui_mcmc.files.table import Table, is_text, listed, quoted, tidy
from tui_mcmc.files.tallies import CROWD, labels, tallies

_CONTROL = re.compile(
    r"(.*[\W_])?(control|ctrl|baseline|base|original|old|current|default|placebo|before)([\W_].*)?"
    r"|none|holdout",
    re.IGNORECASE,
)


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
    group, conversions, visitors, who, told = tallies(table, group, value)
    rows = labels(table, group).hstack(
        pl.DataFrame({"conversions": conversions, "visitors": visitors}, nan_to_null=True)
    )
    if who:
        ids = table.columns[who]
        rows = rows.with_columns(who=tidy(ids) if is_text(ids) else ids)
    rows = rows.drop_nulls(["key", "conversions"])
    people = _once_each(rows) if who and rows["who"].drop_nulls().is_duplicated().any() else rows
    counts = people.group_by("key").agg(pl.first("name"), pl.sum("conversions", "visitors").cast(pl.Int64))
    arms = {key: Arm(*arm) for key, *arm in counts.sort("key").rows()}
    names = [arm.name for arm in arms.values()]
    if len(arms) != 2:
        raise table.error(
            f"{quoted(group)} has {count(len(arms), 'group')} with outcomes ({listed(names) or 'none'}), "
            "and a test needs two. Keep the rows of two groups, or give --group another column."
        )
    first, why = _control(table, arms, control)
    a, b = arms.pop(first), arms.popitem()[1]
    notes = [*table.notes, f"A is {quoted(a.name)}, {why}; B is {quoted(b.name)}.", told]
    if people.height < rows.height:
        notes.append(
            f"{rows.height:,} rows hold {count(people.height, 'visitor')}, by {quoted(str(who))}. "
            "Each counts once in an arm, as converted if any of their rows is."
        )
    if rows.height < table.height:
        notes.append(f"Left out {count(table.height - rows.height, 'row')} with no group or no outcome.")
    return Arms(a, b, tuple(notes))


def _once_each(rows: pl.DataFrame) -> pl.DataFrame:
    """A visitor's rows are not separate trials: counted so, they would make luck look certain."""
    # An id with a crowd of rows, in both arms, is a stand-in such as "guest".
    stand_in = (pl.len().over("who") >= CROWD) & (pl.col("key").n_unique().over("who") > 1)
    nameless = pl.when(pl.col("who").is_null() | stand_in).then(pl.int_range(pl.len())).alias("row")
    return rows.group_by("key", "who", nameless, maintain_order=True).agg(
        pl.first("name"), pl.max("conversions", "visitors")
    )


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
