"""What every result can do: be JSON, be saved, and show itself in a notebook."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

from tui_mcmc.core.out import DOCUMENTS, TABLES, Destination, write_json, write_table


class Result(ABC):
    """Its methods call up to `export`, late, so that `result.save("page.html")` reads as users expect."""

    DOCUMENT: ClassVar[str]  # the module in export/documents that lays it out
    DATA: ClassVar[tuple[str, ...]] = TABLES  # the endings that `_write_data` knows
    command: ClassVar[str] = ""  # that is running, for a page to say what made it

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The command's JSON."""

    @abstractmethod
    def to_columns(self) -> dict[str, Any]:
        """As a table, ready for a data frame."""

    def _write_data(self, path: Path) -> None:
        if path.suffix.lower() == ".json":
            write_json(path, self.to_dict())
        else:
            write_table(path, self.to_columns())

    def save(self, *paths: str | Path) -> Self:
        """Write it in the format that each path's ending names, as `--out` does."""
        for path in Destination(paths, formats=self.DATA).paths:
            self.write(path)
        return self

    def write(self, path: Path) -> None:
        """To a path that has been checked."""
        if path.suffix.lower() in DOCUMENTS:
            from tui_mcmc.export.writing import write_document

            write_document(self, path, Result.command)
        else:
            self._write_data(path)

    def _repr_html_(self) -> str:
        from tui_mcmc.export.writing import notebook_cell

        return notebook_cell(self)
