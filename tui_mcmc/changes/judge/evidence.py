"""The evidence for steps at given rows, against every background at once.

Given a background, the steps' heights are a weighted regression on the chart's cosines. The weakest step is
dropped again and again until none is left, and the sets met on the way share the chance between them.
Arrays here are (..., backgrounds, charts), and all the charts have one length and one number of cuts.
"""

from math import lgamma, log
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.backgrounds import Backgrounds, backgrounds
from tui_mcmc.changes.model.cosines import cosines, step_size, steps_at
from tui_mcmc.changes.model.priors import (
    SHORTEST,
    STAIR_BY_STAIR,
    STAIR_EVENNESS,
    STAIR_HEIGHTS,
    View,
)
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.search.cuts import log_sum, share
from tui_mcmc.core.arrays import Array, Mask

RIDGE = 1e-9  # so that two cuts on one row can be solved for
DIGITS = 1e-14  # of a sum of squares, under which a misfit is only rounding


class Weighed(NamedTuple):
    chance: Array  # (charts, cuts)
    p_any: Array
    memory: Array  # these three are means over the backgrounds
    corner: Array
    drifting: Array
    next_row: Array  # where one more step would explain the most
    next_clarity: Array  # its z²
    next_breadth: Array  # the log of how many rows it stands for


class StepSet(NamedTuple):
    """Some of the steps, fitted together. Heights are in standard deviations of the fresh noise."""

    members: Mask  # (cuts, 1, charts)
    heights: Array
    doubts: Array  # the variance of each height
    fitness: Array  # the log likelihood, with the noise's size and the trends integrated out
    volume: Array  # the log of how much room the data leaves the heights


def weigh(
    values: Array, rows: Rows, breadth: Array, grain: Array, temper: Array, view: View, searched: bool
) -> Weighed:
    """`rows` and `breadth` are (charts, cuts). `temper` is the share of the evidence that is believed."""
    count, n = values.shape
    rivals = backgrounds(n, view.backgrounds)
    columns = [*rivals.trends[:, None], *steps_at(rows.T, n), cosines(values)]
    products = _products(rivals, columns, grain)
    sets = _sets(products, rivals, n, temper)
    scores = np.array([temper * one.fitness + _prior(one, rows, breadth, rivals, n, view) for one in sets])
    scores += rivals.log_prior[:, None]

    by_set = log_sum(scores.swapaxes(0, 1))
    whole = log_sum(by_set)
    by_set, by_background = share(by_set - whole), np.ascontiguousarray(share(log_sum(scores) - whole).T)
    chance = np.add.reduce([own * one.members[:, 0] for own, one in zip(by_set, sets, strict=True)]).T
    means = ((by_background * figure).sum(axis=1) for figure in (rivals.memory, rivals.corner, rivals.drifts))
    best, further = by_background.argmax(axis=1), np.zeros((3, count))
    # In white noise, a search will have missed nothing.
    k = np.flatnonzero((rivals.memory[best] > 0) | rivals.drifts[best] | (not searched))
    if len(k):
        own = [column[k] if len(column) == count else column for column in columns]
        further[:, k] = _further(rivals, own, products[:, :, best[k], k], best[k], rows[k], chance[k] > 0.5)
    return Weighed(np.minimum(chance, 1), 1 - by_set[-1], *means, *further)


def _products(rivals: Backgrounds, columns: list[Array], grain: Array) -> Array:
    """Each column times each, under each background's weights, with the trends' priors on the diagonal."""
    size, count = len(columns), len(grain)
    first, second = np.triu_indices(size)
    bands = np.empty((count, len(first), len(rivals.starts)))
    for pair, (i, j) in enumerate(zip(first, second, strict=True)):
        bands[:, pair] = np.add.reduceat(columns[i] * columns[j], rivals.starts, axis=1)
    bands[:, -1] += grain[:, None] * rivals.sizes
    table = np.empty((size, size, len(rivals.costs), count))
    table[first, second] = table[second, first] = (bands @ rivals.weights.T).transpose(1, 2, 0)
    trends, steps = np.split(np.arange(size - 1), [len(rivals.trends)])
    table[trends, trends] += rivals.stiffness[..., None]
    table[steps, steps] *= 1 + RIDGE
    return table


def _sets(table: Array, rivals: Backgrounds, n: int, temper: Array) -> list[StepSet]:
    """From all the steps to none."""
    least, base, volume = table[-1, -1] * DIGITS, -rivals.costs[:, None], np.zeros(table.shape[2:])
    for _ in rivals.trends:
        base = base - np.log(table[0, 0]) / 2
        table = table[1:, 1:] - table[1:, :1] * (table[:1, 1:] / table[0, 0])
    cuts, charts = np.arange(len(table) - 1), np.arange(table.shape[-1])
    for cut in cuts:  # Goodnight's sweep, which leaves the heights and minus their covariance
        column, top = table[cut].copy(), table[cut, cut].copy()
        table -= column[:, None] * (column / top)
        table[cut] = table[:, cut] = column / top
        table[cut, cut], volume = -1 / top, volume - np.log(np.abs(top)) / 2

    sets, members = [], np.ones((len(cuts), 1, len(charts)), bool)
    while True:
        misfit = np.maximum(table[-1, -1], least)
        heights, doubts = table[-1, :-1] * np.sqrt((n - 1) / misfit), np.abs(table[cuts, cuts]) + ~members
        sets.append(StepSet(members, heights, doubts, base - (n - 1) / 2 * np.log(misfit), volume))
        if len(sets) > len(cuts):
            return sets
        likeliest = (temper * sets[-1].fitness + volume + rivals.log_prior[:, None]).argmax(axis=0)
        weakest = np.where(members, heights**2 / doubts, np.inf)[:, likeliest, charts].argmin(axis=0)
        column = np.ascontiguousarray(np.moveaxis(table[weakest, :, :, charts], 0, -1))
        top = column[weakest, :, charts].T
        table -= column[:, None] * (column / top)
        members, volume = members & (cuts[:, None, None] != weakest), volume - np.log(np.abs(top)) / 2


def _prior(steps: StepSet, rows: Rows, breadth: Array, rivals: Backgrounds, n: int, view: View) -> Array:
    """The log prior of so many steps, near these rows and of about these heights, beside that of none."""
    members, many = steps.members, int(steps.members[:, 0, 0].sum())
    if not many:
        return np.zeros(steps.fitness.shape)
    so_many = lgamma(many) + lgamma(1 + view.reluctance) - lgamma(many + view.reluctance)
    so_many += log(view.odds * (1 + (view.short / n) ** 2))
    placed = lgamma(many + 1) - many * log(n) + sum(members[:, 0] * breadth.T)
    # A chart's steps tend to be of a size, so their scale is learnt. Its prior is worth two steps.
    scale = rivals.height[:, None] ** 2
    learnt = scale
    if many > 1:
        learnt = scale * np.exp(sum(members * np.log(np.maximum(steps.heights**2 / scale, 1))) / (many + 2))
    heights = sum(members * _cauchy(steps.heights, learnt + steps.doubts))
    if view.stairs and many > 1:
        mean = np.add.reduce(members * steps.heights) / many
        doubts = (mean * STAIR_HEIGHTS) ** 2 + steps.doubts
        alike = -sum(members * (np.log(doubts) + (steps.heights - mean) ** 2 / doubts)) / 2
        alike += _cauchy(mean, scale) + np.log(sum(members * doubts)) / 2 - log(many)
        treads = np.diff(rows[members[:, 0].T].reshape(-1, many), prepend=0, append=n).clip(1) / n
        even = lgamma(STAIR_EVENNESS * (many + 1)) - (many + 1) * lgamma(STAIR_EVENNESS) - lgamma(many + 1)
        even += (STAIR_EVENNESS - 1) * np.log(treads).sum(axis=1)
        heights = np.logaddexp(heights, alike + even + log(view.stairs * STAIR_BY_STAIR ** (many - 1)))
    return so_many + log(view.restless) * rivals.restless[:, None] + placed + heights + steps.volume


def _cauchy(height: Array, variance: Array) -> Array:
    """The log of √(2π) times its density, which is nearly level over the little that the data leaves open."""
    return np.log(2 / np.pi * variance / (variance + height**2) ** 2) / 2


def _further(
    rivals: Backgrounds, columns: list[Array], products: Array, best: Rows, rows: Rows, taken: Mask
) -> tuple[Rows, Array, Array]:
    """The plainest step in what the `taken` ones leave, under each chart's `best` background."""
    count, n = len(best), columns[0].shape[1] + 1
    products, used = (
        products.transpose(2, 0, 1),
        np.hstack([np.ones((count, len(rivals.trends)), bool), taken]),
    )
    normal = np.where(used[:, None] & used[..., None], products[:, :-1, :-1], np.eye(used.shape[1]))
    pulls, total = products[:, -1, :-1] * used, products[:, -1, -1]
    sizes = np.linalg.solve(normal, pulls[..., None])
    rest = columns[-1] - sum(map(np.multiply, sizes.swapaxes(0, 1), columns))
    misfit = np.maximum(total - (sizes[..., 0] * pulls).sum(axis=1), total * DIGITS)

    weighted = np.repeat(rivals.weights[best], rivals.sizes, axis=1) * step_size(n)
    padded = np.zeros((count, 2 * n))
    padded[:, 1:n] = weighted * rest
    pull = np.fft.rfft(padded).imag[:, :n]
    padded[:, 1:n] = weighted * step_size(n)
    echo = np.fft.rfft(padded[:, :n]).real
    precision = (echo[:, :1] - np.hstack([echo, echo[:, (n - 1) // 2 : 0 : -1]])) / 2
    clarity = pull**2 / (precision + 1e-30) * (n / misfit)[:, None]

    chart, cut = np.nonzero(taken)
    clarity[:, :SHORTEST] = clarity[:, n - SHORTEST + 1 :] = 0
    clarity[chart[:, None], (rows[chart, cut, None] + np.arange(1 - SHORTEST, SHORTEST)).clip(0, n - 1)] = 0
    top = clarity.max(axis=1)
    return clarity.argmax(axis=1), top, np.log(share((clarity - top[:, None]) / 2).sum(axis=1))
