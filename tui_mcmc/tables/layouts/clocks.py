"""Evidence that a column is, or is not, the time."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tui_mcmc.tables.cells.spelling import MONTH_NUMBERS, respelt
from tui_mcmc.tables.table import tidy

_PART = re.compile(rf"\d{{1,18}}|\b(?:{'|'.join(MONTH_NUMBERS)})\b")


def keeps_time(values: NDArray[np.float64]) -> bool:
    """Whether numbers that are out of order are times all the same. Durations and counts are not."""
    distinct, repeats = np.unique(values, return_counts=True)
    if distinct.size < 3:
        return False
    steps, gaps = np.diff(values), np.diff(distinct)
    rising = np.mean(steps[steps != 0] > 0)
    in_runs = max(rising, 1 - rising) >= 0.8  # one chart after another, or a count that starts again
    on_a_beat = np.isclose(gaps, np.median(gaps)).mean() > 0.6
    shuffled = on_a_beat and np.mean(repeats == np.median(repeats)) >= 0.75  # each time as often as the next
    return bool(values.min() > 1e9 or in_runs or shuffled)


def forward_share(cells: pl.Series) -> float | None:
    """How often the numbers in a cell are later than those in the cell above. None if they never differ."""
    text = respelt(tidy(cells[:2_000]).drop_nulls()).str.to_lowercase()
    keys = [[MONTH_NUMBERS.get(part) or int(part) for part in _PART.findall(cell)] for cell in text]
    steps = [later > earlier for earlier, later in pairwise(keys) if later != earlier]
    return sum(steps) / len(steps) if steps else None


def counted_on(times: NDArray[Any], turns: list[int]) -> NDArray[Any] | None:
    """Months 11, 12, 1, 2 as 11, 12, 13, 14: if every step is a short one on a dial of one of these sizes."""
    longest = max(2, turns[0] // 3)
    steps = np.diff(times)
    if not (steps < 0).any() or times.min() < 0 or times.max() > turns[-1]:
        return None
    for turn in turns:
        wraps = (steps < 0) & (times[:-1] <= turn) & (steps + turn >= 1)
        steps[wraps] += turn
    return times[0] + np.r_[0, np.cumsum(steps)] if ((steps >= 0) & (steps <= longest)).all() else None
