"""What each tab of the Arena screen holds."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rich.text import Text

from tui_mcmc.app.rows import Column
from tui_mcmc.arena.statistics.metrics import METRICS
from tui_mcmc.arena.statistics.record import Record
from tui_mcmc.core.figures import figure, printable
from tui_mcmc.views.arena import boxes, clock, ess, ratios, verdict, waiting
from tui_mcmc.views.arena.scene import ArenaScene
from tui_mcmc.views.card import Card


class TabView(NamedTuple):
    """A plot, and the figures that go under it."""

    plot: Callable[[ArenaScene, int, int], Card]
    table: Callable[[ArenaScene, int], Card]


# A tab shows one view large. The next few stand beside it where there is room.
TABS = {
    "Runs": [
        TabView(partial(boxes.metric_card, name), partial(boxes.metric_table, name)) for name in METRICS
    ],
    "Ratios": [TabView(partial(ratios.ratio_card, name), ratios.ratio_table) for name in METRICS],
    "Waiting": [TabView(plot, waiting.waiting_table) for plot in (waiting.waiting_card, waiting.chains_card)],
    "ESS": [
        TabView(ess.calibration_card, ess.ess_table),
        *(TabView(plot, ess.dials_table) for plot in (ess.dials_card, ess.least_card, ess.multivariate_card)),
    ],
    "Clock": [TabView(clock.clock_card, clock.clock_table)],
    "Table": [],
}

SAYINGS = {"Waiting": verdict.waiting_lines, "ESS": verdict.ess_lines, "Clock": verdict.clock_lines}

COLUMNS = {
    "sampler": Column("sampler", 11, grow=1),
    "run": Column("run", 4, "right"),
    "rmse": Column("error", 8, "right"),
    "rmse_squares": Column("squares", 8, "right", spare=2),
    "ess": Column("ESS", 7, "right", spare=1),
    "min_ess": Column("worst", 6, "right", spare=5),
    "evals": Column("evals", 9, "right"),
    "scores": Column("scores", 9, "right", spare=6),
    "gradients": Column("gradients", 9, "right", spare=6),
    "draws": Column("draws", 6, "right", spare=7),
    "seconds": Column("seconds", 8, "right", spare=3),
    "remark": Column("", 11, grow=4, spare=1),
}


def run_cell(record: Record, name: str) -> Text:
    if name == "remark":
        if record.failure is not None:
            return Text(f"✗ {printable(record.failure)}", "refused")
        diverged = f"{record.divergences:,} diverged" * bool(record.divergences)
        return Text("✗ stuck", "refused") if record.stuck else Text(diverged, "caution")
    value = record.figures()[name]
    whole = name not in ("rmse", "rmse_squares", "seconds") and math.isfinite(value)
    return Text(f"{value:,.0f}" if whole else figure(value))
