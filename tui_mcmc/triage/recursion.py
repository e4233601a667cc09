"""Every way of cutting a chart at some of its candidate cuts, summed by a forward and a backward pass."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array, Mask
from tui_mcmc.scenarios.segments import MEMORIES, MEMORY_LOG_PRIOR, SHAPE_PRIOR, Rows, Sums, fit
from tui_mcmc.triage.cuts import NEVER, SHORTEST, Cuts
from tui_mcmc.triage.wander import WANDER_PRIOR, log_sum, wandering

# A chart has one of three habits. It is calm; or busy, with many changes; or restless, and drifts throughout.
# Each has its own weight for no cut, and for k cuts at given rows of n, which is weight × (rate / n)^k.
UNCUT_WEIGHTS = np.array([0.8, 1e-9, 0.2])
WEIGHTS = np.array([0.4, 0.0003, 0.1])
RATES = np.array([0.35, 12.0, 0.3])
SHAPES = np.array(  # the chance that a segment is flat, sloped, curved or wandering
    [[0.93, 0.05, 0.015, 0.005], [0.93, 0.05, 0.015, 0.005], [0.1, 0.35, 0.15, 0.4]]
)
# Memory and many changes pass for each other, so a busy chart is seldom granted both.
MEMORY_LOG_PRIORS = MEMORY_LOG_PRIOR - np.outer([0, 4, 0], MEMORIES > 0.4)
ONE_CHANGE_ODDS = float(RATES @ WEIGHTS)
SLAB = 2048  # segments scored at a time, to stay in the cache
LONGEST_WANDER = 4  # in pieces between cuts; the whole chart may wander too


class Weighed(NamedTuple):
    """For each cut, and then for each of the block's charts."""

    chance: Array
    chosen: Mask  # the cuts of the most plausible way
    odds: Array  # log odds of any cut against none
    memory: Array
    drifting: Array  # the chance that the uncut chart is not flat


def weigh(sums: Sums, charts: Rows, cuts: Cuts, steepness: Array, *, final: bool) -> Weighed:
    """Weigh the `cuts` of `charts`. A first sifting does without the wandering shape and the cuts' chances."""
    counts, rank = np.bincount(cuts.chart, minlength=len(sums.lengths)), cuts.rank
    found = Weighed(np.zeros(len(rank)), np.zeros(len(rank), bool), *np.zeros((3, len(counts))))
    # Charts with about as many cuts go together. The spare places hold cuts that can never be taken.
    sizes = np.where(counts < 3, counts, 1 << np.frexp(counts - 1)[1])
    for size in np.unique(sizes[charts]).tolist():
        group, own = charts[sizes[charts] == size], np.flatnonzero(sizes[cuts.chart] == size)
        place = rank[own] + 1, np.searchsorted(group, cuts.chart[own])
        edges = np.tile(sums.lengths[group], (counts[group].max() + 2, 1))
        edges[0], edges[place] = 0, cuts.row[own]
        tolls = np.full(edges.shape, NEVER)
        tolls[place] = cuts.weight[own]
        scores, flat = _scores(sums, group, edges, final)
        uncut = scores[0, -1] + np.log(UNCUT_WEIGHTS)[:, None, None] + MEMORY_LOG_PRIOR[:, None]
        none = log_sum(log_sum(uncut))
        # The longest memory is a random walk, which is drift by another name.
        found.drifting[group] = 1 - np.exp(log_sum((flat + MEMORY_LOG_PRIOR[:, None])[:-1]) - none)
        found.odds[group], found.memory[group] = NEVER, _mean_memory(log_sum(uncut))
        if size:
            chance, chosen, found.odds[group], memory = _sum_ways(
                scores, tolls, sums.lengths[group], steepness[group], none, final
            )
            found.memory[group] = np.where(chosen.any(axis=0), memory, found.memory[group])
            found.chance[own], found.chosen[own] = chance[place], chosen[place]
    return found


@cache
def _pairs(edges: int) -> tuple[Rows, ...]:
    return np.triu_indices(edges, 1)


def _scores(sums: Sums, group: Rows, edges: Rows, wander: bool) -> tuple[Array, Array]:
    """The evidence between each two edges, (from, to, habits, memories, charts); and the flat uncut part."""
    size, phi, (froms, tos) = len(edges), MEMORIES[:, None], _pairs(len(edges))
    inner = edges < edges[-1]
    pairs, columns = np.nonzero(
        (edges[tos] - edges[froms] >= SHORTEST) & (inner[tos] | (tos == size - 1)[:, None])
    )
    scores = np.full((size, size, len(SHAPES), len(MEMORIES), len(group)), NEVER)
    flat, pieces = np.empty((len(MEMORIES), len(group))), inner.sum(axis=0)
    mixes = SHAPES / [*SHAPE_PRIOR, WANDER_PRIOR]
    for first in range(0, len(pairs), SLAB):
        pair, column = pairs[first : first + SLAB], columns[first : first + SLAB]
        i, j = froms[pair], tos[pair]
        chart, start, stop, whole = group[column], edges[i, column], edges[j, column], pair == size - 2
        shared, shapes = fit(sums, chart, start, stop, phi).weights()
        flat[:, column[whole]] = shared[:, whole] + np.log(
            shapes[0][:, whole] * (UNCUT_WEIGHTS @ mixes[:, 0])
        )
        if wander:
            k = np.flatnonzero(whole | (np.minimum(j, pieces[column]) - i <= LONGEST_WANDER))
            rival = np.full_like(shared, NEVER)
            rival[:, k] = wandering(sums, chart[k], start[k], stop[k], phi)
            top = np.maximum(shared, rival)
            shrink, shared = np.exp(np.maximum(shared - top, -200)), top
            shapes = [*(shape * shrink for shape in shapes), np.exp(np.maximum(rival - top, -200))]
        for habits in (slice(2), slice(2, 3)):
            mixed = sum(share * shape for share, shape in zip(mixes[habits][0], shapes, strict=False))
            scores[i, j, habits, :, column] = (shared + np.log(mixed)).T[:, None]
    return scores, flat


def _forward(scores: Array, tolls: Array) -> Array:
    """The evidence up to each edge, given a cut there: (edges, habits, memories, charts)."""
    reach = np.zeros((len(tolls) - 1, *scores.shape[2:]))
    for edge in range(1, len(reach)):
        reach[edge] = log_sum(reach[:edge] + scores[:edge, edge]) + tolls[edge]
    return reach


def _sum_ways(
    scores: Array, tolls: Array, lengths: Rows, steepness: Array, none: Array, final: bool
) -> tuple[Array, Mask, Array, Array]:
    """Each edge's chance of being cut, the most plausible cuts, the log odds of any, and their memory."""
    (size, count), columns = tolls.shape, np.arange(tolls.shape[1])
    chance, chosen = np.zeros((size, count)), np.zeros((size, count), bool)
    # On a staircase each level lies near the chart's line, and costs less than the score's wide prior charges.
    refund = np.log(np.clip(steepness, 1, 8)) * np.array([0, 1, 0])[:, None, None]
    prior = (np.log(WEIGHTS)[:, None] + MEMORY_LOG_PRIORS)[..., None] - 2 * refund
    # Many faint changes are better called wandering, so a busy chart gains nothing from a cut's vagueness.
    vague = 2.5 * np.maximum(tolls - 1, 0) * final
    tolls = (tolls - np.log(lengths))[:, None, None] + np.log(RATES)[:, None, None] + refund
    tolls[:, 1] -= vague[:, None]
    reach = _forward(scores, tolls)
    cut = (log_sum(reach[1:] + scores[1:-1, -1]) + prior).reshape(-1, count)
    some = log_sum(cut)
    if final:
        back = _forward(scores[::-1, ::-1].swapaxes(0, 1), tolls[::-1])[:0:-1]
        through = reach[1:] + back - tolls[1:-1] + prior - np.logaddexp(some, none)
        chance[1:-1] = np.exp(log_sum(through.reshape(size - 2, -1, count).swapaxes(0, 1)).clip(-200, 0))

    habit, memory = np.divmod(cut.argmax(axis=0), len(MEMORIES))
    reach, edge = reach[:, habit, memory, columns], np.where(some > none - (0 if final else 2), size - 1, 0)
    ways = reach + scores[:-1, edge, habit, memory, columns]
    ways[0] = NEVER
    while (edge := np.where(edge > 0, ways.argmax(axis=0), 0)).any():
        chosen[edge, columns] = edge > 0
        ways = reach + scores[:-1, edge, habit, memory, columns]
    return chance, chosen, some - none, _mean_memory(log_sum(cut.reshape(-1, len(MEMORIES), count)))


def _mean_memory(scores: Array) -> Array:
    """From (memories, charts) log evidence."""
    weights = np.exp(np.maximum(scores - scores.max(axis=0), -200))
    return sum(weights * MEMORIES[:, None]) / sum(weights)
