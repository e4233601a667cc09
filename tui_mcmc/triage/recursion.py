"""Every way of cutting a chart at some of its candidate cuts, summed by a forward and a backward pass."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array, Mask
from tui_mcmc.scenarios.segments import MEMORIES, MEMORY_LOG_PRIOR, Rows, Sums, fit
from tui_mcmc.triage.cuts import NEVER, SHORTEST, Cuts
from tui_mcmc.triage.wander import log_sum, wandering

# Most charts are calm and a few are busy: a chart with k cuts, each anywhere, has odds Σ weight × rate^k / k!
RATES = np.array([0.6, 12.0])
RATE_WEIGHTS = np.array([0.3, 0.0005])
ONE_CHANGE_ODDS = float(RATES @ RATE_WEIGHTS)
SLAB = 4096  # segments scored at a time, to stay in the cache
LONGEST_WANDER = 4  # in pieces between cuts; the whole chart may wander too


class Weighed(NamedTuple):
    """For each cut, and then for each of the block's charts."""

    chance: Array
    chosen: Mask  # the cuts of the most plausible way
    odds: Array  # log odds of any cut against none
    memory: Array
    drifting: Array  # the chance that the uncut chart is not flat
    wandering: Array  # the chance that it wanders


def weigh(sums: Sums, charts: Rows, cuts: Cuts, *, final: bool) -> Weighed:
    """Weigh the `cuts` of `charts`. A first sifting does without the wandering shape and the cuts' chances."""
    counts = np.bincount(cuts.chart, minlength=len(sums.lengths))
    found = Weighed(np.zeros(len(cuts.row)), np.zeros(len(cuts.row), bool), *np.zeros((4, len(counts))))
    # Charts with about as many cuts go together. The spare places hold cuts that can never be taken.
    sizes = np.where(
        counts < 3, counts, np.ceil(2 ** (np.ceil(2 * np.log2(np.maximum(counts, 1))) / 2))
    ).astype(int)
    rank = cuts.rank
    for size in np.unique(sizes[charts]).tolist():
        group, own = charts[sizes[charts] == size], np.flatnonzero(sizes[cuts.chart] == size)
        place = rank[own] + 1, np.searchsorted(group, cuts.chart[own])
        edges, weights = np.tile(sums.lengths[group], (size + 2, 1)), np.full((size + 2, len(group)), NEVER)
        edges[0], edges[place] = 0, cuts.row[own]
        weights[place] = cuts.weight[own] - np.log(sums.lengths[cuts.chart[own]])
        scores, found.drifting[group], found.wandering[group] = _scores(sums, group, edges, final)
        chance, chosen, found.odds[group], found.memory[group] = _sum_ways(scores, weights, final)
        found.chance[own], found.chosen[own] = chance[place], chosen[place]
    return found


@cache
def _pairs(edges: int) -> tuple[Rows, ...]:
    return np.triu_indices(edges, 1)


def _scores(sums: Sums, group: Rows, edges: Rows, wander: bool) -> tuple[Array, Array, Array]:
    """The evidence between each two edges, (from, to, memories, charts); and the uncut chart's shape."""
    size, phi = len(edges), MEMORIES[:, None]
    pairs = _pairs(size)
    usable = edges[pairs[1]] - edges[pairs[0]] >= SHORTEST
    usable &= (edges[pairs[1]] < edges[-1]) | (pairs[1] == size - 1)[:, None]
    pair, columns = np.nonzero(usable)
    scores = np.full((size, size, len(MEMORIES), len(group)), NEVER)
    flat, wanders = np.full((2, len(MEMORIES), len(group)), NEVER)
    last = (edges < edges[-1]).sum(axis=0)
    for first in range(0, len(pair), SLAB):
        i, j, column = (
            pairs[0][pair[first : first + SLAB]],
            pairs[1][pair[first : first + SLAB]],
            columns[first : first + SLAB],
        )
        chart, start, stop = group[column], edges[i, column], edges[j, column]
        found = fit(sums, chart, start, stop, phi)
        shared, shapes = found.weights()
        evidence = shared + np.log(shapes[0] + shapes[1] + shapes[2])
        if wander:
            whole = (i == 0) & (j == size - 1)
            k = np.flatnonzero(whole | (np.minimum(j, last[column]) - i <= LONGEST_WANDER))
            rival = np.full_like(evidence, NEVER)
            rival[:, k] = wandering(sums, chart[k], start[k], stop[k], phi)
            evidence = log_sum(np.stack([evidence, rival]))
            flat[:, column[whole]] = shared[:, whole] + np.log(shapes[0][:, whole])
            wanders[:, column[whole]] = rival[:, whole]
        scores[i, j, :, column] = evidence.T
    prior = MEMORY_LOG_PRIOR[:, None]
    uncut = log_sum(scores[0, -1] + prior)
    # The longest memory is a random walk, which is drift by another name.
    return scores, 1 - np.exp(log_sum((flat + prior)[:-1]) - uncut), np.exp(log_sum(wanders + prior) - uncut)


def _forward(scores: Array, weights: Array) -> Array:
    """The evidence up to each edge, given a cut there: (edges, rates, memories, charts)."""
    reach = np.zeros((len(weights) - 1, len(RATES), *scores.shape[2:]))
    for edge in range(1, len(reach)):
        reach[edge] = log_sum(reach[:edge] + scores[:edge, edge, None]) + weights[edge]
    return reach


def _sum_ways(scores: Array, weights: Array, chances: bool) -> tuple[Array, Mask, Array, Array]:
    size, count = weights.shape
    columns = np.arange(count)
    chance, chosen = np.zeros((size, count)), np.zeros((size, count), bool)
    uncut = scores[0, -1] + MEMORY_LOG_PRIOR[:, None]
    if size == 2:
        return chance, chosen, np.full(count, NEVER), MEMORIES[uncut.argmax(axis=0)]
    prior = (np.log(RATE_WEIGHTS)[:, None] + MEMORY_LOG_PRIOR)[..., None]
    tolls = weights[:, None, None] + np.log(RATES)[:, None, None]
    reach = _forward(scores, tolls)
    cut = (log_sum(reach[1:] + scores[1:-1, -1, None]) + prior).reshape(-1, count)
    some, none = log_sum(cut), log_sum(uncut)
    if chances:
        back = _forward(scores[::-1, ::-1].swapaxes(0, 1), tolls[::-1])[:0:-1]
        through = reach[1:] + back - tolls[1:-1] + prior - np.logaddexp(some, none)
        chance[1:-1] = np.exp(np.clip(through, -200, 0)).sum(axis=(1, 2))

    rate, memory = np.divmod(cut.argmax(axis=0), len(MEMORIES))
    changed = some > none - (0 if chances else 2)
    reach, edge = reach[:, rate, memory, columns], np.where(changed, size - 1, 0)
    ways = reach + scores[:-1, edge, memory, columns]
    ways[0] = NEVER
    while (edge := np.where(edge > 0, ways.argmax(axis=0), 0)).any():
        chosen[edge, columns] = True
        ways = reach + scores[:-1, edge, memory, columns]
    return chance, chosen, some - none, MEMORIES[np.where(changed, memory, uncut.argmax(axis=0))]
