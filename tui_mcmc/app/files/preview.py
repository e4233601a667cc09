"""A look at a file: its first rows, and the uses that it will bear. A model is shown, and never run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import RenderableType
from rich.text import Text

from tui_mcmc.app.files import uses
from tui_mcmc.app.files.listing import Item, items_in
from tui_mcmc.app.files.uses import Use
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.errors import InputError
from tui_mcmc.core.figures import count, printable
from tui_mcmc.core.series import Series
from tui_mcmc.views.plot.marks import Dots, Line, Plot

TRIED = 5_000_000  # bytes, up to which each use is tried before it is offered
HEAD, LINES, COLUMNS, CELL = 16_384, 60, 20, 20  # bytes, lines, columns, and characters in a cell
FEWEST_DRAWS = 100  # rows, for a table with no sampler's columns to be offered as draws
JOINED = 300  # points, over which a line through them is a blot
MODELS = (".py", ".stan")
SAMPLERS_COLUMNS = {"chain", ".chain", "draw", ".draw", "walker", "lp__"}


@dataclass(frozen=True)
class Preview:
    body: RenderableType
    note: str = ""
    uses: Sequence[Use] = ()
    refusal: str = ""  # why there are none
    plot: Plot | None = None


def look_at(item: Item, model: Path | None = None) -> Preview:
    """`model` is one that is waiting for its table."""
    try:
        if item.is_folder:
            names = [each.name for each in items_in(item.path) if not each.name.startswith(".")]
            return Preview(_lines(names, "muted"), count(len(names), "item"))
        return _file(item, model)
    except OSError as error:
        return Preview("", refusal=f"It cannot be read ({error.strerror}).")


def _file(item: Item, model: Path | None) -> Preview:
    from tui_mcmc.arena.saved import reopen
    from tui_mcmc.draws.formats import hdf5
    from tui_mcmc.draws.formats.cmdstan import is_stan_csv
    from tui_mcmc.draws.formats.getdist import is_weighted

    path = item.path
    if path.is_dir():
        return Preview("", "a Zarr store", [uses.draws(path)])
    with path.open("rb") as file:
        start = file.read(HEAD)
    text = _lines([] if b"\0" in start else start.decode(errors="replace").expandtabs(4).splitlines())
    if path.suffix.lower() in MODELS:
        later = [] if item.about else [Use("With data", "Choose a table for it first", None)]
        return Preview(text, "a model", [*uses.model(path), *later])
    if start.startswith(hdf5.SIGNATURE):
        return Preview("", "netCDF or HDF5", [uses.draws(path)])
    if is_stan_csv(start) or is_weighted(path, start):
        return Preview(text, "a sampler's draws", [uses.draws(path, numbered=True)])
    first = uses.model(model, path) if model else []
    if path.stat().st_size > TRIED:
        every = [*first, uses.scan(path), *uses.questions(path), uses.draws(path)]
        return Preview(text, "too large to try first", every)
    if path.suffix.lower() == ".json" and _tried(partial(reopen, str(path)))[0]:
        return Preview(text, "a saved arena", [uses.saved_arena(path)])
    return _table(path, text, first)


def _table(path: Path, text: Text, first: list[Use]) -> Preview:
    from tui_mcmc.tables.layouts.charts import read_charts
    from tui_mcmc.tables.source import read_table

    table, refusal = _tried(partial(read_table, str(path)))
    if table is None:
        return Preview(text, uses=first, refusal=_without(path, refusal))
    charts, refusal = _tried(partial(read_charts, str(path)))
    change, trend, ab, coin = uses.questions(path)
    borne = [use for use in (ab, change, coin) if _tried(partial(uses.read_question, use.name, path))[0]]
    likeliest = (change, trend, ab, coin) if charts else (ab, change, trend, coin)
    offered = [use for use in likeliest if (change if use is trend else use) in borne]
    if charts:  # several charts in time also read as the arms of a test, but they seldom are
        in_time = len(charts) > 1 and charts[0].timeline.dated
        offered.insert(0 if in_time else len(offered), uses.scan(path))
    if SAMPLERS_COLUMNS & {name.lower() for name in table.columns}:
        offered.insert(0, uses.draws(path))
    elif charts and len(charts) > 1 and table.height >= FEWEST_DRAWS:
        offered.append(uses.draws(path))
    size = f"{count(table.height, 'row')} × {count(len(table.columns), 'column')}"
    drawn = charts and offered[0].name in ("Change point", "Trend", "Scan")
    plot = _plot(charts[0]) if drawn else None
    return Preview(_rows(table.columns), size, [*first, *offered], _without(path, refusal), plot)


def _tried(read: Callable[[], Any]) -> tuple[Any, str]:
    try:
        return read(), ""
    except InputError as error:
        return None, str(error)


def _without(path: Path, refusal: str) -> str:
    return refusal.replace(printable(str(path)), printable(path.name))


def _lines(lines: Sequence[str], role: str = "text") -> Text:
    return Text("\n".join(map(printable, lines[:LINES])), role, no_wrap=True, overflow="ellipsis")


def _rows(columns: dict[str, Any]) -> Text:
    shown = []
    for name, cells in list(columns.items())[:COLUMNS]:
        said = [
            "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)
            for cell in cells[:LINES]
        ]
        texts = [Text(printable(name), "strong"), *(Text(printable(cell)) for cell in said)]
        width = min(max(cell.cell_len for cell in texts), CELL)
        for cell in texts:
            cell.truncate(width, overflow="ellipsis", pad=True)
        shown.append(texts)
    rows = [Text("  ").join(row) for row in zip(*shown, strict=True)]
    return Text("\n", no_wrap=True, overflow="crop").join(rows)


def _plot(series: Series) -> Plot | None:
    if np.isfinite(series.values).sum() < 2:
        return None
    rows = np.flatnonzero(np.isfinite(series.values))
    across = Axis(0, len(series.values) - 1, timeline=series.timeline)
    return Plot(
        across,
        Axis.around(series.values, series.name),
        [(Line if len(rows) <= JOINED else Dots)(rows, series.values[rows], "data")],
    )
