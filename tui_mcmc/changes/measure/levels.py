"""Levels and spreads on either side of a change at every footprint, to carry the doubt about where."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_mcmc.changes.model.priors import FEWEST_POINTS, LOOSE
from tui_mcmc.changes.model.segments import Rows, SegmentFit, Sums, fit
from tui_mcmc.core.arrays import Array

LARGEST_MEMORY = 0.98


class Side(NamedTuple):
    """One side of each change, given each footprint: (changes, footprints)."""

    level: Array  # right beside the change, where the segment is not flat
    level_variance: Array
    log_spread: Array
    log_spread_variance: Array
    freedom: Array  # the degrees of freedom of the level


def without_priors(sums: Sums) -> Sums:
    """So that each side's figures come from its own points."""
    return replace(sums, noise=sums.noise * 0 + 1e-30, grain=sums.grain * 0)


def own_memory(cleaned: Sums, chart: Rows, start: Rows, stop: Rows, terms: Array) -> Array:
    """The memory of each change's chart, from its (2, changes) sides. The score's grid is too coarse."""
    extremes = np.array([0, 1 - 1e-9])[:, None, None]
    white, walked = _misfit(fit(cleaned, chart, start, stop, extremes), terms[:, None])
    n = stop - start
    phi = 1 - walked / (2 * np.maximum(white, walked / 4) + 1e-300) * n / (n - 1)
    phi = np.clip(phi + (terms.sum(axis=0) * (1 + phi) + 2 * phi) / n, -1, 1)  # fitting a shape hides some
    phi = np.bincount(chart, (phi * n).sum(axis=0))[chart] / np.bincount(chart, n.sum(axis=0))[chart]
    # Memory that could well be chance is shrunk to none.
    clarity = (np.maximum(phi, 0) ** 2 * cleaned.lengths[chart]) ** 2
    return np.minimum(phi * clarity / (clarity + 8), LARGEST_MEMORY)


def beside(
    cleaned: Sums, chart: Rows, start: Rows, stop: Rows, phi: Array, terms: Array, kurtosis: Array
) -> Side:
    """Both sides at once: `start` and `stop` are (2, changes, footprints)."""
    fitted = fit(cleaned, chart, start, stop, phi)
    n, (level, slope, curve) = fitted.length, fitted.terms
    variance = _misfit(fitted, terms) / np.maximum(n - terms.sum(axis=0), 1) + 1e-300
    # A few points can agree by chance, or by rounding. So they borrow a share of the other side's noise.
    variance = np.maximum(variance, variance[::-1] / n * (n < FEWEST_POINTS))

    # Each shape's line at the change, averaged over the shapes.
    arm, bow = np.array([1, -1])[:, None, None] * (n - 1) / 2, (n - 1) * (n - 2) / 6 - fitted.lean
    tilt, bend = slope.size * arm, curve.size * bow
    added = terms[1] * tilt + terms[2] * bend
    between_shapes = (terms[1] - terms[2]) * tilt**2 + terms[2] * (tilt + bend) ** 2 - added**2
    doubt = 1 / level.precision + terms[1] * arm**2 / slope.precision + terms[2] * bow**2 / curve.precision
    nearest = cleaned.values[chart, np.stack([stop[0] - 1, start[1]])]
    height = np.where(phi > LOOSE, nearest, level.size + added)
    doubt = np.where(phi > LOOSE, variance, variance * doubt + np.maximum(between_shapes, 0))

    scale = cleaned.scale[chart]
    return Side(
        cleaned.centre[chart] + scale * height,
        scale**2 * doubt,
        np.log(scale) + np.log(variance / (1 - phi**2)) / 2,
        (kurtosis - 1 + 4 * phi**2 / (1 - phi**2)) / (4 * (n - 1)),
        np.maximum(1 / (1 / (n - 1) + 2 * (1 + phi) / (1 - phi) / cleaned.lengths[chart]), 2.5),
    )


def pooled(mean: Array, variance: Array) -> tuple[Array, Array]:
    """The mean and the variance over all footprints."""
    centre = mean.mean(axis=1)
    return centre, (variance + (mean - centre[:, None]) ** 2).mean(axis=1)


def summarised(one: Side) -> tuple[Array, Array]:
    """The level (Student's t) and the spread (log-normal) as (changes, 5): mean, sd, median, low, high."""
    level, variance = pooled(one.level, one.level_variance)
    sd, freedom = np.sqrt(variance), one.freedom.mean(axis=1)
    reach = sd * (1.96 + 2.37 / freedom + 4.6 / freedom**2)
    log_spread, variance = pooled(one.log_spread, one.log_spread_variance)
    variance = np.minimum(variance, 4)
    spread, ratio = np.exp(log_spread), np.exp(1.96 * np.sqrt(variance))
    mean = spread * np.exp(variance / 2)
    return (
        np.column_stack([level, sd * (1 + 1 / freedom), level, level - reach, level + reach]),
        np.column_stack([mean, mean * np.sqrt(np.expm1(variance)), spread, spread / ratio, spread * ratio]),
    )


def _misfit(found: SegmentFit, terms: Array) -> Array:
    flat, sloped, curved = (term.misfit for term in found.terms)
    return np.maximum(flat + terms[1] * (sloped - flat) + terms[2] * (curved - sloped), 0)
