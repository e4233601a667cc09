"""Where draws are kept as they arrive."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_VALUES = 2**25  # 256 MB, the room that a run is given
_FIRST_ROWS = 1024
_FIRST_VALUES = 2**24  # memory costs nothing until it is written to, and moving to more of it does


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

    def add(self, rows: Mapping[str, NDArray[Any]]) -> None:
        """Some steps, along the first axis of each array. The names are the same each time."""
        first, self.steps = self.steps, self.steps + len(next(iter(rows.values())))
        if not self._arrays:
            self._arrays = {name: np.empty((0, *new.shape[1:]), new.dtype) for name, new in rows.items()}
        while due := len(range(self._kept * self.every, self.steps, self.every)):
            if self._kept == self._room:
                self._make_room(due)
                continue
            start, taken = self._kept * self.every - first, min(due, self._room - self._kept)
            for name, new in rows.items():
                self._arrays[name][self._kept : self._kept + taken] = new[start :: self.every][:taken]
            self._kept += taken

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

    def _make_room(self, due: int) -> None:
        kept = self.arrays
        if self._kept == self._most:
            kept = {name: rows[::2] for name, rows in kept.items()}
            self.every, self._kept = 2 * self.every, self._kept // 2
        width = sum(math.prod(rows.shape[1:]) for rows in kept.values())
        least = min(_FIRST_ROWS, _FIRST_VALUES // max(width, 1))
        self._room = int(min(self._most, max(least, self.expected, 3 * self._kept, self._kept + due)))
        larger = {name: np.empty((self._room, *rows.shape[1:]), rows.dtype) for name, rows in kept.items()}
        for name, rows in kept.items():
            larger[name][: self._kept] = rows
        self._arrays = larger
