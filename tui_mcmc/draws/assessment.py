"""Draws with their diagnostics and a verdict: all that a screen, a report or a notebook needs."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from tui_mcmc.core.arrays import Array, Mask, Rows
from tui_mcmc.core.figures import count, printable
from tui_mcmc.core.result import Result
from tui_mcmc.draws.diagnostics import Diagnostics, ess_text, rhat_text
from tui_mcmc.draws.draws import Draws
from tui_mcmc.draws.formats.arviz import write_netcdf
from tui_mcmc.draws.formats.writing import DRAWS, draws_table
from tui_mcmc.draws.quantities import Quantity, columns
from tui_mcmc.draws.summary import Estimate, estimates

_PRINTED = 20

Stage = Literal["Warming up", "Walking", "Scouting", "Reading", "Judging"]


class Progress(NamedTuple):
    stage: Stage = "Walking"
    share: float = 1.0  # of the stage
    steps: int = 0  # taken by each walker, warm-up included
    warmup: int = 0  # how many of those were not counted
    seconds: float = 0.0


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assessment(Result):
    """Until there is a `verdict`, the draws are still coming and the diagnostics may describe fewer."""

    DOCUMENT, DATA = "fit", DRAWS
    WALKER: ClassVar[str] = "walker"  # what its sampler calls one

    title: str
    sample: Draws
    dials: int  # how many of the names are dials; the rest are derived from them
    diagnostics: Diagnostics
    exempt: Mask  # quantities that are constant or not finite, and so are not judged
    goal: float  # the bulk ESS wanted
    method: str  # what made the draws, in words
    progress: Progress
    divergences: int = 0
    converged: bool = False
    verdict: tuple[str, ...] = ()
    conclusion: str | None = None
    notes: tuple[str, ...] = ()

    @property
    @abstractmethod
    def account(self) -> str:
        """How the draws were made, in a line."""

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return self.sample.quantities

    @property
    def names(self) -> tuple[str, ...]:
        return self.sample.names

    @property
    def values(self) -> Array:
        """(draws, walkers, names)."""
        return self.sample.values

    @property
    def draws(self) -> Mapping[str, Array]:
        """Each quantity's draws, the walkers pooled: (draws,), (draws, size) or (draws, rows, columns)."""
        return self.sample.pooled

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        # A few at a time, since each is sorted in a copy.
        found = [
            each
            for first in range(0, len(self.names), 32)
            for each in estimates(self.values[..., first : first + 32])
        ]
        return dict(zip(self.names, found, strict=True))

    @cached_property
    def shortfall(self) -> Array:
        """How many times longer the run must be for each name to pass. Infinite if there is no figure."""
        short = self.diagnostics.shortfall(self.goal)
        return np.where(self.exempt, 0, np.nan_to_num(short, nan=np.inf, posinf=np.inf))

    @cached_property
    def passes(self) -> Mask:
        return self.diagnostics.passes(self.goal) | self.exempt

    @cached_property
    def worst_first(self) -> Rows:
        return np.argsort(-self.shortfall, kind="stable")

    @property
    def walker_names(self) -> list[str]:
        return [f"walker {number}" for number in range(self.sample.walkers)]

    @property
    def has_figures(self) -> bool:
        return bool(np.isfinite(self.diagnostics.rhat).any() or self.diagnostics.stuck.any())

    def standing(self, place: int) -> str:
        found = self.diagnostics
        figures = f"R-hat {rhat_text(found.rhat[place])}, ESS {ess_text(found.ess_bulk[place])}"
        return f"{self.names[place]} ({'stuck' if found.stuck[place] else figures})"

    def agreement(self, who: str) -> str:
        """The verdict on draws that pass."""
        rhat, ess = np.nanmax(self.diagnostics.rhat), np.nanmin(self.diagnostics.ess_bulk)
        return (
            f"Converged: {who} agree (R-hat {rhat_text(rhat)} at worst), "
            f"and every dial is worth at least {ess_text(ess)} independent draws."
        )

    def worst(self) -> list[str]:
        """A sentence that names those that fail, if any does."""
        failing = [int(place) for place in self.worst_first if not self.passes[place]]
        more = f" and {count(len(failing) - 3, 'other')}" if failing[3:] else ""
        return [f"Worst: {', '.join(map(self.standing, failing[:3]))}{more}."] if failing else []

    def not_finite(self) -> list[str]:
        """A sentence that names those that were excused for it, if any was."""
        places = [p for p in np.flatnonzero(self.exempt) if not np.isfinite(self.values[..., p]).all()]
        verb = "is" if len(places) == 2 else "are"
        others = f", as {verb} {count(len(places) - 1, 'other')}" if places[1:] else ""
        return [
            f"{self.names[p]} is infinite or NaN in some draws{others}, so it has no mean."
            for p in places[:1]
        ]

    def digest(self, most: int) -> list[int]:
        """The places of about `most` quantities: the start of each long one, and the worst that fail."""
        spans = [range(span.start, span.stop) for span in columns(self.quantities)]
        longest = max(n for n in range(1, most + 1) if n == 1 or sum(min(len(s), n) for s in spans) <= most)
        shown = {place for span in spans for place in (span if len(span) <= longest else span[:4])}
        return sorted(shown | {int(place) for place in self.worst_first[:5] if not self.passes[place]})

    def dials_to_dict(self) -> dict[str, dict[str, float | None]]:
        return {
            name: found.to_dict() | self.diagnostics.of(place)
            for place, (name, found) in enumerate(self.estimates.items())
        }

    @property
    def attributes(self) -> dict[str, str]:
        """What a file of the draws records about them."""
        return {"verdict": " ".join(self.verdict)}

    @property
    def findings(self) -> list[str]:
        """Sentences on what else was asked."""
        return []

    def _for_arviz(self) -> Draws:
        return self.sample

    def to_arviz(self) -> Any:
        """The draws as the `xarray.DataTree` that ArviZ works on."""
        from tui_mcmc.draws.formats.arviz import to_tree

        return to_tree(self._for_arviz(), self.attributes)

    def to_columns(self) -> dict[str, Any]:
        """A row for each draw."""
        return draws_table(self.sample)

    def _write_data(self, path: Path) -> None:
        if path.suffix.lower() == ".nc":
            write_netcdf(path, self._for_arviz(), self.attributes)
        else:
            super()._write_data(path)

    def __str__(self) -> str:
        shown = [self.names[place] for place in self.digest(_PRINTED)]
        lines = [f"{name} is {self.estimates[name]}." for name in shown]
        if len(shown) < len(self.names):
            lines.append(f"{len(self.names) - len(shown):,} more are in .estimates.")
        ending = [self.conclusion] if self.conclusion else []
        return "\n".join(map(printable, [*lines, *self.notes, *self.verdict, *self.findings, *ending]))

    __repr__ = __str__
