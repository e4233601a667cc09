"""A second look at each uncut chart that drifts, for a jump that the drift carries on through.

A cut starts everything afresh, so it pays twice for the slope, the wandering and the spread. A jump pays
only for its row and its height. Noise and drift are both independent from cosine to cosine, so that is where
a chart is weighed, with and without its best jump, under each of many spectra.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.random_walk import SHORTEST_WANDER
from tui_mcmc.changes.model.segments import MEMORIES, MEMORY_LOG_PRIOR, Rows, Sums
from tui_mcmc.changes.search.cuts import SHORTEST, Cuts, chance_of, joined, log_sum, share
from tui_mcmc.changes.search.refine import Settled
from tui_mcmc.core.arrays import Array

JUMP_ODDS = 0.15
JUMP_VARIANCE = 16.0  # in units of the noise's
BANDS = 24
SLOW = slice(3, -1)  # of the memories
LAYERS = 2.0 ** np.arange(-2, 3)  # the variance of slow noise, over that of the white noise on it


class Spectra(NamedTuple):
    """What noise and drift might be in a chart of one length. Each is constant over a band of cosines."""

    starts: Rows  # each band's first cosine
    sizes: Rows
    weights: Array  # (spectra, bands): one over the power
    costs: Array  # in log prior × evidence
    trends: Array  # (2, 1, cosines): a slope and a curve, which no spectrum correlates
    stiffness: Array  # (2, spectra, 1): the prior precision of each

    def weighed(self, products: Array) -> Array:
        """(..., charts, cosines) summed under each spectrum's weights: (..., spectra, charts)."""
        bands = np.add.reduceat(products, self.starts, axis=-1)
        return (self.weights @ bands[..., None])[..., 0].swapaxes(-1, -2)  # a product for each chart alone


def with_jumps(sums: Sums, settled: Settled, off_line: Array, temper: Array) -> Settled:
    """`off_line` is each chart's sum of squares about its straight line."""
    uncut = settled.cuts.counts(sums.lengths) == 0
    moving = (settled.drifting > 0.5) | (settled.memory > 0.5)
    crooked = off_line / sums.noise > sums.lengths + 1.5 * np.sqrt(sums.lengths)  # more than white noise is
    charts = np.flatnonzero(uncut & moving & crooked & (sums.lengths >= SHORTEST_WANDER))
    rows, gains = np.zeros(len(charts), np.intp), np.zeros(len(charts))
    for n in set(sums.lengths[charts].tolist()):
        k = sums.lengths[charts] == n
        rows[k], gains[k] = _best_jump(sums.values[charts[k], :n], sums.grain[charts[k]], temper[charts[k]])
    chance, p_cut = chance_of(gains + np.log(JUMP_ODDS)), settled.p_cut.copy()
    p_cut[charts] = np.maximum(p_cut[charts], chance)
    found = Cuts(charts, rows, p_cut[charts]).where(chance > 0.5)
    return settled._replace(cuts=joined(settled.cuts, found), p_cut=p_cut)


def _best_jump(values: Array, grain: Array, temper: Array) -> tuple[Rows, Array]:
    """Each chart's likeliest row for a jump, and the log Bayes factor for one."""
    n = values.shape[1]
    spectra, x = _spectra(n), _cosines(values)
    norms = spectra.weighed(spectra.trends**2) + spectra.stiffness
    leans = spectra.weighed(x * spectra.trends) / norms
    misfit = spectra.weighed(x * x + grain[:, None]) - (leans**2 * norms).sum(axis=0)
    costs = spectra.costs[:, None] + np.log(norms).sum(axis=0) / 2

    without = -(n - 2) / 2 * np.log(misfit) - costs
    best, charts = without.argmax(axis=0), np.arange(len(x))
    weights = np.repeat(spectra.weights[best], spectra.sizes, axis=1)
    rest = x - (leans[:, best, charts, None] * spectra.trends).sum(axis=0)
    scores = _clarity(rest, weights) * (n / 2 / misfit[best, charts])[:, None]
    row = SHORTEST + scores.argmax(axis=1)
    # Where another row stands out farther than normal noise would, jumps are this chart's habit.
    elsewhere = np.abs(np.arange(SHORTEST, n - SHORTEST + 1) - row[:, None]) > n / 8
    excess = np.maximum((scores * elsewhere).max(axis=1) / (np.log(n) - 1), 1)
    temper = np.minimum(temper, excess**-2)
    breadth = share(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)

    jump = _step(n) * np.sin(np.pi / n * np.arange(1, n) * row[:, None])
    overlaps = spectra.weighed(jump * spectra.trends)
    pull = spectra.weighed(jump * x) - (overlaps * leans).sum(axis=0)
    precision = spectra.weighed(jump * jump) - (overlaps**2 / norms).sum(axis=0) + 1 / JUMP_VARIANCE
    gain = -(n - 2) / 2 * np.log1p(-(pull**2) / precision / misfit)
    having = temper * (without + gain) - np.log(precision * JUMP_VARIANCE) / 2
    return row, log_sum(having) - log_sum(temper * without) + np.log(breadth / n)


def _clarity(x: Array, weights: Array) -> Array:
    """How much of the misfit a jump would explain, at each row that may have one."""
    n = x.shape[1] + 1
    step, rows = _step(n), slice(SHORTEST, n - SHORTEST + 1)
    pull = np.fft.rfft(np.pad(weights * step * x, ((0, 0), (1, n)))).imag
    echo = np.fft.rfft(np.pad(weights * step**2, ((0, 0), (1, 0)))).real
    echo = np.hstack([echo, echo[:, (n - 1) // 2 : 0 : -1]])
    return pull[:, rows] ** 2 / ((echo[:, :1] - echo[:, rows]) / 2 + 1 / JUMP_VARIANCE)


def _cosines(values: Array) -> Array:
    """The orthonormal cosine transform of each row, less its level."""
    n = values.shape[1]
    return -_step(n) * np.fft.rfft(np.diff(values, prepend=values[:, :1]), 2 * n).imag[:, 1:n]


def _step(n: int) -> Array:
    """Cosine k of a unit step at row r is this times sin(πkr/n)."""
    return -((2 * n) ** -0.5) / np.sin(np.pi / 2 / n * np.arange(1, n))


@lru_cache(maxsize=256)
def _spectra(n: int) -> Spectra:
    """AR(1) noise under a rough or a smooth drift, which sinks below it at some cosine: the corner. Or else
    white noise over AR(1) noise that is slow.
    """
    edges = np.unique(np.append(np.geomspace(1, n, BANDS), np.linspace(1, n, 9)).round().astype(np.intp))
    k, sizes = np.sqrt(edges[:-1] * (edges[1:] - 1)), np.diff(edges)
    phi, corners = MEMORIES[:, None, None], 2.0 ** np.arange(-1, np.log2(n) - 1)[:, None]
    noise = 1 / (1 + phi**2 - 2 * phi * np.cos(np.pi * k / n))
    drift = np.vstack([(corners / k) ** 2, (corners / k) ** 6])
    drifts = (noise + noise[..., :1] * drift).reshape(-1, len(k))
    layers = (1 + (noise * (1 - phi**2))[SLOW] * LAYERS[:, None]).reshape(-1, len(k))
    prior = np.repeat(np.exp(MEMORY_LOG_PRIOR) / len(drift), len(drift))
    prior = np.append(prior, np.full(len(layers), 0.25 / len(layers)))
    power = np.vstack([drifts, layers])
    # A smooth drift need not end as it began. Cosines follow that poorly, so it has a curve of its own.
    bends = np.vstack([0 * corners, (corners / 2) ** 6 * 30 / n])
    bends = np.append(noise[..., :1] * bends, np.zeros(len(layers))) + 1e-9
    costs = np.log(power) @ sizes / 2 + np.log(bends) / 2 - np.log(prior)
    trends = _cosines(np.linspace(-1, 1, n) ** np.array([[1], [2]]))[:, None]
    return Spectra(
        edges[:-1] - 1, sizes, 1 / power, costs, trends, np.stack([0 * bends, 1 / bends])[..., None]
    )
