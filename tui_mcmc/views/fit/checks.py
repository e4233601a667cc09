"""The data against the model's replicates of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import count, figure, percent, printable
from tui_mcmc.draws.assessment import Assessment
from tui_mcmc.models.criticism.checks import Check
from tui_mcmc.models.criticism.criticism import Criticism
from tui_mcmc.models.criticism.predicting import Prediction
from tui_mcmc.models.criticism.residuals import bins_of
from tui_mcmc.views.card import Card, Printed
from tui_mcmc.views.plot.marks import Band, Dots, KeyEntry, Line, Plot, Strays, Symbols
from tui_mcmc.views.plot.terminal import draw

WORST = ("explained worst", "value", "expected", "95% from", "to", "chance")
PREDICTED = ("row", "mean", "sd", "95% from", "to")
_LINES = 20  # replicates that are drawn
_POINTS, _MOST_COUNTS = 120, 30  # along a curve; and whole numbers that get a point each
_SLICES = 24  # of the rows, for the band
_RINGED = 0.25  # a point is ringed if fewer than this many so far out are expected among all
_WIDE = 100  # times the data

Cells = list[list[str]]


def criticism_of(fit: Assessment | None) -> Criticism | None:
    """Draws that were read from a file have no model behind them."""
    return getattr(fit, "criticism", None)


def standing(criticism: Criticism) -> str:
    """What the checks came to, when no note says so."""
    names = printable(
        ", ".join(check.name for check in criticism.checks if check.judged and not check.misses)
    )
    if not criticism.checks:
        return f"There are no checks, as {printable(criticism.unchecked)}."
    if names:
        return f"Checked against replicates: nothing stands out in {names}."
    return f"The checks pass no judgement, as {printable(criticism.unchecked)}." * bool(criticism.unchecked)


def _in_view(check: Check) -> tuple[Check, Any]:
    """In logs, with the kind of axis to say so, if the replicates span far more than any axis could show."""
    drawn = check.replicates[np.isfinite(check.replicates)]
    positive = np.concatenate([check.values[check.values > 0], [np.inf]])
    if (
        not drawn.size
        or min(drawn.min(), check.values.min()) < 0
        or np.quantile(drawn, 0.95) < _WIDE * max(check.values.max(), np.quantile(drawn, 0.1))
        or len(positive) < 2
    ):
        return check, "number"
    least = positive.min() / (3 if check.discrete else _WIDE**3)
    logs = {
        name: np.log10(np.clip(getattr(check, name), least, 1e30))
        for name in ("values", "completed", "replicates")
    }
    return replace(check, discrete=False, **logs), "log"


def _range(check: Check, kind: Any) -> Axis:
    """All the data, and the replicates but for their far tails."""
    finite = check.replicates[np.abs(check.replicates) < 1e150]
    ends = np.quantile(finite, [0.01, 0.99]) if finite.size else np.zeros(0)
    if finite.size and np.ptp(ends) > 8 * np.ptp(middle := np.quantile(finite, [0.1, 0.9])) > 0:
        ends = middle
    return Axis.around(np.concatenate([check.values, ends]), printable(check.name), 0.04, kind=kind)


def replicates_plot(check: Check, lines: int = _LINES) -> Plot:
    """How the values are spread, in the data and in each of some replicates."""
    check, kind = _in_view(check)
    axis, sets = _range(check, kind), np.vstack([check.completed, check.replicates[:lines]])
    if check.size == 1:
        sets = np.vstack([np.full(len(check.replicates), np.nan), check.replicates[:, 0]])
    counted = check.discrete and axis.high - axis.low < _MOST_COUNTS
    x = np.arange(np.ceil(axis.low), axis.high) if counted else axis.at((np.arange(_POINTS) + 0.5) / _POINTS)
    bins = Axis(x[0] - 0.5, x[-1] + 0.5) if counted else axis
    heights = np.array([bins.histogram(each[np.isfinite(each)], len(x)) for each in sets])
    if not counted:  # Silverman's rule, on the narrower of the data and a replicate
        quartiles = np.quantile(np.nan_to_num(sets[check.size == 1 :]), [0.25, 0.75], axis=1)
        spreads = quartiles[1] - quartiles[0]
        width = max(
            0.6 * np.median(spreads) * sets.shape[1] ** -0.2, 1.2 * (x[1] - x[0]), 0.6 * check.discrete
        )
        heights = heights @ np.exp(-0.5 * ((x[:, None] - x) / width) ** 2)
    top = 1.05 * max(heights[0].max(), np.quantile(heights.max(axis=1), 0.8)) or 1
    key = [KeyEntry("line", "data", "walker"), KeyEntry("line", "replicates", "heat0")]
    up = Axis(0, top, "share", "percent") if counted else Axis(0, top, kind="bare")
    plot = Plot(replace(bins, name=axis.name), up, [Line(x, heights[1:], "heat0")], key=key)
    if check.size == 1:
        return plot.plus(Line(np.repeat(check.values, 2), [0, top], "walker"))
    return plot.plus(Line(x, heights[0], "walker"), *[Symbols(x, heights[0], "bead", "walker")] * counted)


def fit_plot(check: Check) -> Plot:
    """The data over the band that holds 90% of the replicates. Yes and no are pooled into shares."""
    check, kind = _in_view(check)
    pooled = check.discrete and len(np.unique(check.values)) == 2 and len(check.values) >= 40
    rows = len(check.x)
    slices = bins_of(
        check.x,
        min(rows // 20, 12) + 1
        if pooled
        else _SLICES
        if rows <= _SLICES
        else int(np.clip(rows // 10, 8, _SLICES)),
    )
    groups = [slices == each for each in range(slices.max() + 1)]
    x = np.array([check.x[own].mean() for own in groups])
    drawn = [np.nan_to_num(check.replicates[:, own]).clip(-1e150, 1e150) for own in groups]
    low, middle, high = np.transpose(
        [np.quantile(each.mean(axis=1) if pooled else each, [0.05, 0.5, 0.95]) for each in drawn]
    )
    name = printable(check.name)
    across = Axis.around(x if pooled else check.x, printable(check.along), 0.04)
    if not pooled:
        x, low, middle, high = _to_the_ends(x, [low, middle, high], check.x.min(), check.x.max())
    lines = [Band(x, low, high), Line(x, np.array([low, high]), "heat0"), Line(x, middle, "footprint")]
    key = [
        KeyEntry("bead", "data", "walker"),
        KeyEntry("line", "model, 90%", "footprint"),
    ]
    if pooled:
        means = np.array([check.values[own].mean() for own in groups])
        up = Axis.around(np.concatenate([low, high, means]), f"mean {name}")
        return Plot(across, up, [*lines, Symbols(x, means, "bead", "walker")], key=key)  # type: ignore[list-item]
    up, bound = _range(check, kind), check.completed != check.values
    odd = np.isin(check.rows, [point.place for point in check.worst if point.chance * check.size < _RINGED])
    plot = Plot(across, up, lines, key=key + [KeyEntry("ring", "worst", "refused")] * bool(odd.any()))  # type: ignore[arg-type]
    return plot.plus(
        Dots(check.x[bound], check.completed[bound], "faint"),
        Dots(check.x[~bound], check.values[~bound], "walker", large=len(check.x) <= 60),
        Strays(check.x[bound], check.completed[bound], "faint"),
        Symbols(check.x[odd], check.values[odd], "ring", "refused"),
    )


def _to_the_ends(x: Array, lines: Sequence[Array], first: float, last: float) -> list[Array]:
    """The outer slices' middles fall short of the outer rows, so each line goes on as it was going."""
    if len(x) == 1:
        return [np.array([first - 1, last + 1]), *(np.repeat(line, 2) for line in lines)]
    near = min(3, len(x) - 1)
    before, after = (first - x[0]) / (x[near] - x[0]), (last - x[-1]) / (x[-1 - near] - x[-1])
    before, after = max(before, -1), max(after, -1)
    ends = (x, *lines)
    return [np.r_[y[0] + before * (y[near] - y[0]), y, y[-1] + after * (y[-1 - near] - y[-1])] for y in ends]


def replicates_card(check: Check, width: int, height: int) -> Card:
    title = Text.assemble("Replicates ", (printable(check.name), "caption"))
    return Card(
        title,
        draw(replicates_plot(check, min(height // 2 + 2, _LINES)), width, height),
        count(check.size, "value"),
    )


def fit_card(check: Check, width: int, height: int) -> Card:
    plot = fit_plot(check)
    title = Text.assemble("Fit ", (f"{getattr(plot.y, 'name', '')} by {plot.x.name}", "caption"))
    return Card(title, draw(plot, width, height))


def worst_cells(check: Check) -> Cells:
    rows = []
    for point in check.worst:
        found = point.expected
        values = (point.value, found.median, found.low, found.high)
        figures = [figure(value, 10 if check.discrete else (found.high - found.low) / 4) for value in values]
        rows.append([printable(point.label), *figures, percent(point.chance)])
    return rows


def predicted_cells(prediction: Prediction, most: int) -> Cells:
    rows = []
    for row, found in enumerate(prediction.estimates[:most], 1):
        precision = (found.high - found.low) / 30 if found.heavy_tailed else found.sd
        mean, sd, median, low, high = (
            figure(x, precision) for x in (found.mean, found.sd, found.median, found.low, found.high)
        )
        rows.append([f"{row:,}", *((f"~{median}", "heavy") if found.heavy_tailed else (mean, sd)), low, high])
    return rows


def grid(headings: Sequence[str], rows: Sequence[Sequence[str | Text]]) -> Table:
    table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style="muted")
    for place, heading in enumerate(headings):
        table.add_column(Text(heading), justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
    return table


def predicted_table(prediction: Prediction, most: int) -> Table:
    return grid(
        [f"{printable(prediction.name)} at new row", *PREDICTED[1:]], predicted_cells(prediction, most)
    )


def predictions_card(predictions: Sequence[Prediction], height: int) -> Card:
    rows, most = predictions[0].draws.shape[1], max(height // len(predictions) - 1, 1)
    foot = f"{rows - most:,} more: add --all or --json" if rows > most else ""
    return Card(
        "Predictions",
        Group(*(predicted_table(each, most) for each in predictions)),
        count(rows, "new row"),
        foot,
    )


def worst_card(criticism: Criticism, chosen: int) -> Card:
    if not criticism.checks:
        return Card("Checks", Text(standing(criticism), "muted"))
    check, checks = criticism.checks[chosen], len(criticism.checks)
    note = f"{chosen + 1} of {checks} observations · c for the next" if checks > 1 else ""
    title = Text(f"✗ The model misses {printable(check.name)}", "refused") if check.misses else "Checks"
    told = [] if check.misses else [Text(standing(criticism), "muted")] * bool(standing(criticism))
    return Card(title, Group(*told, *[grid(WORST, worst_cells(check))] * bool(check.worst)), note)


def checks_report(criticism: Criticism, width: int, every: bool) -> list[RenderableType]:
    """The pictures are printed where they have something to tell: of the priors, or of a miss."""
    parts: list[RenderableType] = []
    for check in [each for each in criticism.checks if every or each.misses or criticism.of_prior][:4]:
        parts.append(_side_by_side(check, width))
        parts += [grid(WORST, worst_cells(check))] * bool(check.worst)
    for prediction in criticism.predictions:
        rows, most = prediction.draws.shape[1], 10**9 if every else 20
        parts.append(predicted_table(prediction, most))
        parts += [Text(f"{rows - most:,} more: add --all or --json.", "muted")] * (rows > most)
    if criticism.findings:
        parts.append(Text("\n".join(map(printable, criticism.findings)), "strong"))
    if criticism.checks and not criticism.of_prior and (told := standing(criticism)):
        parts.append(Text(told, "muted"))
    return parts


def _side_by_side(check: Check, width: int) -> Printed:
    cards = [replicates_card, fit_card][: 1 + (width >= 70 and check.size > 1)]
    return Printed([card(check, width // len(cards) - 4, 10) for card in cards], width // len(cards), 12)
