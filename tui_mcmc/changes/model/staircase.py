"""A segment scored as one tread of a staircase: a slope that is climbed in steps.

Any other segment pays afresh for its level and its spread, which low, close stairs cannot afford. A tread
has the chart's own noise, a level near the chart's straight line, and a length over which that line climbs
by about one step.
"""

import numpy as np

from tui_mcmc.changes.model.segments import LOG_ROOT_TAU, Rows, Sums
from tui_mcmc.core.arrays import Array

RISE = 3.0  # of a usual step, in standard deviations of the noise
RISE_SPREAD = 0.5  # of its log
OFF_LINE = 0.03  # the variance of a tread's level about the line, over that of the noise


def tread(sums: Sums, chart: Rows, start: Rows, stop: Rows, slope: Array) -> Array:
    """Log prior × evidence in white noise. The prior of each step's row is beside an even chance of any."""
    n, length = stop - start, sums.lengths[chart]
    usual = RISE * np.sqrt(sums.noise[chart]) / (np.abs(slope) + 1e-30)
    z = np.log(n / usual) / RISE_SPREAD
    whole = np.log(length / (n * RISE_SPREAD)) - z**2 / 2 - LOG_ROOT_TAU
    # The first tread pays for what all share: the line's height and slope, and the size of the noise.
    shared = np.log(length / sums.noise[chart]) + (1 - sums.discount[chart]) * np.log(length / 4) / 2
    # The chart's ends may cut a tread short.
    cut_short = (start == 0) * (np.log(length / usual) - shared) - np.maximum(z, 0) ** 2 / 2
    prior = np.where((start == 0) | (stop == length), cut_short, whole)
    return prior + near_line(sums, chart, start, stop, slope * (start + stop - length) / 2)


def near_line(sums: Sums, chart: Rows, start: Rows, stop: Rows, height: Array) -> Array:
    """The log evidence for a flat segment whose level is near `height`, tempered and discounted as any is."""
    a, b = chart * (sums.width + 1) + start, chart * (sums.width + 1) + stop
    n, noise, temper = stop - start, sums.noise[chart], sums.temper[chart]
    mean, room = sums.between(0, a, b) / n, 1 + OFF_LINE * temper * n
    misfit = sums.between(1, a, b) + n * (sums.grain[chart] - mean**2 + (mean - height) ** 2 / room)
    misfit = misfit / noise - sums.discount[chart] * sums.between(5, a, b)
    return -temper * (misfit / 2 + n * (np.log(noise) / 2 + LOG_ROOT_TAU)) - np.log(room) / 2
