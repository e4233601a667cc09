"""A fourth shape of segment: one that wanders, as a random walk does or more smoothly.

Without this rival, anything that a parabola cannot follow would be cut into steps. The wander is a slope plus
cosines with a normal prior. Cosines are all but independent under AR(1) noise, so each is integrated out alone.
"""

from functools import cache

import numpy as np

from tui_mcmc.sampling.target import Array, Mask
from tui_mcmc.scenarios.segments import Rows, Sums, Term, fit
from tui_mcmc.triage.cuts import NEVER

WANDER_PRIOR = 0.05
SMOOTH = (
    (100, 1.5),
    (100, 2.5),
    (100, 4),
    (3000, 1.5),
    (3000, 3),
)  # height over the noise, and reach in cosines
SHORTEST_WANDER = 24
FEWEST_BINS = 64
ROWS_A_BIN = 16  # at most


def wandering(sums: Sums, chart: Rows, start: Rows, stop: Rows, phi: Array) -> Array:
    """Log prior × evidence, as (memories, segments). `phi` broadcasts to that."""
    found = fit(sums, chart, start, stop, phi)
    evidence, phi = np.full_like(found.constant, NEVER), np.broadcast_to(phi, found.constant.shape)
    doublings = np.ceil(np.log2(np.maximum(found.length / ROWS_A_BIN / FEWEST_BINS, 1))).astype(int)
    all_bins = (FEWEST_BINS << doublings) * (found.length >= SHORTEST_WANDER)
    for bins in np.unique(all_bins[all_bins > 0]).tolist():
        these = np.flatnonzero(all_bins == bins)
        n, temper = found.length[these], found.temper[these]
        kept, cost, tilted = _spectra(bins)
        level, slope = (
            Term(*(np.broadcast_to(x, phi.shape)[:, these] for x in term)) for term in found.terms[:2]
        )
        power = _power(sums, chart[these], start[these], n, slope.size[0], bins)
        slow = np.einsum("sk,ck->sc", kept[:, 1:], power)[:, None]
        waves = (np.pi * np.arange(1, power.shape[1] + 1)) ** 2
        quick = np.einsum("sk,ck->sc", kept[:, 1:] * waves, power)[:, None] / n**2
        misfit = slope.misfit - (1 - phi[:, these]) ** 2 * slow - phi[:, these] * quick
        misfit = np.maximum(misfit, slope.misfit / 200) + (1 - kept[:, :1, None]) * (
            level.misfit - slope.misfit
        )
        rate = found.prior_rate[:, these] + temper / 2 * np.maximum(misfit, 0)
        cost = cost[:, None, None] - tilted[:, None, None] * np.log(slope.thrift)
        evidence[:, these] = log_sum(-found.shape[these] * np.log(rate) - cost)
    return evidence + found.constant + np.log(WANDER_PRIOR * found.terms[0].thrift)


def log_sum(logs: Array) -> Array:
    """log Σ exp along the first axis."""
    top = logs.max(axis=0)
    return top + np.log(np.exp(np.maximum(logs - top, -200)).sum(axis=0))


def _power(sums: Sums, chart: Rows, start: Rows, n: Array, slope: Array, bins: int) -> Array:
    """The squared size of each slow cosine in each segment, once its slope is out: (segments, cosines)."""
    share = np.arange(bins + 1) / bins
    edges = n[:, None] * share
    whole = edges.astype(np.intp)
    first = (chart * (sums.width + 1) + start)[:, None]
    at = first + whole
    running = sums.between(0, first, at)
    running += (edges - whole) * sums.values.take(at)
    running -= running[:, -1:] * share + (slope * n**2 / 2)[:, None] * (share * (share - 1))
    # By parts, the cosine transform of the values is k·π times the sine transform of their running total.
    k = np.arange(1, bins * 3 // 8 + 1)
    sines = np.fft.rfft(running, 2 * bins).imag[:, k]
    return (sines * (np.pi * k / bins)) ** 2 * (2 / n[:, None])


@cache
def _spectra(bins: int) -> tuple[Array, Array, Mask]:
    """The priors on offer. For each: the share that it explains of the slope and of each cosine; its cost in
    log evidence; and whether its slope is as free as any segment's, and costs as much.
    """
    k = np.maximum(np.arange(bins * 3 // 8 + 1), 0.8)
    corners = 2.0 ** np.arange(1, np.log2(len(k)))[:, None]  # where a random walk sinks below the noise
    walks = (corners / k) ** 2
    smooth = [height * np.exp(-((k / reach) ** 2)) + (reach / k) ** 4 for height, reach in SMOOTH]
    gain = np.vstack([walks, walks[1:], *smooth])
    tilted = np.arange(len(gain)) >= len(walks)
    prior = np.where(tilted, 0.5 / tilted.sum(), 0.5 / len(walks))
    kept = gain / (1 + gain)
    gain[tilted, 0], kept[tilted, 0] = 0, 1
    return kept, np.log1p(gain).sum(axis=1) / 2 - np.log(prior), tilted
