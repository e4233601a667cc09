"""A user's own data, as the scenarios that can show it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.series import Series
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.scenarios.scenario import Scenario


class Own:
    """`latest` is the one last on view. A series can be seen both as a change point and as a trend."""

    def __init__(self, data: Scenario | Series, seed: int) -> None:
        self.seed = seed
        self._series = data if isinstance(data, Series) else getattr(data, "series", None)
        self._changes = _open_changes(data, seed) if isinstance(data, Series) else []
        self._seen: dict[type[Scenario], Scenario] = {}
        self.keep(self._changes[0]() if isinstance(data, Series) else data)

    def keep(self, scenario: Scenario) -> Scenario:
        self.latest = self._seen[type(scenario)] = scenario
        return scenario

    def seen_as(self, kind: type[Scenario]) -> Scenario | None:
        from tui_mcmc.scenarios.trend import Trend

        with suppress(InputError):  # too short for this question
            if kind in self._seen:
                return self.keep(self._seen[kind])
            if self._series and kind is Trend:
                return self.keep(Trend(self._series))
            if self._series and kind is ChangePoint:
                self._changes = _open_changes(self._series, self.seed)
                return self.keep(self._changes[0]())
        return None

    @property
    def has_more_changes(self) -> bool:
        return len(self._changes) > 1 and isinstance(self.latest, ChangePoint)

    def next_change(self) -> Scenario:
        self._changes.append(self._changes.pop(0))
        return self.keep(self._changes[0]())


def _open_changes(series: Series, seed: int) -> list[Callable[[], ChangePoint]]:
    """Several changes would trap a lone walker, so each opens between its neighbours, weightiest first."""
    from tui_mcmc.changes.detect import detail

    chart = detail(series, seed)
    result, changes = chart.result, chart.result.changes
    if result.verdict == "skipped":
        raise InputError(f"{series.name}: {result.notes[-1]}")

    def opened(index: int) -> ChangePoint:
        scenario = ChangePoint(series, chart.cleaned, range(*chart.window(index)))
        notes = [*([result.review] if result.review else []), *result.notes]
        if len(changes) > 1:
            notes.insert(0, f"This is change {index + 1} of {len(changes)}. Press c for the next.")
        elif not changes:
            advice = " Press 2 for its trend." * (result.verdict == "drift")
            notes.insert(0, f"The walker assumes a change, but none is likely. {result.reason}{advice}")
        scenario.notes = tuple(notes)
        return scenario

    first = changes.index(result.headline) if result.headline else 0
    return [partial(opened, index) for index in [*range(first, max(len(changes), 1)), *range(first)]]
