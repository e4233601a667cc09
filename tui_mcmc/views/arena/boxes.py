"""Box plots on one log axis, a row a sampler, with every run above its box."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from rich.text import Text

from tui_mcmc.arena.statistics.metrics import METRICS
from tui_mcmc.arena.statistics.runs import SamplerRuns
from tui_mcmc.arena.words import brief
from tui_mcmc.axis import Axis
from tui_mcmc.sampling.target import Array
from tui_mcmc.views.arena.scene import Cells, Scene, give_or_take, grid, one_cell_each, titled, win_cells
from tui_mcmc.views.card import Card
from tui_mcmc.views.plot import Plot

_TALLEST = 8  # rows for one sampler


@np.errstate(all="ignore")
def logs(values: Sequence[float] | Array) -> Array:
    """Of the values that a log axis can show."""
    found = np.log10(np.asarray(values, float))
    return found[np.isfinite(found)]


def log_axis(values: Sequence[Array]) -> Axis:
    """Its ends move in tenths of a decade, so that it seldom moves as runs come in."""
    joined = np.concatenate([*values, []])
    low, high = (joined.min(), joined.max()) if len(joined) else (0, 1)
    return Axis(np.floor(10 * low - 0.3) / 10, np.ceil(10 * high + 0.3) / 10, kind="log")


def lanes(scene: Scene, axis: Axis, width: int, height: int) -> tuple[Plot, list[range]]:
    """A plot with the samplers' names down its side, and the rows that each may draw in."""
    samplers = scene.problem.samplers
    names = ["▸ " * (scene.pointer and one is scene.chosen) + one_cell_each(one.title) for one in samplers]
    widest = max(len(one_cell_each(one.title)) for one in samplers) + 2 * scene.pointer
    plot = Plot(width, height, axis, gutter=min(widest + 2, width // 3))
    pitch = min(max((height + 1) // len(names), 1), _TALLEST)
    tall = pitch - (pitch > 3 or pitch * len(names) > height) or 1  # the rest is a gap
    top = (max(height - pitch * (len(names) - 1) - tall, 0) + 1) // 2
    rows = [range(top + pitch * place, top + pitch * place + tall) for place in range(len(names))]
    for name, one, lane in zip(names, samplers, rows, strict=True):
        room = max(plot.gutter - 2, 0)
        name = name if len(name) <= room else name[: max(room - 1, 0)] + "…"
        plot.write(-plot.gutter, lane[-1], name.rjust(room), scene.hue(one))
    return plot, rows


def box_plot(scene: Scene, values: Sequence[Array], remarks: Sequence[str], width: int, height: int) -> Plot:
    """Whiskers reach the furthest run within 1.5 box lengths. The dotted line is the baseline's median."""
    shown = [logs(own) for own in values]
    plot, rows = lanes(scene, log_axis(shown), width, height)
    if len(shown[0]):
        plot.upright(float(np.median(shown[0])), "┊", "frame")
    piles = [_piled(plot, own, min(len(lane), lane[-1])) for own, lane in zip(shown, rows, strict=True)]
    large = all(pile is not None for pile in piles)
    for one, own, pile, remark, lane in zip(scene.problem.samplers, shown, piles, remarks, rows, strict=True):
        hue, slim = scene.hue(one), len(lane) == 1
        for column, level in pile if large and pile else ():
            plot.write(column, lane[-2] - level, "●", hue)
        if len(own):
            _box(plot, own, lane[-1], hue, slim)
            if not large:
                _small_dots(plot, own, lane[:-1] or lane, hue)
            plot.write(plot.column(float(np.median(own))), lane[-1], "┃", hue if slim else "strong")
        on_right = len(own) and plot.column(own.min()) < plot.columns - plot.column(own.max())
        role = "refused" if remark.startswith("✗") else "faint"
        plot.write(max(plot.columns - len(remark), 0) if on_right else 1, lane[-1], remark, role)
    return plot


def whiskers(plot: Plot, low: float, high: float, row: int, hue: str) -> None:
    left, right = plot.column(low), plot.column(high)
    plot.write(left, row, "├" + "─" * (right - left - 1) + "┤" * (right > left), hue)


def _box(plot: Plot, values: Array, row: int, hue: str, slim: bool) -> None:
    first, third = np.quantile(values, [0.25, 0.75])
    near = values[np.abs(values - (first + third) / 2) <= 2 * (third - first) + 1e-12]
    left, right = plot.column(first), plot.column(third)
    if slim:
        plot.write(left, row, " " * (right - left + 1), hue, "selected")
        return
    whiskers(plot, near.min(), near.max(), row, hue)
    plot.write(left, row, "█" * (right - left + 1), hue)


def _piled(plot: Plot, values: Array, rows: int) -> list[tuple[int, int]] | None:
    """A cell for each run, in its own column or the next; or None if they do not fit."""
    if rows < 4:
        return None
    heights: Counter[int] = Counter()
    cells = []
    for exact in np.sort(plot.x.share(values)) * plot.columns:
        free = [column for column in range(int(exact) - 1, int(exact) + 2) if heights[column] < rows]
        if not free:
            return None
        column = min(free, key=lambda column: abs(column + 0.5 - exact))
        cells.append((column, heights[column]))
        heights[column] += 1
    return cells


def _small_dots(plot: Plot, values: Array, lane: range, hue: str) -> None:
    """A braille dot for each run, piled up. Piles too tall for the lane are scaled to fit."""
    places = np.sort((plot.x.share(values) * plot.columns * 2).astype(int))
    levels = np.arange(len(places)) - places.searchsorted(places)
    levels = np.minimum(levels, levels * 4 * len(lane) // (levels.max() + 1))
    x = plot.x.at((places + 0.5) / (2 * plot.columns))
    plot.dots(x, 1 - (lane.stop - (levels + 0.5) / 4) / plot.rows, hue)


def _missing(sampler: SamplerRuns, values: Array) -> str:
    """What a box plot cannot show."""
    if not sampler.records:
        return "waiting…"
    stuck = int(np.sum(values == 0)) if sampler.stuck else 0
    parts = [f"{n:,} {what}" for n, what in ((sampler.failures.total(), "failed"), (stuck, "stuck")) if n]
    return "✗ " + ", ".join(parts) if parts else "" if len(logs(values)) else "no evals counted"


def metric_card(name: str, scene: Scene, width: int, height: int) -> Card:
    metric, samplers = METRICS[name], scene.problem.samplers
    values = [one.values[name] for one in samplers]
    plot = box_plot(scene, values, list(map(_missing, samplers, values)), width, height)
    caption = "RMSE in true sds" if name.startswith("rmse") else "a dot a run"
    if metric.timed and len({one.batch_size for one in samplers}) > 1:
        caption = "not all run alike"
    return Card(titled(metric.title, caption), plot, "better →" if metric.higher_is_better else "← better")


def metric_table(name: str, scene: Scene, width: int) -> Card:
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
