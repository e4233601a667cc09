"""The chosen dial, drawn large."""

from dataclasses import replace

import numpy as np
from rich.text import Text

from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import count, figure
from tui_mcmc.views.card import Card
from tui_mcmc.views.fit.cells import DialView
from tui_mcmc.views.fit.checks import criticism_of
from tui_mcmc.views.palette import HEAT, HUES
from tui_mcmc.views.plot.canvas import columns_for
from tui_mcmc.views.plot.marks import Dots, Histogram, KeyEntry, Line, Plot, Symbols
from tui_mcmc.views.plot.terminal import draw
from tui_mcmc.views.walk.histogram import histogram_plot

# How much detail a plot holds, as the cells that could show it, unless it is told of fewer.
COLUMNS, ROWS = 300, 60


def waiting(title: str, why: str = "Nothing to draw yet.") -> Card:
    return Card(title, Text(why, "faint"))


def walker_role(walker: int, walkers: int) -> str:
    """A few walkers keep a colour each, in every panel."""
    return HUES[walker] if walkers <= len(HUES) else "footprint"


def dial_plot(dial: DialView, with_prior: bool = True) -> Plot:
    if dial.warming:
        return Plot(dial.axis, marks=[Histogram(dial.spread, "warmup")])
    criticism = criticism_of(dial.fit)
    prior = criticism.prior_curves.get(dial.place) if criticism and with_prior else None
    plot = histogram_plot(dial.spread, dial.axis, prior=prior)
    return replace(plot, key=[KeyEntry("line", "prior", "prior")]) if prior else plot


def histogram_card(dial: DialView, width: int, height: int) -> Card:
    if not dial.footprints.size:
        return waiting(dial.name)
    plot = draw(dial_plot(dial), width, height)
    if dial.warming:
        return Card(dial.name, plot, "warming up")
    found = dial.estimate
    middle, interval = dial.say(found.median), f"{dial.say(found.low)} to {dial.say(found.high)}"
    notes = (f"median {middle} · 95% from {interval}", f"{middle} ({interval})", interval)
    return Card(dial.name, plot, next((n for n in notes if len(n) + len(dial.name) + 2 <= width), ""))


def traces_plot(dial: DialView, columns: int = COLUMNS, rows: int = ROWS) -> Plot:
    """A few walkers as lines, the two that disagree most among them, over a dusting of the rest."""
    steps, walkers = dial.footprints.shape
    run = dial.fit.progress
    first, last = (run.steps - steps, run.steps) if dial.warming else (0, run.steps - run.warmup)
    times = np.linspace(first, last, steps)
    dust = slice(None, None, dial.footprints.size // (columns * rows) + 1)
    dusting = Dots(np.repeat(times, walkers)[dust], dial.footprints.ravel()[dust], "faint")
    settled = dial.warming or not dial.fit.diagnostics.rhat[dial.place] > 1.05
    with np.errstate(all="ignore"):
        order = np.arange(walkers) if settled else np.argsort(dial.footprints.mean(axis=0))
    followed = order[[0, -1]] if rows > 7 or not settled else order[:1]
    shown = np.unique(np.linspace(0, steps - 1, max(2 * columns // 3, 2)).round().astype(int))
    hues = list(zip(followed[::-1], HUES[2 - len(followed) :], strict=False))
    if walkers <= len(HUES):
        hues = [(each, walker_role(each, walkers)) for each in (order if rows > 11 else followed)]
    lines = [Line(times[shown], dial.footprints[shown, walker], hue) for walker, hue in hues]
    return Plot(Axis(first, last, "step"), dial.axis, [dusting, *lines])


def traces_card(dial: DialView, width: int, height: int) -> Card:
    steps, walkers = dial.footprints.shape
    if steps < 2:
        return waiting("Traces")
    plot = traces_plot(dial, columns_for(dial.axis, width, height), height)
    followed = sum(isinstance(mark, Line) for mark in plot.marks)
    note = "warming up" if dial.warming else f"{followed} of {count(walkers, dial.fit.WALKER)}"
    return Card("Traces", draw(plot, width, height), note)


def pair_plot(across: DialView, up: DialView, columns: int = COLUMNS, rows: int = ROWS) -> Plot:
    """The footprints on two dials, the walkers while they walk, and the divergences."""
    x, y = across.footprints, up.footprints
    dots = slice(None, None, x.size // (6 * columns * rows) + 1)
    cloud = Dots(x.ravel()[dots], y.ravel()[dots], "warmup" if across.warming else HEAT)
    plot = Plot(across.axis, up.axis, [cloud])
    if across.warming or not across.fit.verdict:
        plot = plot.plus(Symbols(x[-1, : max(rows, 4)], y[-1, : max(rows, 4)], "ball", "walker"))
    if across.warming:
        return plot
    steps, walkers = np.argwhere(across.fit.sample.diverged).T
    some = slice(None, None, len(steps) // 100 + 1)
    diverged = across.fit.values[steps[some], walkers[some]]
    return plot.plus(Symbols(diverged[:, across.place], diverged[:, up.place], "cross", "refused"))


def map_card(across: DialView, up: DialView, width: int, height: int) -> Card:
    title = Text.assemble("Map ", (f"{across.name} × {up.name}", "caption"))
    x, y = across.footprints, up.footprints
    if not (x.size and y.size):
        return waiting("Map")
    plot = draw(pair_plot(across, up, columns_for(up.axis, width, height), height), width, height)
    if across.warming:
        return Card(title, plot)
    with np.errstate(all="ignore"):
        correlation = np.corrcoef(x.ravel(), y.ravel())[0, 1]
    note = Text(f"r = {figure(correlation, 0.1)}" if np.isfinite(correlation) else "")
    return Card(
        title, plot, Text.assemble(("× diverged  ", "refused"), note) if across.fit.divergences else note
    )
