"""A coin's tosses, from a table with a row for each."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tui_mcmc.core.figures import count
from tui_mcmc.tables.cells.outcomes import (
    HOW_MANY,
    distinct_words,
    holds_outcomes,
    legible,
    names_an_outcome,
    only,
    outcomes,
    settle_blanks,
)
from tui_mcmc.tables.source import read_table
from tui_mcmc.tables.table import quoted


class Tosses(NamedTuple):
    heads: np.ndarray  # whether each toss was heads, in the file's order
    column: str
    notes: tuple[str, ...]


def read_tosses(source: Any, value: str | None = None, yes: str | None = None) -> Tosses:
    table = read_table(source)
    found = [name for name in legible(table) if holds_outcomes(table, name, yes)]
    if value is not None:
        found = [table.find(value, "--value")]
    elif len(table.columns) == 1:
        found = legible(table)
    column = only(table, found, "--value", "the tosses")
    if names_an_outcome(table, column, yes):
        raise table.error(f'its first line, {quoted(column)}, may be a toss. Add a header, such as "toss".')
    sides = outcomes(table, column, yes)
    others = [name for name in table.columns if name != column]
    if others and (sides.is_unique().all() or any(map(HOW_MANY.fullmatch, others))):
        raise table.error("a row may stand for many tosses. Give a row a toss, or the count, as in 61/100.")
    if yes is None and distinct_words(table, column) == {"t"}:
        raise table.error('"T" could mean tails or true. Give the count, as in 61/100.')
    sides, told = settle_blanks(table, column, sides, pl.Series([""] * len(sides)))
    word = table.columns[column].filter(sides == 1).cast(pl.String).min()
    heads = f", where {quoted(str(word).strip())} is heads" if word else ""
    notes = [*table.notes, f"The tosses are in {quoted(column)}{heads}.", *told]
    if sides.has_nulls():
        notes.append(f"Left out {count(sides.null_count(), 'blank')}.")
    return Tosses(sides.drop_nulls().to_numpy() == 1, column, tuple(notes))
