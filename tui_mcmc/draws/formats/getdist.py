"""Cobaya's and GetDist's chains: each row is a weight, minus the log score, and then the values."""

import re
from pathlib import Path

import numpy as np

from tui_mcmc.core.arrays import Rows
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.draws.formats.lines import Lines, TextLine
from tui_mcmc.draws.formats.source import Chain, Source
from tui_mcmc.draws.quantities import gather
from tui_mcmc.draws.store import MOST_VALUES, Store
from tui_mcmc.tables.formats.text import read_text

_NUMBERED = r"([._]\d+)?\.txt"
_BOOKKEEPING = re.compile(r"(minuslogprior|chi2)(__.*)?")  # Cobaya's parts of the score


def chain_files(root: Path) -> list[Path]:
    """The chains of a run that is named as these programs name it: chains/run for chains/run.1.txt."""
    pattern = re.compile(re.escape(root.name) + _NUMBERED)
    found = [path for path in root.parent.glob("*.txt") if pattern.fullmatch(path.name)]
    return sorted(found, key=lambda path: (len(path.name), path.name))


def is_weighted(path: Path, start: bytes) -> bool:
    headed = re.match(rb"#\s*weight\s+minuslogpost\s", start) is not None
    return headed or (path.suffix == ".txt" and _names_file(path) is not None)


def _root(path: Path) -> str:
    return re.sub(f"{_NUMBERED}$", "", str(path))


def _names_file(path: Path) -> Path | None:
    beside = Path(f"{_root(path)}.paramnames"), path.with_suffix(".paramnames")
    return next((each for each in beside if each.is_file()), None)


class WeightedChain(Source):
    HAS_BURN_IN = True

    def __init__(self, path: Path, lines: Lines) -> None:
        super().__init__(path)
        self.title = Path(_root(path)).name
        self._lines, self._kept = lines, Store()
        self._columns: list[str] = []

    def read(self) -> bool:
        # Cobaya keeps this file while it runs. It is looked for first, so that no last rows are missed.
        running = Path(f"{_root(self.path)}.input.yaml.locked").exists()
        lines = self._lines.more()
        if lines and not self._columns:
            self._take_header(lines[0])
        if self.program == "Cobaya":
            self.finished = not running
        if rows := [line for line in lines if not line.is_comment]:
            numbers = self._lines.numbers(rows, self._columns, None)
            if len(bad := np.flatnonzero(~(np.isfinite(numbers[:, 0]) & (numbers[:, 0] >= 0)))):
                raise InputError(
                    f"{self.name}, line {rows[bad[0]].number}: its weight is {numbers[bad[0], 0]:g}. "
                    "Mend that line, or take it out."
                )
            self._kept.add({"weight": numbers[:, 0], "lp": -numbers[:, 1], "values": numbers[:, self._order]})
        return bool(lines)

    def _take_header(self, line: TextLine) -> None:
        if line.text.lstrip(b"# \t").startswith(b"weight") or not (named := _names_file(self.path)):
            self._columns = line.text.decode(errors="replace").lstrip("#").split()
            self.program, self.header = "Cobaya", f"{self.name}, line {line.number}"
            self._refuse_tempered()
        else:
            names = [row.split()[0].rstrip("*") for row in read_text(str(named)).splitlines() if row.strip()]
            self.program, self.header = "GetDist", printable(str(named))
            # GetDist itself leaves columns after the named ones, and so they are not counted as damage.
            spare = 0 if line.is_comment else len(line.text.split()) - len(names) - 2
            self._columns = ["weight", "minuslogpost", *names, *["chi2"] * spare]
        drawn = [p for p, name in enumerate(self._columns) if p > 1 and not _BOOKKEEPING.fullmatch(name)]
        if not drawn:
            raise InputError(f"{self.header}: it names no parameter. Put the names back.")
        self.quantities, order = gather(self._columns[place] for place in drawn)
        self._order = np.take(drawn, order)

    def _refuse_tempered(self) -> None:
        settings = Path(f"{_root(self.path)}.updated.yaml")
        text = read_text(str(settings)) if settings.is_file() else ""
        if (found := re.search(r"^ {4}temperature: (\d+(\.\d*)?)$", text, re.M)) and float(found[1]) != 1:
            raise InputError(
                f"{self.name}: it was run at a temperature of {found[1]}, so its draws are too wide. "
                "Cool it with Cobaya's `post` first."
            )

    @property
    def chains(self) -> list[Chain]:
        if not len(self._kept):
            return [Chain(np.empty((0, 0)))]
        rows = self._repeated()
        return [Chain(self._kept["values"][rows], {"lp": self._kept["lp"][rows]})]

    @property
    def _counts_repeats(self) -> bool:
        weights = self._kept["weight"]
        return bool((weights % 1 == 0).all()) and weights.sum() * self.size <= MOST_VALUES

    def _repeated(self) -> Rows:
        """Each row as often as the walker stayed there. Other weights are resampled, evenly and in order."""
        weights = self._kept["weight"]
        total = np.cumsum(weights) * (1 if self._counts_repeats else len(weights) / (weights.sum() or 1))
        return np.repeat(np.arange(len(weights)), np.diff(np.floor(total + 0.5), prepend=0).astype(int))

    @property
    def share_read(self) -> float:
        return self._lines.share_read

    @property
    def notes(self) -> list[str]:
        if not len(self._kept) or self._counts_repeats:
            return self._lines.notes
        rows = count(len(self._kept), "row")
        return [f"{self.name}: its {rows} were resampled in proportion to their weights.", *self._lines.notes]
