"""Amounts that are written in more than one unit, as dashboards write them: 800 ms, then 1.09 s."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.tables.table import listed

# 0:01:30.5, with the days before it as pandas, Python and PostgreSQL write them.
DURATION = r"^(?:(\d+) days?,? )?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$"
AMOUNT = r"^([-+]?[0-9.,]*[0-9]) ?([a-zA-Zμ][a-zA-Z/]*)?$"

_TIMES = {"ns": 1, "us μs µs": 1e3, "ms": 1e6, "s sec secs second seconds": 1e9}
_TIMES |= {"min mins minute minutes": 60e9, "h hr hour hours": 3_600e9, "d day days": 86_400e9}
_PREFIXES = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
_PREFIXES |= {"Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40}
_FAMILIES: list[dict[str, float]] = [
    {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "Mil": 1e6, "Bil": 1e9},
    *(
        {unit + per: size for units, size in _TIMES.items() for unit in units.split()}
        for per in ("", "/op", "/iter")
    ),
    *(
        {prefix + base: size for prefix, size in _PREFIXES.items()}
        for base in ("B", "B/s", "b", "b/s", "bps", "W", "Wh", "Hz")
    ),
]


def to_smallest(units: pl.Series) -> tuple[NDArray[Any], str] | None:
    """What turns each amount into the smallest of these units, and that unit. None if they are not kin."""
    seen = sorted(units.drop_nulls().unique())
    for sizes in _FAMILIES:
        if len(seen) > 1 and all(unit in sizes for unit in seen):
            smallest = min(seen, key=sizes.__getitem__)
            factors = {unit: sizes[unit] / sizes[smallest] for unit in seen}
            return units.replace_strict(factors, default=1.0, return_dtype=pl.Float64).to_numpy(), smallest
    return None


def to_one_unit(values: NDArray[np.float64], units: pl.Series) -> tuple[str, ...]:
    """Turn `values` into the smallest of their units, in place, and say so."""
    if units.drop_nulls().n_unique() < 2:
        return ()
    if not (scale := to_smallest(units)):
        return (
            f"Its unit changes, among {listed(list(units.drop_nulls().unique(maintain_order=True)), 3)}.",
        )
    values *= scale[0]
    return (f"It is in several units. All were turned into {scale[1]}.",)


def in_seconds(text: pl.Series) -> NDArray[np.float64]:
    """NaN where a cell is not a duration."""
    days, hours, minutes, seconds = text.str.extract_groups(DURATION).struct.unnest().cast(pl.Float64)
    return (((days.fill_null(0) * 24 + hours) * 60 + minutes) * 60 + seconds).to_numpy()
