"""Box plots on one log axis, a row a sampler, with every run above its box."""

from collections.abc import Sequence

import numpy as np
from rich.text import Text

from tui_mcmc.arena.statistics.metrics import METRICS
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.arena.words import brief
from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.views.arena.scene import ArenaScene, Cells, give_or_take, grid, titled, win_cells
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot.marks import Box, Boxes, Plot, Rule
from tui_mcmc.views.plot.terminal import draw


@np.errstate(all="ignore")
def logs(values: Sequence[float] | Array) -> Array:
    """Of the values that a log axis can show."""
    found = np.log10(np.asarray(values, float))
    return found[np.isfinite(found)]


def log_axis(values: Sequence[Array], name: str) -> Axis:
    """Its ends move in tenths of a decade, so that it seldom moves as runs come in."""
    joined = np.concatenate([*values, []])
    low, high = (joined.min(), joined.max()) if len(joined) else (0, 1)
    return Axis(np.floor(10 * low - 0.3) / 10, np.ceil(10 * high + 0.3) / 10, name, kind="log")


def box_plot(scene: ArenaScene, name: str, values: Sequence[Array], remarks: Sequence[str]) -> Plot:
    """The dotted line is the baseline's median."""
    shown = [logs(own) for own in values]
    boxes = [
        Box(own, scene.hue(one), remark, "refused" if remark.startswith("✗") else "faint")
        for one, own, remark in zip(scene.problem.samplers, shown, remarks, strict=True)
    ]
    baseline = [Rule(float(np.median(shown[0])), "frame")] if len(shown[0]) else []
    return Plot(log_axis(shown, name), scene.lanes, [*baseline, Boxes(boxes)])


def _missing(sampler: SamplerRuns, values: Array) -> str:
    """What a box plot cannot show."""
    if not sampler.records:
        return "waiting…"
    stuck = int(np.sum(values == 0)) if sampler.stuck else 0
    parts = [f"{n:,} {what}" for n, what in ((sampler.failures.total(), "failed"), (stuck, "stuck")) if n]
    return "✗ " + ", ".join(parts) if parts else "" if len(logs(values)) else "no evals counted"


def metric_plot(name: str, scene: ArenaScene) -> Plot:
    samplers = scene.problem.samplers
    values = [one.values[name] for one in samplers]
    return box_plot(scene, METRICS[name].title, values, list(map(_missing, samplers, values)))


def better(name: str) -> str:
    return "better →" if METRICS[name].higher_is_better else "← better"


def metric_card(name: str, scene: ArenaScene, width: int, height: int) -> Card:
    metric, samplers = METRICS[name], scene.problem.samplers
    plot = draw(metric_plot(name, scene), width, height)
    caption = "RMSE in true sds" if name.startswith("rmse") else "a dot a run"
    if metric.timed and len({one.batch_size for one in samplers}) > 1:
        caption = "not all run alike"
    return Card(titled(metric.title, caption), plot, better(name))


def metric_table(name: str, scene: ArenaScene, width: int) -> Card:
    """Wherever error is shown, its cost stands beside it."""
    beside = "rmse" if name == "evals" else "evals"
    rows: Cells = []
    for one, pairs in zip(scene.problem.samplers, [None, *scene.problem.pairs], strict=True):
        spread = one.spreads[name]
        figures: list[Text | str] = [give_or_take(spread), brief(spread.sd), brief(one.spreads[beside].mean)]
        rows.append(
            [scene.label(one), f"{len(one.records):,}", *figures, *win_cells(pairs[name] if pairs else None)]
        )
    headings = [
        " ",
        "runs",
        "mean ± se",
        "sd",
        "error" if name == "evals" else "evals",
        "wins (95%)",
        " ",
        " ",
    ]
    body = grid(headings, rows, width, spare=(6, 1, 7, 3, 5))
    return Card(titled(METRICS[name].title, "across runs"), body, "wins: of pairings with the baseline")
