"""A column that says yes or no: who converted, or how a coin fell."""

import re

import numpy as np
import polars as pl

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count
from tui_mcmc.tables.cells.numbers import numbers_in, numeric_columns, read_numbers
from tui_mcmc.tables.table import Table, listed, quoted, tidy

HOW_MANY = re.compile(r"count|freq|frequency|n|size|total|tosses|flips", re.IGNORECASE)
MONEY = re.compile(
    r"revenue|amount|sales|spen[dt]|paid|profit|gmv|(order|purchase|basket).?(value|total)", re.I
)
TAKINGS = re.compile(rf"{MONEY.pattern}|orders|purchases|clicks", re.IGNORECASE)
LARGEST = 1e100
_YES_OR_NO = re.compile(r"(ed|bought|won|conversion|outcome|success)$|^(is|has|did)[\W_]", re.IGNORECASE)
_WORDS = [  # a word for yes, and its word for no
    pair.split("/")
    for pair in (
        *("1/0", "yes/no", "y/n", "true/false", "t/f", "ja/nein", "oui/non", "sí/no", "si/no", "sim/não"),
        *("wahr/falsch", "vrai/faux", "verdadero/falso", "✓/✗", "✔/✘", "success/failure", "success/fail"),
        *("converted/not converted", "heads/tails", "head/tail", "h/t"),
    )
]
MOSTLY = 0.9  # of a column's cells, for the rest to be slips that an error should point to
_YES, _NO = (set(words) for words in zip(*_WORDS, strict=True))


def outcomes(table: Table, name: str, yes: str | None = None) -> pl.Series:
    """1 for yes, 0 for no, and null for a blank. Given the word for `yes`, every other word is no."""
    if name not in legible(table):
        raise table.error(f"{quoted(name)} does not hold outcomes. Give --value another column.")
    words, distinct = _words(table.columns[name]), distinct_words(table, name)
    if yes is not None:
        if _word(yes) not in distinct:
            choices = listed(sorted(distinct))
            raise table.error(f"{quoted(name)} never says {quoted(yes)}. Give --yes one of {choices}.")
        return (words == _word(yes)).cast(pl.Int64)
    if unknown := distinct - _YES - _NO:
        complaint = "is not an outcome. Write yes or no, 1 or 0; or give --yes the word that means yes."
        raise InputError(table.fault(name, words.is_in(list(unknown)).arg_true()[0], complaint))
    tails = {"t"} if distinct & {"h", "head", "heads", "tail", "tails"} else set()
    return words.is_in(list(_YES - tails)).cast(pl.Int64)


def holds_outcomes(table: Table, name: str, yes: str | None = None) -> bool:
    if yes is not None:
        return _word(yes) in distinct_words(table, name)
    sample = _words(table.sample_of([name]).columns[name]).drop_nulls()
    if sample.len() and sample.is_in([*_YES, *_NO]).sum() < MOSTLY * sample.len():
        return False
    distinct = distinct_words(table, name)
    strays = pl.Series([*distinct - _YES - _NO], dtype=pl.String).cast(pl.Float64, strict=False)
    return len(strays) < len(distinct) and not strays.is_finite().any()  # a 2 makes it a column of counts


def names_an_outcome(table: Table, name: str, yes: str | None) -> bool:
    """Whether the column's name could be one of its cells, in a file with no header.

    Rows that repeat a header have been taken out by now, so its own word may be missing from the cells.
    """
    distinct, word = distinct_words(table, name), _word(name)
    if yes is not None:
        return word == _word(yes) or len(distinct) == 1
    return any(word in pair and distinct <= set(pair) for pair in _WORDS)


def settle_blanks(
    table: Table, name: str, said: pl.Series, arms: pl.Series, no: str = "no"
) -> tuple[pl.Series, list[str]]:
    """A blank is no where nothing else says no. Among more noes than blanks, it is unknown and stays."""
    if not said.has_nulls():
        return said, []
    if said.min() == 1:
        blanks = count(said.null_count(), "blank")
        return said.fill_null(0), [f"{quoted(name)} only ever says yes, so no is taken for its {blanks}."]
    outnumbered = pl.col("said").null_count() > (pl.col("said") == 0).sum()
    if pl.DataFrame({"arm": arms, "said": said}).group_by("arm").agg(outnumbered)["said"].any():
        raise table.error(
            f"{quoted(name)} has {count(said.null_count(), 'blank')}, which could mean {no} or not known. "
            f"Write {no} in them, or take their rows out."
        )
    return said, []


def holds_amounts(table: Table, name: str) -> bool:
    """Whether a column holds numbers other than 0 and 1. Under a name like "bought", a rare 2 is a slip."""
    if name not in legible(table) or not numeric_columns(table, [name]) or holds_outcomes(table, name):
        return False
    values = read_numbers(table, [name]).values[0]
    ones, others = (values == 1).sum(), (np.isfinite(values) & (values != 0) & (values != 1)).sum()
    return bool(others and not (_YES_OR_NO.search(name) and ones > others))


def amounts(table: Table, name: str) -> pl.Series:
    values = numbers_in(table, name)
    for row in np.flatnonzero(abs(values) > LARGEST):
        raise InputError(table.fault(name, int(row), "is too large to be an amount. Mend it."))
    return pl.Series(values, nan_to_null=True)


def settle_blank_amounts(
    table: Table, name: str, spent: pl.Series, arms: pl.Series
) -> tuple[pl.Series, list[str]]:
    """A blank in a column of takings is nothing spent, if no zero says so. In any other it is unknown."""
    blanks = count(spent.null_count(), "blank")
    if not TAKINGS.search(name):
        if 2 * spent.null_count() > len(spent):
            raise table.error(
                f"{quoted(name)} has {blanks}, which could mean zero or not known. "
                "Write 0 in them, or take their rows out."
            )
        return spent, []
    if spent.has_nulls() and not (spent == 0).any():
        return spent.fill_null(0), [f"{quoted(name)} is never 0, so 0 is taken for its {blanks}."]
    settle_blanks(table, name, (spent != 0).cast(pl.Int64), arms, no="0")
    return spent, []


def legible(table: Table) -> list[str]:
    return [
        name
        for name, cells in table.columns.items()
        if not (cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration))
    ]


def only(table: Table, candidates: list[str], option: str, role: str) -> str:
    if len(candidates) != 1:
        cause = f"several columns could hold {role}" if candidates else f"no column clearly holds {role}"
        raise table.error(f"{cause}. Give {option} one of {listed(candidates or list(table.columns))}.")
    return candidates[0]


def _words(cells: pl.Series) -> pl.Series:
    spellings = (text := cells.cast(pl.String)).unique()
    words = tidy(spellings).str.to_lowercase().str.replace_all("_", " ", literal=True)
    numbers = words.str.replace(r",(0|00|0{4,})(e|$)", ".${1}${2}").cast(pl.Float64, strict=False)
    digits = numbers.replace_strict({0.0: "0", 1.0: "1"}, default=None)
    return text.replace_strict(spellings, digits.fill_null(words))


def _word(text: str) -> str:
    return _words(pl.Series([text])).item() or ""


def distinct_words(table: Table, name: str) -> set[str]:
    return set(_words(table.columns[name].unique()).drop_nulls())
