"""One block of charts, taken from its values to its changes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.judge.spread import bursts, evened, spells, spread_chances
from tui_mcmc.changes.judge.steps import Charts, Steps, judged
from tui_mcmc.changes.model.priors import CLEAN, EVEN, APPROXIMATE, GROWTH, LEVEL, SLIGHT, TAILS, View
from tui_mcmc.changes.model.segments import LEAST_VARIANCE, Rows, Sums, fit
from tui_mcmc.changes.prepare.blocks import blocks, sized
from tui_mcmc.changes.prepare.outliers import running_median, Noise, differences, scaled, tame, with_short_levels
from tui_mcmc.changes.search.candidates import candidates
from tui_mcmc.changes.search.corners import corners
from tui_mcmc.changes.search.cuts import Cuts, chance_of, joined
from tui_mcmc.changes.search.refine import MOST_CUTS, search
from tui_mcmc.changes.search.windows import Frames
from tui_mcmc.core.arrays import Array, Mask


class Found(NamedTuple):
    """The changes, with the chance and the frame of each; and then figures for each chart."""

    cuts: Cuts
    kind: Rows
    frames: Frames
    joints: Cuts
    p_change: Array
    memory: Array
    pace: Array
    drifting: Array
    bursts: Mask


class Study(NamedTuple):
    size: Array  # what each chart was divided by
    noise: Noise
    sums: Sums
    rise: Array  # how far its straight line climbs, in standard deviations of its noise
    found: Found
    crowded: Cuts  # the likely places of changes, in the charts that have too many for one pass


def trust(noise, lengths):
    count, width = noise.scored.shape
    fresh = scaled(differences(noise.scored), noise.local)
    relative = (noise.local / noise.typical[:, None]).astype(np.float32) ** 2
    chart, row = np.divmod(np.flatnonzero(np.abs(fresh) > 4), width)
    jumps = np.bincount(chart[row < lengths[chart] - 1], minlength=count)
    runs = np.clip(fresh, -5, 5, out=fresh).reshape(count, -1, 32)
    energy = np.einsum("crt,crt->cr", runs, runs).astype(float) / 32 * relative
    return energy.mean(axis=1) * noise.typical**2 / 2, jumps


def stepped(values, lengths, view):
    noise = tame(values, lengths)
    suggested, crowded = candidates(noise, lengths)
    variance, jumps = trust(noise, lengths)
    sums = Sums.of(noise.scored, lengths)
    grain = noise.grain / sums.scale**2 + LEAST_VARIANCE
    sums = replace(sums, noise=variance / sums.scale**2 + grain, grain=grain)
    cuts, memory, faint = search(sums, suggested)
    rough = spells(sums, cuts, memory)
    temper = 1 / (1 + memory**2 * np.maximum(jumps - 2 - lengths / 200, 0) / lengths * TAILS)
    restless = (cuts.counts(lengths) > 0) | (memory > 0)
    steps = judged(Charts(evened(sums, rough, memory), lengths, grain, temper), np.flatnonzero(restless), cuts, view)
    steps = steps._replace(p_any=np.where(restless, steps.p_any, chance_of(faint + np.log(view.odds))))
    return noise, sums, cuts, memory, rough, steps, crowded


def study(values: Array, lengths: Rows, logged: Mask) -> Study:
    values, size = sized(values)
    noise, sums, proposed, memory, rough, steps, crowded = stepped(values, lengths, LEVEL)
    edges, burst = proposed.where(rough.edges), bursts(rough, lengths)
    asked = edges.where(~burst)
    spreads = asked._replace(weight=spread_chances(sums, proposed, asked, memory))
    p_change = steps.p_any.copy()
    np.maximum.at(p_change, spreads.chart, spreads.weight)
    clean = (steps.drifting > 0.5) & (lengths > 10) & (sums.noise < CLEAN * (1+30/lengths))
    c = steps.cuts
    own = np.unique(c.chart[clean[c.chart]])
    jump = np.abs(sums.values[c.chart, c.row] - sums.values[c.chart, c.row - 1])
    slight = clean[c.chart] & (jump < SLIGHT * np.ptp(sums.values[c.chart], axis=1)) & (jump**2 < 50 * sums.noise[c.chart])
    steps = steps._replace(cuts=c.where(~slight))
    turns = turned(noise, lengths, np.flatnonzero(clean), steps.cuts.where(steps.cuts.weight > 0.5), size * logged)
    np.maximum.at(p_change, turns.chart, turns.weight)
    cuts, kind = combined([steps.cuts, spreads, turns], lengths)
    start, stop = cuts.neighbours(lengths)
    reach = np.maximum(1 / (steps.pace[cuts.chart] + 1e-9), 16).astype(np.intp) * 2
    start, stop = np.maximum(start, cuts.row - reach), np.minimum(stop, cuts.row + reach)
    phi = steps.memory[cuts.chart]
    flat = steps.drifting[cuts.chart] < 0.5
    plain = flat & (noise.kurtosis[cuts.chart] < 4.6)
    frames = Frames(cuts.chart, start, stop, phi, flat, np.maximum(plain * (1 - phi**2), APPROXIMATE))
    found = Found(cuts, kind, frames, cuts, p_change, steps.memory, steps.pace, steps.drifting, edges.counts(lengths, burst) > 0)
    charts = np.arange(len(lengths))
    slope = fit(sums, charts, 0 * charts, lengths, np.zeros(1)).terms[1]
    full = proposed.counts(lengths) >= MOST_CUTS
    crowded = joined(crowded, proposed.where((full & (crowded.counts(lengths) == 0))[proposed.chart]))
    noise = with_short_levels(noise, found.cuts, lengths)
    return Study(size, noise, sums, slope.size * lengths / np.sqrt(sums.noise), found, crowded)


def turned(noise, lengths, charts, jumps, logged):
    if not len(charts):
        return Cuts(charts, charts, np.zeros(0))
    x, lengths, logged = noise.cleaned[charts], lengths[charts], logged[charts, None]
    d = np.diff(x, append=x[:, -1:])
    shown = np.where(logged > 0, np.exp((x - x.max(axis=1, keepdims=True)) * logged), x)
    e = np.diff(shown, append=shown[:, -1:])
    jumps = jumps.where(np.isin(jumps.chart, charts))
    at = np.searchsorted(charts, jumps.chart), jumps.row - 1
    for z in d, e:
        z[at] = running_median(z, lengths - 1)[at]
    line = (e.cumsum(axis=1) - e) / np.ptp(shown, axis=1, keepdims=True)
    cuts = corners(line, lengths)
    sums = Sums.of(d, lengths - 1)
    none = np.zeros(len(charts))
    values = evened(sums, spells(sums, cuts, none), none) if EVEN else sums.values
    grain = noise.grain[charts] / sums.scale**2 * 0 + 1e-6
    block = Charts(values, lengths - 1, grain, none + 1)
    start, stop = cuts.neighbours(lengths - 1)
    o = cuts.chart * (sums.width + 1)
    shift = sums.between(0, o + cuts.row, o + stop) / (stop - cuts.row) - sums.between(0, o + start, o + cuts.row) / (cuts.row - start)
    breadth = np.log(np.minimum(1 + 4 * sums.noise[cuts.chart] / (shift**2 + 1e-30), (stop - start) / 4))
    cuts = judged(block, np.arange(len(charts)), cuts._replace(weight=breadth), GROWTH, rounds=1).cuts
    cuts = Cuts(charts[cuts.chart], cuts.row + 1, cuts.weight)
    return cuts


def combined(views, lengths):
    likely = [cuts.where(cuts.weight > 0.5) for cuts in views]
    cuts = Cuts(*map(np.concatenate, zip(*likely, strict=True)))
    kind = np.repeat(np.arange(len(likely)), [len(own.row) for own in likely])
    order = np.argsort(cuts.chart << 32 | cuts.row, kind="stable")
    cuts, kind = cuts.where(order), kind[order]
    while len(close := np.flatnonzero((np.diff(cuts.chart) == 0) & (np.diff(cuts.row) < 3))):
        worth = cuts.weight - 0.1 * kind
        kept = np.ones(len(kind), bool)
        kept[close + (worth[close] >= worth[close + 1])] = False
        cuts, kind = cuts.where(kept), kind[kept]
    return cuts, kind
