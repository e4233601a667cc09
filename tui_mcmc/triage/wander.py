"""A fourth shape of segment: one that wanders, as a random walk does or more smoothly.

Without this rival, anything that a parabola cannot follow would be cut into steps. The wander is a slope plus
cosines with a normal prior. Cosines are all but independent under AR(1) noise, so each is integrated out alone.
"""

from functools import cache

import numpy as np

from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.segments import Fit, Rows, Sums

WANDER_PRIOR = 0.02
FEWEST_BINS = 64
ROWS_A_BIN = 16  # at most


def wandering(sums: Sums, chart: Rows, start: Rows, stop: Rows, phi: Array, found: Fit) -> Array:
    """Log prior × evidence, (memories, segments). `phi` is (memories, 1), and `found` fits the same segments."""
    evidence = np.empty_like(found.constant)
    all_bins = FEWEST_BINS << np.ceil(np.log2(np.maximum(found.length / ROWS_A_BIN / FEWEST_BINS, 1))).astype(
        int
    )
    for bins in np.unique(all_bins).tolist():
        these = np.flatnonzero(all_bins == bins)
        n, temper = found.length[these], found.temper[these]
        kept, cost = _spectra(bins)
        slope = found.pulls[1][0, these] / found.precisions[1][0, these]
        power = _power(sums, chart[these], start[these], n, slope, bins)
        slow = np.einsum("sk,ck->sc", kept, power)[:, None]
        quick = np.einsum("sk,ck->sc", kept * (np.pi * np.arange(1, power.shape[1] + 1)) ** 2, power) / n**2
        misfit = found.misfits[1][:, these]
        misfit = np.maximum(misfit - (1 - phi) ** 2 * slow - phi * quick[:, None], misfit / 50)
        rate = found.prior_rate[:, these] + temper / 2 * np.maximum(misfit, 0)
        evidence[:, these] = log_sum(-found.shape[these] * np.log(rate) - cost[:, None, None])
    return evidence + found.constant + np.log(WANDER_PRIOR * found.thrift(0) * found.thrift(1))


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
    running = (sums.totals[0].take(at) - sums.totals[0].take(first)) / sums.unit
    running += (edges - whole) * sums.values.take(at)
    running -= running[:, -1:] * share + (slope * n**2 / 2)[:, None] * (share * (share - 1))
    # By parts, the cosine transform of the values is k·π times the sine transform of their running total.
    k = np.arange(1, bins * 3 // 8 + 1)
    sines = np.fft.rfft(running, 2 * bins).imag[:, k]
    return (sines * (np.pi * k / bins)) ** 2 * (2 / n[:, None])


@cache
def _spectra(bins: int) -> tuple[Array, Array]:
    """For each prior spectrum, the share of each cosine's power that it explains, and its cost in log evidence."""
    k = np.arange(1, bins * 3 // 8 + 1)
    corners = 2.0 ** np.arange(1, np.log2(len(k)))[:, None]  # where the wander sinks below the noise
    gain = np.concatenate([(corners / k) ** 2, (corners / k) ** 6])
    return gain / (1 + gain), np.log1p(gain).sum(axis=1) / 2 + np.log(len(gain))
