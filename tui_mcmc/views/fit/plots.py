"""The chosen dial, drawn large."""

import numpy as np
from rich.text import Text

from tui_mcmc.axis import Axis
from tui_mcmc.figures import count, figure
from tui_mcmc.views.card import Card
from tui_mcmc.views.fit.cells import Dial
from tui_mcmc.views.palette import HEAT, HUES
from tui_mcmc.views.plot import Plot
from tui_mcmc.views.walk.histogram import histogram_plot


def waiting(title: str, why: str = "Nothing to draw yet.") -> Card:
    return Card(title, Text(why, "faint"))


def histogram_card(dial: Dial, width: int, height: int) -> Card:
    if not dial.footprints.size:
        return waiting(dial.name)
    if dial.warming:
        plot = Plot(width, height, dial.axis)
        shares = dial.axis.histogram(dial.spread, plot.columns)
        plot.bars(shares / (shares.max() or 1), "warmup")
        return Card(dial.name, plot, "warming up")
    plot, found = histogram_plot(dial.spread, dial.axis, width, height), dial.estimate
    middle, interval = dial.say(found.median), f"{dial.say(found.low)} to {dial.say(found.high)}"
    notes = (f"median {middle} · 95% from {interval}", f"{middle} ({interval})", interval)
    return Card(dial.name, plot, next((n for n in notes if len(n) + len(dial.name) + 2 <= width), ""))


def traces_card(dial: Dial, width: int, height: int) -> Card:
    """A few walkers as lines, the two that disagree most among them, over a dusting of the rest."""
    steps, walkers = dial.footprints.shape
    if steps < 2:
        return waiting("Traces")
    run = dial.fit.run
    first, last = (run.steps - steps, run.steps) if dial.warming else (0, run.steps - run.warmup)
    plot, times = Plot(width, height, Axis(first, last), dial.axis), np.linspace(first, last, steps)
    dust = slice(None, None, dial.footprints.size // (plot.columns * plot.rows) + 1)
    plot.dots(np.repeat(times, walkers)[dust], dial.footprints.ravel()[dust], "faint")
    settled = dial.warming or not dial.fit.diagnostics.rhat[dial.place] > 1.05
    with np.errstate(all="ignore"):
        order = np.arange(walkers) if settled else np.argsort(dial.footprints.mean(axis=0))
    followed = order[[0, -1]] if plot.rows > 7 or not settled else order[:1]
    shown = np.unique(np.linspace(0, steps - 1, max(2 * plot.columns // 3, 2)).round().astype(int))
    for walker, hue in zip(followed[::-1], HUES[2 - len(followed) :], strict=False):
        plot.line(times[shown], dial.footprints[shown, walker], hue)
    note = "warming up" if dial.warming else f"{len(followed)} of {count(walkers, 'walker')}"
    return Card("Traces", plot, note)


def map_card(across: Dial, up: Dial, width: int, height: int) -> Card:
    title = Text.assemble("Map ", (f"{across.name} × {up.name}", "caption"))
    x, y = across.footprints, up.footprints
    if not (x.size and y.size):
        return waiting("Map")
    plot = Plot(width, height, across.axis, up.axis)
    dots = slice(None, None, x.size // (6 * plot.columns * plot.rows) + 1)
    plot.dots(x.ravel()[dots], y.ravel()[dots], "warmup" if across.warming else HEAT)
    if across.warming or not across.fit.verdict:
        for here in list(zip(x[-1], y[-1], strict=True))[: max(plot.rows, 4)]:
            plot.mark(*here, "●", "walker")
    if across.warming:
        return Card(title, plot)
    values = across.fit.values
    for step, walker in np.argwhere(across.fit.run.diverged)[:100]:
        plot.mark(values[step, walker, across.place], values[step, walker, up.place], "×", "refused")
    with np.errstate(all="ignore"):
        correlation = np.corrcoef(x.ravel(), y.ravel())[0, 1]
    return Card(title, plot, f"r = {figure(correlation, 0.1)}" if np.isfinite(correlation) else "")
