"""A user's chart, opened for a lone walker one change at a time."""

from collections.abc import Callable
from functools import partial

from tui_mcmc.errors import InputError
from tui_mcmc.scenarios.changepoint import ChangePoint
from tui_mcmc.series import Series
from tui_mcmc.triage.charts import detail


def open_changes(series: Series, seed: int) -> list[Callable[[], ChangePoint]]:
    """A scenario for each change, between its neighbours, starting from the one that matters most."""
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
            notes.insert(0, f"Probably no change, wherever the walker settles. {result.reason}")
        scenario.notes = tuple(notes)
        return scenario

    first = changes.index(result.headline) if result.headline else 0
    return [partial(opened, index) for index in [*range(first, max(len(changes), 1)), *range(first)]]
