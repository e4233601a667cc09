"""Every way of cutting a chart at some of its candidate cuts, summed by a forward and a backward pass."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.random_walk import WANDER_PRIOR, wandering
from tui_mcmc.changes.model.segments import MEMORIES, MEMORY_LOG_PRIOR, SHAPE_PRIOR, SLAB, Rows, Sums, fit
from tui_mcmc.changes.model.staircase import tread
from tui_mcmc.changes.search.cuts import NEVER, SHORTEST, Cuts, log_sum, share
from tui_mcmc.core.arrays import Array, Mask

# A chart has one of four habits. It is calm; busy, with many changes; restless, and drifts throughout; or a
# staircase. Each has a prior weight for no cut, and weight × (rate / n)^k for k cuts at given rows out of n.
CALM, BUSY, RESTLESS, STAIRS = range(4)
UNCUT_WEIGHTS = np.array([0.85, 1e-9, 0.15, 1e-9])
WEIGHTS = np.array([0.4, 0.0003, 0.13, 0.15])
RATES = np.array([0.35, 12.0, 0.3, 1.0])  # a staircase's is in the prior of its treads
ONE_CHANGE_ODDS = float(RATES[:STAIRS] @ WEIGHTS[:STAIRS])
# The chance that a segment is flat, sloped, curved or wandering: in a restless chart, and in the others.
RESTLESS_SHAPES = np.array([0.1, 0.33, 0.12, 0.45]) / [*SHAPE_PRIOR, WANDER_PRIOR]
SETTLED_SHAPES = np.array([0.96, 0.025, 0.01, 0.005]) / [*SHAPE_PRIOR, WANDER_PRIOR]

LONGEST_WANDER = 4  # in pieces between cuts; the whole chart may wander too
CLASSES = np.array([2, 5, *2 ** np.arange(4, 20)])  # of how many cuts a chart has


class Hints(NamedTuple):
    """What is known of each chart beforehand."""

    memories: Rows  # how many of MEMORIES, from the first, are worth scoring
    slope: Array  # of its straight line


class Weighed(NamedTuple):
    """For each cut, and then for each of the block's charts."""

    chance: Array
    chosen: Mask  # the cuts of the most plausible way
    odds: Array  # log odds of any cut against none
    memory: Array  # its posterior mean
    drifting: Array  # the chance that the uncut chart is not flat


def weigh(sums: Sums, charts: Rows, cuts: Cuts, hints: Hints, *, final: bool) -> Weighed:
    """Weigh the `cuts` of `charts`. A first sifting does without wandering, and gives no chances."""
    counts, rank = cuts.counts(sums.lengths), cuts.rank
    found = Weighed(np.zeros(len(rank)), np.zeros(len(rank), bool), *np.zeros((3, len(counts))))
    classes = _classes(counts, hints.memories, charts)
    for kind in set(classes[charts].tolist()):
        group, own = charts[classes[charts] == kind], np.flatnonzero(classes[cuts.chart] == kind)
        # The edges are the start, the cuts, spare cuts that can never be taken, and the end.
        place = rank[own] + 1, np.searchsorted(group, cuts.chart[own])
        edges = np.tile(sums.lengths[group], (max(counts[group].max(), 1) + 2, 1))
        widths = np.full(edges.shape, NEVER)
        edges[0], edges[place], widths[place] = 0, cuts.row[own], cuts.weight[own]
        scores, flat = _scores(sums, group, edges, MEMORIES[: kind % 100, None], hints.slope, final)

        remembers = MEMORY_LOG_PRIOR[: len(flat), None]
        uncut = log_sum(scores[0, -1] + np.log(UNCUT_WEIGHTS)[:, None, None]) + remembers
        none = log_sum(uncut)
        # The longest memory is a random walk, which is drift by another name.
        found.drifting[group] = 1 - share(log_sum((flat + remembers)[: len(MEMORIES) - 1]) - none)
        tolls, prior = _priors(widths, sums.lengths[group], len(flat), final)
        chance, chosen, cut = _sum_ways(scores, tolls, prior, none, final)
        found.chance[own], found.chosen[own], found.odds[group] = (
            chance[place],
            chosen[place],
            log_sum(cut) - none,
        )
        best = np.where(chosen.any(axis=0), cut, uncut)
        found.memory[group] = sum(share(best - log_sum(best)) * MEMORIES[: len(flat), None])
    return found


def _classes(counts: Rows, memories: Rows, charts: Rows) -> Rows:
    """Charts with the same memories are worked on together, sorted by their cuts if there are many."""
    alike = np.bincount(memories[charts], minlength=len(MEMORIES) + 1)[memories]
    affordable = np.sqrt(SLAB / (1 + alike * memories))  # spare cuts, which change no result
    return np.searchsorted(CLASSES, np.maximum(counts, affordable)) * 100 + memories


@cache
def _pairs(edges: int) -> tuple[Rows, ...]:
    return np.triu_indices(edges, 1)


def _scores(
    sums: Sums, group: Rows, edges: Rows, phi: Array, slope: Array, wander: bool
) -> tuple[Array, Array]:
    """The evidence between each two edges, (from, to, habits, memories, charts); and the flat uncut part."""
    size, (froms, tos), inner = len(edges), _pairs(len(edges)), edges < edges[-1]
    usable = (edges[tos] - edges[froms] >= SHORTEST) & (inner[tos] | (tos == size - 1)[:, None])
    pairs, columns = np.nonzero(usable)
    scores, flat = (
        np.full((size, size, len(RATES), len(phi), len(group)), NEVER),
        np.empty((len(phi), len(group))),
    )
    flat_prior = UNCUT_WEIGHTS @ [SETTLED_SHAPES[0], SETTLED_SHAPES[0], RESTLESS_SHAPES[0], 0]
    for first in range(0, len(pairs), step := SLAB // (len(phi) + 1)):
        pair, column = pairs[first : first + step], columns[first : first + step]
        i, j, whole = froms[pair], tos[pair], pair == size - 2
        chart, start, stop = group[column], edges[i, column], edges[j, column]
        fitted = fit(sums, chart, start, stop, phi)
        shared, shapes = fitted.weights()
        flat[:, column[whole]] = shared[:, whole] + np.log(flat_prior * shapes[0][:, whole])
        scores[i, j, STAIRS, 0, column] = tread(sums, chart, start, stop, slope[chart])
        if wander:
            allowed = whole | (np.minimum(j, inner.sum(axis=0)[column]) - i <= LONGEST_WANDER)
            rival = wandering(sums, chart, start, fitted, phi, allowed)
            top = np.maximum(shared, rival)
            shrink, shared = share(shared - top), top
            shapes = [*(shape * shrink for shape in shapes), share(rival - top)]
        for habits, mix in (
            (slice(CALM, RESTLESS), SETTLED_SHAPES),
            (slice(RESTLESS, STAIRS), RESTLESS_SHAPES),
        ):
            mixed = sum(part * shape for part, shape in zip(mix, shapes, strict=False))
            scores[i, j, habits, :, column] = (shared + np.log(mixed)).T[:, None]
    return scores, flat


def _priors(widths: Array, lengths: Rows, memories: int, final: bool) -> tuple[Array, Array]:
    """Log priors: for a cut, (edges, habits, 1, charts); and for any cuts, (habits, memories, charts)."""
    tolls = (widths - np.log(lengths))[:, None, None] + np.log(RATES)[:, None, None]
    prior = (np.log(WEIGHTS)[:, None] + MEMORY_LOG_PRIOR[:memories])[..., None] + np.zeros(len(lengths))
    # Many faint changes are better called memory or wandering. So where cuts are cheap, they lose by being
    # vague, and a busy chart seldom has a long memory.
    tolls[:, [BUSY, STAIRS]] -= 2.5 * np.maximum(widths - 1, 0)[:, None, None] * final
    prior[BUSY] -= 4 * (MEMORIES[:memories, None] > 0.4)
    return tolls, prior


def _forward(scores: Array, tolls: Array) -> Array:
    """The evidence up to each edge but the last, given a cut there: (edges, habits, memories, charts)."""
    reach = np.zeros((len(tolls) - 1, *scores.shape[2:]))
    for edge in range(1, len(reach)):
        reach[edge] = log_sum(reach[:edge] + scores[:edge, edge]) + tolls[edge]
    return reach


def _sum_ways(
    scores: Array, tolls: Array, prior: Array, none: Array, final: bool
) -> tuple[Array, Mask, Array]:
    """Each edge's chance of being cut; the most plausible cuts; and the evidence for any, by memory."""
    size, count = len(tolls), len(none)
    chance, chosen, columns = np.zeros((size, count)), np.zeros((size, count), bool), np.arange(count)
    reach = _forward(scores, tolls)
    cut = log_sum(reach[1:] + scores[1:-1, -1]) + prior
    by_memory = log_sum(cut)
    some = log_sum(by_memory)
    if final:
        back = _forward(scores[::-1, ::-1].swapaxes(0, 1), tolls[::-1])[:0:-1]
        through = (reach[1:] + back - tolls[1:-1] + prior).reshape(size - 2, -1, count)
        chance[1:-1] = share(log_sum(through.swapaxes(0, 1)) - np.logaddexp(some, none))

    # From the end, go back each time to the cut that the most ways come through.
    habit, memory = np.divmod(cut.reshape(-1, count).argmax(axis=0), cut.shape[1])
    reach, edge = reach[:, habit, memory, columns], np.where(some > none - (0 if final else 2), size - 1, 0)
    ways = reach + scores[:-1, edge, habit, memory, columns]
    ways[0] = NEVER
    while (edge := np.where(edge > 0, ways.argmax(axis=0), 0)).any():
        chosen[edge, columns] = edge > 0
        ways = reach + scores[:-1, edge, habit, memory, columns]
    return chance, chosen, by_memory
