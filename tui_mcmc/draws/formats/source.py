"""What the reader of every format promises. A reader never writes, and never takes a lock."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from numpy.typing import NDArray

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.quantities import Quantity


@dataclass(frozen=True, eq=False)
class Chain:
    """One chain, as far as it has been written."""

    values: Array  # (draws, names), without any warm-up that the file marks as such
    stats: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # each (draws,), named as in `Draws`
    label: str = ""  # what its file calls it, if the file has several
    warmed: int = 0  # rows of warm-up that have been written
    warmup: int = 0  # and that will be
    planned: int | None = None  # the draws that there will be
    file: str = ""

    def divergences(self, first: int = 0) -> int:
        return int(self.stats["diverging"][first:].sum()) if "diverging" in self.stats else 0


class Rewritten(Exception):
    """What was read is no longer there: the run has begun again."""


class Source(ABC):
    """One file, which may still be growing."""

    HAS_BURN_IN: ClassVar[bool] = False  # whether the walk from the start is among the draws, unmarked

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, printable(str(path))
        self.program, self.title = "", path.stem
        self.quantities: tuple[Quantity, ...] = ()  # none until the header has been written
        self.header = self.name  # where the names stand, for a message
        self.finished: bool | None = None  # None if the file does not say
        self.ensemble = 1
        self.doubt = ""  # its sampler's own verdict, if that was bad

    @abstractmethod
    def read(self) -> bool:
        """Take in some or all of what is new, and say whether there was any."""

    @property
    @abstractmethod
    def chains(self) -> list[Chain]: ...

    @property
    def share_read(self) -> float:
        return 1.0

    @property
    def notes(self) -> list[str]:
        return []

    @property
    def modified(self) -> float:
        return self.path.stat().st_mtime

    @cached_property
    def size(self) -> int:
        """The names. Ask only once there are quantities."""
        return sum(quantity.size for quantity in self.quantities)
