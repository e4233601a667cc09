"""The evidence for steps at given rows, against every background at once.

Given a background, the heights of the steps are a weighted regression on the chart's cosines. The weakest step
is dropped again and again until none is left, and the sets met on the way share the chance between them.
Arrays here are (..., backgrounds, charts), and all the charts have one length and one number of cuts.
"""

from math import lgamma
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.backgrounds import Backgrounds, backgrounds, cosines, step_size, steps_at
from tui_mcmc.changes.model.priors import HEIGHT, View
from tui_mcmc.changes.model.segments import Rows
from tui_mcmc.changes.search.cuts import SHORTEST, log_sum, share
from tui_mcmc.core.arrays import Array

RIDGE = 1e-9  # so that two cuts on one row can be solved for


class Weighed(NamedTuple):
    chance: Array  # (charts, cuts)
    p_any: Array
    memory: Array  # these three are means over the backgrounds
    corner: Array
    drifting: Array
    next_row: Rows  # where one more step would explain the most
    next_clarity: Array  # its z²
    next_breadth: Array  # the log of how many rows it stands for


def weigh(values: Array, rows: Rows, breadth: Array, grain: Array, temper: Array, view: View) -> Weighed:
    """`rows` and `breadth` are (charts, cuts). `temper` is the share of the evidence that is believed."""
    (count, n), cuts = values.shape, rows.shape[1]
    rivals = backgrounds(n, tuple(view.backgrounds.items()))
    trends = np.broadcast_to(rivals.trends[:, None], (len(rivals.trends), count, n - 1))
    columns = [*trends, *steps_at(rows.T, n), cosines(values)]
    products = _products(rivals, columns, grain)
    table, base = products.copy(), -rivals.costs[:, None]
    for pivot in range(len(rivals.trends)):
        base = base - np.log(table[0, 0]) / 2
        table = table[1:, 1:] - table[1:, :1] * (table[:1, 1:] / table[0, 0])
    scores, kept = _sets(table, base, rivals.spread[:, None], n, temper)

    sizes = np.arange(cuts, -1, -1)
    prior = np.log(view.odds * view.another ** (sizes - 1.0) / float(n) ** sizes) + [lgamma(k + 1) for k in sizes]
    prior[-1] = 0
    scores += (prior[:, None] + (kept * breadth.T).sum(axis=1))[:, None]
    joint = share(scores - log_sum(scores.reshape(-1, count)))  # (sets, backgrounds, charts)
    by_set = log_sum(scores.swapaxes(0, 1))
    by_set = share(by_set - log_sum(by_set))
    chance = sum(own * members for own, members in zip(by_set, kept, strict=True))
    by_background = np.ascontiguousarray(sum(joint).T)
    means = ((by_background * figure).sum(axis=1) for figure in (rivals.memory, rivals.corner, rivals.drifts))

    best, charts = by_background.argmax(axis=1), np.arange(count)
    further = _further(rivals, columns, products[:, :, best, charts], best, rows, chance.T > 0.5)
    return Weighed(chance.T, 1 - by_set[-1], *means, *further)


def _products(rivals: Backgrounds, columns: list[Array], grain: Array) -> Array:
    """Each column times each, under each background's weights, with the priors on the diagonal."""
    size, count = len(columns), len(grain)
    first, second = np.triu_indices(size)
    bands = np.empty((count, len(first), len(rivals.starts)))
    for pair, (i, j) in enumerate(zip(first, second, strict=True)):
        bands[:, pair] = np.add.reduceat(columns[i] * columns[j], rivals.starts, axis=1)
    bands[:, -1] += grain[:, None] * rivals.sizes
    table = np.empty((size, size, len(rivals.costs), count))
    table[first, second] = table[second, first] = (bands @ rivals.weights.T).transpose(1, 2, 0)
    trends, steps = np.arange(len(rivals.trends)), np.arange(len(rivals.trends), size - 1)
    table[trends, trends] += rivals.stiffness[..., None]
    table[steps, steps] *= 1 + RIDGE
    return table


def _sets(table: Array, base: Array, spread: Array, n: int, temper: Array) -> tuple[Array, Array]:
    """The log evidence for each set, from all the steps to none; and its members, (sets, cuts, charts)."""
    cuts, charts = len(table) - 1, np.arange(table.shape[-1])
    least, volume, diagonal = table[-1, -1] * 1e-14, np.zeros(()), np.arange(cuts)
    for pivot in range(cuts):  # Goodnight's sweep: it leaves the heights, and minus their covariance
        column, top = table[pivot].copy(), table[pivot, pivot].copy()
        volume = volume - np.log(top)
        table -= column[:, None] * (column / top)
        table[pivot] = table[:, pivot] = column / top
        table[pivot, pivot] = -1 / top

    scores, kept = np.empty((cuts + 1, *base.shape)), np.ones((cuts + 1, cuts, len(charts)), bool)
    for turn in range(cuts + 1):
        misfit, own = np.maximum(table[-1, -1], least), kept[turn][:, None]
        squares, doubts = table[-1, :-1] ** 2 * ((n - 1) / misfit), np.abs(table[diagonal, diagonal]) + ~own
        # Each height has a Cauchy prior, taken as level over the little that the data leaves in doubt.
        scale = (HEIGHT * spread) ** 2 + doubts
        heights = sum(own * np.log(2 / np.pi * scale / (scale + squares) ** 2), volume) / 2
        scores[turn] = temper * (base - (n - 1) / 2 * np.log(misfit)) + heights
        if turn < cuts:
            likeliest = scores[turn].argmax(axis=0)
            weakest = np.where(own, squares / doubts, np.inf)[:, likeliest, charts].argmin(axis=0)
            kept[turn + 1 :, weakest, charts] = False
            column = np.ascontiguousarray(np.moveaxis(table[weakest, :, :, charts], 0, -1))
            top = column[weakest, :, charts].T
            volume = volume - np.log(np.abs(top))
            table -= column[:, None] * (column / top)
    return scores, kept


def _further(
    rivals: Backgrounds, columns: list[Array], products: Array, best: Rows, rows: Rows, taken: Array
) -> tuple[Rows, Array, Array]:
    """The plainest step in what the `taken` ones leave, under each chart's `best` background."""
    count, n = len(best), columns[0].shape[1] + 1
    products, used = products.transpose(2, 0, 1), np.hstack([np.ones((count, len(rivals.trends)), bool), taken])
    normal = np.where(used[:, None] & used[..., None], products[:, :-1, :-1], np.eye(used.shape[1]))
    sizes = np.linalg.solve(normal, (products[:, -1, :-1] * used)[..., None])
    rest = columns[-1] - sum(size * column for size, column in zip(sizes.swapaxes(0, 1), columns, strict=False))
    misfit = products[:, -1, -1] - (sizes[..., 0] * products[:, -1, :-1]).sum(axis=1)

    weighted, inner = np.repeat(rivals.weights[best], rivals.sizes, axis=1) * step_size(n), slice(1, n)
    padded = np.zeros((count, 2 * n))
    padded[:, inner] = weighted * rest
    pull = np.fft.rfft(padded).imag[:, :n]
    padded[:, inner] = weighted * step_size(n)
    echo = np.fft.rfft(padded[:, :n]).real
    precision = (echo[:, :1] - np.hstack([echo, echo[:, (n - 1) // 2 : 0 : -1]])) / 2
    clarity = pull**2 / (precision + 1e-300) * (n / np.maximum(misfit, products[:, -1, -1] * 1e-14))[:, None]
    clarity[:, :SHORTEST] = clarity[:, n - SHORTEST + 1 :] = 0
    chart, cut = np.nonzero(taken)
    clarity[chart[:, None], (rows[chart, cut, None] + np.arange(1 - SHORTEST, SHORTEST)).clip(0, n - 1)] = 0
    top = clarity.max(axis=1)
    return clarity.argmax(axis=1), top, np.log(share((clarity - top[:, None]) / 2).sum(axis=1))
