"""What a folder holds, and the examples that ship."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tui_mcmc.models.examples import Examples

BUNDLED = Path(__file__).parents[2] / "examples"
TABLES = {
    "nile": "The Nile's yearly flow at Aswan, 1871–1970",
    "coal": "British coal-mining disasters a year, 1851–1962",
}


class Item(NamedTuple):
    name: str
    path: Path
    about: str = ""  # of an example

    @property
    def is_folder(self) -> bool:
        return self.name.endswith("/")

    @property
    def size(self) -> str:
        if self.about or self.is_folder:
            return "example" if self.about else ""
        with suppress(OSError):
            size = self.path.stat().st_size
            units = ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "B"))
            return next((f"{size / unit:.0f} {name}" for unit, name in units if size >= unit), "empty")
        return ""


def examples() -> list[Item]:
    tables = [Item(name, BUNDLED / f"{name}.csv", about) for name, about in TABLES.items()]
    return tables + [
        Item(name, BUNDLED / f"{name}.py", about) for name, about in Examples(0).questions.items()
    ]


def items_in(folder: Path) -> list[Item]:
    """Files and then folders. Pipes and devices are left out, since a look at one could wait for ever."""
    items = []
    with os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if entry.is_dir() or entry.is_file():
                    is_folder = entry.is_dir() and not entry.name.endswith(".zarr")
                    items.append(Item(entry.name + "/" * is_folder, Path(entry.path)))
    return sorted(items, key=lambda item: (item.is_folder, item.name.casefold()))


def typed_path(folder: Path, typed: str) -> tuple[Path, str]:
    """The folder that a filter leads to, and the part of it that is left to match names.

    The slash that opens the filter may also be the first of a full path.
    """
    lead, slash, name = typed.rpartition("/")
    ways = (folder / os.path.expanduser(lead or "/"), Path("/", lead)) if slash else ()
    return next(((Path(os.path.abspath(way)), name) for way in ways if os.path.isdir(way)), (folder, typed))
