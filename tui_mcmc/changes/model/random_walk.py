"""A fourth shape of segment: one that wanders, as a random walk does or more smoothly.

Without this rival, whatever a parabola cannot follow would be cut into steps. The wander is a slope plus
cosines with a normal prior. Under AR(1) noise they are all but independent, so each is integrated out alone.
"""

from functools import cache

import numpy as np

from tui_mcmc.changes.model.segments import Fit, Rows, Sums
from tui_mcmc.changes.search.cuts import NEVER, log_sum
from tui_mcmc.core.arrays import Array, Mask

WANDER_PRIOR = 0.05
SMOOTH = (100, 1.5), (100, 2.5), (100, 4), (3000, 1.5), (3000, 3)  # power over the noise; reach in cosines
SHORTEST_WANDER = 24
FEWEST_BINS = 64
ROWS_A_BIN = 8, 3  # at most: in most charts, and in rugged ones


def wandering(sums: Sums, chart: Rows, start: Rows, fitted: Fit, phi: Array, allowed: Mask) -> Array:
    """Log prior × evidence for the `allowed` segments of a fit, as (memories, segments)."""
    level, slope = fitted.terms[:2]
    evidence, phi = np.full_like(fitted.constant, NEVER), np.broadcast_to(phi, fitted.constant.shape)
    wanted = fitted.length / np.take(ROWS_A_BIN, sums.rugged[chart])
    doublings = np.ceil(np.log2(np.maximum(wanted / FEWEST_BINS, 1))).astype(int)
    all_bins = (FEWEST_BINS << doublings) * (allowed & (fitted.length >= SHORTEST_WANDER))
    tilt, log_thrift = level.misfit - slope.misfit, np.log(slope.thrift)
    for bins in set(all_bins.tolist()) - {0}:
        k = np.flatnonzero(all_bins == bins)
        n, left, (kept, cost, tilted) = fitted.length[k], slope.misfit[:, k], _spectra(bins)
        power = _power(sums, chart[k], start[k], n, slope.size[0, k], bins)
        waves = (np.pi * np.arange(1, power.shape[1] + 1)) ** 2
        slow, quick = (np.einsum("sk,ck->sc", kept[:, 1:] * by, power)[:, None] for by in (1, waves))
        misfit = np.maximum(left - (1 - phi[:, k]) ** 2 * slow - phi[:, k] / n**2 * quick, left / 200)
        misfit += (1 - kept[:, :1, None]) * tilt[:, k]  # (spectra, memories, segments)
        rate = fitted.prior_rate[:, k] + fitted.temper[k] / 2 * np.maximum(misfit, 0)
        costs = cost[:, None, None] - tilted[:, None, None] * log_thrift[:, k]
        evidence[:, k] = log_sum(-fitted.shape[k] * np.log(rate) - costs)
    return evidence + fitted.constant + np.log(WANDER_PRIOR * level.thrift)


def _power(sums: Sums, chart: Rows, start: Rows, n: Array, slope: Array, bins: int) -> Array:
    """The squared size of each slow cosine in each segment, once its slope is out: (segments, cosines)."""
    part = np.arange(bins + 1) / bins
    edges = n[:, None] * part
    whole = edges.astype(np.intp)
    first = (chart * (sums.width + 1) + start)[:, None]
    at = first + whole
    running = sums.between(0, first, at) + (edges - whole) * sums.values.take(at)
    running -= running[:, -1:] * part + (slope * n**2 / 2)[:, None] * (part * (part - 1))
    # By parts, the cosine transform of the values is a multiple of the sine transform of their running total.
    k = np.arange(1, bins * 3 // 8 + 1)
    padded = np.zeros((len(n), 2 * bins), np.float32)
    padded[:, : bins + 1] = running
    sines = np.fft.rfft(padded, norm="ortho").imag[:, 1 : len(k) + 1]
    return (sines * np.sin(np.pi / 2 * k / bins)) ** 2 * (16 * bins / n[:, None])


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
    prior = np.where(tilted, 0.6 / tilted.sum(), 0.4 / len(walks))
    kept = gain / (1 + gain)
    gain[tilted, 0], kept[tilted, 0] = 0, 1
    gain[:, 1] = 0  # the first cosine is 99% slope, which is paid for already
    return kept, np.log1p(gain).sum(axis=1) / 2 - np.log(prior), tilted
