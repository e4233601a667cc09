"""HDF5 files, opened so that their writer cannot notice; and emcee's chains in them."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.extras import need
from tui_mcmc.core.figures import count, printable
from tui_mcmc.draws.formats.source import Chain, Rewritten, Source
from tui_mcmc.draws.quantities import Quantity, numbered
from tui_mcmc.draws.store import Store

SIGNATURE = b"\x89HDF"
_TRIES, _PAUSE = 40, 0.025  # seconds; a writer's half-finished change looks like damage, for a moment

Found = TypeVar("Found")


def look_into(path: Path, look: Callable[[Any], Found]) -> Found:
    """HDF5 locks a file that it opens by name, and emcee dies of that lock. So it is handed an open file.

    `locking=False` would not do: the variable HDF5_USE_FILE_LOCKING overrules it.
    """
    need(f"{printable(str(path))}: HDF5", "netcdf")
    import h5py

    for _ in range(_TRIES):
        with path.open("rb", buffering=0) as stream:
            try:
                with h5py.File(stream, "r") as file:
                    return look(file)
            except (OSError, KeyError, RuntimeError, ValueError) as error:
                if isinstance(error, InputError):
                    raise
                cause = printable(str(error)[:120])
        time.sleep(_PAUSE)
    raise InputError(f"{printable(str(path))}: it is damaged ({cause}). Copy it again, whole.")


def emcee_groups(file: Any) -> list[str]:
    return [name for name, group in file.items() if "nwalkers" in getattr(group, "attrs", ())]


class EmceeChains(Source):
    """Its arrays are made at full length, and `iteration` says how much is filled. Each walker is a chain."""

    HAS_BURN_IN = True

    def __init__(self, path: Path, groups: list[str]) -> None:
        super().__init__(path)
        self._groups, self._group = groups, "mcmc" if "mcmc" in groups else groups[0]
        self._kept, self._planned = Store(), 0

    def read(self) -> bool:
        known = len(self._kept)
        values, scores = look_into(self.path, lambda file: self._from(max(known - 1, 0), file[self._group]))
        if known:
            if not np.array_equal(values[:1], self._kept["values"][-1:], equal_nan=True):
                raise Rewritten  # as by `reset()`, after a burn-in
            values, scores = values[1:], scores[1:]
        self._kept.add({"values": values, "lp": scores})
        self.quantities = (Quantity("theta", numbered(values.shape[2])),)
        # A loop that stops once it has converged leaves the rest unfilled for ever.
        self.finished = 0 < self._planned == len(self._kept) or None
        return len(values) > 0

    def _from(self, first: int, group: Any) -> tuple[Any, Any]:
        steps = slice(first, max(int(group.attrs["iteration"]), first))
        self.program, self._planned = f"emcee {group.attrs.get('version', '')}".strip(), len(group["chain"])
        return np.asarray(group["chain"][steps], float), np.asarray(group["log_prob"][steps], float)

    @property
    def chains(self) -> list[Chain]:
        values, scores = self._kept["values"], self._kept["lp"]
        return [
            Chain(values[:, walker], {"lp": scores[:, walker]}, str(walker), planned=self._planned)
            for walker in range(values.shape[1])
        ]

    @property
    def notes(self) -> list[str]:
        runs = count(len(self._groups), "run")
        return [f'{self.name} holds {runs}, and this is "{self._group}".'] if self._groups[1:] else []
