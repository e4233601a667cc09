"""One block of charts, taken from its values to its cuts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.segments import LEAST_VARIANCE, MEMORIES, Rows, Sums, fit
from tui_mcmc.changes.model.tempering import long_memory, trust
from tui_mcmc.changes.prepare.blocks import sized
from tui_mcmc.changes.prepare.outliers import Noise, tame, with_short_levels
from tui_mcmc.changes.search.candidates import candidates
from tui_mcmc.changes.search.cuts import Cuts, joined
from tui_mcmc.changes.search.forward_backward import Hints, weigh
from tui_mcmc.changes.search.jumps import with_jumps
from tui_mcmc.changes.search.refine import MOST_CUTS, search
from tui_mcmc.changes.search.selection import Found, listed
from tui_mcmc.core.arrays import Array

SEVERAL = 2  # cuts


class Study(NamedTuple):
    size: Array  # what each chart was divided by
    noise: Noise
    sums: Sums
    rise: Array  # how far its straight line climbs, in standard deviations of its noise
    found: Found
    crowded: Cuts  # the likely places of changes, in the charts that have too many for one pass


def study(values: Array, lengths: Rows) -> Study:
    values, size = sized(values)
    noise = tame(values, lengths)
    suggested, crowded = candidates(noise, lengths)
    variance, memory, temper, discount, roughness = trust(noise, lengths)
    sums = Sums.of(noise.scored, lengths, roughness)
    del roughness
    grain = noise.grain / sums.scale**2 + LEAST_VARIANCE
    sums = replace(
        sums, noise=variance / sums.scale**2 + grain, grain=grain, temper=temper, discount=discount
    )
    charts = np.arange(len(lengths))
    slope = fit(sums, charts, 0 * charts, lengths, np.zeros(1)).terms[1]
    # Where the differences rule out a long memory, the first sifting need not score one.
    white = memory + 2 / np.sqrt(lengths) < 0.25
    hints = Hints(np.where(white, 2, len(MEMORIES)), slope.size)
    sifted = weigh(sums, charts, suggested, hints, final=False)
    cuts, worth = suggested.where(sifted.chosen), long_memory(sifted.memory, memory, lengths)
    # The sifting has no wandering to offer, so it takes the quick kind for memory or for several cuts.
    rugged = (worth < 1) | (cuts.counts(lengths) >= SEVERAL)
    sums = replace(sums, temper=temper * worth, rugged=rugged)
    settled = search(sums, cuts, sifted.memory, hints)
    found = listed(sums, with_jumps(sums, settled, slope.misfit, temper), slope.size)
    full = settled.cuts.counts(lengths) >= MOST_CUTS
    crowded = joined(crowded, settled.cuts.where((full & (crowded.counts(lengths) == 0))[settled.cuts.chart]))
    noise = with_short_levels(noise, found.cuts, lengths)
    return Study(size, noise, sums, slope.size * lengths / np.sqrt(sums.noise), found, crowded)
