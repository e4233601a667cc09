"""The names of arms and the ids of visitors. Both are text, whatever they look like."""

import re

import polars as pl

from tui_mcmc.core.errors import InputError
from tui_mcmc.tables.table import Table

CONTROL = re.compile(
    r"(.*[\W_])?(control|ctrl|baseline|base|original|old|current|default|placebo|before)([\W_].*)?"
    r"|none|holdout|off",
    re.IGNORECASE,
)
_NOTHING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL", "<NA>", "\\N"]  # "None" can be a name
NO_ARM = ["(not set)", "undefined", "unassigned"]  # what analytics tools write for a visitor with none
MANY_ARMS = ["__multiple__", "$multiple"]  # GrowthBook's and PostHog's, for a visitor who saw several
_ROUNDED = r"^\d([.,]\d+[eE]\+?|[eE]\+)\d\d$"


def arm_names(cells: pl.Series) -> pl.DataFrame:
    """Each row's `name` as written, and as an `arm` that ignores letter case and spare spaces."""
    spellings = (text := cells.cast(pl.String)).unique()
    name = _text(spellings)
    arm = name.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    return pl.DataFrame(
        {"name": text.replace_strict(spellings, name), "arm": text.replace_strict(spellings, arm)}
    )


def visitor_ids(table: Table, column: str) -> pl.Series:
    cells = table.columns[column]
    ids = _text(cells.bin.encode("hex") if cells.dtype == pl.Binary else cells)
    suspects = ids.str.contains(_ROUNDED).arg_true()
    for row in suspects.filter(ids[suspects].is_duplicated()):
        complaint = "is an id that has been rounded, so visitors cannot be told apart. Export ids as text."
        raise InputError(table.fault(column, row, complaint))
    return ids


def _text(cells: pl.Series) -> pl.Series:
    text = cells.cast(pl.String).str.strip_chars()
    return text.set(text.is_in(_NOTHING).fill_null(False), None)
