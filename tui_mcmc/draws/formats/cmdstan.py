"""Stan's CSV: settings as comments, a header, any saved warm-up, the draws, and lastly the time taken."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import printable
from tui_mcmc.draws.formats.lines import Lines, TextLine
from tui_mcmc.draws.formats.source import Chain, Source
from tui_mcmc.draws.quantities import gather, stan_name
from tui_mcmc.draws.store import Store

STATS = {
    "lp__": "lp",
    "accept_stat__": "acceptance_rate",
    "stepsize__": "step_size",
    "treedepth__": "tree_depth",
    "n_leapfrog__": "n_steps",
    "divergent__": "diverging",
    "energy__": "energy",
}
_SETTING = re.compile(r"#\s*(\w+)\s*=\s*([^\s,;]*)")
_METHODS = ("sample", "sampling", "generate_quantities")  # the second is RStan's word


def is_stan_csv(start: bytes) -> bool:
    return re.match(rb"(#.*\s+){0,3}#\s*stan_version_major", start) is not None


def stan_stats(columns: Mapping[str, Array]) -> dict[str, NDArray[Any]]:
    stats = {STATS[name]: column for name, column in columns.items() if name in STATS}
    return {name: column > 0 if name == "diverging" else column for name, column in stats.items()}


def _trimmed(line: TextLine) -> TextLine:
    return TextLine(line.number, line.text.rstrip(b",;"))


class StanCsv(Source):
    def __init__(self, path: Path, lines: Lines) -> None:
        super().__init__(path)
        self.program, self.finished = "Stan", False
        self._lines, self._kept = lines, Store()
        self._settings: dict[str, str] = {}
        self._columns: list[str] = []
        self._planned: int | None = None
        self._warmup = self._ended_at = 0

    def read(self) -> bool:
        lines = self._lines.more()
        for is_comment, group in groupby(lines, lambda line: line.is_comment):
            rows = list(group)
            if is_comment:
                self._take_comments(rows)
                continue
            if not self._columns:
                self._take_header(rows.pop(0))
            if rows:
                self._take_rows(rows)
        return bool(lines)

    def _take_comments(self, lines: Sequence[TextLine]) -> None:
        for number, text in lines:
            if not self._columns and (setting := _SETTING.match(text.decode(errors="replace"))):
                self._settings.setdefault(setting[1], setting[2])
            elif b"Adaptation terminated" in text:
                self._warmup = len(self._kept)
            elif b"Elapsed Time" in text:
                self.finished, self._ended_at = True, number

    def _take_header(self, line: TextLine) -> None:
        settings, self.header = self._settings, f"{self.name}, line {line.number}"
        if (method := settings.get("method", "sample")) not in _METHODS:
            raise InputError(
                f"{self.name}: it comes from Stan's {printable(method)}, so it holds no Markov chain. "
                "Run the model with `sample`."
            )
        # A spreadsheet may have saved it, with its own separator and one to spare.
        self._separator = max(",;\t", key=lambda mark: line.text.count(mark.encode()))
        self._columns = _trimmed(line).names(self._separator)
        if not all(name[:1].isalpha() for name in self._columns):
            raise InputError(f"{self.header}: the columns' names should stand here. Put the header back.")
        drawn = [place for place, name in enumerate(self._columns) if not name.endswith("__")]
        self.quantities, order = gather(stan_name(self._columns[place]) for place in drawn)
        if len(order) != len(drawn) or not drawn:
            raise InputError(f"{self.header}: it must name each parameter, once. Put the header back.")
        self._order = np.take(drawn, order)
        self._stats = {name: place for place, name in enumerate(self._columns) if name in STATS}
        self.title = settings.get("model", self.title).removesuffix("_model")
        self.program = f"Stan {settings.get('stan_version_major')}.{settings.get('stan_version_minor')}"
        warmup, thin = self._number("num_warmup") or self._number("warmup"), self._number("thin") or 1
        if settings.get("save_warmup") in ("1", "true") and settings.get("algorithm") != "fixed_param":
            self._warmup = math.ceil(warmup / thin)
        if method != "generate_quantities":
            self._planned = math.ceil((self._number("num_samples") or self._number("iter") - warmup) / thin)
        else:
            self.finished = None

    def _number(self, setting: str) -> int:
        text = self._settings.get(setting, "")
        return int(text) if text.isdecimal() else 0

    def _take_rows(self, lines: Sequence[TextLine]) -> None:
        if self.finished:
            raise InputError(
                f"{self.name}, line {lines[0].number}: there is more after the run's end, on line "
                f"{self._ended_at}. Give each chain a file of its own."
            )
        rows = self._lines.numbers(list(map(_trimmed, lines)), self._columns, self._separator)
        stats = stan_stats({name: rows[:, place] for name, place in self._stats.items()})
        deepest = self._number("max_depth") or self._number("max_treedepth")
        if deepest and "tree_depth" in stats:
            stats["reached_max_treedepth"] = stats["tree_depth"] >= deepest
        self._kept.expected = self._lines.expected
        self._kept.add({"values": rows.take(self._order, axis=1), **stats})

    @property
    def chains(self) -> list[Chain]:
        stats = {name: rows[self._warmup :] for name, rows in self._kept.arrays.items()}
        values = stats.pop("values", np.empty((0, 0)))
        return [Chain(values, stats, "", min(len(self._kept), self._warmup), self._warmup, self._planned)]

    @property
    def share_read(self) -> float:
        return self._lines.share_read

    @property
    def notes(self) -> list[str]:
        draws = len(self._kept) - self._warmup
        if self.finished and self._planned and draws != self._planned:
            place = f"{self.name}, line {self._ended_at}"
            return [f"{place}: it ends after {draws:,} draws, though its settings say {self._planned:,}."]
        return [] if self.finished else self._lines.notes
