"""Whether the walkers mix: the rank plot and the energy plot."""

import numpy as np

from tui_mcmc.core.arrays import Array
from tui_mcmc.core.axis import Axis
from tui_mcmc.core.figures import figure, printable
from tui_mcmc.draws.assessment import Assessment
from tui_mcmc.draws.diagnostics import FEWEST_DRAWS, ess_mean
from tui_mcmc.draws.findings import bfmi
from tui_mcmc.views.card import Card
from tui_mcmc.views.fit.cells import DialView
from tui_mcmc.views.fit.plots import waiting, walker_role
from tui_mcmc.views.palette import HUES
from tui_mcmc.views.plot.marks import Band, Caption, Histogram, Line, Plot
from tui_mcmc.views.plot.terminal import draw

_RANKS = np.linspace(0, 1, 41)
_LOOKS = 60  # with a band of sqrt(2 log(looks × walkers)) sds, walkers that mix seldom leave it
_ENOUGH = 100  # a walker's ESS at an R-hat of 1.01. A band drawn for less would excuse too short a run


def _rank_excess(draws: Array) -> tuple[Array, Array]:
    """For each walker, its share of draws below each rank, less everyone's; and what chance allows."""
    steps, walkers = draws.shape
    ranks = np.searchsorted(np.sort(draws, axis=None), draws, "right") / draws.size
    below = (ranks[..., None] <= _RANKS).mean(axis=0)
    excess = below - below.mean(axis=0)
    # Each walker's own ESS: that of them all would be ruined by the very disagreement that is to be shown.
    own = ess_mean((ranks - ranks.mean(axis=0))[..., None])[0] / walkers
    variance = _RANKS * (1 - _RANKS) * (1 - 1 / walkers) / min(np.fmax(own, _ENOUGH), steps)
    band = np.sqrt(2 * np.log(_LOOKS * walkers) * variance)
    return excess, band


def rank_plot(dial: DialView) -> Plot:
    """Walkers that mix stay in the band (Säilynoja, Bürkner and Vehtari, 2022).

    One that arches keeps low, one that dips keeps high, and one that waves has another width.
    """
    excess, band = _rank_excess(dial.footprints)
    walkers, reach = len(excess), 1.1 * max(np.abs(excess).max(), band.max())
    order = np.abs(excess).max(axis=1).argsort()
    if walkers <= len(HUES):
        lines = [Line(_RANKS, excess[walker], walker_role(walker, walkers)) for walker in order]
    else:
        farthest = [Line(_RANKS, excess[walker], hue) for walker, hue in zip(order[-2:], HUES, strict=False)]
        lines = [Line(_RANKS, excess[order[:-2][:: walkers // 8 + 1]], "faint"), *farthest]
    axes = Axis(0, 1, "rank", "percent"), Axis(-reach, reach, "excess", "percent")
    return Plot(*axes, [Band(_RANKS, -band, band), *lines])


def ranks_card(dial: DialView, width: int, height: int) -> Card:
    title = f"Ranks of {dial.name}"
    steps, walkers = dial.footprints.shape
    if dial.warming or steps < FEWEST_DRAWS:
        return waiting(title)
    if walkers < 2:
        return waiting(title, "Ranks compare chains, and there is only one.")
    excess, band = _rank_excess(dial.footprints)
    beyond = (np.abs(excess) - band).max(axis=1)
    who = printable(dial.fit.walker_names[beyond.argmax()])
    note = f"{who} strays" if beyond.max() > band.max() / 10 else "within the band"
    return Card(title, draw(rank_plot(dial), width, height), note)


def energy_plot(fit: Assessment) -> Plot:
    """The energy's spread beside one step's change in it. Narrow steps take long to reach the tails."""
    energy = fit.sample.stats["energy"]
    spread, steps = (energy - energy.mean(axis=0)).ravel(), np.diff(energy, axis=0).ravel()
    reach = float(np.nan_to_num(max(np.quantile(np.abs(each), 0.995) for each in (spread, steps)))) or 1
    keys = Caption("█ energy", "footprint", "top left"), Caption("⠒ a step's change", "exact", "top right")
    finite = [each[np.isfinite(each)] for each in (spread, steps)]
    return Plot(Axis(-reach, reach, "energy"), marks=[Histogram(finite[0], "heat0", exact=finite[1]), *keys])


def energy_card(fit: Assessment, width: int, height: int) -> Card:
    if len(fit.sample) < FEWEST_DRAWS:
        return waiting("Energy")
    if "energy" not in fit.sample.stats:
        return waiting("Energy", "These draws have no energy. Only a Hamiltonian sampler records one.")
    with np.errstate(all="ignore"):
        plot = energy_plot(fit)
    worst = figure(float(bfmi(fit.sample.stats["energy"]).min()), 0.1)
    return Card("Energy", draw(plot, width, height), f"E-BFMI {worst} at worst")
