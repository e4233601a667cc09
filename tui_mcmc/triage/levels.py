"""Levels and spreads on either side of each change, at every footprint, so that they carry the doubt about where."""

from typing import NamedTuple

import numpy as np

from tui_mcmc.sampling.target import Array
from tui_mcmc.scenarios.segments import Fit, Rows, Sums, fit

LARGEST_MEMORY = 0.98
LOOSE = 0.975  # with more memory than this, a chart has no level to return to


class Side(NamedTuple):
    """One side of each change, given each footprint: (changes, footprints)."""

    level: Array  # right beside the change, where the segment is not flat
    level_variance: Array
    log_spread: Array
    log_spread_variance: Array
    slope: Array
    slope_variance: Array
    freedom: Array  # (changes, 1): the degrees of freedom of the level


def own_memory(cleaned: Sums, chart: Rows, start: Rows, stop: Rows, terms: Array) -> tuple[Array, Array]:
    """Each segment's part in its chart's memory, and its weight. The score's grid is too coarse for intervals."""
    white, walked = _misfit(fit(cleaned, chart, start, stop, np.array([[0.0], [1 - 1e-9]])), terms[:, None])
    n = stop - start
    phi = 1 - walked / (2 * white + 1e-300) * n / (n - 1)
    return np.clip(phi + (terms.sum(axis=0) * (1 + phi) + 2 * phi) / n, -1, 1), n


def believed(phi: Array, points: Array) -> Array:
    """Memory that could well be chance is shrunk to none."""
    z2 = np.maximum(phi, 0) ** 2 * points
    return np.minimum(phi * z2**2 / (z2**2 + 8), LARGEST_MEMORY)


def side(
    cleaned: Sums,
    chart: Rows,
    start: Rows,
    stop: Rows,
    phi: Array,
    terms: Array,
    kurtosis: Array,
    points: Array,
    end: int,
) -> Side:
    """`end` is 1 for the end of the segment before a change, and −1 for the start of the one after it."""
    found, loose = fit(cleaned, chart, start, stop, phi), phi > LOOSE
    n, (level, slope, curve) = (
        found.length,
        (term.size for term in found.terms),
    )
    variance = _misfit(found, terms) / np.maximum(n - terms.sum(axis=0), 1) + 1e-300
    arms = end * (n - 1) / 2, (n - 1) * (n - 2) / 6 - found.lean
    tilt, bend = slope * arms[0], curve * arms[1]
    added = terms[1] * tilt + terms[2] * bend
    between_shapes = (terms[1] - terms[2]) * tilt**2 + terms[2] * (tilt + bend) ** 2 - added**2
    doubt = 1 / found.terms[0].precision + terms[1] * arms[0] ** 2 / found.terms[1].precision
    doubt += terms[2] * arms[1] ** 2 / found.terms[2].precision
    level, doubt = level + added, variance * doubt + np.maximum(between_shapes, 0)
    if loose.any():
        beside = cleaned.values[chart, stop - 1 if end > 0 else start]
        level, doubt = np.where(loose, beside, level), np.where(loose, variance, doubt)
    scale = cleaned.scale[chart]
    return Side(
        cleaned.centre[chart] + scale * level,
        scale**2 * doubt,
        np.log(scale) + np.log(variance / (1 - phi**2)) / 2,
        (kurtosis - 1 + 4 * phi**2 / (1 - phi**2)) / (4 * (n - 1)),
        terms[1] * slope + terms[2] * curve * 2 * arms[0],
        variance
        * (terms[1] / found.terms[1].precision + terms[2] * (2 * arms[0]) ** 2 / found.terms[2].precision),
        np.maximum(1 / (1 / (n.mean(axis=1, keepdims=True) - 1) + 2 * (1 + phi) / (1 - phi) / points), 2.5),
    )


def pooled(mean: Array, variance: Array) -> tuple[Array, Array]:
    """The mean and the variance over all footprints."""
    centre = mean.mean(axis=1)
    return centre, (variance + (mean - centre[:, None]) ** 2).mean(axis=1)


def summarised(one: Side) -> tuple[Array, Array]:
    """The level and the spread as (changes, 5): mean, sd, median, low, high. They are Student's t and log-normal."""
    level, variance = pooled(one.level, one.level_variance)
    sd, freedom = np.sqrt(variance), one.freedom[:, 0]
    reach = sd * (1.96 + 2.37 / freedom + 4.6 / freedom**2)
    log_spread, variance = pooled(one.log_spread, one.log_spread_variance)
    variance = np.minimum(variance, 4)
    spread, ratio = np.exp(log_spread), np.exp(1.96 * np.sqrt(variance))
    mean = spread * np.exp(variance / 2)
    return (
        np.column_stack([level, sd * (1 + 1 / freedom), level, level - reach, level + reach]),
        np.column_stack([mean, mean * np.sqrt(np.expm1(variance)), spread, spread / ratio, spread * ratio]),
    )


def _misfit(found: Fit, terms: Array) -> Array:
    flat, sloped, curved = (term.misfit for term in found.terms)
    return np.maximum(flat + terms[1] * (sloped - flat) + terms[2] * (curved - sloped), 0)
