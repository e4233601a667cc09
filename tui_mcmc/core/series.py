"""One chart's values on their time axis."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Timeline:
    """Times in order, ties allowed, as datetime64[us] or float64. A table's charts share one timeline."""

    name: str
    times: NDArray[Any]

    @classmethod
    def counting(cls, length: int, name: str = "row", first: int = 0) -> "Timeline":
        return cls(name, np.arange(first, first + length, dtype=float))

    @property
    def dated(self) -> bool:
        return self.times.dtype.kind == "M"

    @cached_property
    def _unit(self) -> Any:
        """The coarsest ISO form that loses nothing."""
        units = ("D", "m", "s", "ms")
        return next((u for u in units if (self.times.astype(f"M8[{u}]") == self.times).all()), "us")

    def label(self, index: int) -> str:
        """The time at `index` as the data gives it: 1899, 2026-08-03."""
        if self.dated:
            return str(np.datetime_as_string(self.times[index], unit=self._unit))
        return f"{self.times[index]:.15g}"


@dataclass(frozen=True)
class Origin:
    """The columns of a table that a chart was read from."""

    time: str | None  # None where the rows are counted
    value: str
    name: tuple[str, ...] = ()
    label: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"time": self.time, "value": self.value, "name": list(self.name), "label": self.label}


@dataclass(frozen=True, eq=False)
class Series:
    """Values in time order. A blank is NaN and keeps its place; `notes` count the repairs made."""

    name: str
    values: NDArray[np.float64]
    timeline: Timeline
    notes: tuple[str, ...] = ()
    fault: str | None = None  # why the chart could not be read; it then has no values
    words: bool = False  # with a fault: the column holds words or nothing, so there was no chart to read
    origin: Origin | None = None
    labels: NDArray[np.object_] | None = None  # text for each value, such as a commit's hash
    pace: NDArray[np.float64] | None = None  # at its last rows, of the charts that it rises and falls with


def columns_used(charts: Iterable[Series]) -> list[str]:
    """A sentence that names the columns behind these charts, if they came from a table."""
    origins = dict.fromkeys(chart.origin for chart in charts if chart.origin)
    roles: dict[str, list[str | None]] = {
        "time": [origin.time for origin in origins],
        "value": [origin.value for origin in origins],
        "name": [name for origin in origins for name in origin.name],
        "label": [origin.label for origin in origins],
    }
    parts = []
    for role, columns in roles.items():
        if names := [f'"{name}"' for name in dict.fromkeys(columns) if name is not None]:
            more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
            parts.append(f"{role} {', '.join(names[:3])}{more}")
    return [f"Columns: {'; '.join(parts)}."] if parts else []
