"""The checked answer: many tuned walkers, run until they agree and are worth enough independent draws."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.result import Result
from tui_mcmc.core.seed import MADE_UP
from tui_mcmc.core.series import Series
from tui_mcmc.sampling.driver import Run, sample
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.scenario import DICE, Checkable, Quantities, Scenario

if TYPE_CHECKING:
    from tui_mcmc.changes.detect import Detail

WALKERS, WORTH = 128, 20_000


class CheckedAnswer(Result):
    """What the four questions give back."""

    @abstractmethod
    def _rows(self, document: dict[str, Any]) -> list[dict[str, Any]]: ...

    def to_columns(self) -> dict[str, list[Any]]:
        """As a table. An estimate takes a column for each of its figures: `slope_low`, `slope_high`..."""
        document = self.to_dict()
        rows = [_flat(row) | {"notes": " ".join(document["notes"]) or None} for row in self._rows(document)]
        names = dict.fromkeys(name for row in reversed(rows) for name in row)
        return {
            name: [row.get(name) for row in rows]
            for name in names
            if any(row.get(name) is not None for row in rows)
        }


def _flat(fields: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{name}_")
        elif not isinstance(value, list | tuple):
            flat[prefix + name] = value
    return flat


@dataclass(frozen=True, eq=False, repr=False)
class Checked(CheckedAnswer):
    DOCUMENT = "question"

    scenario: Checkable
    footprints: Quantities
    run: Run
    seed: int

    @property
    def converged(self) -> bool:
        return self.run.converged

    @property
    def notes(self) -> list[str]:
        doubt = ["The walkers did not converge, so do not trust these figures.", *self.run.notes]
        return [*[MADE_UP] * self.scenario.made_up, *self.scenario.notes, *([] if self.converged else doubt)]

    @cached_property
    def sentences(self) -> list[str]:
        return self.scenario.conclusion(self.footprints)

    @cached_property
    def table(self) -> list[list[str]]:
        """A heading and its rows, or nothing."""
        return self.scenario.table(self.footprints)

    @property
    def method(self) -> str:
        judged = self.run.diagnostics
        assert judged
        agreement = (
            f"{WALKERS} walkers {'agree' if self.converged else 'ran'} (R-hat {judged.worst_rhat:.3f})"
        )
        return f"{agreement} and are worth {judged.worst_ess:,.0f} independent draws · seed {self.seed}"

    def to_dict(self) -> dict[str, Any]:
        checks = {"converged": self.converged, "seed": self.seed, "notes": self.notes}
        return (
            self.scenario.fields(self.footprints)
            | checks
            | {"made_up": self.scenario.made_up, **self.scenario.reading}
        )

    def _rows(self, document: dict[str, Any]) -> list[dict[str, Any]]:
        return self.scenario.rows(document)

    def __repr__(self) -> str:
        return "\n".join([*self.sentences, *self.notes])


@dataclass(frozen=True, eq=False, repr=False)
class ChartAnswer(CheckedAnswer):
    """The checked answer for one chart."""

    DOCUMENT = "chart"

    series: Series
    chart: "Detail"
    seed: int
    made_up: bool = False

    @property
    def converged(self) -> bool:
        return self.chart.result.converged is not False

    @property
    def notes(self) -> list[str]:
        return [*[MADE_UP] * self.made_up, *self.chart.result.notes]

    def to_dict(self) -> dict[str, Any]:
        own = {"notes": self.notes, "ess": self.chart.worth, "seed": self.seed, "made_up": self.made_up}
        origin = self.series.origin
        return self.chart.result.to_dict() | own | {"columns": origin and origin.to_dict()}

    def _rows(self, document: dict[str, Any]) -> list[dict[str, Any]]:
        about = {name: document[name] for name in ("name", "n", "verdict", "p_change")}
        return [about | change for change in document["changes"] or [{}]]

    def __repr__(self) -> str:
        result = self.chart.result
        return "\n".join([*([*map(str, result.changes)] or [result.reason]), *self.notes])


def has_answer(asked: Scenario | Series) -> bool:
    """A bare shape asks no question."""
    return isinstance(asked, Checkable | ChangePoint | Series)


def answer_to(asked: Scenario | Series, seed: int) -> Checked | ChartAnswer:
    if isinstance(asked, Series):
        return check_chart(asked, seed)
    if isinstance(asked, ChangePoint):
        return check_chart(asked.series, seed, asked.made_up)
    if isinstance(asked, Checkable):
        return check(asked, seed)
    raise InputError("A shape asks no question, so it has no answer to write.")


def check_chart(series: Series, seed: int, made_up: bool = False) -> ChartAnswer:
    from tui_mcmc.changes.detect import checked

    chart = checked(series, seed)
    if chart.result.verdict == "skipped":
        raise InputError(f"{series.name}: {chart.result.notes[-1]}")
    return ChartAnswer(series, chart, seed, made_up)


def check(scenario: Checkable, seed: int) -> Checked:
    rng = np.random.default_rng(seed)
    run = sample(scenario.target, scenario.starts(WALKERS, rng), rng, "adaptive", ess=WORTH)
    positions = run.draws.reshape(-1, run.draws.shape[-1])
    return Checked(scenario, scenario.quantities(positions, rng.spawn(DICE)), run, seed)
