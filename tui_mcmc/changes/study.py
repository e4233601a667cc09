"""One block of charts, taken from its values to its changes. docs/scan-model.md has the model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.judge.levels import level_steps
from tui_mcmc.changes.judge.listing import Found, listed
from tui_mcmc.changes.judge.spells import spells
from tui_mcmc.changes.judge.spread import spread_steps
from tui_mcmc.changes.judge.turns import turns
from tui_mcmc.changes.model.segments import LEAST_VARIANCE, Rows, Sums, fit
from tui_mcmc.changes.prepare.blocks import sized
from tui_mcmc.changes.prepare.outliers import Noise, tame, with_short_levels
from tui_mcmc.changes.prepare.points import Points
from tui_mcmc.changes.search.candidates import candidates
from tui_mcmc.changes.search.refine import search
from tui_mcmc.core.arrays import Array


class Study(NamedTuple):
    size: Array  # what each chart was divided by
    noise: Noise
    sums: Sums
    rise: Array  # how far its straight line climbs, in standard deviations of its noise
    found: Found


def study(charts: Sequence[Points], values: Array, lengths: Rows) -> Study:
    """`values` holds the points of the `charts`, as a block."""
    logged, blur = np.array([(points.logged, points.blur) for points in charts]).T
    values, size = sized(values)
    noise = tame(values, lengths, blur / size)
    sums = Sums.of(noise.scored, lengths, flat=True)
    grain = noise.grain / sums.scale**2 + LEAST_VARIANCE
    # A large step swells the mean squared difference, and leaves the typical one alone.
    variance = np.minimum(sums.noise, 2 * (noise.typical / sums.scale) ** 2)
    sums = replace(sums, noise=variance + grain, grain=grain)

    proposed = search(sums, candidates(noise, lengths))
    eventful = np.flatnonzero((proposed.cuts.counts(lengths) > 0) | (proposed.memory > 0))
    sums.add_trends(eventful)
    rough = spells(sums, proposed.cuts, proposed.memory)
    levels = level_steps(sums, noise, proposed, rough)
    spreads, bursts = spread_steps(sums, noise, proposed, rough)
    found = listed(sums, noise, levels, spreads, turns(sums, noise, levels, size * logged), bursts)

    rise, slope = (
        np.zeros(len(lengths)),
        fit(sums, eventful, 0 * eventful, lengths[eventful], np.zeros(1)).terms[1],
    )
    rise[eventful] = slope.size * (lengths / np.sqrt(sums.noise))[eventful]
    return Study(size, with_short_levels(noise, found.cuts, lengths), sums, rise, found)
