"""Where draws are kept as they arrive."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_VALUES = 2**25  # 256 MB, the room that a run is given
_FIRST_ROWS = 1024
_FIRST_VALUES = 2**24  # memory costs nothing until it is written to, and moving to more of it does

NamedRows = Mapping[str, NDArray[Any]]


class Store:
    """Named arrays that grow a row a step. Past `most` rows it keeps every second step, and so on.

    Rows that have been handed out stay as they are unless it is rewound, so another thread may read them.
    """

    def __init__(self, most: float = math.inf) -> None:
        self.steps = self._kept = 0  # offered, and held
        self.every = 1
        self.expected = 0  # rows; knowing them saves copying as it grows
        self._most = most if math.isinf(most) else max(most // 2 * 2, 2)
        self._arrays: dict[str, NDArray[Any]] = {}
        self._room = 0

    def __len__(self) -> int:
        return self._kept

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name][: self._kept]

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        return {name: self[name] for name in self._arrays}

    def add(self, rows: NamedRows) -> None:
        """Some steps, along the first axis of each array. The names are the same each time."""
        self._name(rows)
        self.offer(len(next(iter(rows.values()))), lambda kept: {n: new[kept] for n, new in rows.items()})

    def offer(self, steps: int, rows_of: Callable[[slice], NamedRows]) -> None:
        """For rows that are costly to make: `rows_of` is asked only for those of the steps that are kept."""
        first, self.steps = self.steps, self.steps + steps
        while due := len(range(self._kept * self.every, self.steps, self.every)):
            if self._kept == self._most:
                self._thin()
            else:
                start, taken = self._kept * self.every - first, int(min(due, self._most - self._kept))
                self._write(rows_of(slice(start, start + taken * self.every, self.every)), taken)

    def append(self, **row: Any) -> None:
        """One step."""
        if self.steps % self.every or self._kept == self._room:
            self.add({name: np.asarray(new)[None] for name, new in row.items()})
            return
        for name, new in row.items():
            self._arrays[name][self._kept] = new
        self.steps, self._kept = self.steps + 1, self._kept + 1

    def rewind(self, rows: int) -> None:
        """Go back, so that the rows after these are written again."""
        self.steps, self._kept = rows * self.every, rows

    def _name(self, rows: NamedRows) -> None:
        if not self._arrays:
            self._arrays = {name: np.empty((0, *new.shape[1:]), new.dtype) for name, new in rows.items()}

    def _thin(self) -> None:
        self._room = self._kept = self._kept // 2
        self.every, self._arrays = 2 * self.every, {name: rows[::2] for name, rows in self._arrays.items()}

    def _write(self, rows: NamedRows, count: int) -> None:
        self._name(rows)
        if (end := self._kept + count) > self._room:
            self._make_room(end)
        for name, new in rows.items():
            self._arrays[name][self._kept : end] = new
        self._kept = end

    def _make_room(self, needed: int) -> None:
        kept = self.arrays
        width = sum(math.prod(rows.shape[1:]) for rows in kept.values())
        least = min(_FIRST_ROWS, _FIRST_VALUES // max(width, 1))
        self._room = int(min(self._most, max(least, self.expected, 3 * self._kept, needed)))
        larger = {name: np.empty((self._room, *rows.shape[1:]), rows.dtype) for name, rows in kept.items()}
        for name, rows in kept.items():
            larger[name][: self._kept] = rows
        self._arrays = larger
